// What values are computed from, and what they go on to affect. The answers err towards too much.
// Only data is followed: a value that is merely written under a branch does not depend on that branch's condition.
#pragma once

#include "cuda/ir/dataflow.h"

// A set of origins has a bit for each Special, and these.
#define ORIGIN_DATA (1ULL << SPECIAL_COUNT)                            // global, shared or constant memory
#define ORIGIN_VARIABLE (1ULL << (SPECIAL_COUNT + 1))                  // the address of a variable
#define ORIGIN_PARAMETER(i) (1ULL << MIN(SPECIAL_COUNT + 2 + (i), 63)) // late parameters share the last bit

// The set for each register. g_free() it.
uint64_t *origins_find(const Kernel *kernel);

typedef enum {
    REACHES_STORE = 1,   // what is stored outside local memory, or printed
    REACHES_ADDRESS = 2, // where an access goes
    REACHES_BRANCH = 4,  // the guard of any instruction
    REACHES_ALL = 7,
} Reach;

// Each of these solves the whole kernel again.
Reach origins_reach_of_result(const Kernel *kernel, const Instruction *instruction);
Reach origins_reach_of_parameter(const Kernel *kernel, uint32_t parameter);
