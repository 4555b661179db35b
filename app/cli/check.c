// `gridlens check`.
#include <stdlib.h>
#include <string.h>

#include "app/cli/commands.h"
#include "app/image/output.h"
#include "app/image/save.h"
#include "app/report/check.h"
#include "app/report/json.h"
#include "app/report/patch.h"
#include "app/report/terminal.h"
#include "app/report/verdict.h"
#include "app/scene/build.h"
#include "app/scene/mending.h"
#include "app/scene/size_trials.h"
#include "cuda/base/progress.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/launch/element.h"

typedef struct {
    const Options *options;
    SceneCache *cache;
    Tracer *tracer;
    KernelCheck kernel; // the one in hand
} CheckCommand;

static const char *path_of_save(const char *save)
{
    return strchr(save, '=') + 1;
}

static uint32_t buffer_of_save(const Launch *launch, const char *save, Error *error)
{
    g_autofree char *name = g_strndup(save, strcspn(save, "="));
    uint32_t buffer = find_buffer(launch, name, error);
    if (buffer == NO_BUFFER) error_set(error, "--save: %s", error->text);
    return buffer;
}

// Before the launch, so that a slip costs no time and no file.
static bool outputs_are_sound(const CheckCommand *check, Error *error)
{
    const Words *saves = &check->options->saves;
    for (size_t i = 0; i <= saves->count; i++) {
        const char *path = i < saves->count ? path_of_save(saves->items[i]) : check->options->save_owners_path;
        if (i < saves->count &&
            buffer_of_save(&check->kernel.scene.record->launch, saves->items[i], error) == NO_BUFFER)
            return false;
        if (scene_cache_has_read(check->cache, path))
            return FAIL(error, "%s is an input, and is left as it is: save under another name", path);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (paths_collide(path_of_save(saves->items[earlier]), path))
                return FAIL(error, "%s would be written twice: give each output its own name", path);
    }
    return true;
}

static bool save_buffer(CheckCommand *check, const char *save, Error *error)
{
    uint32_t buffer = buffer_of_save(&check->kernel.scene.record->launch, save, error);
    const Shape *shape = &check->kernel.scene.record->launch.buffers[buffer].shape;
    Blob *bytes = blob_create(shape_bytes(shape), error);
    bool saved = bytes && tracer_read_buffer(check->tracer, buffer, bytes->data, error) &&
                 image_save_npy(path_of_save(save), shape, bytes->data, error);
    blob_release(bytes);
    return saved;
}

static bool save_outputs(CheckCommand *check, Error *error)
{
    const Options *options = check->options;
    for (size_t i = 0; i < options->saves.count; i++)
        if (!save_buffer(check, options->saves.items[i], error)) return false;
    if (!options->save_owners_path) return true;
    uint32_t cell_shift = 0, buffer = check->kernel.scene.record->output;
    Blob *owners = tracer_read_owners(check->tracer, buffer, &cell_shift, error);
    bool saved = owners &&
                 image_save_owners(options->save_owners_path, &check->kernel.scene.record->launch.buffers[buffer].shape,
                                   (const void *)owners->data, cell_shift, error);
    blob_release(owners);
    return saved;
}

static bool is_known_name(const Record *record, const char *name)
{
    const Kernel *kernel = record->launch.kernel;
    bool known = launch_buffer_named(&record->launch, name) != NO_BUFFER;
    for (uint32_t i = 0; i < kernel->variable_count; i++) known |= strcmp(kernel->variables[i].name, name) == 0;
    for (uint32_t i = 0; i < record->diagnosis.finding_count; i++)
        known |= strcmp(record->diagnosis.findings[i].buffer, name) == 0;
    return known;
}

