#include "cuda/checks/bank_padding.h"

#include "cuda/launch/cells.h"

enum { MOST_REQUESTS = 1 << 13, MOST_PADDING = 32 };

typedef struct {
    uint64_t offsets[WARP_SIZE];
    uint64_t origin;
    uint32_t instruction, lanes;
} SharedRequest;

typedef struct {
    const Kernel *kernel;
    SourceLine line;
    GArray *requests; // of SharedRequest
    uint32_t on_line, elsewhere;
} RequestLog;

static bool is_on_line(const RequestLog *log, uint32_t instruction)
{
    return source_lines_match(log->kernel->instructions[instruction].source, log->line);
}

static bool keep_request(const Event *event)
{
    RequestLog *log = event->launch_state;
    SharedRequest request = {{0}, event->origin, event->instruction, event->lanes & ~event->faulty};
    if (event->access == ACCESS_ATOMIC || !request.lanes) return true;
    uint32_t *kept = is_on_line(log, event->instruction) ? &log->on_line : &log->elsewhere;
    if (*kept < MOST_REQUESTS) {
        event_gather_offsets(event, request.offsets);
        g_array_append_val(log->requests, request);
        ++*kept;
    }
    return log->on_line < MOST_REQUESTS;
}

// With `padding` more bytes after each row of `row_bytes`. It costs 0 where an access would no longer be aligned.
static BankCost padded_cost(const Kernel *kernel, SharedRequest request, uint64_t row_bytes, uint64_t padding)
{
    const Instruction *access = &kernel->instructions[request.instruction];
    if (padding % access->size) return (BankCost){0, 0};
    for (size_t lane = 0; padding && lane < WARP_SIZE; lane++)
        request.offsets[lane] += request.offsets[lane] / row_bytes * padding;
    return banks_cost(request.offsets, request.lanes, access->size, access->role == ROLE_LOAD);
}

typedef struct {
    BankCost line;
    uint64_t wavefronts; // of every line
    bool aligned;
} PaddingTrial;

static PaddingTrial try_padding(const RequestLog *log, uint64_t origin, uint64_t row_bytes, uint64_t padding)
{
    PaddingTrial trial = {.aligned = true};
    for (size_t i = 0; i < log->requests->len && trial.aligned; i++) {
        const SharedRequest *request = &g_array_index(log->requests, SharedRequest, i);
        if (request->origin != origin) continue;
        BankCost cost = padded_cost(log->kernel, *request, row_bytes, padding);
        trial.aligned = cost.ideal > 0;
        trial.wavefronts += cost.wavefronts;
        if (is_on_line(log, request->instruction))
            trial.line = (BankCost){trial.line.wavefronts + cost.wavefronts, trial.line.ideal + cost.ideal};
    }
    return trial;
}

// Two lanes that cost more together than either does alone.
static bool find_rivals(const Kernel *kernel, const SharedRequest *request, uint64_t rivals[2])
{
    BankCost whole = padded_cost(kernel, *request, 1, 0);
    if (whole.wavefronts == whole.ideal) return false;
    for (uint32_t a = 0; a < WARP_SIZE; a++)
        for (uint32_t b = a + 1; b < WARP_SIZE; b++) {
            SharedRequest pair = *request;
            pair.lanes &= 1U << a | 1U << b;
            BankCost cost = padded_cost(kernel, pair, 1, 0);
            if (cost.wavefronts == cost.ideal) continue;
            rivals[0] = request->offsets[a];
            rivals[1] = request->offsets[b];
            return true;
        }
    return false;
}

// The padding with the fewest wavefronts in all, among those that bring the line under twice its ideal.
static void choose_padding(const RequestLog *log, BankStudy *study)
{
    uint64_t origin = study->variable->address;
    PaddingTrial best = try_padding(log, origin, 1, 0);
    study->line = best.line;
    VariableLayout layout = variable_layout(study->variable);
    if (layout.rank < 2) return;
    study->row = layout.extents[layout.rank - 1];
    for (uint32_t cells = 1; cells <= MOST_PADDING; cells++) {
        PaddingTrial trial =
            try_padding(log, origin, (uint64_t)study->row * layout.value_bytes, (uint64_t)cells * layout.value_bytes);
        if (!trial.aligned || trial.line.wavefronts >= 2 * trial.line.ideal || trial.wavefronts >= best.wavefronts)
            continue;
        best = trial;
        study->padding = cells;
    }
}

bool bank_study(const CheckOutcome *outcome, Culprit first, BankStudy *study)
{
    const Kernel *kernel = outcome->launch->kernel;
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(SharedRequest));
    RequestLog log = {kernel, kernel->instructions[culprit_instruction(first)].source, requests, 0, 0};
    uint32_t block = launch_place(outcome->launch, culprit_thread(first)).block_number;
    Replay replay = {
        .hear = keep_request, .events.spaces = 1U << SPACE_SHARED, .state = &log, .blocks = &block, .block_count = 1};
    *study = (BankStudy){0};
    if (!outcome_replay(outcome, &replay)) return false;
    for (size_t i = 0; i < requests->len && !study->variable; i++) {
        const SharedRequest *request = &g_array_index(requests, SharedRequest, i);
        if (is_on_line(&log, request->instruction) && find_rivals(kernel, request, study->rivals))
            study->variable = small_variable_at(kernel, request->origin);
    }
    if (study->variable) choose_padding(&log, study);
    return true;
}
