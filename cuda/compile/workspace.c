#include "cuda/compile/workspace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda/base/arena.h"
#include "cuda/base/limits.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/process.h"

typedef struct {
    const char *name, *path, *full_path; // of the copy; as the user typed it; as the compiler knows it
} Source;

struct Workspace {
    Arena *arena;
    Scratch scratch;
    const atomic_bool *cancel;
    char nvcc[PATH_MAX];
    GString *log;
    LIST(const char *) options; // for the host compiler
    LIST(Source) sources;
};

static bool try_nvcc(Workspace *workspace, Span folder, const char *rest)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%.*s%s", (int)folder.length, folder.start, rest);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0) return false;
    char *full = absolute_path(path);
    snprintf(workspace->nvcc, sizeof workspace->nvcc, "%s", full ? full : path);
    free(full);
    return true;
}

static bool find_nvcc(Workspace *workspace, Error *error)
{
    const char *chosen = getenv("GRIDLENS_NVCC"), *search = getenv("PATH");
    if (chosen && *chosen)
        return try_nvcc(workspace, span_of(chosen), "") ||
               FAIL(error,
                    "cannot find nvcc: GRIDLENS_NVCC is %s, which is not a program. Set it to the nvcc of an installed "
                    "CUDA toolkit, or unset it",
                    chosen);
    // Relative folders are left out: a folder that holds someone's kernel must not also supply the compiler.
    for (const char *end = search; end && *end; search = end + 1) {
        end = strchrnul(search, ':');
        if (*search == '/' && try_nvcc(workspace, span_between(search, end), "/nvcc")) return true;
    }
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; i < COUNT_OF(toolkits); i++)
        if (toolkits[i] && try_nvcc(workspace, span_of(toolkits[i]), "/bin/nvcc")) return true;
    return try_nvcc(workspace, span_of(BUILD_NVCC), "") ||
           FAIL(error,
                "cannot find nvcc, which a .cu file needs. Install the CUDA toolkit (`apt install "
                "nvidia-cuda-toolkit`, or `conda install -c conda-forge cuda-nvcc`), or set GRIDLENS_NVCC to its "
                "path. Built-in kernels, lessons and .ptx files work without it");
}

static bool add_option(Workspace *workspace, const char *flag, const char *value, Error *error)
{
    const char *option = arena_format(&workspace->arena, "%s%s", flag, value);
    return (option && LIST_PUSH(workspace->options, option)) || FAIL_NO_MEMORY(error);
}

// A folder that does not exist is passed over, as compilers do.
static bool add_folder(Workspace *workspace, const char *flag, const char *folder, Error *error)
{
    char full[PATH_MAX];
    return !realpath(folder, full) || add_option(workspace, flag, full, error);
}

