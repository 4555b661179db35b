#include "app/view/lens.h"

enum { THINNEST = 12 };        // screen pixels across a plane, however long it is
static const float FAR = 1e6F; // off any screen, yet exact as a float

Plane plane_of(const Shape *shape, bool of_memory, Cell grid)
{
    Plane plane = {*shape, of_memory, {shape->width, shape->height}, {0, 0}, 1};
    if (of_memory) {
        plane.size = (Cell){(int64_t)(shape_pitch(shape) / element_size(shape->type)), (int64_t)shape_lines(shape)};
        if (shape->layout == LAYOUT_ROWS) plane.aspect = 1.0 / shape->channels;
        grid = plane.size;
    }
    plane.reach = (Cell){MAX(plane.size.x, grid.x), MAX(plane.size.y, grid.y)};
    return plane;
}

Cell plane_cell(const Plane *plane, Position at)
{
    const Shape *shape = &plane->shape;
    int64_t x = at.x, y = at.y, channel = MIN(at.channel, shape->channels - 1);
    if (!plane->of_memory) return (Cell){x, y};
    if (shape->layout == LAYOUT_ROWS) return (Cell){x * shape->channels + channel, y};
    return shape->layout == LAYOUT_COLS ? (Cell){y, channel * shape->width + x}
                                        : (Cell){x, channel * shape->height + y};
}

Position plane_position(const Plane *plane, Cell cell)
{
    if (!plane->of_memory) return (Position){(uint32_t)cell.x, (uint32_t)cell.y, 0, 0};
    return shape_position_in_line(&plane->shape, (uint32_t)cell.y, (uint64_t)cell.x * element_size(plane->shape.type));
}

static Box within_rulers(Box box, const Room *room)
{
    return box_rounded((Box){box.left + room->ruler_left, box.top + room->ruler_top, box.right, box.bottom});
}

static Lens lens_about(const Plane *plane, Box area, double x, double y, double zoom, const Room *room)
{
    double thinnest = room->ruler_top > 0 ? THINNEST : 1;
    Lens lens = {.area = area};
    lens.scale_x = fmax(zoom * plane->aspect, thinnest / (double)plane->size.x);
    lens.scale_y = fmax(zoom, thinnest / (double)plane->size.y);
    // The plane's corner goes on a whole screen pixel, so that edges are sharp.
    lens.x = round(x * lens.scale_x - box_width(area) / 2) / lens.scale_x;
    lens.y = round(y * lens.scale_y - box_height(area) / 2) / lens.scale_y;
    return lens;
}

// The plane cut into `count` bands along its longer side.
typedef struct {
    size_t count;
    bool wide;
    double width, height; // of a band, in cells
    double zoom;
} Fold;

// A vast overhang must not shrink the image to nothing.
static double fitted_length(int64_t size, int64_t reach)
{
    return (double)MIN(reach, size + MAX(size / 3, 1));
}

static Box band_box(const Room *room, Fold fold, size_t index)
{
    Box box = room->canvas;
    if (fold.count > 1) box.bottom -= room->ruler_top / 2;
    float share = (fold.wide ? box_height(box) : box_width(box)) / (float)fold.count;
    if (fold.wide)
        box.top += share * (float)index, box.bottom = box.top + share;
    else
        box.left += share * (float)index, box.right = box.left + share;
    return within_rulers(box, room);
}

static Fold fold_into(const Plane *plane, const Room *room, size_t count)
{
    Fold fold = {count, false, fitted_length(plane->size.x, plane->reach.x),
                 fitted_length(plane->size.y, plane->reach.y), 0};
    if (plane->of_memory) // nor must padding that dwarfs its line
        fold.width =
            fmin(fold.width, fmax(4 * (double)shape_line_bytes(&plane->shape) / element_size(plane->shape.type), 12));
    fold.wide = fold.width * plane->aspect > fold.height;
    double *length = fold.wide ? &fold.width : &fold.height;
    *length = ceil(*length / (double)count);
    Box box = band_box(room, fold, 0);
    double width = box_width(box) - (count > 1 ? room->ruler_top : room->ruler_left);
    double height = box_height(box) - (count > 1 ? room->ruler_top / 4 : room->ruler_top) - room->before - room->after;
    fold.zoom = fmin(fmax(width, 1) / (fold.width * plane->aspect), fmax(height, 1) / fold.height);
    if (room->ruler_top == 0) return fold; // a bare canvas is filled exactly
    fold.zoom = fmin(fold.zoom, 3 * room->readable);
    if (fold.zoom * plane->aspect >= 8) fold.zoom = floor(fold.zoom * plane->aspect) / plane->aspect;
    return fold;
}

static Fold best_fold(const Plane *plane, const Room *room)
{
    Fold whole = fold_into(plane, room, 1), best = whole;
    if (whole.width < (double)plane->size.x || room->ruler_top == 0) return whole; // bands need rulers
    for (size_t count = 2; count <= MAX_LENSES && best.zoom < room->readable; count++) {
        Fold fold = fold_into(plane, room, count);
        if (fold.zoom > best.zoom) best = fold;
    }
    return best.zoom >= 1.6 * whole.zoom && best.zoom >= room->readable / 4 ? best : whole;
}