// A misspelt name hides no finding, so it is only remarked on.
static void remark_on_allowances(const Allowances *allowed, const KernelCheck *checks, size_t count)
{
    for (uint32_t i = 0; i < allowed->count; i++) {
        const char *name = allowed->named[i].name;
        bool known = false;
        for (size_t k = 0; k < count; k++) known |= checks[k].refusal || is_known_name(checks[k].scene.record, name);
        if (!known)
            terminal_print(stderr, STYLE_WARNING, "gridlens: --allow %s:%s names no buffer or variable\n",
                           kind_names[allowed->named[i].kind], name);
    }
}

// The last steps run other launches, so they come after everything that reads this one's memory.
static bool examine(CheckCommand *check, const Request *request, Error *error)
{
    const Options *options = check->options;
    const DiagnosisOptions allowing = {.allowed = options->allowed};
    KernelCheck *kernel = &check->kernel;
    const Scene *scene = &kernel->scene;
    if (!outputs_are_sound(check, error) ||
        (options->has_probe && !probe_is_inside(scene->record, options->probe, error)) ||
        (options->save_owners_path && !analyse_trace(scene->record, check->tracer, &(TraceOptions){0}, error)) ||
        !analyse(scene->record, check->tracer, &allowing, error) || !save_outputs(check, error))
        return false;
    if (options->has_probe && !(kernel->probe = probe_collect(scene->record, options->probe, error))) return false;
    if (!size_trials_run(check->cache, request, scene, &allowing, error)) return false;
    if (diagnosis_has_error(&scene->record->diagnosis))
        fit_advise(check->cache, check->tracer, request, scene, options->allowed, &kernel->advice);
    return !options->awkward || awkward_check(check->cache, check->tracer, options, scene, &kernel->awkward, error);
}

static void try_fixes(const CheckCommand *check, const Request *request)
{
    if (scene_wants_mending(&check->kernel.scene, check->options))
        scene_mend_in_place(check->cache, request, &check->kernel.scene,
                            &(MendSetup){check->options, .tracer = check->tracer});
}

static void try_fixes_of_one(void *context)
{
    const CheckCommand *check = context;
    try_fixes(check, &check->options->request);
}

static void print_patches(const KernelCheck *checks, size_t count)
{
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (!checks[i].refusal) g_ptr_array_add(diagnoses, &checks[i].scene.record->diagnosis);
    patch_print_alone((const Diagnosis *const *)diagnoses->pdata, diagnoses->len);
}

int exit_undecided(Error *error)
{
    if (terminal_flush(error)) error_set(error, "a check could not finish. To accept that, give --allow undecided");
    return EXIT_REFUSED;
}

static int check_one(CheckCommand *check, Error *error)
{
    const Options *options = check->options;
    check->tracer = tracer_create(options->backend, error);
    if (!check->tracer) return EXIT_REFUSED;
    if (options->saves.count) dispatcher_set_policy(tracer_dispatcher(check->tracer), DISPATCH_GPU_FIRST);
    if (!examine(check, &options->request, error)) return EXIT_REFUSED;
    remark_on_allowances(&options->allowed, &check->kernel, 1);
    if (options->json || options->patch) try_fixes_of_one(check);
    if (options->patch)
        print_patches(&check->kernel, 1);
    else if (!options->json)
        kernel_check_print(&check->kernel, try_fixes_of_one, check);
    else if (!json_print(kernel_check_json(&check->kernel), error))
        return EXIT_REFUSED;
    if (kernel_check_fails(&check->kernel)) return EXIT_FOUND_ERROR;
    return verdict_of_launch(check->kernel.scene.record).undecided ? exit_undecided(error) : EXIT_CLEAN;
}

// What was asked for that cannot be meant for every kernel of a file, or NULL.
static const char *about_one_kernel(const Options *options, const Scene *first)
{
    const Request *request = &options->request;
    if (request->arguments || request->named_arguments.count) return "--args is";
    if (request->expect_path) return "--expect is";
    if (options->saves.count) return "--save is";
    if (options->save_owners_path) return "--save-owners is";
    if (options->has_probe) return "--probe is";
    return first->has_directives ? "the file's `// gridlens:` lines are" : NULL;
}

