#include <string.h>

#include "app/scene/awkward.h"
#include "app/scene/lesson.h"
#include "tests/support/support.h"

static const char *line_of(const Blob *source, uint32_t number)
{
    const char *line = (const char *)source->data;
    while (--number) line = strchr(line, '\n') + 1;
    return line;
}

static bool ends_a_sentence(const char *text)
{
    return *text && text[strlen(text) - 1] == '.';
}

static void each_change_is_in_one_source_only(void **state)
{
    (void)state;
    assert_true(lesson_count() >= 11);
    for (size_t i = 0; i < lesson_count(); i++) {
        const Lesson *lesson = lesson_at(i);
        assert_ptr_equal(lesson_named(lesson->name), lesson);
        assert_true(*lesson->title && ends_a_sentence(lesson->sentences[0]) && ends_a_sentence(lesson->sentences[1]));
        assert_in_range(lesson->change_count, 1, 16 - 1);
        g_auto(Error) error = {0};
        Blob *sources[] = {lesson_source(lesson, false, &error), lesson_source(lesson, true, &error)};
        for (const LessonChange *change = lesson->changes; change < lesson->changes + lesson->change_count; change++) {
            const char *own = line_of(sources[change->in_fix], change->line), *text = strstr(own, change->text);
            assert_ptr_equal(text + strlen(change->text), strchr(own, '\n'));
            assert_int_equal(strncmp(own, "// gridlens: ", 13) == 0, change->is_launch);
            assert_int_equal(*line_of(sources[!change->in_fix], change->line), '\n');
        }
        blob_release(sources[0]);
        blob_release(sources[1]);
    }
    assert_null(lesson_named("no-such-lesson"));
    assert_null(lesson_at(lesson_count()));
}

static void awkward_sizes_rise_and_straddle_the_block(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < 200; round++) {
        Dim3 block = {random_between(&seed, 2, 256), 0, 1};
        block.y = random_between(&seed, 2, 1024 / block.x);
        AwkwardSize sizes[AWKWARD_MAX_SIZES];
        size_t count = awkward_sizes(block, sizes), over = 0, under = 0, wide = 0, tall = 0;
        assert_int_equal(sizes[0].width * sizes[0].height, 1);
        for (const AwkwardSize *size = sizes + 1; size < sizes + count; size++) {
            assert_true(size->width * size->height >= size[-1].width * size[-1].height);
            assert_true(size->width != size[-1].width || size->height != size[-1].height);
            over += size->width % block.x == 1 && size->height % block.y == 1;
            under += (size->width + 1) % block.x == 0 && (size->height + 1) % block.y == 0;
            wide += size->width > 4 * size->height, tall += size->height > 4 * size->width;
        }
        assert_true(over && under && wide && tall);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_is_in_one_source_only),
        cmocka_unit_test(awkward_sizes_rise_and_straddle_the_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
