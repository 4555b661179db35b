#include "cuda/inspect/links.h"

#include "cuda/checks/taint.h"
#include "cuda/explain/explainer.h"
#include "cuda/inspect/visitors.h"
#include "cuda/ir/debug_build.h"
#include "cuda/ptx/module.h"
#include "cuda/trace/bitmap.h"

enum { THREADS_OF_A_LONG_LAUNCH = 1 << 14, MOST_TAINT_STEPS = 1 << 22 };
enum { MOST_THREADS_UNOPTIMISED = 1 << 19, UNOPTIMISED_SLOWDOWN = 64 };

typedef struct {
    const Launch *launch;
    const LinkSource *link;
    Linked *linked;
    bool by_thread; // a line that writes nothing stands for what its threads write
} LinkSearch;

LinkSource link_to_thread(uint32_t thread)
{
    return (LinkSource){.kind = LINK_THREADS, .first_thread = thread, .thread_count = 1};
}

LinkSource link_to_warp(const Launch *launch, uint32_t thread)
{
    ThreadPlace place = launch_place(launch, thread);
    uint32_t rest = (uint32_t)dim3_volume(launch->block) - place.warp * WARP_SIZE;
    return (LinkSource){
        .kind = LINK_THREADS, .first_thread = thread - place.lane, .thread_count = MIN(rest, WARP_SIZE)};
}

LinkSource link_to_block(const Launch *launch, uint32_t thread)
{
    uint32_t threads = (uint32_t)dim3_volume(launch->block);
    return (LinkSource){.kind = LINK_THREADS, .first_thread = thread - thread % threads, .thread_count = threads};
}

// Until the search is over, `first` is inverted, so that both ends only ever rise.
static void add_bytes(const Launch *launch, ElementSet *set, uint32_t buffer, uint64_t offset, uint64_t size)
{
    if (buffer != set->buffer || buffer == NO_BUFFER) return;
    const Shape *shape = &launch->buffers[buffer].shape;
    uint64_t bytes = shape_bytes(shape);
    if (offset >= bytes || !size) return;
    uint32_t shift = (uint32_t)__builtin_ctz(element_size(shape->type));
    uint64_t first = offset >> shift, end = ((MIN(offset + size, bytes) - 1) >> shift) + 1;
    for (uint64_t element = first; element < end; element++) bitmap_add((uint32_t *)set->bits->data, element);
    atomic_raise64(&set->first, ~first);
    atomic_raise64(&set->end, end);
}

static uint32_t lanes_linked(const LinkSearch *search, const Event *access, uint32_t ran_line)
{
    const LinkSource *link = search->link;
    if (link->kind == LINK_LINE) {
        if (source_lines_match(search->launch->kernel->instructions[access->instruction].source, link->line))
            return UINT32_MAX;
        return access->access == ACCESS_LOAD || !search->by_thread ? 0 : ran_line;
    }
    uint32_t lanes = 0;
    EACH_EVENT_LANE (lane, access)
        lanes |= (uint32_t)(access->first_thread + lane - link->first_thread < link->thread_count) << lane;
    return lanes;
}

// A block's state has a word for each warp: the lanes that have run the line.
static bool hear(const Event *event)
{
    const LinkSearch *search = event->launch_state;
    uint32_t *ran_line = (uint32_t *)event->block_state + event->first_thread % event->block_threads / WARP_SIZE;
    if (event->kind == EVENT_STEP) {
        *ran_line |= event->lanes;
        return true;
    }
    uint32_t lanes = lanes_linked(search, event, *ran_line);
    ElementSet *set = event->access == ACCESS_LOAD ? &search->linked->read : &search->linked->written;
    EACH_EVENT_LANE (lane, event)
        if (lanes >> lane & 1 && !fault_drops_access(event_fault(event, lane)))
            add_bytes(search->launch, set, event->window->buffer, event_offset(event, lane), event->size);
    return true;
}

static bool follow_accesses(LinkSearch *search, const CheckOutcome *outcome, const GArray *blocks)
{
    const Kernel *kernel = search->launch->kernel;
    g_autofree uint8_t *on_line = g_malloc0(kernel->instruction_count);
    for (uint32_t i = 0; search->by_thread && i < kernel->instruction_count; i++)
        on_line[i] = source_lines_match(kernel->instructions[i].source, search->link->line);
    uint32_t buffers = (1U << search->linked->read.buffer | 1U << search->linked->written.buffer) & ~(1U << NO_BUFFER);
    Replay replay = {.hear = hear,
                     .events = {.buffers = buffers, .kinds = search->by_thread ? 1U << EVENT_STEP : 0},
                     .state = search,
                     .block_bytes = launch_warps_per_block(search->launch) * sizeof(uint32_t),
                     .stepped = on_line,
                     .blocks = &g_array_index(blocks, uint32_t, 0),
                     .block_count = blocks->len};
    return outcome_replay(outcome, &replay);
}

// The optimiser runs both sides of a short `if` in every thread, and the -G compile does not. NULL where that is not
// made yet, or would take too long.
static Kernel *unoptimised_kernel(const Launch *launch, const GArray *blocks)
{
    g_auto(Error) ignored = {0};
    DebugBuild *build = launch->kernel->debug_build;
    bool suits =
        build && debug_build_is_ready(build) && blocks->len * dim3_volume(launch->block) <= MOST_THREADS_UNOPTIMISED;
    return suits ? kernel_with_debug_info(launch->kernel, NULL, &ignored) : NULL;
}

