// For each part of a launch, an option goes first, then the file's own host code, then what the kernel shows, and then
// the default. The kernel is sketched once. Trials at a small size then settle its threads and its buffers' shapes, as
// formulas, and the host's own grid and sizes are put in last, so that a mistake in them shapes no buffer.
#include "cuda/infer/kernel_launch.h"

#include <math.h>

#include "cuda/infer/doubts.h"
#include "cuda/infer/files_launch.h"
#include "cuda/infer/formats.h"
#include "cuda/infer/launch_search.h"
#include "cuda/infer/number_arguments.h"
#include "cuda/infer/pitches.h"
#include "cuda/infer/pointer_arguments.h"
#include "cuda/ir/kernel_info.h"

enum { STATED_FILTER_SIDE = 3, ROUND_SIDE = 128 };

static Measures measures_of(const GivenLaunch *given, uint32_t picture)
{
    static const char *const names[][4] = {[BUFFER_IN] = {"in.w", "in.h", "in.d", "in.c"},
                                           [BUFFER_OUT] = {"out.w", "out.h", "out.d", "out.c"},
                                           {"w", "h", "d", "c"}};
    const GivenBuffer *buffer = &given->buffers[picture];
    const char *const *sides = names[buffer->has_size ? picture : 2];
    return (Measures){{formula_name(sides[0]), formula_name(sides[1]), formula_name(sides[2])},
                      formula_name(names[buffer->format.channels ? picture : 2][3])};
}

static void take_plain_defaults(Draft *draft)
{
    infer_formats(draft);
    draft->launch.size.z = draft->given->size.z;
    if (!draft->given->has_arguments) infer_numbers(draft);
    draft->launch.size.z = 0;
    for (InferredBuffer *buffer = draft->launch.buffers; buffer < draft->launch.buffers + draft->launch.buffer_count;
         buffer++) {
        if (buffer->fill != INFERRED_AVERAGE && buffer->fill != INFERRED_ONES) continue;
        buffer->format.channels = 1;
        buffer->size[0] = buffer->size[1] = formula_integer(STATED_FILTER_SIDE);
        buffer->taps = STATED_FILTER_SIDE * STATED_FILTER_SIDE;
        buffer->is_table = true;
    }
}

static bool has_unknown_argument(const Draft *draft)
{
    const Kernel *kernel = draft->given->kernel;
    for (uint32_t i = 0; i < kernel->field_count && !draft->given->has_arguments; i++)
        if (kernel->fields[i].pointer ? draft->launch.passed[i] == NO_BUFFER : !draft->launch.numbers[i]) return true;
    return false;
}

// Given arguments are known by their values: one that equals a side is taken to follow it.
static void read_given_numbers(Draft *draft, const TrialMaker *trials)
{
    const InferredLaunch plain = draft_bound_launch(draft);
    g_autoptr(Record) record = trials->make_trial(trials->context, &plain);
    const Formula *const *sides = draft->measures.sides, *pixels = formula_multiply(sides[0], sides[1]);
    const Shape *picture = &draft->given->picture;
    draft->launch.size =
        draft->given->size.x ? draft->given->size : (Dim3){picture->width, picture->height, picture->depth};
    for (uint32_t i = 0; record && i < draft->given->kernel->field_count; i++) {
        Purpose purpose = i < MOST_FOLLOWED_FIELDS ? draft->sketch->purposes[i] : PURPOSE_VALUE;
        bool is_height = purpose == PURPOSE_HEIGHT || purpose == PURPOSE_OUT_HEIGHT;
        const Formula *likely[] = {sides[is_height], sides[!is_height], pixels,
                                   formula_multiply(pixels, draft->measures.channels),
                                   purpose == PURPOSE_DEPTH ? sides[2] : NULL};
        int64_t value = launch_field_value(&record->launch, i);
        draft->launch.numbers[i] = formula_integer(value);
        for (size_t k = COUNT_OF(likely); k-- && purpose_is_extent(purpose);)
            if (likely[k] && draft_value(draft, &record->launch, likely[k]) == value)
                draft->launch.numbers[i] = likely[k];
    }
}

static void settle_size(Draft *draft, const FoundLaunch *found, GArray *assumptions, bool *at_own_size)
{
    const LaunchSize *wanted = &found->wanted;
    InferredLaunch *launch = &draft->launch;
    launch->size = wanted->size;
    launch->size_is_fixed = wanted->source == SIZE_OF_HOST ? files_launch_is_tied(draft)
                                                           : wanted->is_tied && wanted->source != SIZE_OF_OPTIONS;
    *at_own_size = wanted->source == SIZE_OF_HOST || wanted->source == SIZE_OF_KERNEL;
    if (wanted->source == SIZE_OF_OPTIONS || wanted->is_tied) return;
    Draft *own = g_memdup2(draft, sizeof *draft);
    if (wanted->source == SIZE_OF_HOST) take_files_extents(own);
    EACH_FIELD (field, sketch_having(draft->sketch, PURPOSE_THIRD_SIDE))
        launch->numbers[field] = own->launch.numbers[field];
    if (shrink_size(draft, &found->draft, found->requests)) {
        if (*at_own_size)
            assumptions_add(assumptions, (Assumption){ASSUMED_SMALLER_SIZE,
                                                      .from = {wanted->size.x, wanted->size.y, wanted->size.z}});
        *at_own_size = false;
    } else {
        for (uint32_t i = 0; i < MOST_FOLLOWED_FIELDS; i++)
            launch->size_is_fixed |= launch->numbers[i] != own->launch.numbers[i];
        memcpy(launch->numbers, own->launch.numbers, sizeof launch->numbers);
    }
    g_free(own);
    if (*at_own_size || files_condition_holds(draft)) return;
    launch->size = (Dim3){(uint32_t)round_up(launch->size.x, ROUND_SIDE),
                          (uint32_t)round_up(launch->size.y, ROUND_SIDE), launch->size.z};
    if (!files_condition_holds(draft)) launch->size.y = launch->size.x;
    launch->size_is_fixed = true;
}

