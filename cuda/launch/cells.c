// PTX keeps only an array's size, and the source's extents may name a template's parameter, or a macro that -D has
// changed. So the extents are tried as they are written, then with each value for the names that are not known, and
// then with the last extent left open, until their product agrees with the size.
#include "cuda/launch/cells.h"

#include "cuda/launch/expression.h"

enum { LARGEST_UNKNOWN = 1024 };

typedef struct {
    int64_t value;
    bool used;
} UnknownName;

static bool look_up_unknown(void *context, const char *name, int64_t *value, Error *error)
{
    (void)name;
    (void)error;
    UnknownName *unknown = context;
    unknown->used = true;
    *value = unknown->value;
    return true;
}

// The product of the first `count` extents, which go into the layout; 0 if one has no sound value.
static uint64_t evaluate_extents(char **texts, uint32_t count, UnknownName *unknown, VariableLayout *layout)
{
    g_auto(Error) ignored = {0};
    uint64_t product = 1;
    for (uint32_t i = 0; i < count; i++) {
        Number number;
        if (!expression_evaluate(texts[i], &(Scope){look_up_unknown, unknown}, &number, &ignored) ||
            number.integer < 1 || number.integer > UINT32_MAX ||
            __builtin_mul_overflow(product, (uint64_t)number.integer, &product))
            return 0;
        layout->extents[i] = (uint32_t)number.integer;
    }
    return product;
}

static bool solve_extents(const Variable *variable, char **texts, VariableLayout *layout)
{
    uint64_t values = layout->value_bytes ? variable->size / layout->value_bytes : 0;
    UnknownName unknown = {1, false};
    uint64_t product = evaluate_extents(texts, layout->rank, &unknown, layout);
    if (!values) { // the extents alone then tell a cell's size
        if (unknown.used || !product || variable->size % product) return false;
        layout->value_bytes = (uint32_t)(variable->size / product);
        return true;
    }
    while (product != values && unknown.used && unknown.value++ < LARGEST_UNKNOWN)
        product = evaluate_extents(texts, layout->rank, &unknown, layout);
    if (product == values) return true;

    unknown.used = false;
    product = layout->rank ? evaluate_extents(texts, layout->rank - 1, &unknown, layout) : 0;
    if (unknown.used || !product || values % product) return false;
    layout->extents[layout->rank - 1] = (uint32_t)(values / product);
    return true;
}

VariableLayout variable_layout(const Variable *variable)
{
    if (!variable->extents) return (VariableLayout){0};
    g_auto(GStrv) texts = g_strsplit(variable->extents, ",", 0);
    VariableLayout layout = {variable->value_bytes, g_strv_length(texts), {0}};
    if (!variable->dynamic && layout.rank <= MOST_DIMENSIONS && solve_extents(variable, texts, &layout) &&
        (layout.rank || variable->value_bytes))
        return layout;
    if (!variable->value_bytes) return (VariableLayout){0};
    return (VariableLayout){variable->value_bytes, 1, {(uint32_t)(variable->size / variable->value_bytes)}};
}

VariableCell variable_cell(const Variable *variable, uint64_t offset)
{
    VariableLayout layout = variable_layout(variable);
    if (!layout.value_bytes) return (VariableCell){true, 1, {(uint32_t)offset}};
    VariableCell cell = {.rank = (uint8_t)layout.rank};
    uint64_t index = offset / layout.value_bytes;
    for (uint32_t i = layout.rank; i-- > 1; index /= layout.extents[i])
        cell.indexes[i] = (uint32_t)(index % layout.extents[i]);
    cell.indexes[0] = (uint32_t)index;
    return cell;
}
