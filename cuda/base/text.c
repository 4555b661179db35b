#include "cuda/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_append(char *text, size_t capacity, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

Grouped grouped(uint64_t number)
{
    Grouped result = number < 1000 ? (Grouped){{0}} : grouped(number / 1000);
    size_t length = strlen(result.text);
    snprintf(result.text + length, sizeof result.text - length, length ? ",%03u" : "%u", (unsigned)(number % 1000));
    return result;
}

const char *plural(uint64_t number)
{
    return number == 1 ? "" : "s";
}
