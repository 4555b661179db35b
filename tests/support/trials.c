// Values are loaded and stored at their own size. ptxas 13.0 miscompiles a `set` whose float result is widened, and a
// shared f16x2 atomic whose source was narrowed.
#include "tests/support/trials.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    FILE *text;
    bool loaded[TYPE_COUNT][OPERAND_PLACES];
} TrialWriter;

__attribute__((format(printf, 2, 3))) static void put(TrialWriter *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    assert_true(vfprintf(writer->text, format, arguments) >= 0);
    va_end(arguments);
}

static char register_letter(PtxType type)
{
    return (char)(type == TYPE_PRED ? 'p' : type_bits(type) <= 16 ? 'h' : type_bits(type) == 32 ? 'r' : 'd');
}

// A byte goes into 16 bits, as nvcc has it, unless the rule wants a register of just its size.
static bool result_is_byte(const Spelled *spelled)
{
    return spelled->form->operands[0] == 'T' && type_bits(spelled->decoded.type) == 8;
}

// Leaves the source at `place` in register place + 1 of its size.
static void write_source(TrialWriter *writer, PtxType type, uint32_t place)
{
    char name[16];
    (void)snprintf(name, sizeof name, "%%%s_%u", ptx_types[type].name, place);
    uint32_t offset = (type * OPERAND_PLACES + place) * SET_BYTES;
    uint32_t bits = MAX(type_bits(type), 16);
    if (!writer->loaded[type][place])
        put(writer, ".reg .b%u %s; ld.global.b%u %s, [%%d8+%u];\n", bits, name, bits, name, offset);
    writer->loaded[type][place] = true;
    if (type == TYPE_PRED)
        put(writer, "setp.ne.u16 %%p%u, %s, 0; ", place + 1, name);
    else
        put(writer, "mov.b%u %%%c%u, %s; ", bits, register_letter(type), place + 1, name);
}

static void write_instruction(TrialWriter *writer, const Spelled *spelled, const char *address)
{
    const char *letters = form_sources(spelled->form), *operands = spelled->form->operands;
    char result = register_letter(form_letter_type(&spelled->decoded, operands[0]));
    put(writer, "%s %%%c0%s%s", spelled->text, result_is_byte(spelled) ? 'b' : result, operands[1] == '|' ? "|%p9" : "",
        address);
    for (uint32_t i = 0; letters[i]; i++) {
        bool is_member_mask = spelled_has(spelled, "sync") && !letters[i + 1];
        if (is_member_mask || letters[i] == 'i')
            put(writer, ", %s", is_member_mask ? "0xffffffff" : "0xd4");
        else
            put(writer, ", %%%c%u", register_letter(form_letter_type(&spelled->decoded, letters[i])), i + 1);
    }
    put(writer, "; ");
}

// The result is what the atomic leaves in memory.
static void write_atomic(TrialWriter *writer, const Spelled *spelled, uint32_t index)
{
    PtxType type = spelled->decoded.type;
    uint32_t place = (uint32_t)strlen(form_sources(spelled->form));
    const char *space = spelled_has(spelled, "shared") ? ".shared" : "";
    char address[32] = ", [%r9]";
    if (!*space) (void)snprintf(address, sizeof address, ", [%%d9+%u]", index * SET_BYTES);
    write_source(writer, type, place);
    put(writer, "st%s.b%u %s, %%%c%u; ", space, type_bits(type), address + 2, register_letter(type), place + 1);
    write_instruction(writer, spelled, address);
    put(writer, "ld%s.b%u %%%c0%s; ", space, type_bits(type), register_letter(type), address);
}

static void write_result(TrialWriter *writer, const Spelled *spelled, uint32_t offset)
{
    const char *operands = spelled->form->operands;
    PtxType type = form_letter_type(&spelled->decoded, operands[0]);
    uint32_t bits = result_is_byte(spelled) ? 8 : MAX(type_bits(type), 16);
    char letter = (char)(result_is_byte(spelled) ? 'b' : type == TYPE_PRED ? 'h' : register_letter(type));
    if (type == TYPE_PRED) put(writer, "selp.u16 %%h0, 1, 0, %%p0; ");
    if (spelled_has(spelled, "cc")) {
        put(writer, "%s.u32 %%r8, 0, 0; ", spelled->text[0] == 's' ? "subc" : "addc");
        put(writer, "cvt.u64.u%u %%d0, %%%c0; mad.wide.u32 %%d0, %%r8, 0x9e3779b9, %%d0; ", bits, letter);
        bits = 64;
        letter = 'd';
    }
    if (operands[1] == '|') put(writer, "selp.u32 %%r8, 1, 0, %%p9; st.global.u32 [%%d9+%u], %%r8; ", offset + 4);
    put(writer, "st.global.b%u [%%d9+%u], %%%c0;\n", bits, offset, letter);
}

static void write_case(TrialWriter *writer, const Spelled *spelled, uint32_t index)
{
    const char *letters = form_sources(spelled->form);
    for (uint32_t i = 0; letters[i]; i++) write_source(writer, form_letter_type(&spelled->decoded, letters[i]), i);
    if (spelled_has(spelled, "fns")) put(writer, "and.b32 %%r2, %%r2, 31; "); // undefined beyond
    if (spelled_has(spelled, "subc")) put(writer, "and.b32 %%r8, %%id, 32; sub.cc.u32 %%r8, 0, %%r8; ");
    if (spelled_has(spelled, "addc") || spelled_has(spelled, "madc"))
        put(writer, "and.b32 %%r8, %%id, 32; add.cc.u32 %%r8, %%r8, 0xffffffff; ");
    if (spelled_has(spelled, "atom"))
        write_atomic(writer, spelled, index);
    else
        write_instruction(writer, spelled, "");
    write_result(writer, spelled, index * SET_BYTES);
}

Snippet trial_snippet(const Spelled *spellings, uint32_t count, Blob *operands)
{
    enum { BLOCK = 256 };
    char *body;
    size_t size;
    TrialWriter writer = {.text = open_memstream(&body, &size)};
    assert_non_null(writer.text);
    put(&writer, ".reg .b8 %%b0; mad.wide.u32 %%d8, %%id, 8, %%in; mad.wide.u32 %%d9, %%id, 8, %%out;\n"
                 "mov.u32 %%r9, cells; mad.lo.u32 %%r9, %%t, 8, %%r9;\n");
    for (uint32_t i = 0; i < count; i++) write_case(&writer, &spellings[i], i);
    assert_int_equal(fclose(writer.text), 0);
    return (Snippet){.declarations = ".shared .align 8 .b8 cells[2048];",
                     .body = body,
                     .blocks = OPERAND_SETS / BLOCK,
                     .threads = BLOCK,
                     .words = count * SET_BYTES / 4,
                     .in = operands,
                     .target = TRIAL_TARGET};
}

Blob *trial_operands(void)
{
    g_auto(Error) error = {0};
    Blob *blob = blob_create((size_t)TYPE_COUNT * OPERAND_PLACES * SET_BYTES, &error);
    assert_succeeds(blob, &error);
    uint64_t *values = (uint64_t *)blob->data;
    for (uint32_t i = OPERAND_PLACES * OPERAND_SETS; i < blob->size / 8; i++)
        values[i] =
            test_operand(i / OPERAND_SETS / OPERAND_PLACES, i / OPERAND_SETS % OPERAND_PLACES, i % OPERAND_SETS);
    return blob;
}
