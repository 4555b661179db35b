#include "cuda/compile/job.h"

#include <pthread.h>
#include <string.h>

#include "cuda/base/limits.h"
#include "cuda/base/source_file.h"
#include "cuda/base/span.h"
#include "cuda/compile/architecture_tests.h"
#include "cuda/compile/lean.h"
#include "cuda/compile/scanner.h"

typedef struct {
    Workspace *workspace;
    const char *source;
    const char *const *words;
    const CompileJob *job; // NULL unless the product is PTX, and `words` are only for the preprocessor
    bool with_debug, with_host_code;
} NvccCall;

static bool call_nvcc(uint32_t architecture, bool with_lambdas, const NvccCall *call, Error *error)
{
    const char *standard = workspace_target(call->workspace)->standard;
    g_autofree char *arch_flag = g_strdup_printf("-arch=compute_%u", architecture),
                    *std_flag = g_strconcat("-std=", standard, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, arch_flag, call->with_debug ? "-G" : "-lineinfo", "-w", "--expt-relaxed-constexpr",
                            NULL);
    if (with_lambdas) g_strv_builder_add(builder, "--extended-lambda");
    if (standard) g_strv_builder_add(builder, std_flag);
    g_auto(GStrv) built = g_strv_builder_end(builder);
    const char *const *flags = (const char *const *)built, *const for_ptx[] = {"-ptx", "-o", "output", NULL};
    LeanOutcome lean =
        call->job ? lean_compile(call->job, call->workspace, call->source, flags, call->words, error) : LEAN_UNSURE;
    if (lean != LEAN_UNSURE) return lean == LEAN_COMPILED;
    if (call->job && call->job->is_lean_only) return FAIL(error, "the whole file must be compiled");
    return workspace_nvcc_lists(call->workspace, call->source,
                                (const char *const *[]){flags, call->words, call->job ? for_ptx : NULL, NULL}, error);
}

// Extended lambdas add half to the time that host code takes to compile, and code that needs them fails early.
static bool compile_for(uint32_t architecture, const NvccCall *call, Error *error)
{
    if (call->with_host_code) {
        if (call_nvcc(architecture, false, call, error)) return true;
        if (!strcasestr(workspace_log(call->workspace), "lambda")) return false;
    }
    return call_nvcc(architecture, true, call, error);
}

ArchitectureTest compiled_architecture_test(const Workspace *workspace, const char *source, uint32_t compiled,
                                            uint32_t other)
{
    g_auto(Error) unreadable = {0};
    Blob *text = workspace_read(workspace, source, &unreadable);
    const char *past_heading = text ? strchr((const char *)text->data, '\n') + 1 : "";
    ArchitectureTest test =
        architecture_test_find(workspace_source_path(workspace, source), past_heading, compiled, other);
    blob_release(text);
    g_autoptr(GPtrArray) files = workspace_files_read(workspace);
    for (guint i = 0; i < files->len && !test.path; i++) {
        const char *path = files->pdata[i];
        text =
            workspace_is_own_header(workspace, path) ? source_file_read(path, LIMIT_SOURCE_BYTES, &unreadable) : NULL;
        if (text) test = architecture_test_find(path, (const char *)text->data, compiled, other);
        blob_release(text);
    }
    return test;
}

// Every spelling of an asynchronous copy has this in its name. The blob may be NULL, and is released.
static bool names_async_copy(Blob *text)
{
    const char *code = text && strstr((const char *)text->data, "memcpy_async") ? (const char *)text->data : "";
    Lexeme at = scan_first(code);
    while (at.text.length && !(is_word(at) && g_strstr_len(at.text.start, (gssize)at.text.length, "memcpy_async")))
        at = scan_next(at);
    blob_release(text);
    return at.text.length;
}

static bool own_header_names_async_copy(const Workspace *workspace)
{
    g_auto(Error) unreadable = {0};
    g_autoptr(GPtrArray) files = workspace_files_read(workspace);
    for (guint i = 0; i < files->len; i++)
        if (workspace_is_own_header(workspace, files->pdata[i]) &&
            names_async_copy(source_file_read(files->pdata[i], LIMIT_SOURCE_BYTES, &unreadable)))
            return true;
    return false;
}

// Code that does not ask for the architecture means the same on all, and keeps the oldest: for newer ones, libraries
// such as Thrust turn to instructions that cannot be traced.
static bool compile_on_rung(unsigned rung, const NvccCall *call, Error *error)
{
    const Workspace *workspace = call->workspace;
    const char *source = call->source;
    static const uint32_t ladder[ARCHITECTURE_COUNT] = {DEFAULT_ARCHITECTURE, 80, 90};
    const CompileTarget *target = workspace_target(workspace);
    // On the oldest an asynchronous copy is a plain one, so a missing wait would go unseen.
    g_auto(Error) unreadable = {0};
    bool may_rise = !rung && !target->architecture;
    if (may_rise && names_async_copy(workspace_read(workspace, source, &unreadable)))
        return compile_on_rung(1, call, error);
    uint32_t chosen = target->architecture ? target->architecture : ladder[rung];
    bool compiled = compile_for(chosen, call, error);
    if (may_rise && own_header_names_async_copy(workspace)) return compile_on_rung(1, call, error);
    if (target->architecture || !target->gpu_architecture ||
        !compiled_architecture_test(workspace, source, chosen, 0).path)
        return compiled;
    uint32_t own = target->gpu_architecture();
    if (own <= chosen || !compiled_architecture_test(workspace, source, chosen, own).path) return compiled;
    // The toolkit may be older than the GPU.
    return compile_for(own, call, error) || compile_for(chosen, call, error);
}

