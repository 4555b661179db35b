#include "cuda/gpu/writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#define PROBE_START ".visible .entry "

void emit_operand(PtxWriter *writer, const Operand *operand)
{
    GString *out = writer->out;
    switch (operand->kind) {
    case OPERAND_NONE: g_string_append_c(out, '_'); break;
    case OPERAND_REGISTER: g_string_append_printf(out, "%s%%v%u", operand->negated ? "!" : "", operand->index); break;
    case OPERAND_SPECIAL: g_string_append(out, special_names[operand->index]); break;
    case OPERAND_IMMEDIATE:
        g_string_append_printf(out,
                               operand->type == TYPE_F32   ? "0f%08" PRIX64
                               : operand->type == TYPE_F64 ? "0d%016" PRIX64
                                                           : "0x%" PRIX64,
                               operand->bits);
        break;
    case OPERAND_VECTOR:
    case OPERAND_PAIR:
        for (uint32_t i = 0; i < operand->index; i++) {
            g_string_append(out, operand->kind == OPERAND_PAIR ? (i ? "|" : "") : (i ? ", " : "{"));
            emit_operand(writer, &operand->items[i]);
        }
        if (operand->kind == OPERAND_VECTOR) g_string_append_c(out, '}');
        break;
    }
}

void emit_operands(PtxWriter *writer, const Instruction *instruction, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        g_string_append(writer->out, i ? ", " : " ");
        emit_operand(writer, &instruction->operands[i]);
    }
}

void emit_line(PtxWriter *writer, const Operand *const *operands, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *rest = line;
    for (const char *mark; operands && (mark = strstr(rest, "@o")); rest = mark + 2) {
        g_string_append_len(writer->out, rest, mark - rest);
        emit_operand(writer, *operands++);
    }
    g_string_append_printf(writer->out, "%s\n", rest);
    g_free(line);
}

void emit_zero(PtxWriter *writer, uint32_t register_index)
{
    uint32_t size = ptx_types[writer->kernel->registers[register_index]].size;
    if (size < 2)
        EMIT(writer, size ? "cvt.u8.u32 %%v%u, 0;" : "mov.pred %%v%u, 0;", register_index);
    else
        EMIT(writer, "mov.b%u %%v%u, 0;", 8 * size, register_index);
}

void emit_widened(PtxWriter *writer, const char *target, const Operand *operand)
{
    uint32_t size = operand->kind == OPERAND_REGISTER ? ptx_types[operand->type].size : 8;
    if (size == 0)
        emit_line(writer, OPERANDS(operand), "selp.b64 %s, 1, 0, @o;", target);
    else if (size == 8)
        emit_line(writer, OPERANDS(operand), "mov.b64 %s, @o;", target);
    else if (type_is_float(operand->type))
        emit_line(writer, OPERANDS(operand),
                  "{ .reg .b%u %%gl_bits; mov.b%u %%gl_bits, @o; cvt.u64.u%u %s, %%gl_bits; }", 8 * size, 8 * size,
                  8 * size, target);
    else
        emit_line(writer, OPERANDS(operand), "cvt.u64.u%u %s, @o;", 8 * size, target);
}

static const char *end_of_probe(const char *start)
{
    int depth = 0;
    for (const char *at = strchr(start, '{');; at++)
        if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            return at + 1;
}

void emit_probe(PtxWriter *writer, const char *name)
{
    char *heading = g_strdup_printf(PROBE_START "gl_%s(", name);
    const char *body = strchr(strstr(writer->probes, heading), '{'), *end = end_of_probe(body);
    g_free(heading);
    EMIT(writer, "mov.b32 %%gl_instruction, %u; {", writer->index);
    for (const char *ret; (ret = memmem(body, (size_t)(end - body), "ret;", 4)); body = ret + 4)
        g_string_append_printf(writer->out, "%.*sbra $gl_done;", (int)(ret - body), body);
    g_string_append_printf(writer->out, "%.*s\n$gl_done: }\n", (int)(end - body), body);
}

void emit_probe_support(PtxWriter *writer)
{
    const char *rest = strchr(strstr(writer->probes, ".address_size"), '\n');
    for (const char *probe; (probe = strstr(rest, PROBE_START)); rest = end_of_probe(probe))
        g_string_append_len(writer->out, rest, probe - rest);
    g_string_append(writer->out, rest);
}
