#include "cuda/base/text.h"

#include <stdio.h>
#include <string.h>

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
