#include "cuda/ptx/instruction.h"

#include "cuda/ptx/access.h"
#include "cuda/ptx/async_copy.h"
#include "cuda/ptx/local_arrays.h"
#include "cuda/ptx/mbarrier.h"
#include "cuda/ptx/operand.h"
#include "cuda/ptx/recursion.h"
#include "cuda/ptx/statement.h"
#include "cuda/ptx/texels.h"

static bool parse_operands(Lowering *lowering, Statement *statement, bool is_access)
{
    Lexer *lexer = &lowering->lexer;
    uint32_t *count = &statement->instruction.operand_count;
    if (lexer_sees(lexer, ";")) return true;
    do {
        if (lexer_accept(lexer, "[")) {
            if (!is_access || statement->address_position != UNSET) return statement_refuse(lowering, statement);
            statement->address_position = *count;
            if (!operand_parse_address(lowering, &statement->address) || !lexer_expect(lexer, "]")) return false;
            lexer_accept(lexer, ".unified");
        } else if (*count == MAX_OPERANDS) {
            return FAIL_AT(lexer, lexer->token, "no instruction has so many operands");
        } else if (!operand_parse(lowering, &statement->operands[(*count)++])) {
            return false;
        }
    } while (lexer_accept(lexer, ","));
    return lexer_sees(lexer, ";") || lexer_expect(lexer, ";");
}

// Leaves special registers only as the source of a `mov` of their own width.
static bool isolate_specials(Lowering *lowering, Statement *statement)
{
    Instruction *instruction = &statement->instruction;
    Operand *operands = statement->operands;
    Opcode opcode = instruction->opcode;
    bool has_result = opcode != OPCODE_ST && opcode != OPCODE_RED && opcode != OPCODE_BAR && opcode != OPCODE_BARRIER &&
                      opcode != OPCODE_NANOSLEEP;
    if (has_result && instruction->operand_count > 0 && operands[0].kind == OPERAND_SPECIAL)
        return statement_wrong_operands(lowering, statement);
    if (instruction->operand_count == 2 && operands[0].kind == OPERAND_REGISTER &&
        operands[1].kind == OPERAND_SPECIAL && opcode == OPCODE_MOV) {
        uint32_t size = ptx_types[operands[0].type].size;
        if (size == ptx_types[operands[1].type].size) return true;
        if (size == 2) statement_respell(lowering, statement, "cvt.u16.u32"); // old PTX reads %tid as 16 bits
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!operand_copy_special(lowering, &operands[i])) return false;
    return true;
}

// d: a 32-bit register; D: that, or that and a predicate; p: a predicate; v: a 32-bit value; w: one of 32 or 64 bits;
// q: a predicate's value; b: a barrier's number.
static bool fits(Operand operand, char letter)
{
    uint32_t size = operand.kind == OPERAND_REGISTER ? ptx_types[operand.type].size : 0;
    bool constant = operand.kind == OPERAND_IMMEDIATE;
    switch (letter) {
    case 'D':
        if (operand.kind != OPERAND_PAIR) return size == 4 || operand.kind == OPERAND_NONE;
        return fits(operand.items[0], 'D') && !operand.items[1].negated;
    case 'd': return size == 4;
    case 'p': return operand.type == TYPE_PRED && !operand.negated;
    case 'v': return constant || size == 4;
    case 'w': return constant || size >= 4;
    case 'q': return constant || operand.type == TYPE_PRED;
    default: return constant ? operand.bits < 16 : size == 4;
    }
}

static bool has_shape(const Statement *statement, const char *shape)
{
    if (strlen(shape) != statement->instruction.operand_count) return false;
    for (size_t i = 0; shape[i]; i++)
        if (!fits(statement->operands[i], shape[i])) return false;
    return true;
}

// The first row that fits the spelling decides.
static const struct {
    Opcode opcode; // OPCODE_BAR stands for `barrier` too
    Modifier modifier;
    const char *shape, *other_shape;
} cooperative_forms[] = {
    {OPCODE_BAR, MOD_WARP, "v", NULL},      {OPCODE_BAR, MOD_SYNC, "b", "bv"},
    {OPCODE_BAR, MOD_ARRIVE, "bv", NULL},   {OPCODE_BAR, MOD_POPC, "dbq", "dbvq"},
    {OPCODE_BAR, MOD_RED, "pbq", "pbvq"},   {OPCODE_SHFL, MOD_SYNC, "Dvvvv", NULL},
    {OPCODE_VOTE, MOD_BALLOT, "dqv", NULL}, {OPCODE_VOTE, MOD_SYNC, "pqv", NULL},
    {OPCODE_MATCH, MOD_ALL, "Dwv", NULL},   {OPCODE_MATCH, MOD_ANY, "dwv", NULL},
    {OPCODE_REDUX, MOD_SYNC, "dvv", NULL},
};

static bool lower_cooperative(Lowering *lowering, Statement *statement)
{
    Instruction *instruction = &statement->instruction;
    Opcode opcode = instruction->opcode == OPCODE_BARRIER ? OPCODE_BAR : instruction->opcode;
    for (size_t i = 0; i < COUNT_OF(cooperative_forms) && !instruction_has_modifier(instruction, MOD_CLUSTER); i++) {
        const char *other_shape = cooperative_forms[i].other_shape;
        if (opcode != cooperative_forms[i].opcode ||
            (cooperative_forms[i].modifier == MOD_WARP && instruction->role != ROLE_WARP) ||
            !instruction_has_modifier(instruction, cooperative_forms[i].modifier) ||
            (instruction->role == ROLE_WARP && !instruction_has_modifier(instruction, MOD_SYNC)))
            continue;
        if (!has_shape(statement, cooperative_forms[i].shape) && !(other_shape && has_shape(statement, other_shape)))
            return statement_wrong_operands(lowering, statement);
        return lowering_emit(lowering, *instruction, statement->operands);
    }
    return statement_refuse(lowering, statement);
}

