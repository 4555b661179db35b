// Backwards over the stretch until nothing changes, with a bit each for 64 registers at a time.
#include "cuda/ir/liveness.h"

#include "cuda/ir/detour.h"

enum { BATCH = 64 };

static uint64_t bits_of(const Operand *operand, uint32_t base)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < operand_item_count(operand); i++) {
        const Operand *item = operand_item(operand, i);
        if (item->kind == OPERAND_REGISTER && item->index - base < BATCH) bits |= 1ULL << (item->index - base);
    }
    return bits;
}

typedef struct {
    uint64_t reads, kills, live;
} RegisterUse;

// Gives those that are written at all.
static uint64_t note_uses(const Instruction *stretch, uint32_t count, uint32_t base, RegisterUse *uses)
{
    uint64_t written = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *at = &stretch[i];
        const Operand *result = instruction_result(at);
        uint64_t writes = result ? bits_of(result, base) : 0;
        uses[i] = (RegisterUse){bits_of(&at->guard, base) | bits_of(&at->base, base),
                                at->guard.kind == OPERAND_NONE ? writes : 0, 0};
        for (uint32_t k = result != NULL; k < at->operand_count; k++) uses[i].reads |= bits_of(&at->operands[k], base);
        written |= writes;
    }
    return written;
}

static bool spread(const Instruction *instructions, uint32_t first, uint32_t count, RegisterUse *uses)
{
    bool changed = false;
    for (uint32_t i = count; i--;) {
        const Instruction *at = &instructions[first + i];
        uint64_t after = instruction_redirects(at) && at->guard.kind == OPERAND_NONE ? 0 : uses[i + 1].live;
        if (at->role == ROLE_BRANCH && at->target - first < count) after |= uses[at->target - first].live;
        uint64_t live = uses[i].reads | (after & ~uses[i].kills);
        changed |= live != uses[i].live;
        uses[i].live = live;
    }
    return changed;
}

GArray *registers_live_at(const Instruction *instructions, uint32_t first, uint32_t end, uint32_t point,
                          uint32_t register_count)
{
    GArray *live = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    RegisterUse *uses = g_new0(RegisterUse, end - first + 1);
    for (uint32_t base = 0; base < register_count; base += BATCH) {
        uint64_t written = note_uses(instructions + first, end - first, base, uses);
        while (written && spread(instructions, first, end - first, uses)) continue;
        for (uint64_t rest = written & uses[point - first].live; rest; rest &= rest - 1)
            g_array_append_vals(live, &(uint32_t){base + (uint32_t)__builtin_ctzll(rest)}, 1);
    }
    g_free(uses);
    return live;
}
