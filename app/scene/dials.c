// The launches that --fit chooses among. Each dial's first setting is the likeliest, and what an option gives is never
// changed.
#include <stdio.h>
#include <string.h>

#include "app/scene/plan.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/infer/names.h"
#include "cuda/infer/source_size.h"
#include "cuda/ir/kernel_info.h"

// A trial's sides are multiples of the usual blocks, so that a missing guard does not sway the choice.
enum { TRIAL_WIDTH = 192, TRIAL_HEIGHT = 128, MOST_TRIAL_PIXELS = 1 << 20, SQUARE_SIDE = 256, LINEAR_BLOCK = 256 };

size_t plan_dial(Plan *plan, Dial dial, size_t count)
{
    Fit *fit = &plan->scene->fit;
    fit->counts[dial] = (uint8_t)count;
    return MIN(fit->settings[dial], count - 1);
}

static void fit_size(Plan *plan, bool guessed_arguments)
{
    Request *request = &plan->request;
    const Scene *scene = plan->scene;
    const Traits *traits = &plan->traits;
    if (!request->width && traits->has_fixed_size && scene->record->source)
        source_size(scene->record->source, traits->is_linear, &request->width, &request->height);
    bool tied = request->width && (traits->has_fixed_size || !guessed_arguments); // --args may spell the size out
    bool square = traits->is_square || traits->has_fixed_size;
    if (!request->width && square && plan->base.width != plan->base.height)
        request->width = request->height = SQUARE_SIDE;
    if (scene->fit.stage == FIT_TRIAL && (!tied || (uint64_t)request->width * request->height > MOST_TRIAL_PIXELS))
        request->width = square ? TRIAL_HEIGHT : TRIAL_WIDTH, request->height = TRIAL_HEIGHT;
}

// Only where a name asks for it: a smaller `out` would also excuse a kernel that fails to fill it.
static void fit_output(Plan *plan)
{
    static const struct {
        const char *words, *sizes[4];
    } kinds[] = {
        {HISTOGRAM_WORDS, {"256,1"}},
        {"reduce reduction sum sums dot", {"w,h", "(w*h*c+bx-1)/bx,1", "h,1", "w,1"}},
        {"down downsample downscale half halve shrink pool pooling", {"w,h", "w/2,h/2", "w/4,h/4"}},
        {"up upsample upscale enlarge", {"w,h", "2*w,2*h"}},
    };
    BufferSpec *spec = &plan->specs[BUFFER_OUT];
    const Parameter *pointer = plan_pointer_to(plan, BUFFER_OUT);
    for (size_t i = 0; pointer && !*spec->size && i < COUNT_OF(kinds); i++) {
        if (!name_has(pointer->name, kinds[i].words) &&
            !name_has(plan->scene->record->launch.kernel->name, kinds[i].words))
            continue;
        size_t count = 0;
        while (count < COUNT_OF(kinds[i].sizes) && kinds[i].sizes[count]) count++;
        const char *size = kinds[i].sizes[plan_dial(plan, DIAL_OUTPUT, count)];
        if (strcmp(size, "w,h") != 0) snprintf(spec->size, sizeof spec->size, "%s", size);
        if (strstr(size, ",1") && !spec->channels && element_type_of(pointer->scalar, &spec->type)) spec->channels = 1;
        return;
    }
}

// `tile` is what the kernel multiplies blockIdx by, where that is a constant.
static Dim3 fit_block(Plan *plan, Dim3 tile)
{
    const Kernel *kernel = plan->scene->record->launch.kernel;
    const uint32_t *required = kernel->required_block, most = kernel->max_threads ? kernel->max_threads : 1024;
    if (required[0]) return (Dim3){required[0], required[1], required[2]};
    if (!kernel_reads(kernel, SPECIAL_TID_X) && !kernel_reads(kernel, SPECIAL_TID_Y)) return (Dim3){1, 1, 1};
    if (kernel_reads(kernel, SPECIAL_TID_Z) && !kernel_reads(kernel, SPECIAL_CTAID_Z)) // a thread for each channel
        return (Dim3){16, 16, 3 + (uint32_t)plan_dial(plan, DIAL_BLOCK, 2)};
    const uint32_t x = tile.x, y = tile.y;
    const uint32_t flat[][2] = {{x, 1}, {LINEAR_BLOCK, 1}, {128, 1}, {64, 1}, {32, 1}, {512, 1}, {1024, 1}, {x + 2, 1}};
    const uint32_t tiles[][2] = {{x, y},         {16, 16},       {32, 32}, {8, 8},  {32, 8}, {x + 2, y + 2},
                                 {x + 4, y + 4}, {x + 6, y + 6}, {32, 16}, {16, 8}, {32, 4}};
    Dim3 blocks[COUNT_OF(tiles)];
    size_t count = 0;
    for (size_t i = 0; i < (plan->traits.is_linear ? COUNT_OF(flat) : COUNT_OF(tiles)); i++) {
        const uint32_t *sides = plan->traits.is_linear ? flat[i] : tiles[i];
        uint64_t threads = (uint64_t)sides[0] * sides[1];
        if (threads && threads <= most && sides[0] >= 8) blocks[count++] = (Dim3){sides[0], sides[1], 1};
    }
    if (!count) return (Dim3){most, 1, 1};
    return blocks[plan_dial(plan, DIAL_BLOCK, kernel_has_own_block(kernel) ? count : 1)];
}

