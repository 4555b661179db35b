#include "cuda/ir/debug_info.h"

#include <glib.h>

#include "cuda/base/span.h"

enum { LONGEST_CHAIN = 64 };

const DebugType *debug_type_unaliased(const DebugType *type)
{
    for (int i = 0; i < LONGEST_CHAIN && type->kind == DEBUG_ALIAS; i++) type = type->target;
    return type;
}

PtxType debug_type_scalar(const DebugType *unaliased)
{
    if (unaliased->size == 2 && span_among(span_of(unaliased->name), "__half Half", ' ')) return TYPE_F16;
    if (unaliased->size == 2 && span_among(span_of(unaliased->name), "__nv_bfloat16 BFloat16", ' ')) return TYPE_BF16;
    return unaliased->kind == DEBUG_SCALAR ? unaliased->scalar : TYPE_NONE;
}

uint64_t debug_type_size(const DebugType *type)
{
    uint64_t items = 1, size;
    for (int i = 0; i < LONGEST_CHAIN && (type->kind == DEBUG_ALIAS || type->kind == DEBUG_ARRAY); i++) {
        if (type->kind == DEBUG_ARRAY && !g_uint64_checked_mul(&items, items, type->length)) return 0;
        type = type->target;
    }
    return g_uint64_checked_mul(&size, items, type->size) ? size : 0;
}

char *debug_type_text(const DebugType *type)
{
    GString *text = g_string_new(NULL);
    bool is_const = false;
    for (int i = 0; i < LONGEST_CHAIN && !*type->name && type->target; i++, type = type->target) {
        is_const = type->is_const || (is_const && type->kind != DEBUG_POINTER);
        if (type->kind != DEBUG_ALIAS) g_string_prepend(text, type->kind == DEBUG_POINTER ? "*" : "[]");
    }
    g_string_prepend(text, *type->name ? type->name : "void");
    return g_string_free(is_const ? g_string_prepend(text, "const ") : text, FALSE);
}
