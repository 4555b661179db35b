#include "cuda/ir/debug_build.h"

struct DebugBuild {
    char *path;
    Blob *source;
    DebugRecipe recipe;
    GMutex making;
    atomic_bool is_settled; // the two below no longer change
    Blob *ptx;
    Error failure;
};

DebugBuild *debug_build_new(const char *path, Blob *source, DebugRecipe recipe)
{
    DebugBuild *build = g_atomic_rc_box_new0(DebugBuild);
    build->path = g_strdup(path);
    build->source = blob_retain(source);
    build->recipe = recipe;
    g_mutex_init(&build->making);
    return build;
}

DebugBuild *debug_build_of_ptx(const char *path, Blob *source, Blob *ptx)
{
    DebugBuild *build = debug_build_new(path, source, (DebugRecipe){0});
    build->ptx = blob_retain(ptx);
    build->is_settled = true;
    return build;
}

DebugBuild *debug_build_retain(DebugBuild *build)
{
    return build ? g_atomic_rc_box_acquire(build) : NULL;
}

static void clear_build(void *data)
{
    DebugBuild *build = data;
    if (build->recipe.free_context) build->recipe.free_context(build->recipe.context);
    g_free(build->path);
    blob_release(build->source);
    blob_release(build->ptx);
    error_clear(&build->failure);
    g_mutex_clear(&build->making);
}

void debug_build_release(DebugBuild *build)
{
    if (build) g_atomic_rc_box_release_full(build, clear_build);
}

const char *debug_build_path(const DebugBuild *build)
{
    return build->path;
}

Blob *debug_build_source(const DebugBuild *build)
{
    return build->source;
}

const char *debug_build_file_text(const DebugBuild *build, const char *path)
{
    return build->recipe.file_text ? build->recipe.file_text(path) : NULL;
}

bool debug_build_is_ready(const DebugBuild *build)
{
    return build->recipe.is_quick || build->is_settled;
}

Blob *debug_build_ptx(DebugBuild *build, const atomic_bool *cancel, Error *error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&build->making);
    if (!build->is_settled) {
        build->ptx = build->recipe.make(build->recipe.context, cancel, &build->failure);
        build->is_settled = build->ptx || !was_cancelled(cancel);
    }
    if (!build->ptx) error_copy(error, &build->failure);
    return build->ptx;
}
