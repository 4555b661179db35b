// Collects elements and their owners for the host, from a lattice of offsets in any layout.

uniform uint first_index, first_offset;
uniform uvec3 counts, steps; // x runs fastest
out uvec4 gathered;

void main()
{
    uint index = first_index + uint(gl_FragCoord.y) * GATHER_SIDE + uint(gl_FragCoord.x);
    uvec3 at = uvec3(index % counts.x, index / counts.x % counts.y, min(index / counts.x / counts.y, counts.z - 1u));
    uint offset = first_offset + at.x * steps.x + at.y * steps.y + at.z * steps.z;
    gathered = uvec4(bits_at(offset), word_at(offset + 4u), owner_at(offset), offset);
}
