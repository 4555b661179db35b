// Reading a trace buffer (cuda/trace/trace_buffer.h). Offsets are in bytes.

uniform usamplerBuffer trace_buffer;
uniform uint owners_offset, cell_shift, warps_offset;

// Texels of 4 bytes are the fastest to fetch; only wide ones, of 16, reach the end of a large buffer.
uint word_in(usamplerBuffer bytes, bool wide, uint offset)
{
    if (!wide) return texelFetch(bytes, int(offset >> 2)).x;
    uvec4 texel = texelFetch(bytes, int(offset >> 4));
    uvec2 pair = (offset & 8u) != 0u ? texel.zw : texel.xy;
    return (offset & 4u) != 0u ? pair.y : pair.x;
}

// The element's bits, at the low end; other elements' may stand above them.
uint bits_in(usamplerBuffer bytes, bool wide, uint offset)
{
    return word_in(bytes, wide, offset) >> ((offset & 3u) << 3);
}

uint word_at(uint offset)
{
    return word_in(trace_buffer, WIDE_TEXELS != 0, offset);
}

uint bits_at(uint offset)
{
    return bits_in(trace_buffer, WIDE_TEXELS != 0, offset);
}

uint owner_at(uint offset)
{
    return word_at(owners_offset + (offset >> cell_shift << 2));
}

// `field` is one of WARP_*.
uint warp_tally(uint warp, uint field)
{
    return word_at(warps_offset + warp * WARP_TALLY_SIZE + field);
}
