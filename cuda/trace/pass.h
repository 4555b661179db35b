// One run of a launch, as a back end gets it. `warps` and what the windows point to are in that back end's memory, and
// the rest in the host's.
#pragma once

#include "cuda/launch/launch.h"
#include "cuda/trace/tally.h"

_Static_assert((int)SMALL_ANY == SPACE_GENERIC && (int)SMALL_SHARED == SPACE_SHARED &&
                   (int)SMALL_LOCAL == SPACE_LOCAL && (int)SMALL_CONST == SPACE_CONST &&
                   (int)SMALL_PARAM == SPACE_PARAM,
               "access.h numbers spaces as Space does");

// One access by the lanes of a warp that are together.
typedef struct {
    uint32_t instruction;
    uint32_t first_thread; // lane 0's number
    uint32_t lanes;
    uint32_t epoch; // barriers passed
    uint64_t addresses[WARP_SIZE];
    uint8_t faults[WARP_SIZE]; // a Fault each
} WarpRequest;

// Called from the thread that runs the block, in execution order. Returning false abandons that block.
typedef bool Observer(void *context, size_t block_slot, const WarpRequest *request);

typedef struct {
    const Launch *launch;
    const Window *windows;            // WINDOW_COUNT of them
    const SmallWindow *small_windows; // SMALL_WINDOW_COUNT
    const uint8_t *constants;         // the kernel's constant bytes
    uint64_t step_limit;

    // The race pass calls race_note() and leaves the owners otherwise alone; its tally is thrown away.
    bool finding_races;
    // Lets a back end write an owner word with no atomic, where it adds one to `cells_claimed`; it need add nothing
    // for a word that it finds already written and hands to owner_claim(). If the summary then finds another number of
    // written cells, threads overlapped, and the pass is run again without this.
    bool optimistic;

    Tally *tally;
    Culprit *faults_by_instruction;
    WarpTally *warps;          // NULL unless the viewer wants them
    PrintRecord *prints;       // LIMIT_PRINTS; the lanes of one call take adjacent records. NULL to keep none
    const atomic_bool *cancel; // may be NULL; once set, the pass ends soon and its results mean nothing

    // Details, on the CPU only. With an observer, owners are neither needed nor kept, and a store to a buffer is
    // carried out only if its bit is in `writable`. It sees every access to a buffer, and every faulty one.
    Observer *observer;
    void *observer_context;
    uint32_t writable;
    const uint32_t *blocks; // the numbers of the blocks to run, block_slot being an index into this; NULL for all
    size_t block_count;
} Pass;

static inline AccessKind role_access_kind(Role role)
{
    return role == ROLE_LOAD ? ACCESS_LOAD : role == ROLE_STORE ? ACCESS_STORE : ACCESS_ATOMIC;
}

// As it counts: an ordered store is an atomic.
static inline AccessKind instruction_access_kind(const Instruction *instruction)
{
    return instruction->role == ROLE_STORE && instruction->ordered ? ACCESS_ATOMIC
                                                                   : role_access_kind(instruction->role);
}

static inline bool kernel_has_role(const Kernel *kernel, Role role)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        if (kernel->instructions[i].role == role) return true;
    return false;
}

// Where the last variable of a space ends, within that space's bytes.
static inline size_t pass_space_bytes(const Pass *pass, Space space)
{
    size_t end = 0;
    for (uint32_t i = 1; i <= pass->launch->kernel->small_variable_count; i++) {
        const SmallWindow *window = &pass->small_windows[i];
        if (window->space == space) end = MAX(end, (size_t)window->place + window->size);
    }
    return end;
}

static inline void traffic_add(Traffic *sum, const Traffic *more)
{
    sum->requests += more->requests;
    sum->sectors += more->sectors;
    sum->ideal_sectors += more->ideal_sectors;
}