static bool follow_line(const LinkSearch *asked, const CheckOutcome *outcome, const GArray *blocks)
{
    const Kernel *own = asked->launch->kernel;
    LinkSource link = *asked->link;
    if (link.line.file >= own->file_count) return true;
    Kernel *kernel = unoptimised_kernel(asked->launch, blocks);
    g_autofree Launch *launch = g_new(Launch, 1);
    launch_other_compile(launch, asked->launch, kernel ? kernel : asked->launch->kernel);
    if (kernel) launch->step_limit = MIN(launch_step_limit(asked->launch), UINT32_MAX) * UNOPTIMISED_SLOWDOWN;
    for (uint32_t i = 1; kernel && link.line.file && i < kernel->file_count; i++)
        if (strcmp(kernel->files[i], own->files[asked->link->line.file]) == 0) link.line.file = i;
    LinkSearch search = {launch, &link, asked->linked, false};
    CheckOutcome other = *outcome;
    other.launch = launch;
    bool done = follow_accesses(&search, &other, blocks);
    search.by_thread = true;
    done = done && (search.linked->written.end || follow_accesses(&search, &other, blocks));
    launch_release(launch);
    kernel_release(kernel);
    return done;
}

static uint32_t linked_bytes(void *context, const Event *access, uint32_t lane, uint32_t unwritten)
{
    const LinkSource *link = ((const LinkSearch *)context)->link;
    bool of_cell = link->kind == LINK_CELL;
    if (of_cell && (access->epoch < link->first_interval || access->epoch > link->last_interval)) return 0;
    uint64_t start = access->origin + event_offset(access, lane) - link->address; // wraps if it comes before
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < access->size; i++) bytes |= (uint32_t)(start + i < link->size) << i;
    return of_cell ? bytes : bytes & unwritten;
}

static void note_dependent(void *context, const TaintSink *sink)
{
    const LinkSearch *search = context;
    add_bytes(search->launch, &search->linked->written, sink->buffer, sink->offset, sink->size);
}

static bool follow_value(LinkSearch *search, const CheckOutcome *outcome, const GArray *blocks)
{
    const LinkSource *link = search->link;
    bool of_cell = link->kind == LINK_CELL;
    uint64_t read = of_cell ? link->origin : link->address;
    uint32_t buffer = launch_buffer_at(search->launch, read);
    add_bytes(search->launch, &search->linked->read, buffer, (uint64_t)window_offset(read), of_cell ? 1 : link->size);
    g_autofree uint64_t *steps = g_new0(uint64_t, blocks->len);
    TaintQuery query = {.buffers = of_cell ? 0 : 1U << buffer,
                        .spaces = of_cell ? 1U << SPACE_SHARED : 0,
                        .source_bytes = linked_bytes,
                        .reached = note_dependent,
                        .context = search,
                        .blocks = &g_array_index(blocks, uint32_t, 0),
                        .block_count = blocks->len,
                        .steps = steps,
                        .most_steps = MOST_TAINT_STEPS};
    if (!taint_follow(outcome, &query)) return false;
    for (guint i = 0; i < blocks->len; i++) search->linked->partial |= steps[i] >= MOST_TAINT_STEPS;
    return true;
}

static GArray *choose_blocks(const Launch *launch, const Trace *trace, const LinkSource *link, bool *partial)
{
    uint64_t threads = dim3_volume(launch->block), first = link->first_thread / threads,
             end = dim3_volume(launch->grid);
    if (link->thread_count) end = MIN(end, divide_up((uint64_t)link->first_thread + link->thread_count, threads));
    uint64_t most = launch_is_quick_to_replay(launch, trace) ? end : divide_up(THREADS_OF_A_LONG_LAUNCH, threads);
    *partial = end > first + most;
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t block = (uint32_t)first; block < MIN(end, first + most); block++) g_array_append_val(blocks, block);
    return blocks;
}

static bool open_set(const Launch *launch, ElementSet *set, Error *error)
{
    *set = (ElementSet){.buffer = set->buffer};
    if (set->buffer == NO_BUFFER) return true;
    const Shape *shape = &launch->buffers[set->buffer].shape;
    set->bits = blob_create(bitmap_words(shape_bytes(shape) / element_size(shape->type)) * sizeof(uint32_t), error);
    return set->bits;
}

bool link_follow(const Launch *launch, const Trace *trace, const LinkSource *link, const atomic_bool *cancel,
                 Linked *linked, Error *error)
{
    if (!open_set(launch, &linked->read, error) || !open_set(launch, &linked->written, error)) return false;
    g_autoptr(GArray) blocks = choose_blocks(launch, trace, link, &linked->partial);
    if (link->kind == LINK_NONE || !blocks->len) return true;
    LinkSearch search = {launch, link, linked, false};
    CheckOutcome outcome = {.launch = launch, .trace = (Trace *)trace, .cancel = cancel, .error = error}; // only read
    bool by_value = link->kind == LINK_ELEMENT || link->kind == LINK_CELL;
    bool done = by_value                  ? follow_value(&search, &outcome, blocks)
                : link->kind == LINK_LINE ? follow_line(&search, &outcome, blocks)
                                          : follow_accesses(&search, &outcome, blocks);
    linked->read.first = MIN(~linked->read.first, linked->read.end);
    linked->written.first = MIN(~linked->written.first, linked->written.end);
    return done;
}

void linked_release(Linked *linked)
{
    g_clear_pointer(&linked->read.bits, blob_release);
    g_clear_pointer(&linked->written.bits, blob_release);
}