// As many bands, and as much in each, as fit at a size that can be read.
static Fold legible_start(const Plane *plane, const Room *room, double zoom)
{
    Fold fold = fold_into(plane, room, 1);
    double width = box_width(room->canvas), height = box_height(room->canvas) - room->ruler_top / 2;
    double bands = fold.wide ? height / (fold.height * zoom + room->ruler_top + room->before + room->after + 2)
                             : width / (fold.width * zoom * plane->aspect + room->ruler_left + 2);
    fold.count = (size_t)clamp(bands, 1, MAX_LENSES);
    fold.zoom = zoom;
    if (fold.wide)
        fold.width = floor(fmax((width - room->ruler_left - room->ruler_top) / zoom / plane->aspect, 1));
    else
        fold.height = floor(fmax((height - room->ruler_top) / zoom, 1));
    return fold;
}

static void fit(Lenses *lenses, const Plane *plane, const Room *room)
{
    Fold fold = best_fold(plane, room);
    double legible = ceilf(room->readable * 0.77F);
    bool short_strip = MIN(plane->size.x, plane->size.y) <= 3 && MAX(plane->size.x, plane->size.y) <= 128;
    lenses->cropped =
        short_strip && !plane->of_memory && !lenses->camera.whole && room->ruler_top > 0 && fold.zoom < 0.85 * legible;
    if (lenses->cropped) fold = legible_start(plane, room, legible);
    double x = fold.width / 2, y = fold.height / 2 + (room->after - room->before) / 2 / fold.zoom;
    lenses->count = fold.count;
    lenses->camera = (Camera){fold.zoom, x, y, false, false};
    for (size_t i = 0; i < fold.count; i++) {
        Lens *lens = &lenses->items[i];
        *lens = lens_about(plane, band_box(room, fold, i), x, y, fold.zoom, room);
        if (fold.count == 1 && !lenses->cropped) break;
        Box band = box_rounded(lens_box(lens, (Cell){0, 0}, (Cell){(int64_t)fold.width, (int64_t)fold.height}));
        band.top -= room->before, band.bottom += room->after;
        lens->area = band;
        lens->x = fold.wide ? fold.width * (double)i : 0;
        lens->y = (fold.wide ? 0 : fold.height * (double)i) - room->before / lens->scale_y;
    }
}

Lenses lenses_arrange(const Plane *plane, const ViewState *state, const Room *room)
{
    Lenses lenses = {.count = 1, .camera = state->camera, .fit = fold_into(plane, room, 1).zoom};
    Camera *camera = &lenses.camera;
    if (camera->zoom == 0) {
        fit(&lenses, plane, room);
        return lenses;
    }
    Cell pin = plane_cell(plane, state->pin);
    if (camera->on_pin) camera->x = (double)pin.x + 0.5, camera->y = (double)pin.y + 0.5;
    *camera = (Camera){fmin(fmax(camera->zoom, fmin(lenses.fit, 1) / 16), ZOOM_LIMIT),
                       clamp(camera->x, 0, (double)plane->reach.x), clamp(camera->y, 0, (double)plane->reach.y), false,
                       false};
    lenses.items[0] = lens_about(plane, within_rulers(room->canvas, room), camera->x, camera->y, camera->zoom, room);
    return lenses;
}

const Lens *lenses_at(const Lenses *lenses, Point point)
{
    for (size_t i = 0; i < lenses->count; i++)
        if (box_holds(lenses->items[i].area, point)) return &lenses->items[i];
    return NULL;
}

Camera lenses_zoomed(const Lenses *lenses, const Plane *plane, const Room *room, Point point, double zoom)
{
    const Lens *old = lenses_at(lenses, point);
    if (!old) old = lenses->items;
    zoom = fmin(zoom, ZOOM_LIMIT);
    Lens new = lens_about(plane, within_rulers(room->canvas, room), 0, 0, zoom, room);
    Point middle = box_middle(new.area);
    return (Camera){zoom, old->x + (point.x - old->area.left) / old->scale_x + (middle.x - point.x) / new.scale_x,
                    old->y + (point.y - old->area.top) / old->scale_y + (middle.y - point.y) / new.scale_y, false,
                    false};
}

Point lens_point(const Lens *lens, double x, double y)
{
    return (Point){(float)clamp(lens->area.left + (x - lens->x) * lens->scale_x, -FAR, FAR),
                   (float)clamp(lens->area.top + (y - lens->y) * lens->scale_y, -FAR, FAR)};
}

Box lens_box(const Lens *lens, Cell first, Cell end)
{
    Point from = lens_point(lens, (double)first.x, (double)first.y),
          to = lens_point(lens, (double)end.x, (double)end.y);
    return (Box){from.x, from.y, to.x, to.y};
}

Box lens_cell_box(const Lens *lens, Cell cell)
{
    return lens_box(lens, cell, (Cell){cell.x + 1, cell.y + 1});
}

Cell lens_cell(const Lens *lens, Point point)
{
    return (Cell){(int64_t)floor(lens->x + (point.x - lens->area.left) / lens->scale_x),
                  (int64_t)floor(lens->y + (point.y - lens->area.top) / lens->scale_y)};
}

bool lens_visible(const Lens *lens, Cell size, Cell *first, Cell *end)
{
    Cell from = lens_cell(lens, (Point){lens->area.left + 0.5F, lens->area.top + 0.5F});
    Cell to = lens_cell(lens, (Point){lens->area.right - 0.5F, lens->area.bottom - 0.5F});
    *first = (Cell){MAX(from.x, 0), MAX(from.y, 0)};
    *end = (Cell){MIN(to.x + 1, size.x), MIN(to.y + 1, size.y)};
    return first->x < end->x && first->y < end->y;
}
