// The part of the grid that lies past the image's edge: idle threads, and those that ran on.

uniform bool swapped;
uniform ivec2 reach;
uniform uvec2 layer; // the first block that is meant for this slice, and the first thread within a block
out vec4 fragment;

uvec2 thread_at(vec2 point)
{
    uvec2 cell = uvec2(clamp(cell_at(point), ivec2(0), reach - 1));
    return swapped ? cell.yx : cell;
}

void main()
{
    vec2 point = screen_point();
    uvec2 at = thread_at(point), index = at / block_size.xy, inside = at - index * block_size.xy;
    uint block = layer.x + index.y * grid_width + index.x;
    uint within = layer.y + inside.y * block_size.x + inside.x;
    uint warp = block * warps_per_block + (within >> 5), lane = 1u << (within & 31u);

    vec3 colour = mix(RGB(COLOUR_CANVAS), block_colour(block), 0.14);
    if (block * block_size.z + within >= played) colour = mix(colour, RGB(COLOUR_CANVAS), 0.5);
    else if ((warp_tally(warp, WARP_FAULTY_LANES) & lane) != 0u)
        colour = marked(colour, RGB(COLOUR_STRAY), PATTERN_CROSS, 0.3);
    else if ((warp_tally(warp, WARP_STORING_LANES) & lane) != 0u)
        colour = marked(colour, RGB(COLOUR_RAN_ON), PATTERN_FALLING, 0.25);
    else colour = mix(colour, RGB(COLOUR_IDLE), 0.6 * ink(PATTERN_DOTS, point));
    if (warp == lit.y) colour = mix(colour, vec3(1.0), 0.18);

    uvec2 before = thread_at(point - line_width);
    if (before / block_size.xy != index) colour = mix(colour, RGB(COLOUR_CANVAS), outline_strength);
    else if (CLOSE != 0 && before != at) colour *= 0.7;
    fragment = vec4(colour, 1.0);
}
