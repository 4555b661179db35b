// From a buffer's bytes to the colour of a pixel. ELEMENT and BUFFER_CHANNELS say what it holds, and
// CHANNELS how many of those make a colour: all, or the first three of more than a vec4 holds.

uniform uvec3 strides; // from x, y and channel to bytes
uniform uint slice_offset;
uniform vec3 range;    // the lowest value, 1 / the span, and 1 / an opaque alpha
uniform bool with_alpha;

// An infinity or NaN becomes 0, and sets bit 0 or 1 of `special`.
float float_value(uint sign, int exponent, uint fraction, bool finite, inout uint special)
{
    if (!finite) special |= fraction == 0u ? 1u : 2u;
    if (!finite || exponent < -126) return 0.0;
    return uintBitsToFloat(sign << 31 | uint(min(exponent, 127) + 127) << 23 | fraction);
}

// For a double, `bits` is the low word and `high` the other.
float decode(uint type, uint bits, uint high, inout uint special)
{
    if (type == ELEMENT_U8) return float(bits & 255u);
    if (type == ELEMENT_I8) return float(int(bits << 24) >> 24);
    if (type == ELEMENT_U16) return float(bits & 65535u);
    if (type == ELEMENT_I16) return float(int(bits << 16) >> 16);
    if (type == ELEMENT_U32) return float(bits);
    if (type == ELEMENT_I32) return float(int(bits));
    if (type == ELEMENT_F16) {
        int exponent = int(bits >> 10 & 31u);
        if (exponent == 0) return float(bits & 1023u) * ((bits & 32768u) != 0u ? -1.0 : 1.0) / 16777216.0;
        return float_value(bits >> 15 & 1u, exponent - 15, (bits & 1023u) << 13, exponent != 31, special);
    }
    if (type == ELEMENT_F32) {
        int exponent = int(bits >> 23 & 255u);
        return float_value(bits >> 31, exponent - 127, bits & 0x7FFFFFu, exponent != 255, special);
    }
    int exponent = int(high >> 20 & 2047u);
    return float_value(high >> 31, exponent - 1023, (high & 0xFFFFFu) << 3 | bits >> 29, exponent != 2047, special);
}

// What decode() lost in giving `value`, since a float has 24 bits and these types have more.
float decode_rest(uint type, uint bits, float value)
{
    if (type == ELEMENT_U32) return (float(bits & ~255u) - value) + float(bits & 255u);
    if (type == ELEMENT_I32) return (float(int(bits & ~255u)) - value) + float(bits & 255u);
    if (type != ELEMENT_F64) return 0.0;
    float power_of_two = uintBitsToFloat(floatBitsToUint(value) & 0xFF800000u);
    return power_of_two * (float(bits & 0x1FFFFFFFu) / 4503599627370496.0);
}

// Whether those two may still lose some of it: it is out of their range, or has more than 32 significant bits.
bool is_beyond_decoding(uint type, uvec2 bits)
{
    if (type == ELEMENT_F32) return bits.x << 1 != 0u && (bits.x & 0x7F800000u) == 0u;
    if (type != ELEMENT_F64 || (bits.y << 1 | bits.x) == 0u) return false;
    int exponent = int(bits.y >> 20 & 2047u) - 1023;
    return exponent < -64 || exponent > 127 || bits.x << 11 != 0u;
}

uvec2 element_at(uint offset)
{
    return uvec2(bits_at(offset), ELEMENT == ELEMENT_F64 ? word_at(offset + 4u) : 0u);
}

uint offset_of(ivec2 pixel)
{
    return slice_offset + uint(pixel.x) * strides.x + uint(pixel.y) * strides.y;
}

// `only` is a channel to show as grey, or -1.
vec3 pixel_colour(uint offset, int only, inout uint special)
{
    if (uint(BUFFER_CHANNELS) > MAX_SHOWN_CHANNELS && only >= 0) {
        uvec2 bits = element_at(offset + uint(only) * strides.z);
        return vec3(clamp((decode(ELEMENT, bits.x, bits.y, special) - range.x) * range.y, 0.0, 1.0));
    }
    vec4 values = vec4(0.0);
    // ONE_WORD: no pixel straddles two.
    const bool fills_word = ELEMENT_BYTES * uint(CHANNELS) == 4u;
    uint whole = ONE_WORD == 0 ? 0u : fills_word ? word_at(offset) : bits_at(offset);
    for (int k = 0; k < CHANNELS; k++) {
        uint own = 0u, along = uint(k) * (ONE_WORD != 0 ? ELEMENT_BYTES : strides.z);
        uvec2 bits = ONE_WORD != 0 ? uvec2(whole >> (along << 3), 0u) : element_at(offset + along);
        values[k] = decode(ELEMENT, bits.x, bits.y, own);
        if (only < 0 || only == k) special |= own;
    }
    vec4 levels = clamp((values - range.x) * range.y, 0.0, 1.0);
    if (CHANNELS == 1 || only >= 0)
        return vec3(only <= 0 ? levels.x : only == 1 ? levels.y : only == 2 ? levels.z : levels.w);
    vec3 colour = CHANNELS > 2 ? levels.rgb : ELEMENT < ELEMENT_U32 ? levels.rrr : vec3(levels.rg, 0.0);
    float alpha = values[CHANNELS - 1] * range.z;
    if (CHANNELS == 3 || !with_alpha || alpha >= 1.0) return colour;
    float chequer = 0.36 + 0.16 * ink(PATTERN_CHECKS, screen_point() * 0.5);
    return mix(vec3(chequer), colour, max(alpha, 0.0));
}
