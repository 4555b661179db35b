#include "cuda/diagnose/observed.h"

#include <stdlib.h>

#include "cuda/base/intern.h"
#include "cuda/launch/element.h"

_Static_assert(MAX_LOOPS + 1 <= INDEX_MAX_RANGES && INDEX_COUNT + INDEX_MAX_RANGES <= INDEX_MAX_TERMS,
               "an index has a term for each threadIdx, blockIdx and loop, and one for a run");

// Whether a threadIdx and the blockIdx of its axis combine as they usually do.
static bool is_global_coordinate(const AccessPattern *pattern, Coordinates extents, LaunchIndex thread)
{
    LaunchIndex block = thread + BLOCK_X;
    if (extents.of[thread] == 1 || extents.of[block] == 1) return true;
    return pattern->steps[block] == pattern->steps[thread] * extents.of[thread];
}

// Keeps the largest factor first.
static void add_term(ObservedIndex *index, IndexTerm term)
{
    if (!term.factor) return;
    uint32_t at = index->term_count++;
    for (; at && llabs(index->terms[at - 1].factor) < llabs(term.factor); at--) index->terms[at] = index->terms[at - 1];
    index->terms[at] = term;
}

static void add_variable(ObservedIndex *index, int64_t step, const char *variable)
{
    add_term(index, (IndexTerm){.factor = step, .variable = variable});
}

static void add_counter(ObservedIndex *index, int64_t step, const char *variable, int64_t limit)
{
    add_variable(index, step, variable);
    index->ranges[index->range_count++] = (IndexRange){variable, limit};
}

static void add_thread_terms(ObservedIndex *index, const AccessPattern *pattern, const Launch *launch)
{
    Coordinates extents = launch_extents(launch);
    const IndexFold *fold = &pattern->fold;
    if (fold->modulus) {
        const char *number =
            dim3_volume(launch->grid) * launch->block.y * launch->block.z == launch->grid.x ? "x" : "thread";
        add_term(index, (IndexTerm){fold->high, number, '/', fold->divisor});
        add_term(index, (IndexTerm){fold->low, number, '%', fold->modulus});
        return;
    }
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++) {
        LaunchIndex block = thread + BLOCK_X;
        if (is_global_coordinate(pattern, extents, thread)) {
            add_variable(index, pattern->steps[extents.of[thread] > 1 ? thread : block], index_letters[thread]);
        } else {
            add_variable(index, pattern->steps[block], index_names[block]);
            add_variable(index, pattern->steps[thread], index_names[thread]);
        }
    }
}

static bool is_whole(const ObservedIndex *index, const AccessPattern *pattern, int64_t unit)
{
    for (uint32_t i = 0; i < index->term_count; i++)
        if (index->terms[i].factor % unit) return false;
    return pattern->origin % unit == 0;
}

static void observe(ObservedIndex *index, const Walk *walk, const Launch *launch)
{
    static const char *const counters[MAX_LOOPS] = {"i", "j", "l"};
    const AccessPattern *pattern = walk->pattern;
    const LineFrame *frame = &walk->frame;
    *index = (ObservedIndex){.instruction = pattern->instruction,
                             .language = launch->kernel->language,
                             .buffer = pattern->buffer,
                             .name = intern_text(walk->buffer->name),
                             .affine = pattern->fit != FIT_NONE};
    if (!index->affine) return;

    // The factors are bytes until the unit is known.
    add_thread_terms(index, pattern, launch);
    for (uint32_t i = pattern->loop_count; i--;)
        add_counter(index, pattern->loops[i].step, counters[i], pattern->loops[i].count);
    int64_t own = buffer_pointer_unit(launch, walk->buffer), unit = own;
    if (!is_whole(index, pattern, unit)) unit = frame->element;
    if (!is_whole(index, pattern, unit)) unit = 1;
    if (pattern->run >= 2 * unit) add_counter(index, unit, "k", pattern->run / unit);
    for (uint32_t i = 0; i < index->term_count; i++) index->terms[i].factor /= unit;
    index->constant = pattern->origin / unit;
    if (unit != own) index->cast = unit == 1 ? "char" : element_names[walk->buffer->shape.type];

    index->scattered = pattern->scattered;
    index->partial = pattern->fit == FIT_MOST;
    index->has_lines = frame->bytes > frame->pitch;
    index->columns = frame->columns;
    index->line_length = frame->line_bytes / unit;
    index->pitch = frame->pitch / unit;
}

void observed_indexes(const Evidence *evidence, Diagnosis *diagnosis)
{
    diagnosis->index_count = MIN(evidence->patterns.count, DIAGNOSIS_MAX_INDEXES);
    for (uint32_t i = 0; i < diagnosis->index_count; i++)
        observe(&diagnosis->indexes[i], &evidence->walks[i], evidence->sample.launch);
}