// The spaces do not overlap, so an address is the same in its own space and as a generic one.
static bool lower_address_conversion(Lowering *lowering, Statement *statement)
{
    Instruction *instruction = &statement->instruction;
    Operand to = statement->operands[0], from = statement->operands[1];
    if (instruction_has_modifier(instruction, MOD_SHARED_CLUSTER)) return statement_refuse(lowering, statement);
    if (!has_shape(statement, "ww") || to.kind != OPERAND_REGISTER)
        return statement_wrong_operands(lowering, statement);
    Space space = instruction->space;
    bool wide = ptx_types[to.type].size == 8;
    if (from.kind == OPERAND_IMMEDIATE || ptx_types[from.type].size == ptx_types[to.type].size)
        statement_respell(lowering, statement, wide ? "mov.u64" : "mov.u32");
    else
        statement_respell(lowering, statement, wide ? "cvt.u64.u32" : "cvt.u32.u64");
    instruction->space = space;
    return lowering_emit(lowering, *instruction, statement->operands);
}

// mov.v4.f32 moves each item, by way of temporaries since the two sides may share registers.
static bool lower_move(Lowering *lowering, Statement *statement)
{
    const Instruction *instruction = &statement->instruction;
    uint32_t count = instruction->vector;
    if (count != 2 && count != 4)
        return lowering_emit(lowering, *instruction, statement->operands) &&
               recursion_place_locals(lowering, statement->operands[0], statement->operands[1]);
    Operand to = statement->operands[0], from = statement->operands[1], held[4];
    PtxType type = instruction->type;
    if (!type || instruction->operand_count != 2 || to.kind != OPERAND_VECTOR || from.kind != OPERAND_VECTOR ||
        to.index != count || from.index != count)
        return statement_wrong_operands(lowering, statement);
    for (uint32_t i = 0; i < count; i++)
        if (!lowering_new_register(lowering, type, &held[i]) ||
            !lowering_emit_move(lowering, (Operand){0}, type, held[i], from.items[i]))
            return false;
    for (uint32_t i = 0; i < count; i++)
        if (to.items[i].kind != OPERAND_NONE &&
            !lowering_emit_move(lowering, instruction->guard, type, to.items[i], held[i]))
            return false;
    return true;
}

static bool lower_stop(Lowering *lowering, Statement *statement)
{
    Instruction *instruction = &statement->instruction;
    statement_respell(lowering, statement, instruction->role == ROLE_EXIT ? "exit" : "trap");
    return instruction->operand_count ? statement_wrong_operands(lowering, statement)
                                      : lowering_emit(lowering, *instruction, NULL);
}

// Some have operands that cannot even be read, and the rest are forms of what body.c lowers.
static bool is_refused_at_once(const Instruction *instruction)
{
    Opcode opcode = instruction->opcode;
    return opcode == OPCODE_TEXEL || opcode == OPCODE_MALLOC || opcode == OPCODE_FREE || opcode == OPCODE_MMA ||
           opcode == OPCODE_WGMMA || opcode == OPCODE_TCGEN05 || opcode == OPCODE_CALL ||
           instruction->role == ROLE_BRANCH;
}

bool instruction_lower(Lowering *lowering, PtxToken opcode, Operand guard)
{
    Statement statement = {
        .opcode = opcode, .instruction = lowering_decode(lowering, opcode.text), .address_position = UNSET};
    Instruction *instruction = &statement.instruction;
    instruction->guard = guard;
    if (is_mbarrier(instruction))
        return parse_operands(lowering, &statement, true) && isolate_specials(lowering, &statement) &&
               mbarrier_lower(lowering, &statement);
    if (instruction->opcode == OPCODE_CP) return async_copy_lower(lowering, &statement);
    if (is_refused_at_once(instruction)) return statement_refuse(lowering, &statement);
    if (texels_have_opcode(instruction->opcode)) return texels_lower(lowering, &statement);
    if (instruction->opcode >= OPCODE_PREFETCH &&
        instruction->opcode <= OPCODE_PMEVENT) { // hints, which change no result
        lexer_skip_to(&lowering->lexer, ";");
        return true;
    }
    if (instruction->role == ROLE_ASSERT || instruction->role == ROLE_PRINT) // only a call makes these
        *instruction = (Instruction){.spelling = instruction->spelling, .guard = guard};
    if (!parse_operands(lowering, &statement, instruction_is_access(instruction)) ||
        !isolate_specials(lowering, &statement))
        return false;
    if (instruction_is_access(instruction)) return access_lower(lowering, &statement);
    if (instruction->role == ROLE_EXIT || instruction->role == ROLE_TRAP) return lower_stop(lowering, &statement);
    if (instruction->role == ROLE_BARRIER || instruction->role == ROLE_WARP)
        return lower_cooperative(lowering, &statement);
    if (instruction->opcode == OPCODE_MOV) return lower_move(lowering, &statement);
    if (instruction->opcode == OPCODE_CVTA) return lower_address_conversion(lowering, &statement);
    if (instruction->opcode == OPCODE_ADD) statement.operands[2].bits += depot_shift(lowering, opcode.text.start);
    return lowering_emit(lowering, *instruction, statement.operands);
}
