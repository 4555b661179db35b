// Stands before every fragment shader, after the constants that app/view/gl/shader.c shares with C.

uniform float frame_height;
uniform float pattern_frequency; // repeats to a screen pixel

// From the top left, as everything in app/view counts.
vec2 screen_point()
{
    return vec2(gl_FragCoord.x, frame_height - gl_FragCoord.y);
}

#define RGB(colour) (vec3(colour >> 24, colour >> 16 & 255u, colour >> 8 & 255u) / 255.0)

// 1 on a pattern's strokes and 0 between them.
float ink(uint pattern, vec2 point)
{
    vec2 p = (point - vec2(0.25, 0.375)) * pattern_frequency; // so that no pixel's centre lies on an edge
    float rising = fract(p.x + p.y), falling = fract(p.x - p.y);
    vec2 within = fract(p);
    if (pattern == PATTERN_RISING) return float(rising < 0.4);
    if (pattern == PATTERN_FALLING) return float(falling < 0.25);
    if (pattern == PATTERN_CROSS) return float(min(rising, falling) < 0.25);
    if (pattern == PATTERN_DOTS) return float(max(within.x, within.y) < 0.25);
    if (pattern == PATTERN_BARS) return float(within.y < 0.25);
    if (pattern == PATTERN_CHECKS) return float((within.x < 0.5) != (within.y < 0.5));
    if (pattern == PATTERN_COLUMNS) return float(within.x < 0.375);
    if (pattern == PATTERN_RINGS) return float(abs(length(within - vec2(0.53, 0.52)) - 0.3) < 0.1);
    if (pattern == PATTERN_ZIGZAG) return float(fract(p.y + abs(within.x - 0.5)) < 0.3);
    if (pattern == PATTERN_WEDGES) return float(abs(within.x - 0.53) < 0.6 * within.y - 0.15);
    if (pattern == PATTERN_DASHES) return float(within.y < 0.25 && fract(0.5 * (p.x + floor(p.y))) < 0.5);
    return 1.0;
}

// A fault's look: its pattern at full strength, over a wash that shows even where no stroke falls.
vec3 marked(vec3 under, vec3 colour, uint pattern, float wash)
{
    return mix(under, colour, max(wash, ink(pattern, screen_point())));
}
