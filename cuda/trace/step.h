// Step events, which let a listener to a replay follow every instruction and read every register. Nothing is folded
// away for it: a load of a parameter, and an instruction whose result nobody reads, step like any other.
//
// EVENT_STEP comes before an instruction's other events. Its lanes are those that execute it, which may be none, and
// Event.skipped are those that the guard turned off; at a branch, those that take it and those that do not.
// EVENT_STEP_DONE comes afterwards, unless the instruction is a branch or ends the thread. While lanes wait at a
// shuffle or a barrier, others go on; all who take part have their EVENT_STEP before any is done.
//
// The functions here serve any event of some lanes, in a replay that asks for steps or has `reads_registers`.
#pragma once

#include <string.h>

#include "cuda/launch/launch.h"
#include "cuda/trace/event.h"

// The bits of a register that mean something. A predicate has one.
static inline uint64_t register_mask(const Kernel *kernel, uint32_t reg)
{
    uint32_t bits = MAX(type_bits(kernel->registers[reg]), 1);
    return UINT64_MAX >> (64 - bits);
}

// Any register of any lane of the warp, with zeros above its bits. One that is not yet written holds zero.
static inline uint64_t event_register(const Event *event, uint32_t reg, uint32_t lane)
{
    const uint32_t *low = &event->registers[(size_t)reg * 2 * WARP_SIZE + lane];
    return ((uint64_t)low[WARP_SIZE] << 32 | *low) & register_mask(event->kernel, reg);
}

// A register, or an immediate as a value of `type`. Any other operand gives zero.
static inline uint64_t event_operand(const Event *event, const Operand *operand, PtxType type, uint32_t lane)
{
    if (operand->kind == OPERAND_REGISTER) return event_register(event, operand->index, lane) ^ operand->negated;
    if (operand->kind != OPERAND_IMMEDIATE) return 0;
    return type == TYPE_PRED ? (operand->bits != 0) != operand->negated : immediate_as(*operand, type);
}

// At a store's EVENT_ACCESS: the Event.size bytes that the lane is about to store.
static inline void event_stored_bytes(const Event *event, uint32_t lane, uint8_t bytes[SECTOR_BYTES])
{
    const Instruction *store = &event->kernel->instructions[event->instruction];
    size_t size = ptx_types[store->type].size;
    for (uint32_t i = 0; i < operand_item_count(store->operands); i++) {
        uint64_t item = event_operand(event, operand_item(store->operands, i), store->type, lane);
        memcpy(bytes + i * size, &item, size);
    }
}
