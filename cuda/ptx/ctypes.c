#include "cuda/ptx/ctypes.h"

#include <stdlib.h>

#include "cuda/compile/scanner.h"

Aliases aliases_new(void)
{
    return (Aliases){name_table_new(), g_array_new(FALSE, FALSE, sizeof(Span))};
}

bool aliases_find(const Aliases *aliases, Span name, Span *meaning)
{
    uint64_t index;
    if (!name_table_get(aliases->names, 0, name, &index)) return false;
    *meaning = g_array_index(aliases->meanings, Span, index);
    return true;
}

static void aliases_add(Aliases *aliases, Span name, Span meaning)
{
    Span earlier;
    // Which of two definitions holds is up to the preprocessor, so the name stays unknown.
    if (aliases_find(aliases, name, &earlier) && !spans_equal(earlier, meaning)) meaning.length = 0;
    name_table_put(aliases->names, 0, name, aliases->meanings->len);
    g_array_append_val(aliases->meanings, meaning);
}

void aliases_collect(Aliases *aliases, const char *source)
{
    enum { LONGEST = 12 };
    for (Lexeme at = scan_first(source); at.text.length; at = scan_next(at)) {
        bool macro = at.in_directive && lexeme_is(at, "define");
        if (!macro && !lexeme_is(at, "typedef") && !lexeme_is(at, "using")) continue;
        Lexeme first = scan_next(at), last = first, next = scan_next(first);
        for (int count = 0; count < LONGEST && (macro ? next.line == at.line : !lexeme_is(next, ";")); count++) {
            last = next;
            next = scan_next(next);
        }
        if (lexeme_is(at, "typedef"))
            aliases_add(aliases, last.text, span_between(first.text.start, last.text.start));
        else
            aliases_add(aliases, first.text, span_between(span_end(first.text), span_end(last.text)));
    }
}

void aliases_free(Aliases *aliases)
{
    g_hash_table_unref(aliases->names);
    g_array_unref(aliases->meanings);
}

static const struct {
    const char *names, *vectors; // a vector's name takes its length as a last digit
    PtxType scalar;
} named_types[] = {
    {"int8_t schar", "char", TYPE_S8},
    {"uint8_t uchar u_char bool byte", "uchar", TYPE_U8},
    {"int16_t", "short", TYPE_S16},
    {"uint16_t ushort", "ushort", TYPE_U16},
    {"int32_t", "int", TYPE_S32},
    {"uint32_t uint", "uint dim", TYPE_U32},
    {"int64_t ptrdiff_t ssize_t intptr_t", "long longlong", TYPE_S64},
    {"uint64_t size_t uintptr_t ulong", "ulong ulonglong", TYPE_U64},
    {"half __half _Float16", "half __half", TYPE_F16},
    {"nv_bfloat16 __nv_bfloat16", "nv_bfloat16 __nv_bfloat16", TYPE_BF16},
    {"float", "float", TYPE_F32},
    {"double", "double", TYPE_F64},
};

static CType ctype_named(Span name)
{
    if (name.length > 4 && span_among((Span){span_end(name) - 4, 4}, "_16a _32a", ' ')) name.length -= 4; // double4_16a
    uint32_t digit = (uint32_t)(name.start[name.length - 1] - '0');
    for (size_t i = 0; i < COUNT_OF(named_types); i++) {
        if (span_among(name, named_types[i].names, ' ')) return (CType){named_types[i].scalar, 1, 0};
        if (digit >= 1 && digit <= 4 && span_among((Span){name.start, name.length - 1}, named_types[i].vectors, ' '))
            return (CType){named_types[i].scalar, digit, 0};
    }
    return (CType){0};
}

static CType read_type(Span text, const Aliases *aliases, int lookups)
{
    CType type = {0};
    uint32_t indirections = 0, width = 0; // width: 1 to 4 for 8 to 64 bits, once a keyword of an integer is seen
    bool is_unsigned = false;
    Lexeme named = {0};
    for (Lexeme at = scan_first(text.start); at.text.length && at.text.start < span_end(text); at = scan_next(at)) {
        if (lexeme_among(at, ATTRIBUTES)) at = scan_next(scan_to_closing(scan_next(at)));
        if (lexeme_is(at, "{")) return (CType){0};
        if (lexeme_is(at, ")")) break; // float (*)[16]
        indirections += lexeme_among(at, "* & [");
        if (lexeme_among(at, "< [")) at = scan_to_closing(at);
        is_unsigned |= lexeme_is(at, "unsigned");
        if (lexeme_among(at, "char short long"))
            width = lexeme_is(at, "char") ? 1 : lexeme_is(at, "short") ? 2 : 4;
        else if (lexeme_among(at, "int signed unsigned"))
            width = width ? width : 3;
        else if (is_word(at) && !lexeme_among(at, QUALIFIERS))
            named = at;
    }
    Span meaning;
    if (!named.text.length)
        type = width ? (CType){(PtxType)((is_unsigned ? TYPE_U8 : TYPE_S8) + width - 1), 1, 0} : type;
    else if (lookups && aliases && aliases_find(aliases, named.text, &meaning))
        type = read_type(meaning, aliases, lookups - 1);
    else
        type = ctype_named(named.text);
    type.indirections += indirections;
    return type;
}

CType ctype_of(Span text, const Aliases *aliases)
{
    enum { LONGEST_CHAIN = 8 };
    return read_type(text, aliases, LONGEST_CHAIN);
}
