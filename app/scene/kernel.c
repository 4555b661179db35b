// From a file or a lesson to its kernel, compiled only when something that it depends on has changed.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/options/directives.h"
#include "app/options/spelling.h"
#include "app/scene/lesson.h"
#include "app/scene/plan.h"
#include "cuda/compile/source.h"

Path path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    Path path;
    snprintf(path.text, sizeof path.text, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - file) : 0, file, name);
    return path;
}

Path plan_path(const Plan *plan, const char *value, const char *name)
{
    bool from_file = plan->request.kernel_path && directives_hold(&plan->directives, value);
    return path_beside(from_file ? plan->request.kernel_path : "", name);
}

static CacheKey watch_headers(SceneCache *cache, const PathList *headers)
{
    CacheKey key = 0;
    for (size_t i = 0; i < headers->count; i++) key = key_with_number(key, cache_watch(cache, headers->items[i]));
    return key;
}

static Module *make_module(const Plan *plan, Blob *source, PathList *headers, Error *error)
{
    const Request *request = &plan->request;
    const Words *folders = &request->include_folders, *definitions = &request->definitions;
    if (!request->kernel_path) return lesson_module(plan->scene->lesson, request->lesson_fixed, error);
    if (path_is_ptx(request->kernel_path)) return module_parse(request->kernel_path, source, NULL, error);
    CompileOptions options = {folders->items,     definitions->items, folders->count,
                              definitions->count, plan->cancel,       headers};
    return module_compile(request->kernel_path, source, &options, error);
}

static const CachedModule *find_module(Plan *plan, Blob *source, Error *error)
{
    const Words *folders = &plan->request.include_folders, *definitions = &plan->request.definitions;
    CacheKey key = key_with_number(source->id, folders->count);
    for (size_t i = 0; i < folders->count; i++) key = key_with_text(key, folders->items[i]);
    for (size_t i = 0; i < definitions->count; i++) key = key_with_text(key, definitions->items[i]);
    CachedModule *cached = cache_find(plan->cache, CACHED_MODULE, key);
    if (cached && cached->headers_key == watch_headers(plan->cache, &cached->headers)) return cached;

    if (!(cached = calloc(1, sizeof *cached))) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    cached->id = unique_id();
    cached->module = make_module(plan, source, &cached->headers, error);
    cached->headers_key = watch_headers(plan->cache, &cached->headers);
    if (cached->module) return cache_keep(plan->cache, CACHED_MODULE, key, cached, error);
    path_list_free(&cached->headers);
    free(cached);
    return NULL;
}

static const Lesson *find_lesson(const char *name, Error *error)
{
    const char *names[64];
    size_t count = MIN(lesson_count(), COUNT_OF(names)), index;
    for (size_t i = 0; i < count; i++) names[i] = lesson_at(i)->name;
    return parse_name(name, "lesson", NAMES(names, count), &index, error) ? lesson_at(index) : NULL;
}

static Blob *find_source(Plan *plan, Error *error)
{
    const Request *request = &plan->request;
    if (request->kernel_path) return cache_text(plan->cache, request->kernel_path, error);
    const Lesson *lesson = plan->scene->lesson = find_lesson(request->lesson, error);
    if (!lesson) return NULL;
    CacheKey key = key_with_text(request->lesson_fixed, lesson->name);
    Blob *source = cache_find(plan->cache, CACHED_TEXT, key);
    return source
               ? source
               : cache_keep(plan->cache, CACHED_TEXT, key, lesson_source(lesson, request->lesson_fixed, error), error);
}

static Kernel *pick_kernel(const Module *module, const char *entry, Error *error)
{
    Kernel *kernel = module_kernel(module, entry, error);
    if (kernel || !entry || error->code != ERROR_NO_SUCH_KERNEL) return kernel;
    const char *names[256];
    size_t count = MIN(module_entry_count(module), COUNT_OF(names));
    for (size_t i = 0; i < count; i++) names[i] = module_entry_name(module, i);
    const char *nearest = nearest_name(entry, NAMES(names, count));
    if (nearest) error_set(error, "%s\nDid you mean --entry %s?", error->text, nearest);
    return NULL;
}

// The text that a kernel's lines refer to: for PTX with line information, the .cu file that it was made from.
static Blob *source_of(Plan *plan, const Kernel *kernel, Blob *given)
{
    const char *path = plan->request.kernel_path;
    if (!path || !path_is_ptx(path) || strcmp(kernel->files[0], path) == 0) return given;
    g_auto(Error) ignored = {0};
    return path_is_kernel(kernel->files[0]) ? cache_text(plan->cache, kernel->files[0], &ignored) : NULL;
}

static void read_host_code(const Blob *source, CachedKernel *cached)
{
    LaunchLine launch;
    cached->has_main = source_has_main(source);
    if (source_launch_line(source, cached->kernel->name, &launch))
        snprintf(cached->own_launch, sizeof cached->own_launch, "%s  (line %u)", launch.text, launch.line);
}

static const CachedKernel *find_kernel(Plan *plan, const CachedModule *module, Blob *source, Error *error)
{
    CacheKey key = key_with_text(module->id, plan->request.entry);
    CachedKernel *cached = cache_find(plan->cache, CACHED_KERNEL, key);
    if (cached) return cached;
    if (!(cached = calloc(1, sizeof *cached))) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    if (!(cached->kernel = pick_kernel(module->module, plan->request.entry, error))) {
        plan->scene->has_main = source_has_main(source);
        free(cached);
        return NULL;
    }
    if ((source = source_of(plan, cached->kernel, source))) read_host_code(source, cached);
    return cache_keep(plan->cache, CACHED_KERNEL, key, cached, error);
}

bool load_kernel(Plan *plan, Error *error)
{
    Scene *scene = plan->scene;
    Blob *source = find_source(plan, error);
    if (!source) return false;
    const char *path = scene->lesson ? scene->lesson->path : plan->request.kernel_path;
    if (memchr(source->data, '\0', source->size))
        return FAIL(error, "%s has NUL bytes, as UTF-16 and binary files do: save it as UTF-8 text", path);
    if (!directives_read(path, (const char *)source->data, &plan->directives, error) ||
        !request_complete(&plan->request, &plan->directives.request, error))
        return false;
    const CachedModule *module = find_module(plan, source, error);
    const CachedKernel *cached = module ? find_kernel(plan, module, source, error) : NULL;
    if (!cached) return false;

    plan->entry_count = module_entry_count(module->module);
    if (module_note(module->module)) plan_assume(plan, "%s", module_note(module->module));
    scene->record->launch.kernel = kernel_retain(cached->kernel);
    scene->record->source = blob_retain(source_of(plan, cached->kernel, source));
    scene->has_main = cached->has_main;
    snprintf(scene->own_launch, sizeof scene->own_launch, "%s", cached->own_launch);
    return true;
}
