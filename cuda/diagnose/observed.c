#include "cuda/diagnose/observed.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cuda/launch/element.h"

typedef struct {
    int64_t step;
    Phrase name;
} Term;

typedef struct {
    Term items[INDEX_COUNT + MAX_LOOPS + 2];
    size_t count;
} Terms;

// Whether a threadIdx and the blockIdx of its axis combine as they usually do.
static bool is_global_coordinate(const Pattern *pattern, Coordinates extents, Index thread)
{
    Index block = thread + BLOCK_X;
    if (extents.of[thread] == 1 || extents.of[block] == 1) return true;
    return pattern->steps[block] == pattern->steps[thread] * extents.of[thread];
}

Phrase axis_words(const Axis *axis, const Launch *launch)
{
    Coordinates extents = launch_extents(launch);
    if (axis->thread == NO_INDEX) return phrase("%s", axis->block == NO_INDEX ? "the loop" : index_names[axis->block]);
    bool global = axis->block == axis->thread + BLOCK_X || extents.of[axis->thread + BLOCK_X] == 1;
    return global ? phrase("%c", "xyz"[axis->thread]) : phrase("%s", index_names[axis->thread]);
}

// Keeps the largest step first.
static void add_term(Terms *terms, int64_t step, Phrase name)
{
    if (!step) return;
    size_t at = terms->count++;
    for (; at && llabs(terms->items[at - 1].step) < llabs(step); at--) terms->items[at] = terms->items[at - 1];
    terms->items[at] = (Term){step, name};
}

static void add_thread_terms(Terms *terms, const Pattern *pattern, const Launch *launch)
{
    Coordinates extents = launch_extents(launch);
    const Fold *fold = &pattern->fold;
    if (fold->modulus) {
        const char *number =
            dim3_volume(launch->grid) * launch->block.y * launch->block.z == launch->grid.x ? "x" : "thread";
        add_term(terms, fold->high, phrase("(%s / %" PRId64 ")", number, fold->divisor));
        add_term(terms, fold->low, phrase("(%s %% %" PRId64 ")", number, fold->modulus));
        return;
    }
    for (Index thread = 0; thread <= THREAD_Z; thread++) {
        Index block = thread + BLOCK_X;
        if (is_global_coordinate(pattern, extents, thread)) {
            add_term(terms, pattern->steps[extents.of[thread] > 1 ? thread : block], phrase("%c", "xyz"[thread]));
        } else {
            add_term(terms, pattern->steps[block], phrase("%s", index_names[block]));
            add_term(terms, pattern->steps[thread], phrase("%s", index_names[thread]));
        }
    }
}

static void write_sum(ObservedIndex *index, const Terms *terms, int64_t constant, int64_t unit)
{
    for (size_t i = 0; i < terms->count; i++) {
        int64_t factor = terms->items[i].step / unit;
        APPEND(index->text, "%s", factor < 0 ? (i ? " - " : "-") : i ? " + " : "");
        if (llabs(factor) != 1) APPEND(index->text, "%lld*", llabs(factor));
        APPEND(index->text, "%s", terms->items[i].name.text);
    }
    if (!terms->count)
        APPEND(index->text, "%" PRId64, constant / unit);
    else if (constant)
        APPEND(index->text, " %c %lld", constant < 0 ? '-' : '+', llabs(constant / unit));
}

static void write_remarks(ObservedIndex *index, const Walk *walk, int64_t unit, const char *ranges)
{
    const Frame *frame = &walk->frame;
    const Pattern *pattern = walk->pattern;
    bool has_lines = frame->bytes > frame->pitch;
    APPEND(index->text, "  (%s%s%s", ranges, pattern->scattered ? "and others; " : "",
           pattern->fit == FIT_MOST ? "not for every thread; " : "");
    if (has_lines)
        APPEND(index->text, "%ss are %" PRId64 " long", frame->line, frame->line_bytes / unit);
    else
        APPEND(index->text, "it is %" PRId64 " long", frame->line_bytes / unit);
    if (has_lines && frame->pitch > frame->line_bytes)
        APPEND(index->text, " and %" PRId64 " apart", frame->pitch / unit);
    APPEND(index->text, ")");
}

static bool is_whole(const Terms *terms, const Pattern *pattern, int64_t unit)
{
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].step % unit) return false;
    return pattern->origin % unit == 0;
}

static void write_index(ObservedIndex *index, const Walk *walk, const Launch *launch)
{
    const Pattern *pattern = walk->pattern;
    if (pattern->fit == FIT_NONE) {
        WRITE(index->text, "%s[...]  (not affine in threadIdx and blockIdx)", walk->buffer->name);
        return;
    }
    Terms terms = {0};
    add_thread_terms(&terms, pattern, launch);

    char ranges[96] = "";
    for (uint32_t i = pattern->loop_count; i--;) {
        add_term(&terms, pattern->loops[i].step, phrase("%c", "ijl"[i]));
        APPEND(ranges, "%c < %" PRId64 "; ", "ijl"[i], pattern -> loops[i].count);
    }
    int64_t own = pointer_unit(launch, walk->buffer), unit = own;
    if (!is_whole(&terms, pattern, unit)) unit = walk->frame.element;
    if (!is_whole(&terms, pattern, unit)) unit = 1;
    if (pattern->run >= 2 * unit) {
        add_term(&terms, unit, phrase("k"));
        APPEND(ranges, "k < %" PRId64 "; ", pattern->run / unit);
    }
    if (unit == own)
        WRITE(index->text, "%s[", walk->buffer->name);
    else
        WRITE(index->text, "((%s *)%s)[", unit == 1 ? "char" : element_names[walk->buffer->shape.type],
              walk->buffer->name);
    write_sum(index, &terms, pattern->origin, unit);
    APPEND(index->text, "]");
    write_remarks(index, walk, unit, ranges);
}

void observed_indexes(const Evidence *evidence, Diagnosis *diagnosis)
{
    diagnosis->index_count = MIN(evidence->patterns.count, DIAGNOSIS_MAX_INDEXES);
    for (uint32_t i = 0; i < diagnosis->index_count; i++) {
        const Walk *walk = &evidence->walks[i];
        diagnosis->indexes[i] =
            (ObservedIndex){.instruction = walk->pattern->instruction, .buffer = walk->pattern->buffer};
        write_index(&diagnosis->indexes[i], walk, evidence->sample.launch);
    }
}
