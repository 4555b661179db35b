#include "cuda/ptx/access.h"

#include "cuda/ptx/slot.h"
#include "cuda/ptx/statement.h"

// Writes the spelling anew, with its space in the plainest form and without a cache policy, which changes no result.
static void simplify_spelling(Lowering *lowering, Statement *statement)
{
    GString *spelling = g_string_sized_new(statement->opcode.text.length);
    for (const char *at = statement->instruction.spelling, *end = at; *end; at = end + 1) {
        end = strchrnul(at, '.');
        Span word = span_between(at, end);
        Space space;
        if (space_named(word, &space)) {
            // Through a register, a function's own parameters are reached by their local address.
            bool of_call = statement->address.slot != UNSET || (lowering->activation->caller && span_is(word, "param"));
            if (space == SPACE_PARAM && (of_call || span_is(word, "param::func"))) space = SPACE_LOCAL;
            word = span_of(space_names[space]);
        }
        if (span_is(word, modifier_names[MOD_CACHE_HINT])) continue;
        if (spelling->len) g_string_append_c(spelling, '.');
        g_string_append_len(spelling, word.start, (gssize)word.length);
    }
    statement_respell(lowering, statement, spelling->str);
    g_string_free(spelling, TRUE);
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

static bool operands_fit(const Statement *statement)
{
    const Instruction *access = &statement->instruction;
    const Operand *operands = statement->operands;
    if (access->role != ROLE_ATOMIC) {
        bool loads = access->role == ROLE_LOAD;
        return access->operand_count == 1 && statement->address_position == loads && operands[0].kind != OPERAND_NONE &&
               holds(operands[0], access->type, access->vector, loads);
    }
    uint32_t sources = instruction_has_modifier(access, MOD_CAS) ? 2 : 1;
    if (instruction_choice(access, MOD_ADD, MOD_CAS) < 0 || access->operand_count != 1 + sources ||
        statement->address_position != 1)
        return false;
    for (uint32_t i = 1; i < access->operand_count; i++)
        if (!holds(operands[i], access->type, access->vector, false)) return false;
    return operands[0].kind == OPERAND_NONE || holds(operands[0], access->type, access->vector, true);
}

static bool space_allows(const Instruction *access)
{
    if (access->role == ROLE_LOAD) return true;
    return access->space <= SPACE_SHARED || (access->space == SPACE_LOCAL && access->role == ROLE_STORE);
}

bool access_lower(Lowering *lowering, Statement *statement)
{
    Instruction *access = &statement->instruction;
    Lexer *lexer = &lowering->lexer;
    if (statement->address_position == UNSET) return FAIL_AT(lexer, statement->opcode, "this needs an [address]");
    if (instruction_choice(access, MOD_ASYNC, MOD_SHARED_CLUSTER) >= 0) return statement_refuse(lowering, statement);
    bool has_cache_policy = instruction_has_modifier(access, MOD_CACHE_HINT);
    if (access->space == SPACE_PARAM || strchr(access->spelling, ':')) simplify_spelling(lowering, statement);
    access->size = access->vector * ptx_types[access->type].size;
    access->ordered = access->role != ROLE_ATOMIC && instruction_choice(access, MOD_RELAXED, MOD_RELEASE) >= 0;
    if (!access->size || access->size > 32)
        return FAIL_AT(lexer, statement->opcode, "an access needs a type, and moves at most 32 bytes");
    if (!space_allows(access)) return FAIL_AT(lexer, statement->opcode, "this space cannot be written in this way");

    if (has_cache_policy && access->operand_count) access->operand_count--;
    if (access->opcode == OPCODE_RED && access->operand_count == 1) { // `red` is an `atom` with no destination
        statement->operands[1] = statement->operands[0];
        statement->operands[0] = (Operand){0};
        access->operand_count++;
        statement->address_position++;
    }
    if (!operands_fit(statement)) return statement_wrong_operands(lowering, statement);

    access->base = statement->address.base;
    access->offset = statement->address.offset;
    if (statement->address.slot == UNSET) return lowering_emit(lowering, *access, statement->operands);
    if (access->role == ROLE_ATOMIC) return statement_wrong_operands(lowering, statement);
    return slot_emit_access(lowering, statement->address.slot, *access, statement->operands[0]);
}
