// Hits are grouped by buffer, direction and source line. In each group, the first hits of threads that differ by one in
// one index vote on that index's step. If such steps do not account for every thread, a split by / and % is tried.
// Groups that move alike are merged, and the hits of the fullest thread give the loops.
#include "cuda/diagnose/pattern.h"

#include <stdlib.h>
#include <string.h>

// Finds the value that more than half of the votes have, if any does.
typedef struct {
    int64_t value;
    size_t lead;
} MajorityVote;

static void vote(MajorityVote *poll, int64_t value)
{
    if (!poll->lead) poll->value = value;
    poll->lead = poll->value == value ? poll->lead + 1 : poll->lead - 1;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : llabs(a);
}

int64_t pattern_shift(const AccessPattern *pattern, const Launch *launch, uint32_t thread)
{
    const IndexFold *fold = &pattern->fold;
    if (fold->modulus) return fold->low * (thread % fold->modulus) + fold->high * (thread / fold->divisor);
    Coordinates at = launch_coordinates(launch, thread);
    uint64_t shift = 0; // a wild step may wrap
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++) shift += (uint64_t)pattern->steps[index] * at.of[index];
    return (int64_t)(shift << 16) / (1 << 16);
}

// The copies of an unrolled loop share a source line, so a line's first access is the loop's first.
static AccessPattern *site_of(AccessPatterns *patterns, const Kernel *kernel, const Hit *hit)
{
    SourceLine source = kernel->instructions[hit->instruction].source;
    for (AccessPattern *site = patterns->items; site < patterns->items + patterns->count; site++) {
        SourceLine own = kernel->instructions[site->instruction].source;
        if (site->buffer == hit->buffer && site->load == hit->load && source_lines_match(own, source)) return site;
    }
    if (patterns->count == MAX_PATTERNS) return NULL;
    AccessPattern *site = &patterns->items[patterns->count++];
    *site = (AccessPattern){.buffer = hit->buffer, .instruction = hit->instruction, .load = hit->load};
    return site;
}

// Counts each site's hits first, so that its list is allocated once.
static void gather_sites(const AccessSample *sample, AccessPatterns *patterns, bool load)
{
    const Hits *hits = &sample->hits;
    uint32_t first = patterns->count;
    AccessPattern **sites = g_new0(AccessPattern *, hits->count);
    for (size_t i = 0; i < hits->count; i++) {
        const Hit *hit = &hits->items[i];
        if (hit->buffer == NO_BUFFER || hit->load != load) continue;
        sites[i] = site_of(patterns, sample->launch->kernel, hit);
        if (sites[i]) sites[i]->hits.count++;
    }
    for (AccessPattern *site = patterns->items + first; site < patterns->items + patterns->count; site++)
        site->hits = (Hits){.items = g_new(Hit, site->hits.count)};
    for (size_t i = 0; i < hits->count; i++)
        if (sites[i]) sites[i]->hits.items[sites[i]->hits.count++] = hits->items[i];
    g_free(sites);
}

// Compares the threads that are `apart` along one index and agree in the others.
static void measure_step(AccessPattern *pattern, const Hits *firsts, Coordinates extents, LaunchIndex index,
                         uint32_t apart)
{
    uint32_t stride = 1, extent = extents.of[index], lowest = UINT32_MAX, highest = 0;
    for (LaunchIndex inner = 0; inner < index; inner++) stride *= extents.of[inner];
    MajorityVote poll = {0};
    for (size_t i = 0, next = 0; i < firsts->count; i++) {
        const Hit *hit = &firsts->items[i];
        uint32_t value = hit->thread / stride % extent, other = hit->thread + apart * stride;
        lowest = MIN(lowest, value);
        highest = MAX(highest, value);
        while (next < firsts->count && firsts->items[next].thread < other) next++;
        if (value + apart >= extent || next == firsts->count || firsts->items[next].thread != other) continue;
        int64_t step = firsts->items[next].offset - hit->offset;
        pattern->grains[index] = common_divisor(step, pattern->grains[index]);
        if (apart != 1) continue;
        vote(&poll, step);
        pattern->measured[index] = true;
    }
    pattern->steps[index] = poll.value;
    if (index <= THREAD_Z) pattern->takers[index] = highest - lowest + 1;
}

static PatternFit measure_fit(const AccessPattern *pattern, const Launch *launch, const Hits *firsts)
{
    MajorityVote poll = {0};
    size_t agreeing = 0;
    for (int pass = 0; pass < 2; pass++)
        for (const Hit *hit = firsts->items; hit < firsts->items + firsts->count; hit++) {
            int64_t origin = hit->offset - pattern_shift(pattern, launch, hit->thread);
            if (pass == 0) vote(&poll, origin);
            agreeing += pass == 1 && origin == poll.value;
        }
    if (agreeing == firsts->count) return FIT_ALL;
    return agreeing * 10 > firsts->count * (pattern->load ? 5 : 9) ? FIT_MOST : FIT_NONE;
}

