// One run of a launch, as a back end gets it. `warps` and what the windows point to are in that back end's memory, and
// the rest in the host's.
#pragma once

#include "cuda/launch/launch.h"
#include "cuda/trace/filling.h"
#include "cuda/trace/listener.h"
#include "cuda/trace/tally.h"

_Static_assert((int)SMALL_ANY == SPACE_GENERIC && (int)SMALL_SHARED == SPACE_SHARED &&
                   (int)SMALL_LOCAL == SPACE_LOCAL && (int)SMALL_CONST == SPACE_CONST &&
                   (int)SMALL_PARAM == SPACE_PARAM,
               "access.h numbers spaces as Space does");

typedef struct {
    const Launch *launch;
    const Window *windows;            // WINDOW_COUNT of them
    const SmallWindow *small_windows; // SMALL_WINDOW_COUNT
    const uint8_t *constants;         // the kernel's constant bytes
    const Texture *textures;
    uint32_t texture_count;
    uint64_t step_limit;
    OwnerClaims claims;
    // If not NULL, it gets the digest of the stores to buffers. A writable window may then have no owners, and its
    // cells are counted all the same. On the GPU only.
    FillDigest *filling;

    const Listener *listeners; // each event goes to them in this order
    uint32_t listener_count;
    uint64_t block_state_bytes; // of them all: a multiple of 16

    // If not NULL, each block adds to its word of `courses` a digest of the values that its threads write to the
    // registers that are not 0 here, which are the same ones in every pass of a kernel. `courses` is like `warps`.
    const uint8_t *noted_registers;
    uint64_t *courses;

    Tally *tally;
    Culprit *faults_by_instruction;
    WarpTally *warps;          // NULL unless the viewer wants them
    PrintRecord *prints;       // LIMIT_PRINTS; the lanes of one call take adjacent records. NULL to keep none
    const atomic_bool *cancel; // may be NULL; once set, the pass ends soon and its results mean nothing

    // On the CPU only.
    ByteSpan *stored;       // may be NULL; by buffer, widened to take in every byte that is written or claimed
    const uint32_t *blocks; // the numbers of the blocks to run; NULL for all
    size_t block_count;
    const uint32_t *block_copies; // for Event.copies, as `blocks`; NULL for ones
    bool in_order;                // one block at a time
    const atomic_bool *enough;    // may be NULL; once set, no further block starts
    bool shows_registers;         // in every event of some lanes, as step events do anyway
    const uint8_t *stepped;       // not 0 for each instruction that makes step events; NULL for all
    uint32_t idle_warps;          // a bit for each of a block's that need not run, unless warps wait for each other
    struct WorkMeter *meter;      // may be NULL
} Pass;

// What any of the listeners hears.
static inline EventFilter pass_heard_events(const Pass *pass)
{
    EventFilter heard = {0};
    for (uint32_t i = 0; i < pass->listener_count; i++) {
        const EventFilter *own = &pass->listeners[i].subscription.filter;
        heard.buffers |= own->buffers;
        heard.spaces |= own->spaces;
        heard.faults |= own->faults;
        heard.kinds |= own->kinds;
    }
    return heard;
}

// The margin of a buffer that serves all the listeners that hear it (Subscription.margins).
static inline uint32_t pass_margin(const Pass *pass, uint32_t buffer)
{
    uint32_t margin = 0;
    for (uint32_t i = 0; i < pass->listener_count; i++) {
        const Subscription *own = &pass->listeners[i].subscription;
        if (!(own->filter.buffers >> buffer & 1)) continue;
        if (!own->margins[buffer]) return 0;
        margin = MAX(margin, own->margins[buffer]);
    }
    return margin;
}

static inline bool filter_takes_steps(const EventFilter *filter)
{
    return filter_takes_kind(filter, EVENT_STEP) || filter_takes_kind(filter, EVENT_STEP_DONE);
}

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
