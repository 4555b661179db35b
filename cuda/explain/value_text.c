#include "cuda/explain/value_text.h"

#include <inttypes.h>

#include "cuda/base/half.h"

enum { MOST_ITEMS = 16, DEEPEST_VALUE = 6, LONGEST_TEXT = 120 };

bool typed_bytes_are_set(TypedBytes value)
{
    uint64_t size = value.type ? debug_type_size(value.type) : 0;
    return size && (!value.known || memchr(value.known, 1, size));
}

TypedBytes typed_bytes_part(TypedBytes whole, const DebugType *type, uint64_t offset)
{
    return (TypedBytes){type, whole.bytes + offset, whole.known ? whole.known + offset : NULL};
}

// The 16-bit floats are structs around their bits.
static PtxType scalar_of(const DebugType *plain)
{
    return plain->kind == DEBUG_POINTER ? TYPE_U64 : debug_type_scalar(plain);
}

static uint64_t bits_of(TypedBytes value, PtxType type)
{
    uint64_t bits = 0;
    memcpy(&bits, value.bytes, ptx_types[type].size);
    return type_extend(bits, type);
}

double value_as_real(TypedBytes value)
{
    PtxType type = scalar_of(debug_type_unaliased(value.type));
    uint64_t bits = bits_of(value, type);
    uint32_t word = (uint32_t)(type == TYPE_BF16 ? bits << 16 : bits);
    float single;
    double wide;
    memcpy(&single, &word, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return type == TYPE_F64 ? wide : type == TYPE_F16 ? half_value((uint16_t)bits) : type_is_float(type) ? single : NAN;
}

// With the fewest digits that give the same number back.
static void append_real(GString *text, double number, PtxType type)
{
    if (!isfinite(number)) {
        g_string_append(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE], format[sizeof "%.17g"];
    for (int precision = type == TYPE_F64 ? 15 : type == TYPE_F32 ? 6 : 5; precision <= 17; precision++) {
        g_snprintf(format, sizeof format, "%%.%dg", precision);
        double back = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, number), NULL);
        if (type == TYPE_F64 ? back == number : type != TYPE_F32 || (float)back == number) break;
    }
    g_string_append(g_string_append(text, digits), strpbrk(digits, ".e") ? "" : ".0");
}

static bool is_handle(const DebugType *type)
{
    for (int depth = 0; depth < DEEPEST_VALUE && type->kind == DEBUG_ALIAS; depth++, type = type->target)
        if (span_among(span_of(type->name), "cudaTextureObject_t cudaSurfaceObject_t", ' ')) return true;
    return false;
}

static void append_scalar(GString *text, const MemoryNames *names, TypedBytes value, PtxType type)
{
    const DebugType *plain = debug_type_unaliased(value.type);
    uint64_t bits = bits_of(value, type);
    if (value.known && memchr(value.known, 0, ptx_types[type].size))
        g_string_append_c(text, '?');
    else if (plain->kind == DEBUG_POINTER)
        memory_name_pointer(names, bits, plain->target, text);
    else if (is_handle(value.type))
        g_string_append(text, memory_name_handle(names, bits));
    else if (type_is_float(type))
        append_real(text, value_as_real(value), type);
    else if (strcmp(plain->name, "bool") == 0)
        g_string_append(text, bits ? "true" : "false");
    else
        g_string_append_printf(text, type_is_signed(type) ? "%" PRId64 : "%" PRIu64, bits);
}

static void append_value(GString *text, const MemoryNames *names, TypedBytes value, int depth)
{
    const DebugType *plain = debug_type_unaliased(value.type);
    uint64_t size = debug_type_size(plain);
    if (scalar_of(plain) != TYPE_NONE) {
        append_scalar(text, names, value, scalar_of(plain));
        return;
    }
    bool is_array = plain->kind == DEBUG_ARRAY;
    uint64_t count = is_array                     ? plain->length
                     : plain->kind == DEBUG_UNION ? MIN(plain->member_count, 1)
                                                  : plain->member_count;
    g_string_append_c(text, '{');
    for (uint64_t i = 0; i < count; i++) {
        DebugMember item = is_array ? (DebugMember){"", plain->target, .offset = i * debug_type_size(plain->target)}
                                    : plain->members[i];
        if (i) g_string_append(text, ", ");
        if (i == MOST_ITEMS || depth == DEEPEST_VALUE || text->len > LONGEST_TEXT || item.is_bit_field ||
            item.offset > size || debug_type_size(item.type) > size - item.offset) {
            g_string_append(text, "...");
            break;
        }
        append_value(text, names, typed_bytes_part(value, item.type, item.offset), depth + 1);
    }
    g_string_append_c(text, '}');
}

void value_append(GString *text, const MemoryNames *names, TypedBytes value, uint32_t count)
{
    DebugType run = {DEBUG_ARRAY, .name = "", .target = value.type, .length = count};
    if (count > 1) value.type = &run;
    append_value(text, names, value, 0);
}
