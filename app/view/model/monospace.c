#include "app/view/model/monospace.h"

#include <glib.h>
#include <stdbool.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD };

uint32_t text_next_character(const char **text)
{
    uint8_t first = (uint8_t) * *text;
    gunichar code = first < 0x80 ? first : g_utf8_get_char_validated(*text, -1);
    bool valid = first < 0x80 || g_unichar_validate(code);
    *text += valid ? g_utf8_skip[first] : 1;
    return valid ? code : REPLACEMENT_CHARACTER;
}

size_t text_count_characters(const char *text, size_t bytes)
{
    size_t count = 0;
    for (const char *at = text; (size_t)(at - text) < bytes && *at; text_next_character(&at)) count++;
    return count;
}

float text_width(float size, const char *text)
{
    return size * (float)text_count_characters(text, SIZE_MAX);
}
