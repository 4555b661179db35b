#include "app/view/screenshot.h"

#include <stdlib.h>
#include <unistd.h>

#include "app/image/image.h"
#include "app/options/spelling.h"
#include "app/report/terminal.h"
#include "app/view/keys.h"
#include "cuda/base/text.h"

enum { COMMAND_CAPACITY = 2 * sizeof((Scene *)0)->options };

bool surface_create(Surface *surface, uint32_t width, uint32_t height, Error *error)
{
    GLint limit = 0;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &limit);
    *surface = (Surface){.width = (int)width, .height = (int)height};
    if (width > (uint32_t)limit || height > (uint32_t)limit)
        return FAIL(error, "--window %ux%u is past OpenGL's limit here of %d pixels a side", width, height, limit);
    glGenRenderbuffers(1, &surface->renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, surface->renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, surface->width, surface->height);
    glGenFramebuffers(1, &surface->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, surface->renderbuffer);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           FAIL(error, "OpenGL has no memory for a frame of %ux%u: use a smaller --window", width, height);
}

void surface_release(Surface *surface)
{
    if (surface->framebuffer)
        glDeleteFramebuffers(1, &surface->framebuffer), glDeleteRenderbuffers(1, &surface->renderbuffer);
    *surface = (Surface){0};
}

bool surface_save(const Surface *surface, const char *path, Error *error)
{
    size_t row = (size_t)surface->width * 3, height = (size_t)surface->height;
    uint8_t *pixels = malloc(row * (height + 1));
    if (!pixels) return FAIL_NO_MEMORY(error);
    glBindFramebuffer(GL_FRAMEBUFFER, surface->framebuffer);
    glReadPixels(0, 0, surface->width, surface->height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    // Every pixel drawn is opaque, where a driver that has lost its context reads back zeros or nothing.
    uint8_t corner[4] = {0};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corner);
    if (glGetError() != GL_NO_ERROR || corner[3] != 255) {
        free(pixels);
        return FAIL(error, "OpenGL lost the frame, as it does when the GPU is reset or out of memory: try again, or "
                           "with --backend cpu");
    }
    uint8_t *spare = pixels + row * height; // GL gives the bottom row first
    for (uint8_t *top = pixels, *bottom = spare - row; top < bottom; top += row, bottom -= row) {
        memcpy(spare, top, row);
        memcpy(top, bottom, row);
        memcpy(bottom, spare, row);
    }
    bool saved = image_save_png(path, pixels, (uint32_t)surface->width, (uint32_t)surface->height, error);
    free(pixels);
    return saved;
}

static void add_presses(char *keys, size_t capacity, const char *key, uint64_t presses)
{
    if (presses) text_append(keys, capacity, "%s%s", *keys ? " " : "", key);
    if (presses > 1) text_append(keys, capacity, "*%llu", (unsigned long long)presses);
}

// Those that lead from a fresh start to this view. The launch itself is in the scene's options.
static void list_keys(const Frame *frame, char *keys, size_t capacity)
{
    const ViewState *state = frame->state;
    const Launch *launch = frame->launch;
    add_presses(keys, capacity, "Tab",
                (frame->shown + launch->buffer_count - frame->scene->record->output) % launch->buffer_count);
    if (frame->view != VIEW_BLOCKS)
        add_presses(keys, capacity, format("%u", frame->view + 1).text,
                    frame->view == VIEW_COALESCING && state->of_loads ? 2 : 1);
    add_presses(keys, capacity, "c", (uint32_t)(frame->channel + 1));
    add_presses(keys, capacity, "o", state->overlay);
    add_presses(keys, capacity, "0", state->camera.whole);
    if (state->played) {
        ThreadPlace last = launch_place(launch, state->played - 1);
        uint64_t warps = (uint64_t)last.block_number * launch_warps_per_block(launch) + last.warp;
        add_presses(keys, capacity, ".", 1 + (frame_is_close(frame) ? warps : last.block_number));
    }
    add_presses(keys, capacity, "w", state->chart);
    add_presses(keys, capacity, "?", state->help);
}

static void write_command(const Viewer *viewer, const char *path, char *command)
{
    const Frame *frame = &viewer->frame;
    const Options *options = viewer->options;
    text_append(command, COMMAND_CAPACITY, "gridlens %s%s%s %s", frame->program ? "run" : "render",
                *frame->scene->files ? " " : "", frame->scene->files, frame->scene->options);
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
        if (options->allowed >> kind & 1) text_append(command, COMMAND_CAPACITY, " --allow %s", kind_names[kind]);
    text_append(command, COMMAND_CAPACITY, " --window %dx%d%s", frame->target.width, frame->target.height,
                frame->bare ? " --no-panel" : "");
    if (frame->subject.kind)
        text_append(command, COMMAND_CAPACITY, " --probe %u,%u", frame->subject.at.x, frame->subject.at.y);
    Camera camera = frame->lenses.camera;
    if (viewer->state.camera.zoom > 0)
        text_append(command, COMMAND_CAPACITY, " --zoom %.8g --center=%.10g,%.10g", camera.zoom, camera.x, camera.y);
    char keys[128] = "";
    list_keys(frame, keys, sizeof keys);
    if (*keys) text_append(command, COMMAND_CAPACITY, " --keys"), text_append_quoted(command, COMMAND_CAPACITY, keys);
    text_append(command, COMMAND_CAPACITY, " -o %s", path);
    for (char *const *word = options->program_arguments; word && *word; word++) {
        if (word == options->program_arguments) text_append(command, COMMAND_CAPACITY, " --");
        text_append_quoted(command, COMMAND_CAPACITY, *word);
    }
}

// Drawn afresh, since the parts of a window that others cover need not hold anything.
static bool save_frame(Viewer *viewer, const char *path, Error *error)
{
    Target *target = &viewer->frame.target;
    GLuint window = target->framebuffer;
    Surface surface;
    bool saved = surface_create(&surface, (uint32_t)target->width, (uint32_t)target->height, error);
    target->framebuffer = surface.framebuffer;
    saved = saved && viewer_draw(viewer, error) && surface_save(&surface, path, error);
    target->framebuffer = window;
    surface_release(&surface);
    return saved;
}

void screenshot_take(Viewer *viewer)
{
    Label path;
    unsigned number = 0;
    do path = format("gridlens-%03u.png", ++number);
    while (access(path.text, F_OK) == 0);
    g_auto(Error) error = {0};
    if (!save_frame(viewer, path.text, &error)) {
        keys_refuse(&viewer->state, "%s", error.text);
        return;
    }
    char command[COMMAND_CAPACITY] = "";
    write_command(viewer, path.text, command);
    terminal_print(stdout, STYLE_PLAIN, "%s\n", command);
    fflush(stdout);
    keys_refuse(&viewer->state, "Saved %s. The command that draws it again is in the terminal.", path.text);
}
