#include "app/view/model/input_picture.h"

#include "cuda/checks/flaw_map.h"
#include "cuda/trace/summary.h"

enum { PART_BYTES = 512, ONE_CELL_SHIFT = 31 };

static void release_input(void *answer)
{
    InputPicture *input = answer;
    blob_release(input->contents);
    readers_release(&input->readers);
    blob_release(input->trace.flaws);
    g_free(input);
}

static BufferSummary summarise_values(const Shape *shape, const Blob *contents)
{
    SummaryJob job = {.shape = *shape, .data = contents->data, .wants_range = true};
    BufferSummary result = {.highest = 255};
    result.alpha_all_zero = (shape->channels == 2 || shape->channels == 4) && !alpha_shows(&job, 0, 1);
    if (shape->type == ELEMENT_U8) return result;
    Summary summary = {0};
    summarise_bytes(&job, &summary, 0, shape_bytes(shape), true);
    result.nans = summary.sums[SUM_NANS];
    result.infinities = summary.sums[MARK_NOT_FINITE] - result.nans;
    result.lowest = summary.peaks[PEAK_LOWEST] ? ordered_value(~summary.peaks[PEAK_LOWEST]) : 0;
    result.highest = summary.peaks[PEAK_HIGHEST] ? ordered_value(summary.peaks[PEAK_HIGHEST]) : 0;
    return result;
}

// A pixel counts as read if any of its channels is: few kernels want alpha.
static void mark_unread_row(const InputPicture *input, const Shape *shape, Position at)
{
    const uint32_t *readers = (const uint32_t *)input->readers.lowest->data;
    uint32_t shift = input->readers.cell_shift;
    for (uint64_t first = shape_offset(shape, at); at.x < shape->width; at.x++, first += shape->strides.x) {
        bool read = false;
        for (uint32_t k = 0; k < shape->channels && !read; k++)
            read = owner_exists(readers[(first + k * shape->strides.channel) >> shift]);
        for (uint32_t k = 0; k < shape->channels && !read; k++)
            flaw_map_mark(input->trace.flaws->data, shape, FLAW_UNREAD, first + k * shape->strides.channel, 1);
    }
}

static void mark_unset(const InputPicture *input, const Buffer *buffer)
{
    const Blob *unset = buffer->unset;
    for (uint64_t byte = 0; unset && byte < 8 * unset->size; byte++)
        if (buffer_starts_unset(buffer, byte))
            flaw_map_mark(input->trace.flaws->data, &buffer->shape, FLAW_FROM_UNSET, byte, 1);
}

static bool mark_flaws(InputPicture *input, const Buffer *buffer, BufferSummary *summary, Error *error)
{
    const Shape *shape = &buffer->shape;
    input->trace.flaws = blob_create(flaw_map_bytes(shape), error);
    if (!input->trace.flaws) return false;
    for (uint32_t z = 0; z < shape->depth; z++)
        for (uint32_t y = 0; y < shape->height; y++) mark_unread_row(input, shape, (Position){0, y, z, 0});
    mark_unset(input, buffer);
    flaw_map_summarise(input->trace.flaws->data, shape, true, summary->flawed);
    summary->written.count = shape_elements(shape) - summary->flawed[FLAW_UNREAD].count;
    return true;
}

// With no readers, all of it is one cell that nobody owns. It has no marks, and so no pyramid.
static TraceBufferLayout lay_out(const InputPicture *input, const Launch *launch)
{
    const Blob *readers = input->readers.lowest;
    TraceBufferLayout layout = {.cell_shift = readers ? input->readers.cell_shift : ONE_CELL_SHIFT};
    layout.owners = round_up(input->contents->size, PART_BYTES);
    layout.warps = layout.owners + round_up(readers ? readers->size : 1, PART_BYTES);
    uint64_t warps = readers ? dim3_volume(launch->grid) * launch_warps_per_block(launch) : 0;
    layout.size = layout.warps + round_up(warps * sizeof(WarpTally), PART_BYTES);
    return layout;
}

static bool prepare(InputPicture *input, const atomic_bool *cancel, Error *error)
{
    const InputQuestion *question = &input->question;
    const Launch *launch = &input->record->launch;
    const Trace *trace = &input->record->trace;
    const Buffer *buffer = &launch->buffers[question->input];
    input->contents =
        buffer->contents ? blob_retain(buffer->contents) : blob_create(shape_bytes(&buffer->shape), error);
    if (!input->contents) return false;
    if (trace_is_complete(trace) &&
        !bearing_find(launch, trace, question->input, question->output, cancel, &input->bearing, error))
        return false;
    if (question->with_readers && !readers_find(launch, trace, question->input, cancel, &input->readers, error))
        return false;
    BufferSummary *summary = &input->trace.buffers[question->input];
    *summary = summarise_values(&buffer->shape, input->contents);
    input->trace.tally = trace->tally;
    input->trace.layout = lay_out(input, launch);
    return !input->readers.lowest || mark_flaws(input, buffer, summary, error);
}

static void *find_input(const Record *record, const void *question, const atomic_bool *cancel)
{
    g_auto(Error) error = {0};
    InputPicture *input = g_new0(InputPicture, 1);
    input->question = *(const InputQuestion *)question;
    input->id = unique_id();
    input->record = record;
    if (!prepare(input, cancel, &error)) g_clear_pointer(&input, release_input);
    return input;
}

const LookupKind input_picture_lookup = {sizeof(InputQuestion), find_input, release_input};
