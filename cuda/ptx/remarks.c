#include "cuda/ptx/remarks.h"

#include "cuda/ptx/variables.h"

#define REMARK "\n//gridlens "

enum { PART_NAME, PART_TYPE, PART_COUNT, PART_SYMBOL, PART_EXTENTS, VARIABLE_PARTS, MOST_IN_ITEM = 4 };

const char *remarks_start(const Blob *ptx)
{
    const char *text = (const char *)ptx->data, *found = strstr(text, REMARK);
    return found ? found : text + strlen(text);
}

char *remark_value(const Blob *ptx, const char *key)
{
    g_autofree char *opening = g_strconcat(REMARK, key, " ", NULL);
    const char *at = strstr((const char *)ptx->data, opening);
    if (!at) return NULL;
    GString *value = g_string_new(NULL);
    for (at += strlen(opening); *at && *at != '\n'; at++) {
        char letter = *at;
        if (letter == '\\' && strspn(at + 1, "01234567") >= 3) {
            letter = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else if (letter == '\\' && at[1] && strchr("\\nr", at[1])) {
            at++;
            letter = (char)(*at == 'n' ? '\n' : *at == 'r' ? '\r' : '\\');
        }
        g_string_append_c(value, letter);
    }
    return g_string_free(value, FALSE);
}

static GStrv remark_items(const Blob *ptx, const char *key)
{
    g_autofree char *value = remark_value(ptx, key);
    return g_strsplit(value ? value : "", " ", 0);
}

char *remark_subscript(const Blob *ptx, uint64_t number, uint32_t *axis)
{
    g_auto(GStrv) items = remark_items(ptx, "subscripts");
    const char *colon = number < g_strv_length(items) ? strchr(items[number], ':') : NULL;
    *axis = colon ? (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10) : 0;
    return colon ? g_strndup(items[number], (size_t)(colon - items[number])) : g_strdup("");
}

static uint32_t count_of(const char *text)
{
    return (uint32_t)MIN(g_ascii_strtoull(text, NULL, 10), MOST_IN_ITEM);
}

// As NumPy has it.
static const char *python_type_name(Lowering *lowering, const Parameter *parameter)
{
    PtxType type = parameter->scalar;
    if (!type) return "array";
    const char *family = type_is_float(type) ? "float" : type_is_signed(type) ? "int" : "uint";
    return arena_format(&lowering->arena, "%s%u%s", family, type_bits(type), parameter->pointer ? "[]" : "");
}

static void describe_parameters(Lowering *lowering)
{
    g_auto(GStrv) items = remark_items(lowering->module->ptx, "parameters");
    if (g_strv_length(items) != lowering->parameters->len) return; // an extension has passed something of its own
    for (guint i = 0; items[i]; i++) {
        g_auto(GStrv) parts = g_strsplit(items[i], ":", 0);
        if (g_strv_length(parts) != PART_SYMBOL) continue;
        Parameter *parameter = &g_array_index(lowering->parameters, Parameter, i);
        PtxType type = type_named(span_of(parts[PART_TYPE]));
        uint32_t count = count_of(parts[PART_COUNT]);
        parameter->name = arena_format(&lowering->arena, "%s", parts[PART_NAME]);
        if (parameter->size != (count ? sizeof(uint64_t) : ptx_types[type].size)) continue;
        parameter->pointer = count;
        parameter->scalar = type;
        parameter->count = type ? MAX(count, 1) : 0;
        parameter->type_name = python_type_name(lowering, parameter);
    }
}

static void describe_variable(Lowering *lowering, Variable *variable, GStrv parts)
{
    PtxType type = type_named(span_of(parts[PART_TYPE]));
    variable->name = arena_format(&lowering->arena, "%s", parts[PART_NAME]);
    variable->typed = element_type_of(type, &variable->element_type);
    variable->value_bytes = ptx_types[type].size * count_of(parts[PART_COUNT]);
    variable->extents = arena_format(&lowering->arena, "%s", parts[PART_EXTENTS]);
}

static void describe_variables(Lowering *lowering)
{
    g_auto(GStrv) items = remark_items(lowering->module->ptx, "variables");
    for (GStrv item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, ":", 0);
        for (guint i = 0; g_strv_length(parts) == VARIABLE_PARTS && i < lowering->small_variables->len; i++) {
            Variable *variable = variable_nth(lowering, i);
            if (variable->symbol && g_str_has_suffix(variable->symbol, parts[PART_SYMBOL]))
                describe_variable(lowering, variable, parts);
        }
    }
}

bool remarks_describe(Lowering *lowering)
{
    const Blob *ptx = lowering->module->ptx;
    if (!*remarks_start(ptx)) return false;
    g_autofree char *library = remark_value(ptx, "library"), *language = remark_value(ptx, "language"),
                    *name = remark_value(ptx, "name");
    lowering->kernel->of_library = library;
    if (g_strcmp0(language, "python") != 0) return false;
    lowering->kernel->language = LANGUAGE_PYTHON;
    if (name) lowering->kernel->name = arena_format(&lowering->arena, "%s", name);
    describe_parameters(lowering);
    describe_variables(lowering);
    return true;
}
