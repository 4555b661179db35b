#include "cuda/ptx/lowering.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/base/limits.h"
#include "cuda/base/text.h"
#include "cuda/ir/address.h"
#include "cuda/ir/forms.h"

void refuse(Lowering *lowering, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    SourceLine source = lowering->source;
    if (source.line)
        error_set(lowering->error, "%s:%u: %s", lowering->files.items[source.file], source.line, reason);
    else
        error_set(lowering->error, "%s: %s", lowering->module->path, reason);
}

bool emit(Lowering *lowering, Instruction instruction, const Operand *operands)
{
    if (lowering->instructions.count == LIMIT_INSTRUCTIONS)
        return REFUSE(lowering, "with its calls inlined, this kernel is past the limit of %s instructions",
                      grouped(LIMIT_INSTRUCTIONS).text);
    instruction.source = lowering->source;
    instruction.operands = arena_copy(&lowering->arena, operands, instruction.operand_count * sizeof *operands);
    return (instruction.spelling && instruction.operands && LIST_PUSH(lowering->instructions, instruction)) ||
           FAIL_NO_MEMORY(lowering->error);
}

const char *move_spelling(Lowering *lowering, PtxType type)
{
    bool only_as_bits = type >= TYPE_F16 && type != TYPE_F32 && type != TYPE_F64;
    return arena_format(&lowering->arena, "mov.%s",
                        ptx_types[only_as_bits ? bits_type(ptx_types[type].size) : type].name);
}

bool emit_move(Lowering *lowering, Operand guard, PtxType type, Operand to, Operand from)
{
    const char *spelling = move_spelling(lowering, type);
    return emit(lowering, (Instruction){.spelling = spelling, .guard = guard, .operand_count = 2},
                (Operand[]){to, from});
}

bool emit_bra(Lowering *lowering, Operand guard, uint32_t target)
{
    return emit(lowering, (Instruction){.role = ROLE_BRANCH, .spelling = "bra", .guard = guard, .target = target},
                NULL);
}

bool new_register(Lowering *lowering, PtxType type, Operand *operand)
{
    if (lowering->registers.count == 2ULL * LIMIT_INSTRUCTIONS)
        return REFUSE(lowering, "with its calls inlined, this kernel is past the limit of %s registers",
                      grouped(2ULL * LIMIT_INSTRUCTIONS).text);
    *operand = (Operand){.kind = OPERAND_REGISTER, .type = type, .index = (uint32_t)lowering->registers.count};
    return LIST_PUSH(lowering->registers, type) || FAIL_NO_MEMORY(lowering->error);
}

static bool parse_entry_parameter(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Declaration declared;
    if (!parse_specifiers(lexer, &declared) || !parse_declarator(lexer, &declared)) return false;
    if (declared.space != SPACE_PARAM || !declared.size)
        return FAIL_AT(lexer, declared.name, "a kernel's parameter must be a `.param` with a size");
    uint64_t offset = round_up(lowering->kernel->parameter_bytes, declared.alignment);
    if (offset + declared.size > LIMIT_ARGUMENT_BYTES)
        return REFUSE(lowering, "the parameters of %s are past the limit of %s bytes", lowering->kernel->name,
                      grouped(LIMIT_ARGUMENT_BYTES).text);
    lowering->kernel->parameter_bytes = (uint32_t)(offset + declared.size);

    // Hand-written PTX has names worth keeping; a compiler numbers them.
    Span name = declared.name.text;
    if (memmem(name.start, name.length, "_param_", 7)) name.length = 0;
    const char *type = ptx_types[declared.type].name;
    uint32_t items = (uint32_t)declared.size / ptx_types[declared.type].size;
    Parameter parameter = {
        .name = arena_copy(&lowering->arena, name.start, name.length),
        .type_name = declared.rank ? arena_format(&lowering->arena, "%s[%u]", type, items) : type,
        .offset = (uint32_t)offset,
        .size = (uint32_t)declared.size,
        .pointer = declared.pointer && declared.size == 8,
        .scalar = declared.rank ? TYPE_NONE : declared.type,
        .count = !declared.rank,
    };
    if (!parameter.name || !parameter.type_name || !LIST_PUSH(lowering->parameters, parameter))
        return FAIL_NO_MEMORY(lowering->error);
    return define(lowering, declared.name,
                  (Symbol){SYMBOL_VARIABLE, declared.type, .address = small_window_address(1) + offset});
}

static bool parse_block_size(Lexer *lexer, uint32_t size[3])
{
    size[1] = size[2] = 1;
    for (int axis = 0; axis < 3 && (axis == 0 || lexer_accept(lexer, ",")); axis++)
        if (!parse_count(lexer, 1, 1U << 20, &size[axis])) return false;
    return true;
}

static bool parse_entry_header(Lowering *lowering)
{
    Lexer *lexer = &lowering->lexer;
    Token name;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "the kernel's name", &name)) return false;
    if (lexer_accept(lexer, "(") && !lexer_accept(lexer, ")")) {
        do {
            if (!parse_entry_parameter(lowering)) return false;
        } while (lexer_accept(lexer, ","));
        if (!lexer_expect(lexer, ")")) return false;
    }
    while (lexer->token.kind != TOKEN_END && !lexer_sees(lexer, "{")) {
        Span directive = lexer_take(lexer).text;
        if (span_is(directive, ".reqntid") && !parse_block_size(lexer, lowering->kernel->required_block)) return false;
        if (span_is(directive, ".maxntid")) {
            uint32_t most[3];
            if (!parse_block_size(lexer, most)) return false;
            lowering->kernel->max_threads = (uint32_t)MIN((uint64_t)most[0] * most[1] * most[2], UINT32_MAX);
        }
        if (span_among(directive, ".reqnctapercluster .explicitcluster", ' '))
            return REFUSE(lowering, "%s runs in clusters of blocks (%.*s), which cannot be traced",
                          lowering->kernel->name, SHOWN(directive));
    }
    return true;
}