static bool suits_every_kernel(const Options *options, const Scene *first, Error *error)
{
    const char *subject = about_one_kernel(options, first);
    if (!subject) return true;
    error_set(error, "%s has %zu kernels, and %s about one. Choose it with --entry NAME:", options->request.kernel_path,
              first->entry_count, subject);
    for (size_t i = 0; i < first->entry_count; i++) error_append(error, "\n    %s", first->entries[i]);
    return false;
}

static KernelCheck check_entry(CheckCommand *check, const char *entry)
{
    g_auto(Error) refusal = {0};
    Request request = check->options->request;
    request.entry = entry;
    kernel_check_release(&check->kernel);
    if (!scene_build(check->cache, &request, NULL, &check->kernel.scene, &refusal) ||
        !examine(check, &request, &refusal))
        check->kernel.refusal = g_strdup(refusal.text);
    else
        try_fixes(check, &request);
    KernelCheck done = check->kernel;
    done.entry = entry;
    check->kernel = (KernelCheck){0};
    return done;
}

// Then the options or the file are at fault, and not the kernels.
static bool are_refused_alike(const KernelCheck *checks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!checks[i].refusal || strcmp(checks[i].refusal, checks[0].refusal) != 0) return false;
    return true;
}

static int report_each(const CheckCommand *check, const KernelCheck *checks, size_t count, Error *error)
{
    if (are_refused_alike(checks, count)) {
        error_set(error, "%s", checks[0].refusal);
        return EXIT_REFUSED;
    }
    remark_on_allowances(&check->options->allowed, checks, count);
    if (check->options->patch)
        print_patches(checks, count);
    else if (!check->options->json)
        file_checks_print(checks, count);
    else if (!json_print(file_checks_json(checks, count), error))
        return EXIT_REFUSED;
    if (!terminal_flush(error)) return EXIT_REFUSED;
    int status = EXIT_CLEAN;
    for (const KernelCheck *kernel = checks; kernel < checks + count; kernel++) {
        if (kernel_check_fails(kernel)) return EXIT_FOUND_ERROR;
        if (!kernel->refusal) continue;
        if (status == EXIT_CLEAN) error_set(error, "not every kernel could be checked");
        error_append(error, "\n    %s: %.*s", kernel->entry, (int)strcspn(kernel->refusal, "\n"), kernel->refusal);
        status = EXIT_REFUSED;
    }
    for (const KernelCheck *kernel = checks; kernel < checks + count && status == EXIT_CLEAN; kernel++)
        if (verdict_of_launch(kernel->scene.record).undecided) status = exit_undecided(error);
    return status;
}

static int check_each(CheckCommand *check, Error *error)
{
    const char *const *entries = check->kernel.scene.entries;
    size_t count = check->kernel.scene.entry_count;
    if (!suits_every_kernel(check->options, &check->kernel.scene, error) ||
        !(check->tracer = tracer_create(check->options->backend, error)))
        return EXIT_REFUSED;
    KernelCheck *checks = g_new0(KernelCheck, count);
    atomic_size_t done = 0;
    Activity activity = {.verb = "checking", .subject = "kernel", .done = &done, .total = count};
    activity_begin(&activity);
    for (size_t i = 0; i < count; done = ++i) checks[i] = check_entry(check, entries[i]);
    activity_end(&activity);
    int status = report_each(check, checks, count, error);
    for (size_t i = 0; i < count; i++) kernel_check_release(&checks[i]);
    g_free(checks);
    return status;
}

int command_check(const Options *options, Error *error)
{
    CheckCommand check = {.options = options, .cache = scene_cache_new()};
    const Scene *first = &check.kernel.scene;
    bool built = scene_build(check.cache, &options->request, NULL, &check.kernel.scene, error);
    int status = first->entry_is_open && first->entry_count > 1 ? check_each(&check, error)
                 : built                                        ? check_one(&check, error)
                                                                : EXIT_REFUSED;
    kernel_check_release(&check.kernel);
    tracer_destroy(check.tracer);
    scene_cache_destroy(check.cache);
    return status;
}
