#include "cuda/capture/shapes.h"

#include <string.h>

#include "cuda/analyse/analyse.h"
#include "cuda/capture/journal.h"
#include "cuda/infer/shape_hints.h"

// Arguments that divide no buffer, as a loop's counter mostly does not, cannot be sides, and so are left out.
static uint64_t key_of(const Launch *launch, const Outline *outlines)
{
    uint64_t key = HASH_MORE(HASH_MORE(HASH_MORE(0, launch->kernel->id), launch->grid), launch->block);
    Numbers numbers;
    numbers_collect(launch, false, &numbers);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Outline *outline = &outlines[i];
        const uint64_t facts[] = {outline->size,           outline->rows.pitch, outline->rows.width,
                                  outline->rows.allocated, outline->pool,       outline->scalar};
        key = hash_more(HASH_MORE(key, facts), launch->buffers[i].name, strlen(launch->buffers[i].name));
        for (size_t k = 0; k < numbers.count; k++)
            if (outline->size % numbers.items[k].value == 0) key = HASH_MORE(HASH_MORE(key, k), numbers.items[k].value);
    }
    return key;
}

static bool guess_all(Record *record, const Outline *outlines, const Habits *habits, const CaptureOptions *options,
                      Error *error)
{
    Launch *launch = &record->launch;
    Numbers numbers;
    numbers_collect(launch, true, &numbers);
    record->program.assumed = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        bool assumed, corrected = false;
        launch->buffers[i].shape = shape_guess(launch, &outlines[i], &numbers, &habits[i], &assumed);
        if (options->correct_shape && !options->correct_shape(options->corrector_context, &launch->buffers[i],
                                                              outlines[i].size, &corrected, error))
            return false;
        record->program.assumed |= (uint32_t)(assumed && !corrected) << i;
    }
    return true;
}

static bool trace(Record *record, const CaptureOptions *options, Error *error)
{
    return analyse_trace(record, options->tracer, &(TraceOptions){.cancel = options->compile.cancel}, error);
}

// The trace of a buffer that is only read, or written whole and once, says nothing of rows or pixels.
static bool trace_depends_on_shape(const Record *record, uint32_t index, const Shape *before)
{
    const Buffer *buffer = &record->launch.buffers[index];
    const Shape *now = &buffer->shape;
    if (now->type == before->type && now->width == before->width && now->height == before->height &&
        now->channels == before->channels && shape_pitch(now) == shape_pitch(before))
        return false;
    const BufferSummary *summary = &record->trace.buffers[index];
    bool has_holes = summary->marked[MARK_UNWRITTEN].count && (summary->written.count || buffer->must_be_filled);
    return has_holes || record_is_faulty(record) || shape_elements(now) != shape_elements(before) ||
           shape_bytes(now) != shape_bytes(before);
}

static bool learn_shapes(Record *record, const Outline *outlines, const CaptureOptions *options, Error *error)
{
    Launch *launch = &record->launch;
    Habits habits[LIMIT_BUFFERS] = {0};
    if (!guess_all(record, outlines, habits, options, error) || !trace(record, options, error)) return false;
    if (!launch->buffer_count || !trace_is_complete(&record->trace)) return true;
    Shape first[LIMIT_BUFFERS];
    for (uint32_t i = 0; i < launch->buffer_count; i++) first[i] = launch->buffers[i].shape;
    if (!habits_observe(record, options->compile.cancel, habits, error) ||
        !guess_all(record, outlines, habits, options, error))
        return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (trace_depends_on_shape(record, i, &first[i])) return trace(record, options, error);
    return true;
}

bool shapes_trace(ShapeCache *cache, Record *record, const Outline *outlines, const CaptureOptions *options,
                  Error *error)
{
    Launch *launch = &record->launch;
    uint64_t key = key_of(launch, outlines);
    KnownShapes *known = &cache->slots[(key >> 32) % COUNT_OF(cache->slots)];
    if (known->key == key) {
        for (uint32_t i = 0; i < launch->buffer_count; i++) launch->buffers[i].shape = known->shapes[i];
        record->program.assumed = known->assumed;
        return trace(record, options, error);
    }
    if (!learn_shapes(record, outlines, options, error)) return false;
    *known = (KnownShapes){.key = key, .assumed = record->program.assumed};
    for (uint32_t i = 0; i < launch->buffer_count; i++) known->shapes[i] = launch->buffers[i].shape;
    return true;
}
