#include "cuda/gpu/splice.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/base/embedded.h"
#include "cuda/gpu/hints.h"
#include "cuda/gpu/writer.h"
#include "cuda/trace/pass.h"

// __syncthreads(), which the hardware completes once every thread has come or left.
static bool is_plain_barrier(const Instruction *instruction)
{
    return instruction_has(instruction, "sync") && instruction->operand_count == 1 &&
           instruction->operands[0].kind == OPERAND_IMMEDIATE && instruction->operands[0].bits == 0;
}

enum { MOST_REGISTERS = 64 }; // so that any block that CUDA allows still fits once the probes are in
enum { REGISTER_WRITTEN = 1, REGISTER_READ_UNSET };

static void note_first_use(uint8_t *uses, const Operand *operand, uint8_t use)
{
    if (operand->kind == OPERAND_REGISTER && !uses[operand->index]) uses[operand->index] = use;
    for (uint32_t i = 0; operand->kind >= OPERAND_VECTOR && i < operand->index; i++)
        note_first_use(uses, &operand->items[i], use);
}

// As on the CPU, one that is read before it is written holds zero. Zeroing the rest too would keep them all alive.
static bool emit_registers(Writer *writer)
{
    const Kernel *kernel = writer->kernel;
    uint8_t *uses = calloc(kernel->register_count + 1, 1);
    if (!uses) return false;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        bool writes_first = at->role != ROLE_STORE && at->guard.kind == OPERAND_NONE;
        note_first_use(uses, &at->guard, REGISTER_READ_UNSET);
        note_first_use(uses, &at->base, REGISTER_READ_UNSET);
        for (uint32_t i = at->operand_count; i--;)
            note_first_use(uses, &at->operands[i], i == 0 && writes_first ? REGISTER_WRITTEN : REGISTER_READ_UNSET);
    }
    for (uint32_t i = 0; i < kernel->register_count; i++) {
        EMIT(writer, ".reg .%s %%v%u;", ptx_types[kernel->registers[i]].name, i);
        if (uses[i] == REGISTER_READ_UNSET) emit_zero(writer, i);
    }
    free(uses);
    return true;
}

static void emit_declarations(Writer *writer)
{
    const Kernel *kernel = writer->kernel;
    uint32_t local_bytes = (uint32_t)round_up(kernel->local_bytes, 16);
    EMIT(writer, ".visible .entry " SPLICED_ENTRY "(.param .align 16 .b8 gl_arguments[%u]) .maxnreg %u {",
         MAX(kernel->parameter_bytes, 1), MOST_REGISTERS);
    EMIT(writer, ".local .align 32 .b8 gl_local[%zu]; .reg .pred %%gl_go, %%gl_here;",
         local_bytes + sizeof(FaultMemory));
#define WORD_REGISTER(name) EMIT(writer, ".reg .b32 %%gl_" #name "; mov.b32 %%gl_" #name ", 0;");
#define LONG_REGISTER(name) EMIT(writer, ".reg .b64 %%gl_" #name "; mov.b64 %%gl_" #name ", 0;");
#include "cuda/gpu/probe_registers.h"
    EMIT(writer, "cvta.local.u64 %%gl_local, gl_local; mov.b32 %%gl_local_bytes, %u;", local_bytes);
}

static bool emit_module(Writer *writer, Spliced *spliced)
{
    const Kernel *kernel = writer->kernel;
    bool loops = false;
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
        loops |= at->role == ROLE_BRANCH && at->steps;
        writer->soft_barriers |= at->role == ROLE_BARRIER && !is_plain_barrier(at);
    }
    bool waits = writer->soft_barriers || kernel_has_role(kernel, ROLE_WARP);
    spliced->block_state_bytes = waits ? sizeof(BlockState) : BLOCK_STATE_BRIEF_BYTES;

    char *minor;
    uint32_t version = (uint32_t)strtoul(strstr(writer->probes, ".version") + strlen(".version"), &minor, 10) * 10;
    version = MAX(version + (uint32_t)(minor[1] - '0'), kernel->ptx_version);
    EMIT(writer, ".version %u.%u\n.target sm_%u\n.address_size 64", version / 10, version % 10,
         MAX(kernel->target, GRIDLENS_PTX_ARCH));
    emit_probe_support(writer);
    emit_declarations(writer);
    EMIT(writer, "mov.b32 %%gl_waits, %u; mov.b32 %%gl_may_stop, %u;", waits, waits || loops);
    emit_probe(writer, "enter");
    if (!emit_registers(writer) || !emit_body(writer)) return false;
    emit_probe(writer, "leave");
    EMIT(writer, "ret; }");
    return !ferror(writer->out);
}

bool splice_probes(const Kernel *kernel, Spliced *spliced, Error *error)
{
    size_t size;
    *spliced = (Spliced){0};
    Hint *hints = hints_find(kernel, spliced);
    Writer writer = {.out = hints ? open_memstream(&spliced->ptx, &size) : NULL,
                     .kernel = kernel,
                     .probes = embedded_file("gpu/probes.ptx")->data,
                     .hints = hints};
    bool written = writer.out && emit_module(&writer, spliced);
    free(hints);
    if (writer.out && fclose(writer.out) == 0 && written) return true;
    free(spliced->ptx);
    spliced->ptx = NULL;
    return FAIL_NO_MEMORY(error);
}