static bool fold_fits(IndexFold *fold, const Hits *firsts)
{
    const Hit *first = firsts->items;
    fold->high = 0;
    for (const Hit *hit = first; hit < first + firsts->count; hit++) {
        int64_t lines = hit->thread / fold->divisor - first->thread / fold->divisor;
        int64_t rest =
            hit->offset - first->offset - fold->low * (hit->thread % fold->modulus - first->thread % fold->modulus);
        if (lines && !fold->high) fold->high = rest / lines;
        if (llabs(fold->high) > INT32_MAX || rest != fold->high * lines) return false;
    }
    return fold->high != 0;
}

// One index split by / and %. Only a buffer's extents are tried as the divisors.
static bool try_folds(AccessPattern *pattern, const Launch *launch, const Hits *firsts)
{
    if (!pattern->steps[THREAD_X] || llabs(pattern->steps[THREAD_X]) > INT32_MAX) return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Shape *shape = &launch->buffers[(pattern->buffer + i) % launch->buffer_count].shape;
        int64_t width = shape->width, height = shape->height, elements = width * shape->channels;
        const int64_t pairs[][2] = {
            {width, width}, {height, height}, {elements, elements}, {width, height}, {height, width}};
        for (size_t k = 0; k < COUNT_OF(pairs); k++) {
            IndexFold fold = {pairs[k][0], pairs[k][1], pattern->steps[THREAD_X], 0};
            if (!fold_fits(&fold, firsts)) continue;
            pattern->fold = fold;
            return true;
        }
    }
    return false;
}

static void fit_steps(AccessPattern *pattern, const Launch *launch)
{
    Hits firsts = {.items = g_new(Hit, pattern->hits.count)};
    for (size_t i = 0; i < pattern->hits.count; i = hits_end_of_thread(&pattern->hits, i))
        firsts.items[firsts.count++] = pattern->hits.items[i];
    // Where only every other thread takes part, as in subsampling, the grain can still be had.
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++)
        for (uint32_t apart = 1; apart <= 2 && !pattern->measured[index] && launch_extents(launch).of[index] >= apart;
             apart++)
            measure_step(pattern, &firsts, launch_extents(launch), index, apart);
    pattern->fit = measure_fit(pattern, launch, &firsts);
    if (pattern->fit != FIT_ALL && try_folds(pattern, launch, &firsts)) pattern->fit = FIT_ALL;
    hits_release(&firsts);
}

// Whether the first hits that threads make with one instruction follow the site's steps.
static bool instruction_follows(const AccessPattern *site, const Launch *launch, uint32_t instruction, Hits *firsts)
{
    firsts->count = 0;
    EACH_HIT (hit, site->hits)
        if (hit->instruction == instruction &&
            (!firsts->count || firsts->items[firsts->count - 1].thread != hit->thread))
            firsts->items[firsts->count++] = *hit;
    return measure_fit(site, launch, firsts) != FIT_NONE;
}

// One line may load in two ways, as from a luma and a chroma plane. If its faults all come from loads that go their own
// way, those become a site of their own.
static void split_off_strays(AccessPatterns *patterns, AccessPattern *site, const Launch *launch)
{
    enum { UNSEEN, FOLLOWS, STRAYS };
    if (!site->load || site->fit != FIT_ALL || patterns->count == MAX_PATTERNS) return;
    g_autofree uint8_t *ways = g_new0(uint8_t, launch->kernel->instruction_count);
    Hits other = {.items = g_new(Hit, site->hits.count)};
    const Hit *stray = NULL;
    EACH_HIT (hit, site->hits) {
        if (hit->fault == FAULT_NONE || ways[hit->instruction] != UNSEEN) continue;
        ways[hit->instruction] = instruction_follows(site, launch, hit->instruction, &other) ? FOLLOWS : STRAYS;
        stray = ways[hit->instruction] == STRAYS ? hit : NULL;
        if (!stray) break;
    }
    if (!stray || ways[site->hits.items->instruction] == STRAYS) {
        hits_release(&other); // NOLINT(clang-analyzer-unix.Malloc): g_autofree
        return;
    }
    size_t kept = other.count = 0;
    EACH_HIT (hit, site->hits)
        *(ways[hit->instruction] == STRAYS ? &other.items[other.count++] : &site->hits.items[kept++]) = *hit;
    site->hits.count = kept;
    patterns->items[patterns->count++] =
        (AccessPattern){.buffer = site->buffer, .instruction = other.items->instruction, .load = true, .hits = other};
}

static bool move_alike(const AccessPattern *a, const AccessPattern *b)
{
    if (a->buffer != b->buffer || a->load != b->load) return false;
    if (a->fit == FIT_NONE || b->fit == FIT_NONE) return a->fit == b->fit;
    if (a->fold.modulus || b->fold.modulus) return memcmp(&a->fold, &b->fold, sizeof a->fold) == 0;
    return memcmp(a->steps, b->steps, sizeof a->steps) == 0;
}

