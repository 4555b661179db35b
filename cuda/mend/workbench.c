// The compiler has no way to read other text in place of a header. So a revision with an edited header is laid out in a
// scratch folder that mirrors the real tree, with every header that the original reads, and is compiled there.
#include "cuda/mend/workbench.h"

#include <poll.h>

#include "cuda/base/intern.h"
#include "cuda/base/limits.h"
#include "cuda/base/source_file.h"
#include "cuda/compile/demangle.h"
#include "cuda/compile/scratch.h"
#include "cuda/ptx/module.h"

struct Workbench {
    const Revision *original;
    CompileOptions options;
    const Kernel *kernel;
    void (*meanwhile)(void *context);
    void *context;

    Scratch scratch;
    GPtrArray *headers, *header_folders; // that the original reads; NULL until a header is edited
    GPtrArray *mirrors;                  // of Mirror
};

// Where one revision lies.
typedef struct {
    Revision *revision;
    char *root, *path;
    GPtrArray *include_folders;
} Mirror;

// One run of the compiler.
typedef struct {
    const char *path;
    Blob *text;
    CompileOptions options;
    Module *module; // NULL on failure
    atomic_bool done;
} ModuleJob;

static void free_mirror(void *data)
{
    Mirror *mirror = data;
    revision_release(mirror->revision);
    g_free(mirror->root);
    g_free(mirror->path);
    g_ptr_array_unref(mirror->include_folders);
    g_free(mirror);
}

Workbench *workbench_new(const Revision *original, const CompileOptions *options, const Kernel *kernel)
{
    Workbench *workbench = g_new(Workbench, 1);
    *workbench = (Workbench){original, *options, kernel, .mirrors = g_ptr_array_new_with_free_func(free_mirror)};
    workbench->options.header_paths = NULL;
    workbench->options.entry = kernel->name;
    workbench->options.has_compiled = true;
    return workbench;
}

void workbench_free(Workbench *workbench)
{
    scratch_remove(&workbench->scratch);
    if (workbench->headers) g_ptr_array_unref(workbench->headers);
    if (workbench->header_folders) g_ptr_array_unref(workbench->header_folders);
    g_ptr_array_unref(workbench->mirrors);
    g_free(workbench);
}

void workbench_call_meanwhile(Workbench *workbench, void (*meanwhile)(void *context), void *context)
{
    workbench->meanwhile = meanwhile;
    workbench->context = context;
}

static void run_job(void *data, void *unused)
{
    (void)unused;
    ModuleJob *job = data;
    g_auto(Error) ignored = {0};
    job->module = job->text ? module_compile(job->path, job->text, &job->options, &ignored) : NULL;
    atomic_store(&job->done, true);
}

static void run_jobs(const Workbench *workbench, ModuleJob *jobs, size_t count)
{
    enum { POLL_MILLISECONDS = 5 };
    GThreadPool *pool = g_thread_pool_new(run_job, NULL, (int)MIN(g_get_num_processors(), count), TRUE, NULL);
    for (size_t i = 0; i < count; i++) g_thread_pool_push(pool, &jobs[i], NULL);
    for (size_t i = 0; i < count && workbench->meanwhile; i++)
        while (!atomic_load(&jobs[i].done)) {
            workbench->meanwhile(workbench->context);
            poll(NULL, 0, POLL_MILLISECONDS);
        }
    g_thread_pool_free(pool, FALSE, TRUE);
}

static void list_headers(Workbench *workbench)
{
    const RevisedFile *file = revision_file(workbench->original, 0);
    ModuleJob job = {file->path, file->before, .options = workbench->options};
    job.options.header_paths = workbench->headers = g_ptr_array_new_with_free_func(g_free);
    run_jobs(workbench, &job, 1);
    workbench->header_folders = g_ptr_array_new_with_free_func(g_free);
    if (job.module)
        g_ptr_array_extend(workbench->header_folders, (GPtrArray *)module_header_folders(job.module),
                           (GCopyFunc)(void (*)(void))g_strdup, NULL);
    module_free(job.module);
    g_auto(Error) ignored = {0}; // nothing compiles there then
    scratch_create(&workbench->scratch, &ignored);
}

static char *mirrored(const Mirror *mirror, const char *path)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    return g_build_filename(mirror->root, full, NULL);
}

static void mirror_file(const Workbench *workbench, const Mirror *mirror, const char *path, const Blob *text)
{
    g_autofree char *place = mirrored(mirror, path);
    FILE *file = text ? scratch_create_file(&workbench->scratch, place + strlen(workbench->scratch.folder)) : NULL;
    if (!file) return;
    fwrite(text->data, 1, text->size, file);
    fclose(file);
}

