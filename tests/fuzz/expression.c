// Reads arbitrary bytes as an expression, as a list of them, and as a --buffer.
#include <stdlib.h>
#include <string.h>

#include "app/options/buffer_option.h"

static bool look_up(void *context, const char *name, int64_t *value, Error *error)
{
    (void)context;
    *value = (int64_t)strlen(name) - 2;
    return *name != 'q' || FAIL(error, "no %s", name);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    if (!text) return 0;
    const Scope scope = {look_up, NULL};
    ExpressionList list;
    Number number;
    g_auto(Error) error = {0};
    int64_t integer;
    if (expression_evaluate(text, &scope, &number, &error)) number_to_integer(number, &integer, &error);
    if (expression_split_vector(text, &list, &error))
        for (size_t i = 0; i < list.count; i++) {
            if (!strstr(text, list.items[i])) abort();
            expression_evaluate(list.items[i], NULL, &number, &error);
        }

    BufferOption option = {0};
    Shape shape = {.width = 3, .height = 2, .depth = 1, .channels = 1};
    if (buffer_option_parse(text, &option, &error) && buffer_option_apply(&option, 0, &scope, &shape, &error) &&
        shape_bytes(&shape) > LIMIT_BUFFER_BYTES)
        abort();
    free(text);
    return 0;
}
