// A file is first compiled whole, for the oldest GPU that takes it, and with spare headers once one turns out to be
// missing. Only if that fails, or leaves a template without the instance that is needed, are its kernels salvaged.
#include "cuda/compile/compile.h"

#include "cuda/base/progress.h"
#include "cuda/compile/demangle.h"
#include "cuda/compile/instances.h"

bool compile_for_oldest_gpu(Workspace *workspace, const char *source, const char *const *words, Error *error)
{
    if (compile_for_architecture(0, workspace, source, words, error)) return true;
    g_auto(Error) ignored = {0}; // what newer ones object to is of no interest
    for (unsigned newer = 1; newer < ARCHITECTURE_COUNT && messages_suggest_newer_gpu(workspace_log(workspace));
         newer++)
        if (compile_for_architecture(newer, workspace, source, words, &ignored)) return true;
    return false;
}

static bool declares_class(const GArray *items, Span name)
{
    for (uint32_t i = 0; i < items->len; i++)
        if (item_at(items, i)->is_class && spans_equal(item_at(items, i)->name.text, name)) return true;
    return false;
}

// Whether a kernel seems to take a struct, or a pointer to one. A wrong answer only costs time.
static bool foresee_structs(const GArray *items)
{
    for (uint32_t i = 0; i < items->len; i++) {
        const SourceItem *kernel = item_at(items, i);
        if (!kernel->is_kernel) continue;
        const char *end = scan_to_closing(kernel->parameters).text.start;
        for (Lexeme at = kernel->parameters; at.text.start < end; at = next_code(at)) {
            bool names_type = is_word(at) && (is_word(next_code(at)) || lexeme_is(next_code(at), "*"));
            bool in_camel_case =
                at.text.length > 2 && g_ascii_isupper(at.text.start[0]) && g_ascii_islower(at.text.start[1]);
            if (lexeme_is(at, "<") || (names_type && (in_camel_case || declares_class(items, at.text)))) return true;
        }
    }
    return false;
}

static bool compile_once(const CompileJob *job, bool with_debug, JobResult *result)
{
    return with_debug ? job_run_with_debug(job, result) : job_run(job, PRODUCT_PTX, result);
}

// False where the preprocessor's messages leave nothing more to try.
static bool make_up_for_header(Compilation *compilation, const char *messages)
{
    CompileJob *job = &compilation->job;
    g_autofree char *missing = messages_missing_header(messages);
    if (missing && !compilation->spares) {
        job->spares = compilation->spares = spare_headers_new(job->path, job->text, job->options);
        job->with_standard_headers = true;
        spare_headers_add(compilation->spares, missing);
        return true;
    }
    if (missing && spare_headers_add(compilation->spares, missing)) return true;
    Blob *pruned = compilation->spares ? prune_includes(job->text, job->path, messages) : NULL;
    if (!pruned) return false;
    if (!compilation->first_error)
        compilation->first_error = g_strdup_printf("%.*s", SHOWN(messages_first_error(messages)));
    blob_release(compilation->text);
    job->text = compilation->text = pruned;
    return true;
}

// On failure, `whole` is what came of the oldest GPU.
static bool compile_whole(Compilation *compilation, bool with_debug, JobResult *whole)
{
    enum { MOST_TRIES = 64 };
    for (int tries = 1; !compile_once(&compilation->job, with_debug, whole); tries++)
        if (tries == MOST_TRIES || !make_up_for_header(compilation, whole->messages)) break;
    g_auto(JobResult) newer = {0};
    CompileJob job = compilation->job;
    while (!whole->output && ++job.architecture < ARCHITECTURE_COUNT &&
           messages_suggest_newer_gpu(newer.messages ? newer.messages : whole->messages)) {
        if (!compile_once(&job, with_debug, &newer)) continue;
        job_result_clear(whole);
        *whole = newer;
        newer = (JobResult){0};
        compilation->job = job;
    }
    return whole->output;
}

static GPtrArray *kernel_names(const Blob *ptx)
{
    static const char mark[] = ".entry ";
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = (const char *)ptx->data; (at = strstr(at, mark));) {
        at += strlen(mark);
        g_autofree char *signature = demangle_symbol((Span){at, strcspn(at, "( \n")});
        if (!is_library_kernel(signature))
            g_ptr_array_add(names, g_strndup(signature, without_parameters(span_of(signature)).length));
    }
    return names;
}

static bool may_lack_instances(const GArray *items, const GPtrArray *compiled, const CompileOptions *options)
{
    if (options->entry) {
        g_autofree char *entry = demangle_symbol(span_of(options->entry));
        return !names_include(compiled, without_parameters(span_of(entry)));
    }
    for (uint32_t i = 0; i < items->len && !options->launch_is_stated; i++) {
        const SourceItem *item = item_at(items, i);
        if (item->is_kernel && item_is_template(item) && !names_include(compiled, item->name.text)) return true;
    }
    return !compiled->len;
}

static bool failures_suggest_newer_gpu(const GArray *failures)
{
    for (guint i = 0; i < failures->len; i++)
        if (messages_suggest_newer_gpu(g_array_index(failures, FailedKernel, i).reason)) return true;
    return false;
}