static void fill_mirror(const Workbench *workbench, Mirror *mirror)
{
    for (guint i = 0; i < workbench->headers->len; i++) {
        g_auto(Error) ignored = {0};
        Blob *text = source_file_read(workbench->headers->pdata[i], LIMIT_SOURCE_BYTES, &ignored);
        mirror_file(workbench, mirror, workbench->headers->pdata[i], text);
        blob_release(text);
    }
    for (guint i = 0; i < mirror->revision->files->len; i++)
        mirror_file(workbench, mirror, revision_file(mirror->revision, i)->path,
                    revision_file(mirror->revision, i)->after);
    mirror->path = mirrored(mirror, revision_file(mirror->revision, 0)->path);
    const CompileOptions *options = &workbench->options;
    for (size_t i = 0; i < options->include_count; i++)
        g_ptr_array_add(mirror->include_folders, mirrored(mirror, options->include_folders[i]));
    for (guint i = 0; i < workbench->header_folders->len; i++)
        g_ptr_array_add(mirror->include_folders, mirrored(mirror, workbench->header_folders->pdata[i]));
    for (size_t i = 0; i < options->include_count; i++) // for those that count as a library's
        g_ptr_array_add(mirror->include_folders, g_strdup(options->include_folders[i]));
}

// NULL for a revision that edits no header.
static const Mirror *mirror_of(Workbench *workbench, const Revision *revision)
{
    if (revision->files->len == 1) return NULL;
    for (guint i = 0; i < workbench->mirrors->len; i++)
        if (((Mirror *)workbench->mirrors->pdata[i])->revision == revision) return workbench->mirrors->pdata[i];
    if (!workbench->headers) list_headers(workbench);
    Mirror *mirror = g_new(Mirror, 1);
    *mirror = (Mirror){revision_retain((Revision *)revision),
                       g_strdup_printf("%s/%u", workbench->scratch.folder, workbench->mirrors->len),
                       .include_folders = g_ptr_array_new_with_free_func(g_free)};
    fill_mirror(workbench, mirror);
    g_ptr_array_add(workbench->mirrors, mirror);
    return mirror;
}

static void prepare_job(Workbench *workbench, const Revision *revision, ModuleJob *job)
{
    const RevisedFile *file = revision_file(revision, 0);
    const Mirror *mirror = mirror_of(workbench, revision);
    *job = (ModuleJob){mirror ? mirror->path : file->path, file->after, .options = workbench->options};
    if (!mirror) return;
    job->options.include_folders = (const char *const *)mirror->include_folders->pdata;
    job->options.include_count = mirror->include_folders->len;
}

static Kernel *kernel_from(const Workbench *workbench, const Module *module, const char *entry)
{
    g_auto(Error) ignored = {0};
    Kernel *kernel = module ? module_kernel(module, entry, &ignored) : NULL;
    const Kernel *own = workbench->kernel;
    if (!kernel || (kernel->parameter_count == own->parameter_count && kernel->parameter_bytes == own->parameter_bytes))
        return kernel;
    kernel_release(kernel);
    return NULL;
}

// A symbol tells overloads apart, but that of an unnamed namespace changes from one compile to the next.
static Kernel *own_kernel_from(const Workbench *workbench, const Module *module)
{
    const Kernel *own = workbench->kernel;
    return kernel_from(workbench, module, module && module_has_entry(module, own->symbol) ? own->symbol : own->name);
}

Kernel *workbench_compile(Workbench *workbench, const Revision *revision)
{
    ModuleJob job;
    prepare_job(workbench, revision, &job);
    run_jobs(workbench, &job, 1);
    Kernel *kernel = own_kernel_from(workbench, job.module);
    module_free(job.module);
    return kernel;
}

// The text of the kernel's function in a revision, from just after its name. No start where the edits go further.
static Span entry_after_name(const Code *code, const Revision *base, const Revision *revision)
{
    const CodeFile *file = code->entry ? code->entry->name->file : NULL;
    if (!file) return (Span){0};
    for (guint i = 0; i < revision->files->len; i++) {
        const RevisedFile *edited = revision_file(revision, i), *earlier = revision_find(base, edited->path);
        if (edited->path != file->path && (!earlier || earlier->after != edited->after)) return (Span){0};
    }
    const Blob *revised = revision_find(revision, file->path)->after;
    const char *old = (const char *)file->text->data, *new = (const char *)revised->data;
    const char *rest = span_end(code->entry->tokens.end[-1].text);
    size_t head = (size_t)(span_end(code->entry->name->text) - old), tail = strlen(rest);
    bool stays =
        head + tail < revised->size && memcmp(old, new, head) == 0 && strcmp(new + revised->size - tail, rest) == 0;
    return stays ? (Span){new + head, revised->size - head - tail} : (Span){0};
}

