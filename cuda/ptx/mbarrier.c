// The word holds the arrivals that are pending, above them those that each phase expects, and then the phase's number.
// The last to arrive starts the next phase with a second atomic. Nobody may arrive for that phase before it has begun.
#include "cuda/ptx/mbarrier.h"

enum { COUNT_BITS = 20, COUNT_MASK = (1 << COUNT_BITS) - 1, PHASE_SHIFT = 2 * COUNT_BITS };

typedef struct {
    Lowering *lowering;
    const Statement *statement;
    Operand word, work, holds; // fresh registers: two of 64 bits, and a predicate
} BarrierStep;

static bool has_word(const BarrierStep *step, const char *word)
{
    return span_among(span_of(word), step->statement->instruction.spelling, '.');
}

static bool access_word(const BarrierStep *step, const char *verb, Operand guard, const Operand *operands,
                        uint32_t count, bool is_marked)
{
    const Statement *statement = step->statement;
    g_autofree char *spelling = g_strdup_printf(
        "%s%s%s.u64", verb, statement->instruction.space == SPACE_SHARED ? ".shared" : "", count == 2 ? ".add" : "");
    Instruction access = lowering_instruction(step->lowering, spelling, guard, count);
    access.size = sizeof(uint64_t);
    access.base = statement->address.base;
    access.offset = statement->address.offset;
    access.ordered = access.role == ROLE_LOAD;
    access.modifiers.bits[MOD_ASYNC / 64] |= (uint64_t)is_marked << MOD_ASYNC % 64;
    return lowering_emit(step->lowering, access, operands);
}

// Sets `work` to a 32-bit count times a constant.
static bool scale(const BarrierStep *step, Operand count, uint64_t factor)
{
    return LOWERING_PUT(step->lowering, count.kind == OPERAND_IMMEDIATE ? "mov.u64" : "cvt.u64.u32", step->work,
                        count) &&
           LOWERING_PUT(step->lowering, "mul.lo.u64", step->work, step->work, operand_immediate(factor));
}

// A copy has ended as soon as it is made, so its own arrival comes at once.
static bool arrive(const BarrierStep *step, Operand state, Operand count, bool of_copies)
{
    Lowering *lowering = step->lowering;
    Operand word = step->word, work = step->work, always = {0};
    if (!scale(step, count, has_word(step, "arrive_drop") ? -(1ULL << COUNT_BITS) - 1 : -1ULL) ||
        !access_word(step, "atom.acq_rel.cta", always, (Operand[]){word, work}, 2, of_copies) ||
        (state.kind != OPERAND_NONE && !LOWERING_PUT(lowering, "mov.b64", state, word)))
        return false;
    if (count.kind == OPERAND_IMMEDIATE && !count.bits) return true;
    return LOWERING_PUT(lowering, "add.u64", word, word, work) &&
           LOWERING_PUT(lowering, "and.b64", work, word, operand_immediate(COUNT_MASK)) &&
           LOWERING_PUT(lowering, "setp.eq.u64", step->holds, work, operand_immediate(0)) &&
           LOWERING_PUT(lowering, "bfe.u64", work, word, operand_immediate(COUNT_BITS),
                        operand_immediate(COUNT_BITS)) &&
           LOWERING_PUT(lowering, "add.u64", work, work, operand_immediate(1ULL << PHASE_SHIFT)) &&
           access_word(step, "atom.acq_rel.cta", step->holds, (Operand[]){word, work}, 2, false);
}

static bool test_wait(const BarrierStep *step, Operand ended, Operand phase)
{
    Lowering *lowering = step->lowering;
    Operand word = step->word;
    return (has_word(step, "parity") ? scale(step, phase, 1ULL << PHASE_SHIFT)
                                     : LOWERING_PUT(lowering, "mov.b64", step->work, phase)) &&
           access_word(step, "ld.acquire.cta", (Operand){0}, &word, 1, true) &&
           LOWERING_PUT(lowering, "xor.b64", word, word, step->work) &&
           LOWERING_PUT(lowering, "and.b64", word, word, operand_immediate(1ULL << PHASE_SHIFT)) &&
           LOWERING_PUT(lowering, "setp.ne.u64", ended, word, operand_immediate(0));
}

static bool lower_step(const BarrierStep *step)
{
    const Statement *statement = step->statement;
    const Operand *operands = statement->operands;
    uint32_t count = statement->instruction.operand_count, place = statement->address_position;
    Operand none = {0};
    if (has_word(step, "cp") && place == 0 && count == 0)
        return arrive(step, none, operand_immediate(has_word(step, "noinc")), true);
    if (has_word(step, "init") && place == 0 && count == 1)
        return scale(step, operands[0], (1U << COUNT_BITS) + 1) && access_word(step, "st", none, &step->work, 1, false);
    if (has_word(step, "inval") && place == 0 && count == 0) return true;
    if ((has_word(step, "arrive") || has_word(step, "arrive_drop")) && place == 1 && count <= 2)
        return arrive(step, operands[0], count == 2 ? operands[1] : operand_immediate(1), false);
    if ((has_word(step, "test_wait") || has_word(step, "try_wait")) && place == 1 && count >= 2)
        return test_wait(step, operands[0], operands[1]);
    if (has_word(step, "pending_count") && place == UNSET && count == 2)
        return LOWERING_PUT(step->lowering, "and.b64", step->work, operands[1], operand_immediate(COUNT_MASK)) &&
               LOWERING_PUT(step->lowering, "cvt.u32.u64", operands[0], step->work);
    return statement_wrong_operands(step->lowering, statement);
}

bool mbarrier_lower(Lowering *lowering, Statement *statement)
{
    const Instruction *instruction = &statement->instruction;
    if (strstr(instruction->spelling, "_tx") || strstr(instruction->spelling, "cluster"))
        return statement_refuse(lowering, statement);
    if (statement->address_position != UNSET && statement->address.slot != UNSET)
        return statement_wrong_operands(lowering, statement);
    BarrierStep step = {lowering, .statement = statement};
    Operand skips = instruction->guard;
    skips.negated = !skips.negated;
    uint32_t skip = lowering->instructions->len;
    if (!lowering_new_register(lowering, TYPE_B64, &step.word) ||
        !lowering_new_register(lowering, TYPE_B64, &step.work) ||
        !lowering_new_register(lowering, TYPE_PRED, &step.holds) ||
        (skips.kind != OPERAND_NONE && !lowering_emit_branch(lowering, skips, 0)) || !lower_step(&step))
        return false;
    if (skips.kind != OPERAND_NONE) lowering_land_here(lowering, skip);
    return true;
}
