// A GHashTable from a scope's number and a name to a number. Names are not copied.
#pragma once

#include <glib.h>

#include "cuda/base/span.h"

#define NO_NAME ((Span){"", 0})

GHashTable *name_table_new(void);
void name_table_put(GHashTable *table, uint64_t scope, Span name, uint64_t value);
bool name_table_get(GHashTable *table, uint64_t scope, Span name, uint64_t *value);
