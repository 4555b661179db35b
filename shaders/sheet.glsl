// Reading a sheet (cuda/trace/trace_buffer.h). Offsets are in bytes.

uniform usamplerBuffer sheet;
uniform uint owners_offset, cell_shift, warps_offset;

// Texels of 4 bytes are the fastest to fetch; only those of 16 reach the end of a large sheet.
uint word_at(usamplerBuffer bytes, uint offset)
{
#if WIDE_TEXELS
    uvec4 texel = texelFetch(bytes, int(offset >> 4));
    uvec2 pair = (offset & 8u) != 0u ? texel.zw : texel.xy;
    return (offset & 4u) != 0u ? pair.y : pair.x;
#else
    return texelFetch(bytes, int(offset >> 2)).x;
#endif
}

// The element's bits, at the low end; other elements' may stand above them.
uint bits_at(usamplerBuffer bytes, uint offset)
{
    return word_at(bytes, offset) >> ((offset & 3u) << 3);
}

uint owner_at(uint offset)
{
    return word_at(sheet, owners_offset + (offset >> cell_shift << 2));
}

// `field` is one of WARP_*.
uint warp_tally(uint warp, uint field)
{
    return word_at(sheet, warps_offset + warp * WARP_TALLY_SIZE + field);
}
