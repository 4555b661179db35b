// A hash table from a number and a name to a number. Names are not copied. A zeroed table is empty.
#pragma once

#include "cuda/base/span.h"

typedef struct {
    struct TableEntry *entries; // free() these
    size_t count, capacity;
} Table;

bool table_put(Table *table, uint64_t scope, Span name, uint64_t value); // false when out of memory
bool table_get(const Table *table, uint64_t scope, Span name, uint64_t *value);

#define NO_NAME ((Span){"", 0})
