#include "app/image/pnm.h"

#include <ctype.h>

#include "app/image/elements.h"
#include "cuda/launch/element.h"

static int next_outside_comments(FILE *file)
{
    int next = getc(file);
    if (next == '#')
        while (next != '\n' && next != '\r' && next != EOF) next = getc(file);
    return next;
}

// Also takes the one space that ends the number. 0 where there is no number.
static uint32_t read_number(FILE *file)
{
    int next = next_outside_comments(file);
    while (isspace(next)) next = next_outside_comments(file);
    uint64_t number = 0;
    for (; isdigit(next) && number <= UINT32_MAX; next = next_outside_comments(file))
        number = number * 10 + (uint64_t)(next - '0');
    return isspace(next) && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static void stretch(Image *image, double scale)
{
    ElementType type = image->shape.type;
    uint8_t *end = image->pixels->data + image->pixels->size;
    for (uint8_t *element = image->pixels->data; element < end; element += element_size(type))
        element_store(type, element, element_value(type, element) * scale);
}

bool pnm_read(FILE *file, uint64_t size, Image *image, Error *error)
{
    getc(file);
    uint32_t channels = getc(file) == '6' ? 3 : 1;
    uint32_t width = read_number(file), height = read_number(file), white = read_number(file);
    if (!width || !height || !white || white > UINT16_MAX) return FAIL(error, "its PNM header is damaged");
    bool deep = white > UINT8_MAX;
    Shape shape = shape_packed(deep ? ELEMENT_U16 : ELEMENT_U8, LAYOUT_ROWS, width, height, channels);
    if (!reader_take_elements(file, size, shape, false, image, error)) return false;
    if (deep) elements_swap_bytes(image->pixels->data, image->pixels->size, 2);
    if (white != UINT8_MAX && white != UINT16_MAX) stretch(image, (double)(deep ? UINT16_MAX : UINT8_MAX) / white);
    return true;
}
