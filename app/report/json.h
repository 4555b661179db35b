// What every JSON report is made of.
#pragma once

#include <jansson.h>

#include "cuda/launch/launch.h"

// Call this first. Jansson then allocates through GLib, so that building a value cannot fail.
void json_start(void);

json_t *json_text(const char *text);         // bytes that are not UTF-8 become U+FFFD
json_t *json_text_taken(char *text);         // the same, and frees the text
json_t *json_text_or_null(const char *text); // null for NULL and for ""
json_t *json_count(uint64_t count);
json_t *json_dim3(Dim3 size);

// Writes to standard output, and frees the value.
bool json_print(json_t *value, Error *error);
