// Each source is copied into the folder under a plain name, with a #line that gives it its real path back. The user's
// folders and definitions go into a response file for the host compiler. In the compiler's messages, the copies' names
// and the full paths are replaced by the paths that the user typed.
#include "cuda/compile/workspace.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "cuda/base/limits.h"
#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/compile/make_rule.h"
#include "cuda/compile/messages.h"
#include "cuda/compile/nvcc.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/recipes.h"
#include "cuda/compile/scratch.h"

typedef struct {
    char *name, *path, *full_path; // of the copy; as the user typed it; as the compiler knows it
} CopiedSource;

struct Workspace {
    Scratch scratch;
    const atomic_bool *cancel;
    CompileTarget target;
    char *nvcc;
    GString *host_options; // the lines of the response file
    GArray *sources;       // of CopiedSource
    GString *log;
};

static void clear_source(void *element)
{
    CopiedSource *source = element;
    g_free(source->name);
    g_free(source->path);
    g_free(source->full_path);
}

// In a response file, the host compiler takes a character after a backslash as it is.
static void append_option(GString *file, const char *flag, Span value)
{
    g_string_append(file, flag);
    for (size_t i = 0; i < value.length; i++) g_string_append_c(g_string_append_c(file, '\\'), value.start[i]);
    g_string_append_c(file, '\n');
}

// A folder that does not exist is passed over, as compilers do.
static void add_folder(Workspace *workspace, const char *flag, const char *folder)
{
    char *full = realpath(folder, NULL);
    if (full) append_option(workspace->host_options, flag, span_of(full));
    free(full);
}

static bool add_definition(Workspace *workspace, const char *definition, Error *error)
{
    size_t length = strspn(definition, IDENTIFIER_LETTERS);
    if (!length || is_digit(*definition) || !strchr("=(", definition[length]) || strpbrk(definition, "\r\n"))
        return FAIL(error, "-D needs NAME or NAME=VALUE on one line, not \"%s\"", definition);
    append_option(workspace->host_options, "-D", span_of(definition));
    return true;
}

static bool set_up(Workspace *workspace, const CompileOptions *options, Error *error)
{
    workspace->nvcc = nvcc_find(error);
    if (!workspace->nvcc) return false;
    for (size_t i = 0; i < options->include_count; i++) add_folder(workspace, "-I", options->include_folders[i]);
    for (size_t i = 0; i < options->definition_count; i++)
        if (!add_definition(workspace, options->definitions[i], error)) return false;
    return scratch_create(&workspace->scratch, error);
}

Workspace *workspace_create(const CompileOptions *options, Error *error)
{
    Workspace *workspace = g_new(Workspace, 1);
    *workspace = (Workspace){.cancel = options->cancel,
                             .target = options->target,
                             .host_options = g_string_new(NULL),
                             .sources = g_array_new(FALSE, FALSE, sizeof(CopiedSource)),
                             .log = g_string_new(NULL)};
    g_array_set_clear_func(workspace->sources, clear_source);
    if (set_up(workspace, options, error)) return workspace;
    workspace_destroy(workspace);
    return NULL;
}

void workspace_destroy(Workspace *workspace)
{
    if (!workspace) return;
    scratch_remove(&workspace->scratch);
    g_free(workspace->nvcc);
    g_string_free(workspace->host_options, TRUE);
    g_array_unref(workspace->sources);
    g_string_free(workspace->log, TRUE);
    g_free(workspace);
}

const char *workspace_folder(const Workspace *workspace)
{
    return workspace->scratch.folder;
}

const CompileTarget *workspace_target(const Workspace *workspace)
{
    return &workspace->target;
}

GPtrArray *workspace_files_read(const Workspace *workspace)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(Error) none_written = {0};
    Blob *rule = workspace_read(workspace, "headers", &none_written);
    g_auto(GStrv) names = rule ? make_rule_names((const char *)rule->data) : NULL;
    for (char **name = names; name && *name; name++) g_ptr_array_add(paths, g_strdup(*name));
    blob_release(rule);
    return paths;
}

bool workspace_is_own_header(const Workspace *workspace, const char *path)
{
    return g_path_is_absolute(path) && !is_library_path(path) && !starts_with(path, workspace_folder(workspace));
}