static void salvage_for_oldest_gpu(CompileJob *job, const GPtrArray *compiled, const char *messages, bool with_debug,
                                   Salvage *best)
{
    salvage_kernels(job, compiled, messages, with_debug, best);
    for (CompileJob newer = *job;
         ++newer.architecture < ARCHITECTURE_COUNT && failures_suggest_newer_gpu(best->failures);) {
        g_auto(Salvage) other = {0};
        if (!salvage_kernels(&newer, compiled, NULL, with_debug, &other) || other.failures->len >= best->failures->len)
            continue;
        Salvage worse = *best;
        *best = other;
        other = worse;
        *job = newer;
    }
}

static void take_products(Compilation *compilation, JobResult *result)
{
    blob_release(compilation->ptx);
    blob_release(compilation->debug_ptx);
    if (result->output && !compilation->untried.path) compilation->untried = result->untried;
    compilation->ptx = g_steal_pointer(&result->output);
    compilation->debug_ptx = g_steal_pointer(&result->debug_ptx);
}

static void salvage(Compilation *compilation, const JobResult *whole, const GPtrArray *compiled, bool with_debug)
{
    // What the whole file's messages blame may compile once the standard headers are there.
    const char *messages = compilation->job.with_standard_headers ? whole->messages : NULL;
    CompileJob job = compilation->job;
    job.with_standard_headers = true;
    g_auto(Salvage) salvaged = {0};
    salvage_for_oldest_gpu(&job, compiled, messages, with_debug, &salvaged);
    compilation->failures = g_steal_pointer(&salvaged.failures);
    if (!salvaged.result.output) return;
    take_products(compilation, &salvaged.result);
    blob_release(compilation->text);
    job.text = compilation->text = g_steal_pointer(&salvaged.text);
    job.is_preprocessed = true;
    compilation->job = job;
    if (!compiled && !compilation->first_error)
        compilation->first_error = g_strdup_printf("%.*s", SHOWN(messages_first_error(whole->messages)));
}

// Once a header is left out, most of what the compiler says is about host code, so the kernels' own errors are shown.
static void explain_failure(const Compilation *compilation, const JobResult *whole, Error *error)
{
    enum { MOST_SHOWN = 3 };
    const GArray *failures = compilation->failures;
    if (!compilation->spares || !failures || !failures->len || messages_blame_texture_references(whole->messages)) {
        error_copy(error, &whole->error);
        return;
    }
    error_set(error, "%s", g_array_index(failures, FailedKernel, 0).reason);
    for (guint i = 1; i < MIN(failures->len, MOST_SHOWN); i++) {
        const char *reason = g_array_index(failures, FailedKernel, i).reason;
        if (strcmp(reason, g_array_index(failures, FailedKernel, i - 1).reason) != 0)
            error_append(error, "\n\n%s", reason);
    }
}

bool compile_source(const char *path, Blob *source, const CompileOptions *options, Compilation *result, Error *error)
{
    static const CompileOptions none = {0};
    options = options ? options : &none;
    g_autofree char *name = g_path_get_basename(path);
    g_auto(Activity) activity = {.verb = "compiling", .subject = name};
    activity_begin(&activity);
    *result = (Compilation){.job = {path, options, .text = source}};
    g_autoptr(GArray) items = items_of((const char *)source->data);
    bool with_debug = foresee_structs(items);
    g_auto(JobResult) whole = {0};
    g_autoptr(GPtrArray) compiled = compile_whole(result, with_debug, &whole) ? kernel_names(whole.output) : NULL;
    take_products(result, &whole);
    result->replaced_headers = g_ptr_array_ref(whole.spares);
    if (options->header_paths) g_ptr_array_extend_and_steal(options->header_paths, g_steal_pointer(&whole.headers));

    g_autoptr(GArray) errors = messages_errors(whole.messages);
    if (compiled ? may_lack_instances(items, compiled, options) : errors->len != 0)
        salvage(result, &whole, compiled, with_debug);
    if (was_cancelled(options->cancel)) return FAIL(error, "cancelled");
    if (!compiled && result->ptx) compiled = kernel_names(result->ptx);
    if (compiled && (compiled->len || !whole.error.text)) return true;
    explain_failure(result, &whole, error);
    return false;
}

Blob *compilation_debug_ptx(Compilation *compilation)
{
    g_auto(JobResult) result = {0};
    if (!compilation->debug_ptx && job_run(&compilation->job, PRODUCT_DEBUG_PTX, &result))
        compilation->debug_ptx = g_steal_pointer(&result.output);
    return compilation->debug_ptx;
}

void compilation_clear(Compilation *compilation)
{
    blob_release(compilation->ptx);
    blob_release(compilation->text);
    blob_release(compilation->debug_ptx);
    if (compilation->replaced_headers) g_ptr_array_unref(compilation->replaced_headers);
    if (compilation->failures) g_array_unref(compilation->failures);
    spare_headers_free(compilation->spares);
    g_free(compilation->first_error);
    *compilation = (Compilation){0};
}
