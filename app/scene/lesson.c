#include "app/scene/lesson.h"

#include <pthread.h>
#include <string.h>

#include "cuda/base/embedded.h"
#include "cuda/base/span.h"

#define FOLDER "assets/lessons/"
// As long as each other, so that one can overwrite the other.
#define LAUNCH_MARK "// gridlens:"
#define FIXED_LAUNCH_MARK "// if FIXED:"

typedef enum { IN_BOTH, IN_FIX, IN_MISTAKE } LessonPart;

typedef struct {
    const char *text;
    int length;
    uint32_t number;
    LessonPart part;
    bool directive; // one of those that part the mistake from the fix
} LessonLine;

static GArray *lessons; // of Lesson

// Start from (LessonLine){.text = source}.
static bool next_line(LessonLine *line)
{
    static const struct {
        const char *text;
        LessonPart part;
    } directives[] = {{"#ifdef FIXED", IN_FIX}, {"#ifndef FIXED", IN_MISTAKE}, {"#else", IN_FIX}, {"#endif", IN_BOTH}};
    if (line->number++) line->text += line->length + (line->text[line->length] == '\n');
    line->length = (int)strcspn(line->text, "\n");
    line->directive = false;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (!starts_with(line->text, directives[i].text)) continue;
        line->part = directives[i].part;
        line->directive = true;
    }
    return *line->text;
}

// The opening comment has three paragraphs: the title, the mistake and the fix.
static void read_paragraphs(Lesson *lesson, const char *source)
{
    const char **const paragraphs[] = {&lesson->title, &lesson->sentences[0], &lesson->sentences[1]};
    LessonLine line = {.text = source};
    for (size_t i = 0; i < COUNT_OF(paragraphs); i++) {
        GString *text = g_string_new(NULL);
        while (next_line(&line) && starts_with(line.text, "// "))
            g_string_append_printf(text, "%s%.*s", text->len ? " " : "", line.length - 3, line.text + 3);
        *paragraphs[i] = g_string_free(text, FALSE);
    }
}

static void read_changes(GArray *changes, const char *source, LessonPart part)
{
    for (LessonLine line = {.text = source}; next_line(&line);) {
        if (line.directive || line.part != part) continue;
        LessonChange change = {.line = line.number, .in_fix = part == IN_FIX};
        change.is_launch = starts_with(line.text, change.in_fix ? FIXED_LAUNCH_MARK : LAUNCH_MARK);
        size_t skipped = change.is_launch ? strlen(LAUNCH_MARK " ") : strspn(line.text, " ");
        change.text = g_strndup(line.text + skipped, (size_t)line.length - skipped);
        g_array_append_val(changes, change);
    }
}

static Lesson read_lesson(const EmbeddedFile *file)
{
    const char *name = file->name + strlen(FOLDER);
    Lesson lesson = {.name = g_strndup(name, strcspn(name, ".")), .path = file->name};
    read_paragraphs(&lesson, file->data);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(LessonChange));
    read_changes(changes, file->data, IN_MISTAKE);
    read_changes(changes, file->data, IN_FIX);
    lesson.change_count = changes->len;
    lesson.changes = (void *)g_array_free(changes, FALSE);
    return lesson;
}

static void read_lessons(void)
{
    lessons = g_array_new(FALSE, FALSE, sizeof(Lesson));
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        if (!g_str_has_prefix(file->name, FOLDER) || !g_str_has_suffix(file->name, ".cu")) continue;
        Lesson lesson = read_lesson(file);
        g_array_append_val(lessons, lesson);
    }
}

size_t lesson_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_lessons);
    return lessons->len;
}

const Lesson *lesson_at(size_t index)
{
    return index < lesson_count() ? &g_array_index(lessons, Lesson, index) : NULL;
}

const Lesson *lesson_named(const char *name)
{
    for (size_t i = 0; i < lesson_count(); i++)
        if (strcmp(lesson_at(i)->name, name) == 0) return lesson_at(i);
    return NULL;
}

Blob *lesson_source(const Lesson *lesson, bool fixed, Error *error)
{
    const EmbeddedFile *file = embedded_file(lesson->path);
    Blob *source = blob_create(embedded_size(file) + 1, error);
    if (!source) return NULL;
    uint8_t *end = source->data;
    for (LessonLine line = {.text = file->data}; next_line(&line); *end++ = '\n') {
        if (line.directive || line.part == (fixed ? IN_MISTAKE : IN_FIX)) continue;
        memcpy(end, line.text, (size_t)line.length);
        if (starts_with(line.text, FIXED_LAUNCH_MARK)) memcpy(end, LAUNCH_MARK, sizeof LAUNCH_MARK - 1);
        end += line.length;
    }
    source->size = (size_t)(end - source->data);
    return source;
}

Module *lesson_module(const Lesson *lesson, bool fixed, Error *error)
{
    g_autofree char *name = g_strdup_printf(FOLDER "%s.%s.ptx", lesson->name, fixed ? "fix" : "mistake");
    const EmbeddedFile *file = embedded_file(name);
    Blob *source = lesson_source(lesson, fixed, error);
    Blob *ptx = source ? blob_copy_of(file->data, embedded_size(file), error) : NULL;
    Module *module = ptx ? module_parse(lesson->path, ptx, source, error) : NULL;
    blob_release(ptx);
    blob_release(source);
    return module;
}