bool revision_stays_in_entry(const Code *code, const Revision *base, const Revision *revision)
{
    return entry_after_name(code, base, revision).start;
}

// "filters::blur_gridlens_3<float>"
static const char *name_of_copy(const Kernel *kernel, size_t number)
{
    Span family = without_template_arguments(span_of(kernel->name));
    return intern_printf("%.*s_gridlens_%zu%s", (int)family.length, family.start, number, span_end(family));
}

// The copies follow the function, so that they see what it sees. Taking their addresses instantiates templates.
static Revision *with_copies(const Workbench *workbench, const Code *code, const Revision *base,
                             Revision *const *revisions, size_t count, const bool *is_copy)
{
    const CodeFunction *entry = code->entry;
    Span head = span_between(entry->tokens.first->text.start, span_end(entry->name->text));
    g_autoptr(GString) copies = g_string_new(NULL);
    g_autoptr(GString) uses = g_string_new("\n");
    for (size_t i = 0; i < count; i++) {
        if (!is_copy[i]) continue;
        Span rest = entry_after_name(code, base, revisions[i]);
        g_string_append_printf(copies, "\n%.*s_gridlens_%zu%.*s\n", (int)head.length, head.start, i, (int)rest.length,
                               rest.start);
        g_string_append_printf(uses, "\nvoid *gridlens_use_%zu = (void *)%s;\n", i, name_of_copy(workbench->kernel, i));
    }
    const CodeFile *first = code->files->pdata[0];
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(TextEdit));
    const TextEdit both[] = {{entry->name->file, {span_end(entry->tokens.end[-1].text), 0}, copies->str},
                             {first, {(const char *)first->text->data + first->text->size, 0}, uses->str}};
    g_array_append_vals(edits, both, COUNT_OF(both));
    return revision_edit(base, &(Proposal){.edits = edits});
}

void workbench_compile_all(Workbench *workbench, const Code *code, const Revision *base, Revision *const *revisions,
                           size_t count, CompiledRevision *compiled)
{
    bool *is_copy = g_new(bool, count);
    size_t copy_count = 0, job_count = 0;
    for (size_t i = 0; i < count; i++) copy_count += is_copy[i] = revision_stays_in_entry(code, base, revisions[i]);
    if (copy_count == 1) memset(is_copy, 0, count * sizeof *is_copy);
    g_autoptr(Revision) batch = copy_count > 1 ? with_copies(workbench, code, base, revisions, count, is_copy) : NULL;
    ModuleJob *jobs = g_new(ModuleJob, count + 1);
    if (batch) prepare_job(workbench, batch, &jobs[job_count++]);
    for (size_t i = 0; i < count; i++)
        if (!is_copy[i]) prepare_job(workbench, revisions[i], &jobs[job_count++]);
    if (job_count) run_jobs(workbench, jobs, job_count);
    for (size_t i = 0, next = batch != NULL; i < count; i++) {
        compiled[i] = (CompiledRevision){0};
        if (!is_copy[i])
            compiled[i].kernel = own_kernel_from(workbench, jobs[next++].module);
        else if (batch)
            compiled[i] = (CompiledRevision){kernel_from(workbench, jobs[0].module, name_of_copy(workbench->kernel, i)),
                                             blob_retain(revision_file(batch, 0)->after)};
    }
    for (size_t i = 0; i < job_count; i++) module_free(jobs[i].module);
    g_free(jobs);
    g_free(is_copy);
}

Code *workbench_read(Workbench *workbench, const Revision *revision, const Kernel *kernel)
{
    ModuleJob job;
    prepare_job(workbench, revision, &job);
    Code *code = code_read(job.path, job.text, &job.options, kernel);
    const Mirror *mirror = mirror_of(workbench, revision);
    for (guint i = 0; mirror && i < code->files->len; i++) {
        CodeFile *file = code->files->pdata[i];
        if (starts_with(file->path, mirror->root))
            file->path = i ? intern_text(file->path + strlen(mirror->root)) : revision_file(revision, 0)->path;
    }
    return code;
}

void compiled_revision_release(CompiledRevision *compiled)
{
    kernel_release(compiled->kernel);
    blob_release(compiled->batch);
}

void workbench_read_launch(Workbench *workbench, const Revision *revision, HostLaunch *launch)
{
    ModuleJob job;
    prepare_job(workbench, revision, &job);
    host_launch_read(job.path, job.text, &job.options, workbench->kernel, launch);
}
