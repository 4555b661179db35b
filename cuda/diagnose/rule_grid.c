#include "cuda/diagnose/rules.h"

typedef struct {
    char reach[160]; // "288 of the 300 columns"; "" if the launch has threads for everything
    bool rounded;    // it lacks no more than rounding down would lose
} Shortfall;

static void add_shortfall(Shortfall *shortfall, const Axis *axis, int64_t wanted, const char *noun)
{
    if (axis->count >= wanted || axis->strided) return;
    bool rounded = wanted - axis->count < axis->per_block && axis->thread != NO_INDEX && axis->block != NO_INDEX;
    shortfall->rounded = rounded && (shortfall->rounded || !*shortfall->reach);
    APPEND(shortfall->reach, "%s%s of the %s", *shortfall->reach ? " and " : "", grouped((uint64_t)axis->count).text,
           counted((uint64_t)wanted, noun).text);
}

static Shortfall shortfall_of_lines(const Walk *walk, int64_t positions, int64_t lines)
{
    Shortfall shortfall = {0};
    const char *pixel_noun = walk->frame.along_letter == 'x' ? "column" : "row";
    Axis along = walk->along;
    if (positions < walk->frame.length && walk_pixels_each(walk) > 1) {
        along.count *= walk_pixels_each(walk), along.per_block *= walk_pixels_each(walk);
        positions = walk->frame.length;
    }
    add_shortfall(&shortfall, &along, positions, positions == walk->frame.length ? pixel_noun : "position");
    add_shortfall(&shortfall, &walk->across, lines, walk->frame.line);
    return shortfall;
}

static Shortfall shortfall_of_elements(const Inquiry *inquiry, Index index)
{
    const Walk *walk = inquiry->walk;
    uint64_t elements = shape_elements(&walk->buffer->shape), gaps = inquiry_region(inquiry, MARK_UNWRITTEN)->count;
    uint64_t each = (uint64_t)(MAX(walk->run, walk->frame.pixel) / walk->frame.element);
    Shortfall shortfall = {.rounded = index == BLOCK_X && gaps < dim3_volume(inquiry->launch->block) * each};
    WRITE(shortfall.reach, "%s of the %s", grouped(elements - gaps).text, counted(elements, "element").text);
    return shortfall;
}

static void write_shortfall(const Inquiry *inquiry, Index index, const Shortfall *shortfall)
{
    Finding *verdict = inquiry->verdict;
    Coordinates extents = launch_extents(inquiry->launch);
    char axis = "xyz"[index % BLOCK_X];
    WRITE(verdict->message, "The launch, %s, reaches only %s of %s.", launch_words(inquiry->launch).text,
          shortfall->reach, inquiry->walk->buffer->name);
    if (shortfall->rounded && index >= BLOCK_X) {
        APPEND(verdict->message, " The number of blocks was rounded down.");
        WRITE(verdict->fix, "Round the grid up along each axis: (size + block - 1) / block. The kernel then needs a "
                            "test for the threads that hang over the edge.");
    } else if (extents.of[index % BLOCK_X] == 1 && extents.of[index % BLOCK_X + BLOCK_X] == 1) {
        APPEND(verdict->message, " The kernel uses %c, but the launch has no %c dimension, so %c is always 0.", axis,
               axis, axis);
        WRITE(verdict->fix,
              "Give the launch a %c dimension with dim3, as in %s. Plain numbers in <<<a, b>>> make a one-dimensional "
              "launch.",
              axis,
              axis == 'z' ? "grid(across, down, depth)"
                          : "block(16, 16) and grid((width + 15) / 16, (height + 15) / 16)");
    } else if (index < BLOCK_X) {
        APPEND(verdict->message, " Along %c the kernel goes by threadIdx alone, so it ends where one block does.",
               axis);
        WRITE(verdict->fix,
              "Add a blockIdx times blockDim.%c to threadIdx.%c and launch enough blocks, or let each thread loop on "
              "in steps of blockDim.%c.",
              axis, axis, axis);
    } else {
        APPEND(verdict->message, " More blocks along %c would do the rest.", axis);
        WRITE(verdict->fix,
              "Work out the grid along each axis from all that it must cover and what one block covers along "
              "that same axis: (size + block - 1) / block.");
    }
}

// More threads would fill some gaps of a scatter, a drawn shape or a loop that skips, but threads are not what it
// lacks.
static bool leaves_gaps_anyway(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Hits *hits = &walk->pattern->hits;
    uint32_t block_threads = (uint32_t)dim3_volume(inquiry->launch->block);
    size_t first_block_hits = hits_find(hits, block_threads);
    if (walk->form == FORM_IRREGULAR)
        return inquiry_region(inquiry, MARK_CONTESTED)->count || 2 * first_block_hits < block_threads;
    if (!first_block_hits && walk->pattern->origin >= 0) return true;
    return walk->form == FORM_LINES && walk->spreads && walk->pattern->loop_count;
}

bool grid_is_too_small(const Inquiry *inquiry)
{
    const Walk *walk = inquiry->walk;
    const Frame *frame = &walk->frame;
    bool by_lines = walk->form == FORM_LINES && !walk->pattern->fold.modulus;
    Shortfall shortfall = {0};
    if (inquiry->second) {
        if (by_lines) shortfall = shortfall_of_lines(walk, frame->length, frame->lines);
        write_shortfall(inquiry, BLOCK_X, &shortfall);
        return shortfall.rounded;
    }
    if (leaves_gaps_anyway(inquiry)) return false;
    Index index = index_that_falls_short(inquiry->evidence, walk);
    if (index == NO_INDEX) return false;
    if (by_lines)
        shortfall = shortfall_of_lines(walk, walk_positions(walk, frame->length),
                                       frame->plane / MAX(walk->stride, frame->pitch));
    if (!*shortfall.reach) {
        // Threads for every pixel are enough, unless they start short of the first or there is a third axis.
        if (by_lines && walk->pattern->origin >= 0 && index % BLOCK_X != THREAD_Z && walk->axis_count == 2)
            return false;
        shortfall = shortfall_of_elements(inquiry, index);
    }
    write_shortfall(inquiry, index, &shortfall);
    return true;
}