static void append_blocks(char *grid, size_t capacity, const char *extent, uint32_t tile, char axis)
{
    if (tile)
        text_append(grid, capacity, "%s(%s+%u)/%u", *grid ? "," : "", extent, tile - 1, tile);
    else
        text_append(grid, capacity, "%s(%s+b%c-1)/b%c", *grid ? "," : "", extent, axis, axis);
}

static void fit_grid(Plan *plan, Dim3 tile)
{
    // A thread for each element, pixel, row or column; then a block for each row.
    static const char *const flat[][2] = {{"in.w*in.h*in.c"}, {"in.w*in.h"}, {"h"}, {"w"}, {"h*bx"}};
    // Over out or in; with x down the rows; with x across the channels too, for a kernel that is told them.
    static const char *const planar[][2] = {{"out.w", "out.h"}, {"in.w", "in.h"}, {"h", "w"}, {"w*c", "h"}};
    const Kernel *kernel = plan->scene->record->launch.kernel;
    bool linear = plan->traits.is_linear, own_in = *plan->specs[BUFFER_IN].size || plan->specs[BUFFER_IN].channels;
    size_t count = linear ? COUNT_OF(flat) : COUNT_OF(planar) - !plan->traits.follows_image;
    if (linear && strstr(plan->specs[BUFFER_OUT].size, ",1"))
        count = 2; // a table cannot show that input was left unread
    size_t setting = plan_dial(plan, DIAL_GRID, tile.x ? 2 * count : count);
    const char *const *extents = linear ? flat[setting % count] : planar[setting % count];
    bool by_tile = (setting < count) != kernel_reads(kernel, SPECIAL_NTID_X);
    char *grid = plan->guessed_grid;
    for (size_t axis = 0; axis < 2 && extents[axis]; axis++) {
        char extent[32] = ""; // without the names of buffers that have no shape of their own
        for (const char *at = extents[axis]; *at; at++) {
            if (!own_in && starts_with(at, "in.")) at += strlen("in.");
            if (!*plan->specs[BUFFER_OUT].size && starts_with(at, "out.")) at += strlen("out.");
            text_append(extent, sizeof extent, "%c", *at);
        }
        uint32_t step = axis ? tile.y : tile.x;
        append_blocks(grid, sizeof plan->guessed_grid, extent, by_tile ? step : 0, "xy"[axis]);
    }
    if (!linear && kernel_reads(kernel, SPECIAL_CTAID_Z)) append_blocks(grid, sizeof plan->guessed_grid, "c", 0, 'z');
    if (strcmp(grid, "(w+bx-1)/bx,(h+by-1)/by") == 0) return; // the default needs no saying
    plan->request.grid = linear && !kernel_reads(kernel, SPECIAL_CTAID_X) ? "1" : grid;
}

void fit_launch(Plan *plan)
{
    Request *request = &plan->request;
    const Kernel *kernel = plan->scene->record->launch.kernel;
    Dim3 tile = {block_step(kernel, SPECIAL_CTAID_X), block_step(kernel, SPECIAL_CTAID_Y), 1};
    fit_size(plan, request->arguments == plan->guessed_arguments);
    fit_output(plan);
    if (!request->block.x) request->block = fit_block(plan, tile);
    if (!request->grid) fit_grid(plan, tile);
    if (!request->shared && kernel_has_dynamic_shared(kernel)) {
        snprintf(plan->guessed_shared, sizeof plan->guessed_shared, "%u",
                 (LIMIT_SHARED_BYTES - MIN(kernel->shared_bytes, LIMIT_SHARED_BYTES)) / 16 * 16);
        request->shared = plan->guessed_shared;
        plan_assume(plan, "there is all the dynamic shared memory that CUDA allows: --shared BYTES checks your amount");
    }
    plan_assume(plan, "--fit chose this launch because it suits the kernel: compare it with your host code's");
}