static bool add_definition(Workspace *workspace, const char *definition, Error *error)
{
    size_t length = strspn(definition, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (!length || (*definition >= '0' && *definition <= '9') || !strchr("=(", definition[length]) ||
        strpbrk(definition, "\r\n"))
        return FAIL(error, "-D needs NAME or NAME=VALUE on one line, not \"%s\"", definition);
    return add_option(workspace, "-D", definition, error);
}

Workspace *workspace_create(const CompileOptions *options, Error *error)
{
    Workspace *workspace = calloc(1, sizeof *workspace);
    if (!workspace) {
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    workspace->cancel = options->cancel;
    workspace->log = g_string_new(NULL);
    bool ok = find_nvcc(workspace, error);
    for (size_t i = 0; ok && i < options->include_count; i++)
        ok = add_folder(workspace, "-I", options->include_folders[i], error);
    for (size_t i = 0; ok && i < options->definition_count; i++)
        ok = add_definition(workspace, options->definitions[i], error);
    if (ok && scratch_create(&workspace->scratch, error)) return workspace;
    workspace_destroy(workspace);
    return NULL;
}

void workspace_destroy(Workspace *workspace)
{
    if (!workspace) return;
    scratch_remove(&workspace->scratch);
    free((void *)workspace->options.items);
    free(workspace->sources.items);
    arena_free(workspace->arena);
    g_string_free(workspace->log, TRUE);
    free(workspace);
}

const char *workspace_folder(const Workspace *workspace)
{
    return workspace->scratch.folder;
}

bool workspace_add_library_folder(Workspace *workspace, const char *folder, Error *error)
{
    return add_folder(workspace, "-L", folder, error);
}

// Makes the folders in its name too.
static FILE *create_file(const Workspace *workspace, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", workspace->scratch.folder, name);
    for (char *slash = path + strlen(workspace->scratch.folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    return fopen(path, "we");
}

static bool finish_file(const Workspace *workspace, FILE *file, Error *error)
{
    bool written = file && !ferror(file);
    if (file && fclose(file) != 0) written = false;
    return written || FAIL(error, "cannot write in %s: %s. Set TMPDIR to a folder with room in it",
                           workspace->scratch.folder, strerror(errno));
}

bool workspace_write(Workspace *workspace, const char *name, const void *bytes, size_t size, Error *error)
{
    FILE *file = create_file(workspace, name);
    if (file) fwrite(bytes, 1, size, file);
    return finish_file(workspace, file, error);
}

Blob *workspace_read(const Workspace *workspace, const char *name, Error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", workspace->scratch.folder, name);
    return blob_read_file(path, LIMIT_SOURCE_BYTES, error);
}

static bool write_source(const Workspace *workspace, const Source *source, const Blob *text, Error *error)
{
    FILE *file = create_file(workspace, source->name);
    if (file) {
        fputs("#line 1 \"", file);
        for (const char *at = source->full_path; *at; at++)
            fprintf(file, (uint8_t)*at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", (uint8_t)*at);
        fputs("\"\n", file);
        const char *start = past_byte_order_mark((const char *)text->data);
        fwrite(start, 1, (size_t)((const char *)text->data + text->size - start), file);
    }
    return finish_file(workspace, file, error);
}

static bool name_source(Workspace *workspace, const char *path, const char *extension, Source *source, Error *error)
{
    char *full = absolute_path(path), folders[PATH_MAX / 2] = "";
    if (!full) return FAIL(error, "cannot find the folder of %s: %s", path, strerror(errno));
    // The copy lies as deep as the original, so that `#include "../x.h"` finds nothing outside the workspace first.
    for (const char *slash = full; slash; slash = strchr(slash + 1, '/')) text_append(folders, sizeof folders, "_/");
    *source =
        (Source){arena_format(&workspace->arena, "%sgridlens-%zu.%s", folders, workspace->sources.count, extension),
                 arena_format(&workspace->arena, "%s", path), arena_format(&workspace->arena, "%s", full)};
    free(full);
    return (source->name && source->path && source->full_path && LIST_PUSH(workspace->sources, *source)) ||
           FAIL_NO_MEMORY(error);
}

const char *workspace_add_source(Workspace *workspace, const char *path, const Blob *text, const char *extension,
                                 Error *error)
{
    Source source;
    if (starts_with((const char *)text->data, "\xff\xfe") || starts_with((const char *)text->data, "\xfe\xff")) {
        error_set(error, "%s is in UTF-16, which nvcc cannot read: save it as UTF-8", path);
        return NULL;
    }
    return name_source(workspace, path, extension, &source, error) && write_source(workspace, &source, text, error)
               ? source.name
               : NULL;
}

static void write_option(FILE *file, Span option)
{
    for (size_t i = 0; i < option.length; i++) fprintf(file, "\\%c", option.start[i]);
    fputc('\n', file);
}

// A response file, in which the host compiler takes a character after a backslash as it is.
static bool write_options(const Workspace *workspace, const char *source, Error *error)
{
    FILE *file = create_file(workspace, "options");
    for (size_t i = 0; file && i < workspace->sources.count; i++) {
        const char *path = workspace->sources.items[i].full_path;
        if (workspace->sources.items[i].name != source) continue;
        fputs("-iquote", file);
        write_option(file, span_between(path, strrchr(path, '/') + 1));
    }
    for (size_t i = 0; file && i < workspace->options.count; i++)
        write_option(file, span_of(workspace->options.items[i]));
    return finish_file(workspace, file, error);
}

static size_t own_path_at(const Workspace *workspace, const char *at, const char **path)
{
    for (size_t i = 0; i < workspace->sources.count; i++) {
        const Source *source = &workspace->sources.items[i];
        *path = source->path;
        if (starts_with(at, source->name)) return strlen(source->name);
        if (starts_with_path(at, source->full_path)) return strlen(source->full_path);
    }
    return 0;
}

static void report_log(const Workspace *workspace, int status, Error *error)
{
    Blob *log = workspace_read(workspace, "log", error);
    if (!log) return;
    GString *text = workspace->log;
    for (const char *at = (const char *)log->data, *path; *at && text->len < LIMIT_COMPILER_MESSAGE_BYTES;) {
        size_t replaced = own_path_at(workspace, at, &path);
        g_string_append_len(text, replaced ? path : at, replaced ? -1 : 1);
        at += MAX(replaced, 1);
    }
    size_t length = text->len;
    while (length && text->str[length - 1] == '\n') length--;
    error_set(error, "%s", g_string_truncate(text, length)->str);
    if (!length && WIFSIGNALED(status))
        error_set(error, "%s was stopped (%s)", workspace->nvcc, strsignal(WTERMSIG(status)));
    else if (!length)
        error_set(error, "%s failed with status %d and no message. Is %s full?", workspace->nvcc, WEXITSTATUS(status),
                  workspace->scratch.folder);
    blob_release(log);
}

const char *workspace_log(const Workspace *workspace)
{
    return workspace->log->str;
}

bool workspace_nvcc(Workspace *workspace, const char *source, const char *const *words, Error *error)
{
    g_string_truncate(workspace->log, 0);
    size_t count = 0;
    for (; words[count]; count++)
        if (!is_safe_in_shell(words[count]))
            return FAIL(error, "\"%s\" cannot be given to nvcc: use only letters, digits and _-+./,:=@", words[count]);
    const char *fixed[] = {workspace->nvcc, "-Xcompiler", "@options"};
    const char **command =
        (const char **)arena_allocate(&workspace->arena, sizeof fixed + (count + 2) * sizeof *command);
    if (!command) return FAIL_NO_MEMORY(error);
    memcpy(mempcpy((void *)command, (const void *)fixed, sizeof fixed), (const void *)words, count * sizeof *words);
    command[COUNT_OF(fixed) + count] = source;

    int status;
    if (!write_options(workspace, source, error) ||
        !scratch_run(&workspace->scratch, command, "log", workspace->cancel, &status, error))
        return false;
    if (status) report_log(workspace, status, error);
    return status == 0;
}