void workspace_search_libraries_in(Workspace *workspace, const char *folder)
{
    add_folder(workspace, "-L", folder);
}

static bool write_parts(const Workspace *workspace, const char *name, const char *heading, Span rest, Error *error)
{
    FILE *file = scratch_create_file(&workspace->scratch, name);
    bool written = file && fputs(heading, file) != EOF && fwrite(rest.start, 1, rest.length, file) == rest.length;
    if (file && fclose(file) != 0) written = false;
    return written || FAIL(error, "cannot write in %s: %s. Set TMPDIR to a folder with room in it",
                           workspace->scratch.folder, strerror(errno));
}

bool workspace_write(Workspace *workspace, const char *name, const void *bytes, size_t size, Error *error)
{
    return write_parts(workspace, name, "", (Span){bytes, size}, error);
}

Blob *workspace_read(const Workspace *workspace, const char *name, Error *error)
{
    g_autofree char *path = g_build_filename(workspace->scratch.folder, name, NULL);
    return blob_read_file(path, LIMIT_SOURCE_BYTES, error);
}

static bool write_source(const Workspace *workspace, const CopiedSource *source, const Blob *text, Error *error)
{
    g_autoptr(GString) heading = g_string_new("#line 1 \"");
    for (const char *at = source->full_path; *at; at++)
        g_string_append_printf(heading, (uint8_t)*at < ' ' || strchr("\"\\?", *at) ? "\\%03o" : "%c", (uint8_t)*at);
    g_string_append(heading, "\"\n");
    const char *start = (const char *)text->data;
    return write_parts(workspace, source->name, heading->str,
                       span_between(past_byte_order_mark(start), start + text->size), error);
}

// The copy lies as deep as the original, so that `#include "../x.h"` finds nothing outside the workspace first.
static char *name_of_copy(const char *full_path, unsigned number, const char *extension)
{
    GString *name = g_string_new(NULL);
    for (const char *slash = full_path; slash; slash = strchr(slash + 1, '/')) g_string_append(name, "_/");
    g_string_append_printf(name, "gridlens-%u.%s", number, extension);
    return g_string_free(name, FALSE);
}

const char *workspace_add_source(Workspace *workspace, const char *path, const Blob *text, const char *extension,
                                 Error *error)
{
    if (starts_with((const char *)text->data, "\xff\xfe") || starts_with((const char *)text->data, "\xfe\xff")) {
        error_set(error, "%s is in UTF-16, which nvcc cannot read: save it as UTF-8", path);
        return NULL;
    }
    char *full_path = absolute_path(path);
    if (!full_path) {
        error_set(error, "cannot find the folder of %s: %s", path, strerror(errno));
        return NULL;
    }
    CopiedSource source = {name_of_copy(full_path, workspace->sources->len, extension), g_strdup(path), full_path};
    g_array_append_val(workspace->sources, source);
    return write_source(workspace, &source, text, error) ? source.name : NULL;
}

// Includes in quotes are looked for beside the original of `name`, which may be NULL.
static bool write_options(const Workspace *workspace, const char *name, Error *error)
{
    g_autoptr(GString) own_folder = g_string_new(NULL);
    for (guint i = 0; i < workspace->sources->len; i++) {
        const CopiedSource *source = &g_array_index(workspace->sources, CopiedSource, i);
        if (source->name != name) continue;
        append_option(own_folder, "-iquote", span_between(source->full_path, strrchr(source->full_path, '/') + 1));
    }
    return write_parts(workspace, "options", own_folder->str, span_of(workspace->host_options->str), error);
}

// The length of a source's name or full path at `at`, or 0. Gives the path that the user knows it by.
static size_t own_path_at(const Workspace *workspace, const char *at, const char **path)
{
    for (guint i = 0; i < workspace->sources->len; i++) {
        const CopiedSource *source = &g_array_index(workspace->sources, CopiedSource, i);
        *path = source->path;
        if (starts_with(at, source->name)) return strlen(source->name);
        size_t length = strlen(source->full_path); // blur.cuh starts as blur.cu does
        if (starts_with_path(at, source->full_path) && !g_ascii_isalnum(at[length])) return length;
    }
    return 0;
}

