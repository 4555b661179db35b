// From a screen pixel to a cell of the plane, and from a thread's number to its place.

uniform vec2 viewport_corner;    // on the screen
uniform ivec2 viewport_cell;     // the cell that starts there: apart, since a float cannot count a long strip's pixels
uniform vec2 cells_per_pixel;
uniform float line_width;
uniform float outline_strength;

uniform uvec3 block_size; // x, y and the threads in all
uniform uint block_shift; // where that is a power of two
uniform uint grid_width, warps_per_block;
uniform vec3 reciprocals; // of the block's threads, grid_width and the block's x
uniform float row_shift;  // 2 - grid_width
uniform uint played;      // threads from this one on have not run yet
uniform uvec2 lit;        // the block and warp of the thread being inspected

vec2 viewport_offset(vec2 point)
{
    return (point - viewport_corner) * cells_per_pixel;
}

ivec2 cell_at(vec2 point)
{
    return viewport_cell + ivec2(floor(viewport_offset(point)));
}

// The quotient and remainder. Unless the grid is vast, a float's estimate is off by one at most.
uvec2 divide(uint number, uint divisor, float reciprocal)
{
#if MANY_BLOCKS
    return uvec2(number / divisor, number % divisor);
#else
    int quotient = int(float(number) * reciprocal), rest = int(number) - quotient * int(divisor);
    int error = int(rest >= int(divisor)) - int(rest < 0);
    return uvec2(quotient + error, rest - error * int(divisor));
#endif
}

// The tint at `place`, from 0 up to `count`. As a sum of steps, since a GPU is slow to index an array lane by lane.
vec3 palette(float place, uint count)
{
    const vec3 tints[TINT_COUNT] = vec3[](RGB(COLOUR_TINT_0), RGB(COLOUR_TINT_1), RGB(COLOUR_TINT_2),
                                          RGB(COLOUR_TINT_3), RGB(COLOUR_TINT_4), RGB(COLOUR_TINT_5),
                                          RGB(COLOUR_TINT_6), RGB(COLOUR_TINT_7));
#define RISE(i) (i < count ? step(float(i), place) * (tints[i] - tints[i - 1u]) : vec3(0.0))
    return tints[0] + RISE(1u) + RISE(2u) + RISE(3u) + RISE(4u) + RISE(5u) + RISE(6u) + RISE(7u);
}

// A knight's move between repeats, so that no two of the eight neighbours match. Floats are the quicker on a GPU, and
// exact for all but a vast grid.
vec3 block_colour(uint block)
{
#if MANY_BLOCKS
    return palette(float((block % grid_width + block / grid_width * 2u) % COLOURS), COLOURS);
#else
    float number = float(block) + 0.5, row = floor(number * reciprocals.y);
    return palette(fract((number + row * row_shift) * (1.0 / float(COLOURS))) * float(COLOURS), COLOURS);
#endif
}
