#include "cuda/diagnose/evidence.h"

const Walk *evidence_main_walk(const Evidence *evidence, uint32_t buffer, bool load)
{
    const Walk *best = NULL;
    for (const Walk *walk = evidence->walks; walk < evidence->walks + evidence->patterns.count; walk++)
        if (walk->pattern->buffer == buffer && walk->pattern->load == load &&
            (!best || walk->pattern->hits.count > best->pattern->hits.count))
            best = walk;
    return best;
}

static uint64_t importance(const Buffer *buffer)
{
    return shape_elements(&buffer->shape) | (uint64_t)buffer->must_be_filled << 63;
}

void evidence_fit(Evidence *evidence)
{
    const Launch *launch = evidence->sample.launch;
    evidence->lead = NULL;
    patterns_fit(&evidence->sample, &evidence->patterns);
    for (uint32_t i = 0; i < evidence->patterns.count; i++)
        evidence->walks[i] = walk_of(&evidence->patterns.items[i], launch);
    for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++) {
        const Walk *walk = evidence_main_walk(evidence, buffer, false);
        if (walk && (!evidence->lead || importance(walk->buffer) > importance(evidence->lead->buffer)))
            evidence->lead = walk;
    }
}

void evidence_release(Evidence *evidence)
{
    patterns_release(&evidence->patterns);
    hits_release(&evidence->sample.hits);
}

// The launch's x or y, one position a thread, forwards.
static bool is_plain_axis(const WalkAxis *axis, Coordinates extents, LaunchIndex thread)
{
    LaunchIndex block = thread + BLOCK_X;
    return axis->unit > 0 && !axis->torn && !axis->strided && axis->per_block == extents.of[thread] &&
           (axis->thread == thread || (axis->thread == NO_INDEX && axis->block == block)) &&
           (axis->block == block || axis->block == NO_INDEX);
}

Placement evidence_placement(const Evidence *evidence)
{
    const Walk *walk = evidence->lead;
    if (!walk || walk->form != FORM_LINES || walk->pattern->fold.modulus) return (Placement){0};
    Coordinates extents = launch_extents(evidence->sample.launch);
    LaunchIndex along = is_plain_axis(&walk->along, extents, THREAD_X) ? THREAD_X : THREAD_Y;
    bool one_pixel_each =
        walk->along.unit == walk->frame.pixel ||
        (walk_axis_is_about(&walk->along, walk->frame.length) && walk->along.count > walk->along.per_block);
    return (Placement){.known = is_plain_axis(&walk->along, extents, along) &&
                                is_plain_axis(&walk->across, extents, THREAD_X + THREAD_Y - along) && one_pixel_each &&
                                walk->pattern->origin >= 0 && walk->pattern->origin < walk->frame.pixel,
                       .swapped = (along == THREAD_Y) != (walk->buffer->shape.layout == LAYOUT_COLS),
                       .buffer = walk->pattern->buffer};
}

bool evidence_thread_is_inside(const Evidence *evidence, uint32_t thread)
{
    const Walk *lead = evidence->lead;
    if (!lead) return false;
    size_t at = hits_find(&lead->pattern->hits, thread);
    if (at == lead->pattern->hits.count) return false;
    const Hit *hit = &lead->pattern->hits.items[at];
    if (hit->thread != thread || hit->fault != FAULT_NONE) return false;
    if (lead->form != FORM_LINES) return true;
    LineSpot spot = walk_spot(lead, evidence->sample.launch, hit);
    return spot.column >= 0 && spot.column < lead->frame.line_bytes;
}

const Hit *evidence_culprit_hit(const Evidence *evidence, const Symptom *symptom)
{
    const Hits *hits = &evidence->sample.hits;
    uint32_t thread = culprit_thread(symptom->culprit);
    for (size_t i = hits_find(hits, thread); i < hits->count && hits->items[i].thread == thread; i++)
        if (hits->items[i].fault == symptom->fault && hits->items[i].buffer == symptom->buffer &&
            hits->items[i].instruction == culprit_instruction(symptom->culprit))
            return &hits->items[i];
    return NULL;
}

const Hit *evidence_counterpart(const Evidence *evidence, const Hit *hit)
{
    const Hits *hits = &evidence->sample.hits;
    for (size_t i = hits_find(hits, hit->thread); i < hits->count && hits->items[i].thread == hit->thread; i++) {
        const Hit *other = &hits->items[i];
        if (other->buffer == hit->buffer && other->load != hit->load && other->offset < hit->offset + hit->size &&
            hit->offset < other->offset + other->size)
            return other;
    }
    return NULL;
}

bool evidence_is_shrinking(const Evidence *evidence, const Walk *walk)
{
    return walk->pattern->load && evidence->lead && walk->along.unit % walk->frame.pixel == 0 &&
           3 * evidence->lead->frame.length <= 2 * walk->frame.length;
}

bool evidence_accumulates(const Evidence *evidence, uint32_t buffer)
{
    const Walk *writes = evidence_main_walk(evidence, buffer, false);
    if (!writes || !evidence_counterpart(evidence, writes->pattern->hits.items)) return false;
    if (writes->form == FORM_IRREGULAR) return true;
    // Threads that share an element are no mere copies of each other if they read different things.
    for (const AccessPattern *other = evidence->patterns.items;
         other < evidence->patterns.items + evidence->patterns.count; other++)
        for (LaunchIndex index = 0; other->load && index < INDEX_COUNT; index++)
            if (pattern_ignores(writes->pattern, index) && other->measured[index] && !pattern_ignores(other, index))
                return true;
    return false;
}