const char *workspace_source_path(const Workspace *workspace, const char *name)
{
    const char *path = NULL;
    return own_path_at(workspace, name, &path) ? path : name;
}

static bool read_log(Workspace *workspace, Error *error)
{
    enum { MOST_LOG_BYTES = 1 << 20 };
    Blob *file = workspace_read(workspace, "log", error);
    if (!file) return false;
    GString *log = workspace->log;
    for (const char *at = (const char *)file->data, *path; *at && log->len < MOST_LOG_BYTES;) {
        size_t replaced = own_path_at(workspace, at, &path);
        g_string_append_len(log, replaced ? path : at, replaced ? -1 : 1);
        at += MAX(replaced, 1);
    }
    while (log->len && log->str[log->len - 1] == '\n') g_string_truncate(log, log->len - 1);
    blob_release(file);
    return true;
}

static bool explain_failure(const Workspace *workspace, int status, Error *error)
{
    if (messages_blame_texture_references(workspace->log->str))
        return FAIL(
            error,
            "%.*s\nThe file uses texture or surface references, which CUDA 12 removed. Objects replace them: give the "
            "kernel a parameter `cudaTextureObject_t tex` and fetch with tex2D<float>(tex, x, y); make it with "
            "cudaCreateTextureObject in place of cudaBindTexture, with the modes in a cudaTextureDesc. For a "
            "surface, use cudaSurfaceObject_t and cudaCreateSurfaceObject",
            SHOWN(messages_first_error(workspace->log->str)));
    if (workspace->log->len) return FAIL(error, "%.*s", LIMIT_COMPILER_MESSAGE_BYTES, workspace->log->str);
    if (WIFSIGNALED(status)) return FAIL(error, "%s was stopped (%s)", workspace->nvcc, strsignal(WTERMSIG(status)));
    return FAIL(error, "%s failed with status %d and no message. Is %s full?", workspace->nvcc, WEXITSTATUS(status),
                workspace->scratch.folder);
}

const char *workspace_log(const Workspace *workspace)
{
    return workspace->log->str;
}

void workspace_note_stand_in(Workspace *workspace, const char *name, const char *source)
{
    CopiedSource stand_in = {g_strdup(name), g_strdup(workspace_source_path(workspace, source)), g_strdup(name)};
    g_array_append_val(workspace->sources, stand_in);
}

static bool run_nvcc(Workspace *workspace, const char *source, const char *const *words, bool by_recipe, Error *error)
{
    g_string_truncate(workspace->log, 0);
    for (size_t i = 0; words[i]; i++)
        if (!scratch_word_is_safe(words[i]))
            return FAIL(error, "\"%s\" cannot be given to nvcc: use only letters, digits and _-+./,:=@", words[i]);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, workspace->nvcc, "-Xcompiler", "@options", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    if (source) g_strv_builder_add(builder, source);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    if (!write_options(workspace, source, error)) return false;
    const char *const *itself = (const char *const *)command;
    g_autofree char *recipe = by_recipe ? recipe_for(&workspace->scratch, itself, workspace->cancel) : NULL;
    const char *shell[] = {"/bin/sh", "-c", recipe, NULL};
    int status;
    if (!scratch_run(&workspace->scratch, recipe ? shell : itself, "log", workspace->cancel, &status, error))
        return false;
    return status == 0 || (read_log(workspace, error) && explain_failure(workspace, status, error));
}

bool workspace_nvcc(Workspace *workspace, const char *source, const char *const *words, Error *error)
{
    return run_nvcc(workspace, source, words, false, error);
}

static GStrv join_lists(const char *const *const *lists)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *lists; lists++) g_strv_builder_addv(builder, (const char **)*lists);
    return g_strv_builder_end(builder);
}

bool workspace_nvcc_lists(Workspace *workspace, const char *source, const char *const *const *lists, Error *error)
{
    g_auto(GStrv) words = join_lists(lists);
    return run_nvcc(workspace, source, (const char *const *)words, false, error);
}

bool workspace_nvcc_step(Workspace *workspace, const char *source, const char *const *const *lists, Error *error)
{
    g_auto(GStrv) words = join_lists(lists);
    return run_nvcc(workspace, source, (const char *const *)words, true, error);
}
