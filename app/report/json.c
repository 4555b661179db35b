#include "app/report/json.h"

#include "app/report/terminal.h"

void json_start(void)
{
    json_set_alloc_funcs(g_malloc, g_free);
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_text_taken(char *text)
{
    json_t *string = json_text(text);
    g_free(text);
    return string;
}

json_t *json_text_or_null(const char *text)
{
    return text && *text ? json_text(text) : json_null();
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_dim3(Dim3 size)
{
    return json_pack("[o,o,o]", json_count(size.x), json_count(size.y), json_count(size.z));
}

// As ASCII, so that no control character reaches a terminal.
bool json_print(json_t *value, Error *error)
{
    g_assert(value);
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    json_decref(value);
    puts(text);
    return terminal_flush(error);
}