bool compile_for_architecture(unsigned rung, Workspace *workspace, const char *source, const char *const *words,
                              Error *error)
{
    NvccCall call = {.workspace = workspace, .source = source, .words = words, .with_host_code = true};
    return compile_on_rung(rung, &call, error);
}

uint32_t compiled_architecture(const Blob *ptx)
{
    static const char mark[] = "\n.target sm_";
    const char *found = strstr((const char *)ptx->data, mark);
    return found ? (uint32_t)g_ascii_strtoull(found + strlen(mark), NULL, 10) : DEFAULT_ARCHITECTURE;
}

static void list_headers(const CompileJob *job, const Workspace *workspace, JobResult *result)
{
    g_autoptr(GPtrArray) files = workspace_files_read(workspace);
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        const ReplacedHeader *spare = job->spares ? spare_headers_identify(job->spares, workspace, path) : NULL;
        if (spare) g_ptr_array_add(result->spares, (void *)spare);
        if (workspace_is_own_header(workspace, path)) g_ptr_array_add(result->headers, g_strdup(path));
    }
}

static void run_in(Workspace *workspace, const CompileJob *job, JobProduct product, JobResult *result)
{
    const char *source =
        workspace_add_source(workspace, job->path, job->text, job->is_preprocessed ? "cup" : "cu", &result->error);
    if (!source) return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (product == PRODUCT_PREPROCESSED) g_strv_builder_add_many(builder, "-E", "-o", "output", NULL);
    // Spare headers count as the system's, which only -MD lists.
    g_strv_builder_add_many(builder, "-Xcompiler", job->spares ? "-MD,-MF,headers" : "-MMD,-MF,headers", NULL);
    if (!job->is_preprocessed && job->with_standard_headers)
        g_strv_builder_add(builder, "--pre-include=stdint.h,stdio.h,float.h,assert.h");
    if (!job->is_preprocessed && job->spares)
        g_strv_builder_add(builder, spare_headers_install(job->spares, workspace));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    NvccCall call = {workspace, source, (const char *const *)words, product == PRODUCT_PREPROCESSED ? NULL : job,
                     .with_debug = product == PRODUCT_DEBUG_PTX};
    if (compile_on_rung(job->architecture, &call, &result->error))
        result->output = workspace_read(workspace, "output", &result->error);
    list_headers(job, workspace, result);
    if (result->output && product == PRODUCT_PTX)
        result->untried = compiled_architecture_test(workspace, source, compiled_architecture(result->output), 0);
}

bool job_run(const CompileJob *job, JobProduct product, JobResult *result)
{
    job_result_clear(result);
    result->headers = g_ptr_array_new_with_free_func(g_free);
    result->spares = g_ptr_array_new();
    CompileOptions options = *job->options;
    options.has_compiled |= product == PRODUCT_DEBUG_PTX; // or else the plain compile fails, and this one is not used
    CompileJob own = *job;
    own.options = &options;
    Workspace *workspace = workspace_create(job->options, &result->error);
    if (workspace) run_in(workspace, &own, product, result);
    result->messages = g_strdup(workspace ? workspace_log(workspace) : "");
    workspace_destroy(workspace);
    return result->output;
}

static void *make_debug_ptx(void *job)
{
    g_auto(JobResult) result = {0};
    job_run(job, PRODUCT_DEBUG_PTX, &result);
    return g_steal_pointer(&result.output);
}

// A file with an error is compiled whole only once.
bool job_run_with_debug(const CompileJob *job, JobResult *result)
{
    CompileJob beside = *job;
    beside.is_lean_only = true;
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, make_debug_ptx, &beside) == 0;
    bool compiled = job_run(job, PRODUCT_PTX, result);
    void *debug_ptx = NULL;
    if (started) pthread_join(thread, &debug_ptx);
    result->debug_ptx = debug_ptx || !compiled ? debug_ptx : make_debug_ptx((void *)job);
    return compiled;
}

void job_result_clear(JobResult *result)
{
    blob_release(result->output);
    blob_release(result->debug_ptx);
    error_clear(&result->error);
    g_free(result->messages);
    if (result->headers) g_ptr_array_unref(result->headers);
    if (result->spares) g_ptr_array_unref(result->spares);
    *result = (JobResult){0};
}
