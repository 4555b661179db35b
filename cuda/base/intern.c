#include "cuda/base/intern.h"

#include <stdarg.h>

// Not g_intern_string(), whose table leaks as it grows and so trips the leak sanitizer.
const char *intern_text(const char *text)
{
    static GMutex mutex;
    static GStringChunk *texts;
    if (!text) return NULL;
    g_mutex_lock(&mutex);
    if (!texts) texts = g_string_chunk_new(4096);
    const char *interned = g_string_chunk_insert_const(texts, text);
    g_mutex_unlock(&mutex);
    return interned;
}

const char *intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *interned = intern_text(text);
    g_free(text);
    return interned;
}
