// Converting and resizing images, and the embedded picture.
#include <string.h>

#include "app/image/convert.h"
#include "app/image/sample.h"
#include "cuda/launch/element.h"
#include "cuda/launch/launch.h"
#include "tests/support/support.h"

static Error error;

static double value_at(const Shape *shape, const Blob *blob, uint32_t x, uint32_t y, uint32_t channel)
{
    return element_value(shape->type, blob->data + shape_offset(shape, (Position){x, y, 0, channel}));
}

static Image image_of(Shape shape, bool is_array, const double values[4])
{
    Image image;
    assert_succeeds(image_create(shape, is_array, &image, &error), &error);
    for (uint64_t i = 0; values && i < MIN(shape_elements(&shape), 4); i++)
        element_store(shape.type, image.pixels->data + i * element_size(shape.type), values[i]);
    return image;
}

static Blob *converted(const Image *image, const Shape *shape)
{
    Blob *blob = image_convert(image, shape, &error);
    assert_succeeds(blob, &error);
    return blob;
}

static void test_one_pixel(void **state)
{
    (void)state;
    static const struct {
        bool is_array;
        ElementType from, to;
        uint32_t had, wanted;
        double before[4], after[4];
    } cases[] = {
        {false, ELEMENT_U8, ELEMENT_F32, 3, 4, {255, 51, 0}, {1, 0.2F, 0, 1}},
        {false, ELEMENT_U8, ELEMENT_F16, 1, 1, {255}, {1}},
        {false, ELEMENT_U8, ELEMENT_U16, 1, 4, {200}, {200, 200, 200, 255}},
        {false, ELEMENT_U8, ELEMENT_I32, 4, 2, {255, 0, 0, 9}, {76, 9}},
        {false, ELEMENT_U8, ELEMENT_I8, 2, 3, {200, 9}, {-56, -56, -56}},
        {false, ELEMENT_U8, ELEMENT_U8, 4, 3, {1, 2, 3, 4}, {1, 2, 3}},
        {false, ELEMENT_U8, ELEMENT_U8, 2, 1, {5, 6}, {5}},
        {false, ELEMENT_U8, ELEMENT_U8, 2, 4, {5, 6}, {5, 5, 5, 6}},
        {false, ELEMENT_U16, ELEMENT_U16, 1, 2, {40000}, {40000, 65535}},
        {false, ELEMENT_U16, ELEMENT_U8, 2, 2, {65535, 25700}, {255, 100}},
        {false, ELEMENT_U16, ELEMENT_U32, 1, 1, {65535}, {255}},
        {false, ELEMENT_U16, ELEMENT_F64, 1, 1, {65535}, {1}},
        {false, ELEMENT_F32, ELEMENT_U8, 3, 3, {7.5, 0.2, -1}, {255, 51, 0}},
        {false, ELEMENT_F32, ELEMENT_F64, 1, 1, {7.5}, {7.5}},
        {true, ELEMENT_U8, ELEMENT_F32, 1, 1, {200}, {200}},
        {true, ELEMENT_F32, ELEMENT_I8, 3, 3, {-3.4, 300, NAN}, {-3, 127, 0}},
        {true, ELEMENT_I32, ELEMENT_F64, 1, 3, {-2147483647}, {-2147483647, -2147483647, -2147483647}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Image image =
            image_of(shape_packed(cases[i].from, LAYOUT_ROWS, 1, 1, cases[i].had), cases[i].is_array, cases[i].before);
        Shape shape = shape_packed(cases[i].to, LAYOUT_ROWS, 1, 1, cases[i].wanted);
        Blob *blob = converted(&image, &shape);
        for (uint32_t c = 0; c < shape.channels; c++)
            if (value_at(&shape, blob, 0, 0, c) != cases[i].after[c])
                fail_msg("case %zu gives %g in channel %u", i, value_at(&shape, blob, 0, 0, c), c);
        blob_release(blob);
        image_release(&image);
    }
}

static Shape random_shape(uint64_t *seed, uint32_t channels)
{
    ElementType type = random_between(seed, 0, ELEMENT_TYPE_COUNT - 1);
    Layout layout = random_between(seed, 0, LAYOUT_COUNT - 1);
    uint32_t width = random_between(seed, 1, 140);
    return shape_packed(type, layout, width, random_between(seed, 1, 80), channels);
}

static void test_arrays_keep_their_values_in_any_shape(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (uint32_t trial = 0; trial < 200; trial++) {
        Shape old = random_shape(&seed, trial % 4 + 1), shape = random_shape(&seed, old.channels);
        if (trial % 3)
            shape =
                shape_packed(trial % 3 == 1 ? old.type : shape.type, shape.layout, old.width, old.height, old.channels);
        shape_lay_out(&shape, shape_pitch(&shape) + (uint64_t)random_between(&seed, 0, 2) * element_size(shape.type));
        Image image = image_of(old, true, NULL);
        for (size_t at = 0; at < image.pixels->size; at += element_size(old.type))
            element_store(old.type, image.pixels->data + at, random_between(&seed, 1, 127));
        Blob *blob = converted(&image, &shape);
        for (size_t offset = 0; offset < blob->size; offset += element_size(shape.type)) {
            Position at;
            double wanted = 0; // in the padding
            if (shape_position(&shape, (int64_t)offset, &at))
                wanted = value_at(&old, image.pixels, (2 * at.x + 1) * old.width / (2 * shape.width),
                                  (2 * at.y + 1) * old.height / (2 * shape.height), at.channel);
            assert_true(element_value(shape.type, blob->data + offset) == wanted);
        }
        blob_release(blob);
        image_release(&image);
    }
}

static void test_pictures_are_filtered(void **state)
{
    (void)state;
    Image pair = image_of(shape_packed(ELEMENT_U8, LAYOUT_ROWS, 2, 1, 1), false, (double[4]){0, 200});
    Shape wider = shape_packed(ELEMENT_U8, LAYOUT_ROWS, 4, 2, 1),
          single = shape_packed(ELEMENT_U8, LAYOUT_ROWS, 1, 1, 1);
    Blob *ramp = converted(&pair, &wider), *mean = converted(&pair, &single);
    assert_memory_equal(ramp->data, ((uint8_t[]){0, 50, 150, 200, 0, 50, 150, 200}), 8);
    assert_int_equal(mean->data[0], 100);
    blob_release(ramp);
    blob_release(mean);
    image_release(&pair);
}

static void test_white_stays_white_at_any_size(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (uint32_t trial = 0; trial < 60; trial++) {
        Shape old = random_shape(&seed, 3), other = random_shape(&seed, 3);
        Image image = image_of(shape_packed(ELEMENT_U16, LAYOUT_ROWS, old.width, old.height, 3), false, NULL);
        memset(image.pixels->data, 0xff, image.pixels->size);
        Shape shape =
            shape_packed(ELEMENT_U16, other.layout, trial ? other.width : 1, trial ? other.height : 100000, 3);
        Blob *blob = converted(&image, &shape);
        assert_int_equal(strspn((const char *)blob->data, "\xff"), blob->size);
        blob_release(blob);
        image_release(&image);
    }
}

static void test_an_unchanged_image_is_shared(void **state)
{
    (void)state;
    Image image = image_of(shape_packed(ELEMENT_F32, LAYOUT_COLS, 5, 3, 2), true, NULL);
    Blob *blob = converted(&image, &image.shape);
    assert_ptr_equal(blob, image.pixels);
    blob_release(blob);
    image_release(&image);
}

static void test_the_sample_has_a_red_a_green_and_a_blue_balloon(void **state)
{
    (void)state;
    static const double above_letters[3][2] = {{0.17, 0.16}, {0.38, 0.135}, {0.55, 0.24}};
    static const uint32_t sizes[][2] = {{SAMPLE_WIDTH, SAMPLE_HEIGHT}, {131, 97}, {1920, 1080}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Image image, again;
        assert_succeeds(image_sample(sizes[i][0], sizes[i][1], &image, &error), &error);
        assert_succeeds(image_sample(sizes[i][0], sizes[i][1], &again, &error), &error);
        assert_memory_equal(image.pixels->data, again.pixels->data, image.pixels->size);
        for (uint32_t own = 0; own < 3; own++) {
            uint32_t x = (uint32_t)(above_letters[own][0] * sizes[i][0]),
                     y = (uint32_t)(above_letters[own][1] * sizes[i][1]);
            for (uint32_t c = 0; c < 3; c++)
                assert_int_equal(value_at(&image.shape, image.pixels, x, y, c) > 128, c == own);
        }
        image_release(&image);
        image_release(&again);
    }
}

static void test_the_sample_fills_any_size(void **state)
{
    (void)state;
    static const uint32_t sizes[][2] = {{1, 1}, {3, 3}, {1, 70000}, {70000, 1}, {129, 257}};
    Image image;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_succeeds(image_sample(sizes[i][0], sizes[i][1], &image, &error), &error);
        for (const uint8_t *pixel = image.pixels->data; pixel < image.pixels->data + image.pixels->size; pixel += 4)
            assert_true(pixel[0] + pixel[1] + pixel[2] > 0 && pixel[3] == 255);
        image_release(&image);
    }
    assert_false(image_sample(1 << 20, 1 << 20, &image, &error));
    assert_non_null(strstr(error.text, "limit"));
}

static void test_lines_and_their_elements_are_numbered_in_32_bits(void **state)
{
    (void)state;
    for (Layout layout = 0; layout < LAYOUT_COUNT; layout++)
        for (uint32_t channels = 4; channels <= 5; channels++) {
            bool tall = layout == LAYOUT_PLANES;
            Shape shape = shape_packed(ELEMENT_U8, layout, tall ? 1 : LIMIT_SIDE, tall ? LIMIT_SIDE : 1, channels);
            assert_int_equal(shape_validate(&shape, "it", &error), channels == 4);
            if (channels > 4) assert_non_null(strstr(error.text, "4,294,967,296 lines"));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_pixel),
        cmocka_unit_test(test_arrays_keep_their_values_in_any_shape),
        cmocka_unit_test(test_pictures_are_filtered),
        cmocka_unit_test(test_white_stays_white_at_any_size),
        cmocka_unit_test(test_an_unchanged_image_is_shared),
        cmocka_unit_test(test_the_sample_has_a_red_a_green_and_a_blue_balloon),
        cmocka_unit_test(test_the_sample_fills_any_size),
        cmocka_unit_test(test_lines_and_their_elements_are_numbered_in_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
