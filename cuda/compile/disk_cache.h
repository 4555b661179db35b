// What gridlens has learnt from nvcc and the driver, kept between commands in the user's cache folder. Anything may be
// lost.
#pragma once

#include <glib.h>

// `key` is any text. The result is to g_free(), or NULL.
char *disk_cache_read(const char *key);
void disk_cache_write(const char *key, const char *text);
