#include "app/view/canvas/badge.h"

Colour badge_colour(Severity severity)
{
    return severity == SEVERITY_ERROR ? COLOUR_ERROR : severity == SEVERITY_WARNING ? COLOUR_WARNING : COLOUR_ACCENT;
}

// An error's is round and the others are square, for those who cannot tell their colours apart.
void badge_draw(Painter *painter, Box box, float size, Severity severity, size_t number)
{
    box = box_at(box.left, box.top + 1, box_height(box) - 2, box_height(box) - 2);
    paint_box(painter, box, severity == SEVERITY_ERROR ? box_height(box) : size / 3, badge_colour(severity));
    paint_centred(painter, box_middle(box), size - 1, COLOUR_CANVAS, (char[]){(char)('A' + number % 26), '\0'});
}
