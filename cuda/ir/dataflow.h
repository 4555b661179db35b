// Where values flow in a kernel: who writes and reads each register, which hold constants, and a solver that carries
// facts along with the values. pointers.h, origins.h and kernel_info.h are questions put to it.
#pragma once

#include "cuda/ir/arena.h"
#include "cuda/ir/kernel.h"

typedef struct RegisterFlow {
    uint32_t writes, reads; // by how many operands
    uint32_t writer;        // the last instruction in the text that writes it
    bool constant;
    uint64_t bits; // of a constant
} RegisterFlow;

// For Kernel.flow: one for each register.
const RegisterFlow *dataflow_build(const Kernel *kernel, Arena **arena);

// The only instruction that writes a register; NULL for any other operand.
const Instruction *dataflow_writer(const Kernel *kernel, const Operand *operand);

// False where the operand is not known to have one value. An absent operand is zero.
bool dataflow_constant(const Kernel *kernel, const Operand *operand, PtxType type, uint64_t *bits);
bool dataflow_fixed_address(const Kernel *kernel, const Instruction *access, uint64_t *address);

// What is known of a value. The fields mean what the problem says; zeros are nothing.
typedef struct {
    uint64_t bits;
    double number;
} FlowFact;

typedef struct FlowSolver FlowSolver;

typedef struct {
    FlowFact (*join)(FlowFact old, FlowFact added);                     // NULL unites the bits
    FlowFact (*of_leaf)(const FlowSolver *solver, const Operand *leaf); // an immediate or a special register
    // Of one item of the result. A load's also gets what may have been stored there.
    FlowFact (*of_result)(const FlowSolver *solver, const Instruction *instruction, uint32_t item);
    bool (*passes_through)(const Instruction *access); // whether to follow values through it; NULL for none
    const void *context;
} FlowProblem;

struct FlowSolver {
    const Kernel *kernel;
    FlowProblem problem;
    FlowFact *registers;
    GHashTable *words;              // what is stored at each fixed address
    FlowFact stored, stored_astray; // anywhere, and at addresses that are not fixed
    bool changed;
};

FlowSolver flow_start(const Kernel *kernel, FlowProblem problem);
void flow_clear(FlowSolver *solver);

// Applies one instruction, for a question that depends on the order of the text.
void flow_step(FlowSolver *solver, const Instruction *instruction);

// Applies all until nothing changes. False where that takes too long, and some facts are missing.
bool flow_solve(FlowSolver *solver);

FlowFact flow_fact(const FlowSolver *solver, const Operand *operand); // of a vector, its items' joined

// The join over the sources that have a bit in `sources`; the first source has bit 0.
FlowFact flow_sources(const FlowSolver *solver, const Instruction *instruction, uint32_t sources);