static void absorb(AccessPattern *pattern, const AccessPattern *other)
{
    memcpy(hits_grow(&pattern->hits, other->hits.count), other->hits.items, other->hits.count * sizeof(Hit));
    pattern->fit = MIN(pattern->fit, other->fit);
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++)
        pattern->grains[index] = common_divisor(pattern->grains[index], other->grains[index]);
}

static void merge_sites(AccessPatterns *patterns)
{
    for (uint32_t i = 0; i < patterns->count; i++) {
        AccessPattern *pattern = &patterns->items[i];
        size_t own_hits = pattern->hits.count;
        for (uint32_t k = i + 1; k < patterns->count; k++) {
            AccessPattern *other = &patterns->items[k];
            if (!move_alike(pattern, other)) continue;
            absorb(pattern, other);
            hits_release(&other->hits);
            patterns->count--;
            memmove(other, other + 1, (patterns->count - k) * sizeof *other);
            k--;
        }
        if (pattern->hits.count > own_hits) hits_sort(&pattern->hits);
    }
}

// The start of the hits of the thread that has most, the most central among equals.
static size_t fullest_thread(const Hits *hits, uint32_t central_thread)
{
    size_t best = 0, most = 0;
    for (size_t start = 0, end; start < hits->count; start = end) {
        end = hits_end_of_thread(hits, start);
        bool nearer = llabs((int64_t)hits->items[start].thread - central_thread) <
                      llabs((int64_t)hits->items[best].thread - central_thread);
        if (end - start > most || (end - start == most && nearer)) {
            best = start;
            most = end - start;
        }
    }
    return best;
}

typedef struct {
    int64_t start, end;
} ByteRun;

static int by_start(const void *left, const void *right)
{
    const ByteRun *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static size_t join_runs(ByteRun *runs, size_t count)
{
    qsort(runs, count, sizeof *runs, by_start);
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        if (runs[i].start <= runs[last].end)
            runs[last].end = MAX(runs[last].end, runs[i].end);
        else
            runs[++last] = runs[i];
    }
    return last + 1;
}

static void find_loops(AccessPattern *pattern, const ByteRun *runs, size_t count)
{
    pattern->run = runs[0].end - runs[0].start;
    for (size_t stride = 1; stride < count && pattern->loop_count < MAX_LOOPS;) {
        AccessLoop loop = {runs[stride].start - runs[0].start, 2};
        for (size_t at = 2 * stride; at < count && runs[at].start - runs[at - stride].start == loop.step; at += stride)
            loop.count++;
        pattern->loops[pattern->loop_count++] = loop;
        stride *= (size_t)loop.count;
    }
    for (size_t i = 0; i < count && !pattern->scattered; i++) {
        int64_t start = runs[0].start, rest = (int64_t)i;
        for (const AccessLoop *loop = pattern->loops; loop < pattern->loops + pattern->loop_count;
             rest /= loop++->count)
            start += loop->step * (rest % loop->count);
        // The last run may be cut short, by an edge or by the end of the sample.
        pattern->scattered = runs[i].start != start || (runs[i].end - start != pattern->run && i + 1 < count);
    }
    if (pattern->scattered) pattern->loop_count = 0;
}

static void fit_footprint(AccessPattern *pattern, const AccessSample *sample)
{
    size_t start = fullest_thread(&pattern->hits, sample->central_thread);
    size_t count = hits_end_of_thread(&pattern->hits, start) - start;
    const Hit *hits = &pattern->hits.items[start];
    ByteRun *runs = g_new0(ByteRun, count + 1);
    for (size_t i = 0; i < count; i++) runs[i] = (ByteRun){hits[i].offset, hits[i].offset + hits[i].size};
    find_loops(pattern, runs, join_runs(runs, count));
    pattern->origin = runs[0].start - pattern_shift(pattern, sample->launch, hits->thread);
    g_free(runs);
}

void patterns_fit(const AccessSample *sample, AccessPatterns *patterns)
{
    patterns->count = 0;
    if (sample->failed) return;
    gather_sites(sample, patterns, false);
    gather_sites(sample, patterns, true);
    for (uint32_t i = 0; i < patterns->count; i++) {
        fit_steps(&patterns->items[i], sample->launch);
        split_off_strays(patterns, &patterns->items[i], sample->launch);
    }
    merge_sites(patterns);
    for (uint32_t i = 0; i < patterns->count; i++) fit_footprint(&patterns->items[i], sample);
}

void patterns_release(AccessPatterns *patterns)
{
    for (uint32_t i = 0; i < patterns->count; i++) hits_release(&patterns->items[i].hits);
    patterns->count = 0;
}

bool pattern_first_offset(const AccessPattern *pattern, uint32_t thread, int64_t *offset)
{
    size_t at = hits_find(&pattern->hits, thread);
    if (at == pattern->hits.count || pattern->hits.items[at].thread != thread) return false;
    *offset = pattern->hits.items[at].offset;
    return true;
}

int64_t pattern_span(const AccessPattern *pattern)
{
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    EACH_HIT (hit, pattern->hits) {
        lowest = MIN(lowest, hit->offset);
        highest = MAX(highest, hit->offset + hit->size);
    }
    return highest - lowest;
}
