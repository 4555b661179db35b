#include "cuda/base/error.h"

#include <stdarg.h>

static void replace(Error *error, ErrorCode code, char *text)
{
    g_free(error->text);
    *error = (Error){code, text};
}

void error_set(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace(error, ERROR_OTHER, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void error_append(Error *error, const char *format, ...)
{
    GString *text = g_string_new(error->text);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    replace(error, error->code, g_string_free(text, FALSE));
}

void error_copy(Error *to, const Error *from)
{
    replace(to, from->code, g_strdup(from->text));
}

void error_clear(Error *error)
{
    replace(error, ERROR_OTHER, NULL);
}
