#include "cuda/compile/compile.h"

#include <stdlib.h>

#include "cuda/base/span.h"
#include "cuda/base/text.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/strip_host_code.h"
#include "cuda/compile/workspace.h"

// The oldest GPU comes first, since PTX runs on any that is newer than its own.
static const char *const architectures[] = {"-arch=compute_75", "-arch=compute_80", "-arch=compute_90"};

// The toolkit's headers leave out, or object to, what the architecture lacks.
static bool may_need_newer_gpu(const char *messages)
{
    static const char *const signs[] = {"identifier \"__", "sm_", "compute_", "architecture", "wmma::", "cluster"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(messages, signs[i])) return true;
    return false;
}

bool compile_for_oldest_gpu(Workspace *workspace, const char *source, const char *const *words, Error *error)
{
    const char *all[64] = {architectures[0], "-lineinfo", "-w", "--expt-relaxed-constexpr", "--extended-lambda"};
    size_t count = 0;
    while (all[count]) count++;
    for (; *words; words++) {
        if (count + 1 == COUNT_OF(all)) return FAIL(error, "too many options for nvcc");
        all[count++] = *words;
    }
    if (workspace_nvcc(workspace, source, all, error)) return true;
    g_auto(Error) newer = {0};
    error_copy(&newer, error);
    for (size_t i = 1; i < COUNT_OF(architectures) && may_need_newer_gpu(newer.text); i++) {
        all[0] = architectures[i];
        if (workspace_nvcc(workspace, source, all, &newer)) return true;
    }
    return false;
}

static bool compile_text(Workspace *workspace, const char *path, const Blob *text, bool reduced, Error *error)
{
    // A header that was left out may have been what brought in the standard ones.
    const char *standard_headers = reduced ? "--pre-include=stdint.h,stdio.h,float.h" : NULL;
    const char *words[] = {"-ptx", "-Xcompiler", "-MMD,-MF,headers", "-o", "module.ptx", standard_headers, NULL};
    const char *source = workspace_add_source(workspace, path, text, "cu", error);
    return source && compile_for_oldest_gpu(workspace, source, words, error);
}

// Each try leaves out what the last one's messages blame. `error` holds the whole file's, and keeps them.
static bool compile_device_code(Workspace *workspace, const char *path, Blob *source, Error *error)
{
    enum { MOST_TRIES = 24 };
    g_auto(Error) latest = {0};
    error_copy(&latest, error);
    Blob *text = blob_retain(source);
    bool compiled = false;
    for (int tries = 0; text && !compiled && tries < MOST_TRIES; tries++) {
        Blob *reduced = strip_failing_host_code(text, path, latest.text);
        blob_release(text);
        text = reduced;
        compiled = text && compile_text(workspace, path, text, true, &latest);
    }
    blob_release(text);
    if (compiled || !reports_missing_header(error->text)) return compiled;
    error_append(error, "\nName the folder that holds this header with -I.");
    if (!reports_missing_header(latest.text))
        error_append(error, " Without it, the file does not compile either:\n%s", latest.text);
    return false;
}

// Undoes, in place, the quoting of one name in a make rule, and moves past it.
static char *take_name(char **cursor)
{
    char *at = *cursor;
    while (*at == ' ' || *at == '\n' || starts_with(at, "\\\n")) at++;
    char *name = at, *out = at;
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        size_t backslashes = strspn(at, "\\"); // those before a blank are doubled
        bool doubled = backslashes > 1 && (at[backslashes] == ' ' || at[backslashes] == '\t');
        at += doubled || starts_with(at, "\\ ") || starts_with(at, "\\#") || starts_with(at, "\\\t") ||
              starts_with(at, "$$");
        *out++ = *at;
    }
    *cursor = at + (*at != '\0');
    *out = '\0';
    return name;
}

static bool list_headers(const Workspace *workspace, PathList *headers, GPtrArray *paths)
{
    g_auto(Error) none_written = {0};
    Blob *rule = workspace_read(workspace, "headers", &none_written);
    if (!rule) return true;
    bool ok = true;
    for (char *cursor = (char *)rule->data, *name; ok && *(name = take_name(&cursor));) {
        if (*name != '/' || is_library_path(name) || starts_with(name, workspace_folder(workspace))) continue;
        if (paths) g_ptr_array_add(paths, g_strdup(name));
        if (!headers) continue;
        char *copy = strdup(name);
        ok = copy && LIST_PUSH(*headers, copy);
        if (!ok) free(copy);
    }
    blob_release(rule);
    return ok;
}

void path_list_free(PathList *list)
{
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
    *list = (PathList){0};
}

Blob *compile_to_ptx(const char *path, Blob *source, const CompileOptions *options, Error *host_failure, Error *error)
{
    options = options ? options : &(CompileOptions){0};
    Workspace *workspace = workspace_create(options, error);
    if (!workspace) return NULL;
    bool compiled = compile_text(workspace, path, source, false, error);
    if (!compiled && (compiled = compile_device_code(workspace, path, source, error))) error_copy(host_failure, error);
    Blob *ptx = compiled ? workspace_read(workspace, "module.ptx", error) : NULL;
    if (!list_headers(workspace, options->headers, options->header_paths)) {
        (void)FAIL_NO_MEMORY(error);
        g_clear_pointer(&ptx, blob_release);
    }
    workspace_destroy(workspace);
    return ptx;
}

static char *first_error_line(const char *messages)
{
    const char *start = strstr(messages, "error");
    if (!start) start = messages;
    while (start > messages && start[-1] != '\n') start--;
    return g_strndup(start, strcspn(start, "\n"));
}

bool compile_source(const char *path, Blob *source, const CompileOptions *options, Compilation *result, Error *error)
{
    g_auto(Error) host = {0};
    *result = (Compilation){.ptx = compile_to_ptx(path, source, options, &host, error)};
    result->host_messages = g_strdup(host.text);
    if (host.text) result->first_host_error = first_error_line(host.text);
    return result->ptx;
}

void compilation_clear(Compilation *compilation)
{
    blob_release(compilation->ptx);
    g_free(compilation->host_messages);
    g_free(compilation->first_host_error);
    *compilation = (Compilation){0};
}
