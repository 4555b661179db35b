// One instance for each Shape2D of app/view/gl/painter.c: a box, a line or a glyph.

layout(location = 0) in vec4 exact_ends; // a box's corners or a line's ends
layout(location = 1) in vec4 detail;
layout(location = 2) in vec4 exact_clip;
layout(location = 3) in vec4 first_colour;
layout(location = 4) in vec4 last_colour;
uniform vec2 frame_size;

flat out vec4 shape;
flat out vec2 half_size;
out vec2 local; // from its middle
out vec4 colour;

void main()
{
    vec4 ends = detail.x == float(SHAPE_LINE) ? exact_ends : floor(exact_ends + 0.5), clip = floor(exact_clip + 0.5);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1), span = ends.zw - ends.xy, along = vec2(1.0, 0.0);
    float fringe = 0.0;
    half_size = span / 2.0;
    if (detail.x == float(SHAPE_LINE)) {
        along = span / max(length(span), 1e-3);
        half_size = vec2(length(span) / 2.0, 0.0) + detail.y;
        fringe = 1.0;
    }
    local = (corner * 2.0 - 1.0) * (half_size + fringe);
    vec2 point = (ends.xy + ends.zw) / 2.0 + local.x * along + local.y * vec2(-along.y, along.x);
    shape = detail;
    colour = mix(first_colour, last_colour, corner.x);
    gl_ClipDistance[0] = point.x - clip.x;
    gl_ClipDistance[1] = point.y - clip.y;
    gl_ClipDistance[2] = clip.z - point.x;
    gl_ClipDistance[3] = clip.w - point.y;
    gl_Position = vec4((point / frame_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
