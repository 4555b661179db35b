// From a request to a scene. Everything that can be refused cheaply is, before any buffer is allocated.
#include <stdlib.h>
#include <string.h>

#include "app/options/spelling.h"
#include "app/scene/fit.h"
#include "app/scene/plan.h"
#include "cuda/base/text.h"

static bool load_image(Plan *plan, Error *error)
{
    plan->base = (Shape){.type = ELEMENT_U8, .width = SAMPLE_WIDTH, .height = SAMPLE_HEIGHT, .depth = 1, .channels = 4};
    if (!plan->request.image_path) return true;
    plan->image = cache_image(plan->cache, plan->request.image_path, error);
    if (plan->image) plan->base = plan->image->shape;
    return plan->image;
}

static bool choose_builtin(Plan *plan, Error *error)
{
    const Request *request = &plan->request;
    size_t index;
    if (!parse_name(request->builtin ? request->builtin : "invert", "built-in kernel", NAMES(builtins, builtin_count),
                    &index, error))
        return request->builtin && path_is_kernel(request->builtin)
                   ? FAIL(error, "--kernel picks a built-in kernel. Give the file by itself: gridlens %s",
                          request->builtin)
                   : false;
    plan->scene->builtin = &builtins[index];
    plan->scene->choice = (BuiltinChoice){&builtins[index], request->mapping, request->stride, request->unguarded,
                                          .seconds = request->seconds};
    plan->scene->record->alone = (KernelPremises){
        .builtin = true, .unguarded = request->unguarded, .wrong_stride = request->stride != STRIDE_PITCH};
    return true;
}

static bool bind_builtin(Plan *plan, Error *error)
{
    const Image *image = plan->image;
    bool deep = image && (image->is_array || image->shape.type == ELEMENT_U16);
    plan->scene->choice.eight_bit_picture = !deep && !*plan->specs[BUFFER_IN].fill;
    return builtin_bind(&plan->scene->choice, &plan->scene->record->launch, error);
}

static bool evaluate_count(Plan *plan, const char *text, double most, uint32_t *count, Error *error)
{
    Scope scope = plan_scope(plan);
    Number number;
    if (!expression_evaluate(text, &scope, &number, error)) return false;
    if (!(number.real >= 0 && number.real <= most))
        return FAIL(error, "'%s' is %.0f, and must be from 0 to the limit of %.0f", text, number.real, most);
    *count = (uint32_t)number.real;
    return true;
}

static bool evaluate_grid(Plan *plan, const char *text, Dim3 *grid, Error *error)
{
    if (parse_dim3(text, grid, error)) return true;
    ExpressionList list;
    if (!expression_split_vector(text, &list, error)) return false;
    if (list.count < 1 || list.count > 3) return FAIL(error, "expected one to three expressions, not %zu", list.count);
    uint32_t sides[] = {1, 1, 1};
    for (size_t i = 0; i < list.count; i++) {
        if (!evaluate_count(plan, list.items[i], INT32_MAX, &sides[i], error)) return false;
        if (!sides[i])
            return FAIL(error,
                        "'%s' is 0, and CUDA refuses a launch with gridDim.%c below its limit of 1. Was a "
                        "division rounded down?",
                        list.items[i], "xyz"[i]);
    }
    *grid = (Dim3){sides[0], sides[1], sides[2]};
    return true;
}

static bool lay_out_threads(Plan *plan, Error *error)
{
    const Request *request = &plan->request;
    Launch *launch = &plan->scene->record->launch;
    uint32_t shared = 0;
    if (request->shared && !evaluate_count(plan, request->shared, UINT32_MAX, &shared, error))
        return FAIL(error, "--shared: %s", error->text);
    launch->shared_bytes = shared;
    if (request->grid)
        return evaluate_grid(plan, request->grid, &launch->grid, error) || FAIL(error, "--grid: %s", error->text);
    if (plan->scene->builtin)
        launch->grid = builtin_grid(request->mapping, &launch->buffers[BUFFER_OUT].shape, launch->block);
    else
        launch->grid = builtin_grid(MAPPING_XY, &plan->base, launch->block);
    return true;
}

static bool validate(const Plan *plan, Error *error)
{
    const Launch *launch = &plan->scene->record->launch;
    if (launch_validate(launch, error)) return true;
    if (!plan->request.block.x && (launch->kernel->max_threads || launch->kernel->required_block[0]))
        error_append(error, "\nBlocks are 16x16 by default: give --block, or --fit.");
    return false;
}

static bool follow_plan(Plan *plan, Error *error)
{
    Request *request = &plan->request;
    Scene *scene = plan->scene;
    Launch *launch = &scene->record->launch;
    bool own = request->kernel_path || request->lesson;
    if (!load_image(plan, error) || !(own ? load_kernel : choose_builtin)(plan, error) ||
        !declare_buffers(plan, error) || (own && !(guess_binding(plan, error) && split_arguments(plan, error))))
        return false;
    if (own && plan_fits(plan)) fit_launch(plan);
    launch->block = request->block.x ? request->block : (Dim3){16, 16, 1};
    launch->tolerance = request->tolerance;
    launch->step_limit = request->step_limit;
    if (!shape_buffers(plan, error) || !lay_out_threads(plan, error) ||
        !(own ? pack_arguments(plan, error) : bind_builtin(plan, error)) || !validate(plan, error) ||
        !make_contents(plan, error))
        return false;
    if (own) note_assumptions(plan);
    write_paste(plan);
    return true;
}

bool scene_build(SceneCache *cache, const Request *request, const atomic_bool *cancel, Scene *scene, Error *error)
{
    *scene = (Scene){.fit = request->fit};
    if (request->fit.stage == FIT_WANTED && !fit_settle(cache, request, cancel, &scene->fit, error)) return false;
    scene->record = record_create();
    scene->record->output = BUFFER_OUT;
    Plan *plan = g_new0(Plan, 1);
    plan->cache = cache, plan->cancel = cancel, plan->scene = scene, plan->request = *request;
    plan->request.fit = scene->fit;
    plan->size_overridden = request->width;
    cache_begin_build(cache);
    bool built = follow_plan(plan, error);
    cache_end_build(cache, built);
    if (!built && scene->has_main)
        error_append(error,
                     "\nThis file has a main(): `gridlens run` runs it and traces the launches that it really makes.");
    if (!built) scene_release(scene);
    g_free(plan);
    return built;
}
