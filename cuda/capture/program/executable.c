#include "cuda/capture/program/executable.h"

#include <string.h>
#include <unistd.h>

#include "cuda/base/intern.h"
#include "cuda/base/limits.h"
#include "cuda/base/source_file.h"
#include "cuda/capture/program/link_advice.h"
#include "cuda/capture/program/own_build.h"
#include "cuda/capture/program/script.h"
#include "cuda/capture/program/source_build.h"
#include "cuda/compile/paths.h"

Executable *executable_prepare(const ExecutableOptions *options, Error *error)
{
    g_assert(options->path_count > 0);
    if (script_is_named(options->paths[0])) return script_prepare(options, error);
    if (!source_build_takes(options->paths[0])) return own_build(options, error);
    if (!options->build_command) return source_build(options, error);
    error_set(error, "with --build, name the program that the command makes, and not %s", options->paths[0]);
    return NULL;
}

static void free_file(void *data)
{
    ProgramFile *file = data;
    g_free(file->full_path);
    blob_release(file->source);
    blob_release(file->ptx);
    g_free(file);
}

Executable *executable_create(const char *name)
{
    Executable *program = g_new(Executable, 1);
    *program = (Executable){.words = g_strdupv((char *[]){(char *)name, NULL}),
                            .descriptor = -1,
                            .files = g_ptr_array_new_with_free_func(free_file)};
    return program;
}

ProgramFile *executable_add_file(Executable *program, const char *path, Error *error)
{
    Blob *source = source_file_read(path, LIMIT_SOURCE_BYTES, error);
    if (!source) return NULL;
    ProgramFile *file = g_new(ProgramFile, 1);
    *file = (ProgramFile){intern_text(path), absolute_path(path), source, NULL};
    g_ptr_array_add(program->files, file);
    return file;
}

// A built program's files are named as from the current folder, like those that are typed.
static const char *short_name(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/' ? path + strlen(folder) + 1 : path;
}

const ProgramFile *executable_file(Executable *program, const char *path)
{
    g_autofree char *full = *path == '/' ? absolute_path(path) : NULL;
    for (size_t i = 0; i < program->files->len; i++) {
        const ProgramFile *file = g_ptr_array_index(program->files, i);
        if ((full && g_strcmp0(file->full_path, full) == 0) || strcmp(file->path, path) == 0) return file;
    }
    g_auto(Error) unreadable = {0};
    if (!full || is_library_path(path)) return NULL;
    return executable_add_file(program, program->descriptor < 0 ? short_name(full) : path, &unreadable);
}

char *executable_advice(const Executable *program, const char *object)
{
    if (program->is_script) return g_strdup(script_advice(object));
    bool can_rebuild = program->remedy && !is_library_path(object) && !link_names_nvidia_library(object);
    return g_strdup(can_rebuild ? program->remedy : USE_KERNEL_ALONE);
}

char *executable_explain_foreign(const Executable *program, const char *object)
{
    g_autofree char *name = g_path_get_basename(object), *advice = executable_advice(program, object);
    return g_strdup_printf("%s %s. %s", name,
                           link_names_nvidia_library(object)
                               ? "is one of NVIDIA's libraries, and drives the GPU itself"
                               : "has CUDA's runtime linked in statically, so gridlens cannot stand in for it",
                           advice);
}

void executable_free(Executable *program)
{
    if (!program) return;
    if (program->descriptor >= 0) close(program->descriptor);
    g_ptr_array_unref(program->files);
    g_free(program->path);
    g_strfreev(program->words);
    g_free(program->remedy);
    g_free(program);
}