static void settle_launch(Draft *draft, const FoundLaunch *found, GArray *assumptions)
{
    const GivenLaunch *given = draft->given;
    InferredLaunch *launch = &draft->launch;
    bool at_own_size;
    settle_size(draft, found, assumptions, &at_own_size);
    pad_buffers(draft);
    bool has_own_block = !given->block.x && files_block(draft).x;
    bool has_own_grid = take_files_grid(draft, at_own_size);
    if (given->host && !given->has_grid && !has_own_grid)
        assumptions_add(assumptions, (Assumption){.kind = ASSUMED_OTHER_GRID});
    launch->is_files_own = has_own_grid || has_own_block;
    launch->premises.assumed_block = !given->block.x && !has_own_block;
    if (has_own_block && !files_size(draft).x) launch->premises.outgrown_block = files_outgrown_block(draft);
    launch->size_is_fixed |= has_own_block && !launch->premises.outgrown_block.x && files_block_varies(draft);
    take_files_allocations(draft, at_own_size);
    launch->premises.host_pointer = files_host_pointer(draft);
    launch->size_is_fixed |= launch->premises.host_pointer || launch->premises.misallocated; // no size would help
    const Formula *shared =
        given->host && !given->has_shared && !launch->premises.assumed_block ? given->host->shared : NULL;
    if (shared && !given->block.x && (at_own_size || !files_launch_is_tied(draft)))
        launch->shared = shared == formula_integer(0) ? NULL : shared;
    else if (launch->shared)
        assumptions_add(assumptions, (Assumption){.kind = ASSUMED_ALL_SHARED_MEMORY});
    bool uses_channels = given->names_channels || draft_uses(draft, formula_name("c"));
    if (!given->format.channels && !uses_channels && !given->buffers[draft->picture].format.channels)
        launch->format = launch->buffers[launch->buffers[draft->picture].is_table ? BUFFER_OUT : draft->picture].format;
}

static void infer_draft(Draft *draft, const TrialMaker *trials, GArray *assumptions)
{
    const GivenLaunch *given = draft->given;
    Draft *plain = g_memdup2(draft, sizeof *draft);
    take_plain_defaults(plain);
    bool is_settled = given->is_stated || has_unknown_argument(plain);
    if (given->has_arguments && !is_settled) {
        read_given_numbers(plain, trials);
        memcpy(draft->launch.numbers, plain->launch.numbers, sizeof draft->launch.numbers);
    }
    FoundLaunch *found = g_new0(FoundLaunch, 1);
    if (!is_settled) *found = search_launch(draft, trials);
    *draft = is_settled ? *plain : found->draft;
    if (!is_settled) settle_launch(draft, found, assumptions);
    note_doubts(draft, found->misfit, assumptions);
    g_free(found);
    g_free(plain);
}

bool infer_launch(const GivenLaunch *given, const TrialMaker *trials, GArray *assumptions, InferredLaunch *inferred,
                  Error *error)
{
    const Kernel *kernel = given->kernel;
    if (kernel->field_count > MOST_INFERRED_FIELDS && !(given->has_arguments && given->is_stated))
        return FAIL(error,
                    "%s has too many arguments to infer its launch: give --size, --format, --block, --grid and --args",
                    kernel->name);
    KernelSketch sketch = sketch_kernel(kernel);
    const AxisCovers covers[] = {axis_covers(&sketch, 0), axis_covers(&sketch, 1), axis_covers(&sketch, 2)};
    Draft *draft = g_new0(Draft, 1);
    draft->launch.kernel_id = kernel->id;
    draft->given = given;
    draft->sketch = &sketch;
    draft->covers = covers;
    bool bound = infer_pointer_arguments(given, &draft->launch, error);
    if (bound) {
        draft->picture = draft->launch.buffers[BUFFER_IN].pointer != NO_FIELD ? BUFFER_IN : BUFFER_OUT;
        draft->measures = measures_of(given, draft->picture);
        infer_draft(draft, trials, assumptions);
        *inferred = draft_bound_launch(draft);
    }
    g_free(draft);
    sketch_release(&sketch);
    return bound && (!was_cancelled(trials->cancel) || FAIL(error, "cancelled"));
}