static bool end_with_exit(Lowering *lowering)
{
    size_t count = lowering->instructions.count;
    const Instruction *all = lowering->instructions.items;
    bool ends = count && all[count - 1].role == ROLE_EXIT && all[count - 1].guard.kind == OPERAND_NONE;
    for (size_t i = 0; i < count; i++) ends &= all[i].role != ROLE_BRANCH || all[i].target < count;
    return ends || emit(lowering, (Instruction){.role = ROLE_EXIT, .spelling = "exit"}, NULL);
}

#define KEPT(lowering, list)                                                                                           \
    arena_copy(&(lowering)->arena, (const void *)(list).items, (list).count * sizeof *(list).items)

static void decode_instructions(Lowering *lowering)
{
    Kernel *kernel = lowering->kernel;
    for (size_t i = 0; i < lowering->instructions.count; i++) {
        Instruction *at = &lowering->instructions.items[i], decoded = instruction_decode(at->spelling);
        at->opcode = decoded.opcode;
        at->modifiers = decoded.modifiers;
        at->type = decoded.type;
        at->source_type = decoded.source_type;
        at->third_type = decoded.third_type;
        at->vector = decoded.vector;
        at->space = decoded.space;
        at->spelled_forms = at->role == decoded.role ? decoded.spelled_forms : 0;
        const char *problem = form_find(at);
        if (problem && !kernel->refusal)
            kernel->refusal = arena_format(&lowering->arena, "%s:%u: cannot trace `%s` in %s: %s",
                                           lowering->files.items[at->source.file], at->source.line, at->spelling,
                                           kernel->name, problem);
    }
}

static bool keep_lists(Lowering *lowering)
{
    Kernel *kernel = lowering->kernel;
    decode_instructions(lowering);
    kernel->instructions = KEPT(lowering, lowering->instructions);
    kernel->instruction_count = (uint32_t)lowering->instructions.count;
    kernel->registers = KEPT(lowering, lowering->registers);
    kernel->register_count = (uint32_t)lowering->registers.count;
    kernel->parameters = KEPT(lowering, lowering->parameters);
    kernel->parameter_count = (uint32_t)lowering->parameters.count;
    kernel->files = (const char *const *)KEPT(lowering, lowering->files);
    kernel->file_count = (uint32_t)lowering->files.count;
    return (kernel->instructions && kernel->registers && kernel->parameters && kernel->files) ||
           FAIL_NO_MEMORY(lowering->error);
}

static bool lower(Lowering *lowering, const Entry *entry)
{
    const Module *module = lowering->module;
    Kernel *kernel = lowering->kernel;
    *kernel = (Kernel){.references = 1,
                       .id = unique_id(),
                       .name = arena_format(&lowering->arena, "%s", entry->name),
                       .symbol = arena_format(&lowering->arena, "%s", entry->symbol),
                       .ptx = blob_retain(module->ptx),
                       .ptx_version = module->version,
                       .target = module->target};
    if (!kernel->name || !kernel->symbol) return FAIL_NO_MEMORY(lowering->error);
    if (!start_lines(lowering) || !open_scope(lowering, UNSET) || !place_module_variables(lowering)) return false;

    lowering->lexer.token = lowering->activation->function->header;
    return parse_entry_header(lowering) && lower_body(lowering) && end_with_exit(lowering) && settle_slots(lowering) &&
           describe_loops(lowering) && describe_from_source(lowering, entry) && finish_variables(lowering) &&
           trace_pointers(lowering) && keep_lists(lowering);
}

static void free_working_memory(Lowering *lowering)
{
    void *const allocations[] = {
        lowering->instructions.items,
        lowering->registers.items,
        lowering->parameters.items,
        lowering->jumps.items,
        lowering->global_pointers.items,
        lowering->symbols.items,
        lowering->scopes.items,
        lowering->names.entries,
        lowering->slots.items,
        lowering->slot_accesses.items,
        lowering->small_variables.items,
        lowering->global_variables.items,
        lowering->addresses.entries,
        (void *)lowering->files.items,
        lowering->file_indices.entries,
        lowering->places.entries,
        lowering->addressed,
    };
    for (size_t i = 0; i < COUNT_OF(allocations); i++) free(allocations[i]);
}

Kernel *lower_entry(const Module *module, const Entry *entry, Error *error)
{
    Kernel *kernel = malloc(sizeof *kernel);
    if (!kernel) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    Activation outermost = {.function = &module->functions.items[entry->function]};
    Lowering lowering = {.module = module,
                         .kernel = kernel,
                         .lexer = lexer_start(module->label, module->ptx, error),
                         .error = error,
                         .activation = &outermost};
    bool lowered = lower(&lowering, entry);
    kernel->storage = lowering.arena;
    free_working_memory(&lowering);
    if (lowered) return kernel;
    kernel_release(kernel);
    return NULL;
}
