// Building short texts for people.
#pragma once

#include <stddef.h>
#include <stdint.h>

// For strspn(): what a name in C is made of.
#define IDENTIFIER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// Appends to the string in `text`, cutting off what does not fit.
void text_append(char *text, size_t capacity, const char *format, ...) __attribute__((format(printf, 3, 4)));

typedef struct {
    char text[28];
} Grouped;

// 66049 as "66,049", for use as printf("%s", grouped(n).text).
Grouped grouped(uint64_t number);

// "" for one and "s" for any other number.
const char *plural(uint64_t number);
