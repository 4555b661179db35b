// A file is first compiled whole, for the oldest GPU that takes it. If that fails, the host code that the compiler
// blames is stripped and the rest is compiled again, until it compiles or only device code is blamed.
#include "cuda/compile/compile.h"

#include "cuda/base/span.h"
#include "cuda/compile/make_rule.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/strip_host_code.h"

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

static bool compile_for(const char *architecture, Workspace *workspace, const char *source, const char *const *words,
                        Error *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, architecture, "-lineinfo", "-w", "--expt-relaxed-constexpr", "--extended-lambda",
                            NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return workspace_nvcc(workspace, source, (const char *const *)all, error);
}

// For after a failure on the oldest. What newer ones object to is of no interest.
static bool compile_for_newer_gpu(Workspace *workspace, const char *source, const char *const *words)
{
    g_auto(Error) ignored = {0};
    for (size_t i = 1; i < COUNT_OF(architectures) && may_need_newer_gpu(workspace_log(workspace)); i++)
        if (compile_for(architectures[i], workspace, source, words, &ignored)) return true;
    return false;
}

bool compile_for_oldest_gpu(Workspace *workspace, const char *source, const char *const *words, Error *error)
{
    return compile_for(architectures[0], workspace, source, words, error) ||
           compile_for_newer_gpu(workspace, source, words);
}

// On failure, `log` gets what the compiler said for the oldest GPU, which is nothing if it did not run to its end.
static bool compile_text(Workspace *workspace, const char *path, const Blob *text, bool stripped, GString *log,
                         Error *error)
{
    // A header that was left out may have been what brought in the standard ones.
    const char *standard_headers = stripped ? "--pre-include=stdint.h,stdio.h,float.h" : NULL;
    const char *words[] = {"-ptx", "-Xcompiler", "-MMD,-MF,headers", "-o", "module.ptx", standard_headers, NULL};
    g_string_truncate(log, 0);
    const char *source = workspace_add_source(workspace, path, text, "cu", error);
    if (!source) return false;
    if (compile_for(architectures[0], workspace, source, words, error)) return true;
    g_string_assign(log, workspace_log(workspace));
    return compile_for_newer_gpu(workspace, source, words);
}

// For after the whole file has failed with `whole_log`. Its error stays, and may gain advice.
static bool compile_device_code(Workspace *workspace, const char *path, Blob *source, const char *whole_log,
                                Error *error)
{
    enum { MOST_TRIES = 24 };
    g_autoptr(GString) log = g_string_new(whole_log);
    g_auto(Error) latest = {0};
    Blob *text = blob_retain(source);
    bool compiled = false;
    for (int tries = 0; text && !compiled && tries < MOST_TRIES; tries++) {
        Blob *stripped = strip_failing_host_code(text, path, log->str);
        blob_release(text);
        text = stripped;
        compiled = text && compile_text(workspace, path, text, true, log, &latest);
    }
    blob_release(text);
    if (compiled || !log_reports_missing_header(whole_log)) return compiled;
    error_append(error, "\nName the folder that holds this header with -I.");
    if (!log_reports_missing_header(log->str))
        error_append(error, " Without it, the file does not compile either:\n%s", latest.text);
    return false;
}

static void list_own_headers(const Workspace *workspace, GPtrArray *paths)
{
    g_auto(Error) none_written = {0};
    Blob *rule = workspace_read(workspace, "headers", &none_written);
    if (!rule) return;
    g_auto(GStrv) names = make_rule_names((const char *)rule->data);
    for (char **name = names; *name; name++)
        if (g_path_is_absolute(*name) && !is_library_path(*name) && !starts_with(*name, workspace_folder(workspace)))
            g_ptr_array_add(paths, g_strdup(*name));
    blob_release(rule);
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
    *result = (Compilation){0};
    options = options ? options : &(CompileOptions){0};
    Workspace *workspace = workspace_create(options, error);
    if (!workspace) return false;
    g_autoptr(GString) log = g_string_new(NULL);
    bool compiled = compile_text(workspace, path, source, false, log, error);
    if (!compiled && compile_device_code(workspace, path, source, log->str, error)) {
        compiled = true;
        result->host_messages = g_strdup(log->str);
        result->first_host_error = first_error_line(log->str);
    }
    if (compiled) result->ptx = workspace_read(workspace, "module.ptx", error);
    if (options->header_paths) list_own_headers(workspace, options->header_paths);
    workspace_destroy(workspace);
    return result->ptx;
}

void compilation_clear(Compilation *compilation)
{
    blob_release(compilation->ptx);
    g_free(compilation->host_messages);
    g_free(compilation->first_host_error);
    *compilation = (Compilation){0};
}
