// Many kernels lay a tile over a one-dimensional block: column threadIdx.x % n, row threadIdx.x / n. Such a block
// numbers its threads just as one that is n wide does, so the rules can judge it as that.
#include "cuda/diagnose/regroup.h"

// How many of the first block's threads write at even steps before the index jumps; 0 if it never does.
static uint32_t tile_width(const AccessPattern *pattern, uint32_t threads)
{
    int64_t first, second, next;
    if (!pattern_first_offset(pattern, 0, &first) || !pattern_first_offset(pattern, 1, &second)) return 0;
    for (uint32_t width = 2; width < threads && pattern_first_offset(pattern, width, &next); width++)
        if (next != first + width * (second - first)) return threads % width ? 0 : width;
    return 0;
}

static void refit(Evidence *evidence, const Launch *launch)
{
    evidence->sample.launch = launch;
    patterns_release(&evidence->patterns);
    evidence_fit(evidence);
}

// An index that merely jumps somewhere does not fit any better as a tile.
static bool lead_is_a_tile(const Evidence *evidence)
{
    const Walk *lead = evidence->lead;
    return lead && lead->pattern->fit == FIT_ALL && !lead->pattern->fold.modulus && lead->form == FORM_LINES &&
           lead->pattern->steps[THREAD_X] && lead->pattern->steps[THREAD_Y];
}

bool regroup_evidence(Evidence *evidence)
{
    const Launch *launch = evidence->sample.launch;
    const Walk *lead = evidence->lead;
    uint32_t threads = launch->block.x;
    if (!lead || lead->pattern->fit == FIT_ALL || dim3_volume(launch->block) != threads) return false;
    uint32_t width = tile_width(lead->pattern, threads);
    if (!width) return false;
    evidence->regrouped = *launch;
    evidence->regrouped.block = (Dim3){width, threads / width, 1};
    refit(evidence, &evidence->regrouped);
    evidence->sample.regrouped = lead_is_a_tile(evidence);
    if (!evidence->sample.regrouped) refit(evidence, launch);
    return evidence->sample.regrouped;
}
