// Loads, stores and atomics.
#include "cuda/ptx/lowering.h"

typedef struct {
    uint32_t vector;
    uint32_t sources;  // of an atomic; 0 where no operation is named
    bool cache_policy; // an extra operand, which changes no result
} AccessWords;

// Reads the spelling into the instruction's fields, and writes it anew with its space in the plainest form.
static bool read_spelling(Lowering *lowering, Statement *statement, AccessWords *modifiers)
{
    static const char *const space_words[] = {"", "global", "shared", "local", "const", "param"};
    Instruction *access = &statement->instruction;
    char *spelling = arena_allocate(&lowering->arena, statement->opcode.text.length + 1), *out = spelling;
    if (!spelling) return FAIL_NO_MEMORY(lowering->error);
    *modifiers = (AccessWords){.vector = 1};
    for (const char *at = access->spelling, *end = at; *end; at = end + 1) {
        end = strchrnul(at, '.');
        Span word = span_between(at, end);
        if (span_among(word, "async bulk shared::cluster b128", ' ')) return refuse_instruction(lowering, statement);
        if (type_named(word)) access->type = type_named(word);
        if (span_among(word, "v2 v4 v8", ' ')) modifiers->vector = (uint32_t)(at[1] - '0');
        if (span_among(word, "relaxed acquire release", ' ')) access->ordered = access->role != ROLE_ATOMIC;
        if (span_among(word, "add min max inc dec and or xor exch cas", ' '))
            modifiers->sources = 1 + span_is(word, "cas");
        if (space_named(word, &access->space)) {
            // Through a register, a function's own parameters are reached by their local address.
            bool of_call = statement->address.slot != UNSET || (lowering->activation->caller && span_is(word, "param"));
            if (access->space == SPACE_PARAM && (of_call || span_is(word, "param::func"))) access->space = SPACE_LOCAL;
            word = span_of(space_words[access->space]);
        }
        if (span_is(word, "L2::cache_hint")) {
            modifiers->cache_policy = true;
            continue;
        }
        if (out != spelling) *out++ = '.';
        out = mempcpy(out, word.start, word.length);
    }
    access->spelling = spelling;
    access->size = modifiers->vector * ptx_types[access->type].size;
    return true;
}

static bool holds_item(Operand operand, PtxType type, bool written)
{
    if (operand.kind == OPERAND_REGISTER) return ptx_types[operand.type].size >= ptx_types[type].size;
    return operand.kind == (written ? OPERAND_NONE : OPERAND_IMMEDIATE);
}

static bool holds(Operand operand, PtxType type, uint32_t vector, bool written)
{
    if (vector == 1) return holds_item(operand, type, written);
    if (operand.kind != OPERAND_VECTOR || operand.index != vector) return false;
    for (uint32_t i = 0; i < vector; i++)
        if (!holds_item(operand.items[i], type, written)) return false;
    return true;
}

static bool operands_fit(const Statement *statement, AccessWords modifiers)
{
    const Instruction *access = &statement->instruction;
    const Operand *operands = statement->operands;
    if (access->role != ROLE_ATOMIC) {
        bool loads = access->role == ROLE_LOAD;
        return access->operand_count == 1 && statement->address_position == loads && operands[0].kind != OPERAND_NONE &&
               holds(operands[0], access->type, modifiers.vector, loads);
    }
    if (!modifiers.sources || access->operand_count != 1 + modifiers.sources || statement->address_position != 1)
        return false;
    for (uint32_t i = 1; i < access->operand_count; i++)
        if (!holds(operands[i], access->type, modifiers.vector, false)) return false;
    return operands[0].kind == OPERAND_NONE || holds(operands[0], access->type, modifiers.vector, true);
}

static bool space_allows(const Instruction *access)
{
    if (access->role == ROLE_LOAD) return true;
    return access->space <= SPACE_SHARED || (access->space == SPACE_LOCAL && access->role == ROLE_STORE);
}

bool lower_access(Lowering *lowering, Statement *statement)
{
    Instruction *access = &statement->instruction;
    Lexer *lexer = &lowering->lexer;
    char initial = access->spelling[0];
    access->role = initial == 'l' ? ROLE_LOAD : initial == 's' ? ROLE_STORE : ROLE_ATOMIC;
    if (statement->address_position == UNSET) return FAIL_AT(lexer, statement->opcode, "this needs an [address]");
    AccessWords modifiers;
    if (!read_spelling(lowering, statement, &modifiers)) return false;
    if (!access->size || access->size > 32)
        return FAIL_AT(lexer, statement->opcode, "an access needs a type, and moves at most 32 bytes");
    if (!space_allows(access)) return FAIL_AT(lexer, statement->opcode, "this space cannot be written in this way");

    if (modifiers.cache_policy && access->operand_count) access->operand_count--;
    if (initial == 'r' && access->operand_count == 1) { // `red` is an `atom` with no destination
        statement->operands[1] = statement->operands[0];
        statement->operands[0] = (Operand){0};
        access->operand_count++;
        statement->address_position++;
    }
    if (!operands_fit(statement, modifiers)) return wrong_operands(lowering, statement);

    access->base = statement->address.base;
    access->offset = statement->address.offset;
    if (statement->address.slot == UNSET) return emit(lowering, *access, statement->operands);
    if (access->role == ROLE_ATOMIC) return wrong_operands(lowering, statement);
    return emit_slot_access(lowering, statement->address.slot, *access, statement->operands[0]);
}
