#include "cuda/capture/debug_builds.h"

#include "cuda/base/intern.h"
#include "cuda/compile/debug_compile.h"
#include "cuda/ptx/remarks.h"

// A kernel's own file comes first among those whose device code is linked into one module.
static const ProgramFile *file_of_kernel(const Executable *program, const Kernel *kernel)
{
    const ProgramFile *found = NULL;
    for (guint i = program->descriptor >= 0 ? program->files->len : 0; i-- > 0;) {
        const ProgramFile *file = program->files->pdata[i];
        if (file->ptx != kernel->ptx) continue;
        found = file;
        if (strcmp(file->path, kernel->files[0]) == 0 || g_strcmp0(file->full_path, kernel->files[0]) == 0) break;
    }
    return found;
}

static GStrv remark_lines(const Blob *ptx, const char *key)
{
    g_autofree char *value = remark_value(ptx, key);
    return g_strsplit(value ? value : "", "\n", 0);
}

// Of CUDA C++ that a script has compiled; otherwise NULL.
static DebugBuild *build_of_remarks(const Kernel *kernel, CompileTarget target)
{
    g_autofree char *text = remark_value(kernel->ptx, "source"), *standard = remark_value(kernel->ptx, "standard");
    g_auto(Error) no_room = {0};
    Blob *code = text && !kernel->of_library ? blob_copy_of(text, strlen(text), &no_room) : NULL;
    if (!code) return NULL;
    g_auto(GStrv) folders = remark_lines(kernel->ptx, "folders");
    g_auto(GStrv) definitions = remark_lines(kernel->ptx, "definitions");
    CompileOptions options = {(const char *const *)folders, (const char *const *)definitions, g_strv_length(folders),
                              g_strv_length(definitions), .target = target};
    options.target.architecture = compiled_architecture(kernel->ptx);
    options.target.standard = intern_text(standard);
    CompileJob job = {kernel->files[0], &options, code, .with_standard_headers = true};
    DebugBuild *build = debug_build_of_job(&job, NULL, code);
    blob_release(code);
    return build;
}

// Of a kernel in Python, whose script has made it; may be NULL.
static DebugBuild *build_of_python(const Kernel *kernel, Blob *source)
{
    g_autofree char *text = remark_value(kernel->ptx, "unoptimised");
    g_auto(Error) no_room = {0};
    Blob *ptx = text ? blob_copy_of(text, strlen(text), &no_room) : NULL;
    DebugBuild *build = ptx ? debug_build_of_ptx(kernel->files[0], source, ptx) : NULL;
    blob_release(ptx);
    return build;
}

void debug_builds_give(const Executable *program, const CompileOptions *options, Recording *recording)
{
    g_autoptr(GHashTable) builds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)debug_build_release);
    // for each ProgramFile, and each script's PTX
    for (size_t i = 0; i < recording->records->len; i++) {
        Kernel *kernel = recording_record(recording, i)->launch.kernel;
        if (!kernel || (kernel->debug_build && kernel->language != LANGUAGE_PYTHON)) continue;
        g_clear_pointer(&kernel->debug_build, debug_build_release); // Numba's own DWARF is not of nvcc's kind
        const ProgramFile *file = file_of_kernel(program, kernel);
        void *key = file ? (void *)file : kernel->ptx, *known;
        if (g_hash_table_lookup_extended(builds, key, NULL, &known)) {
            kernel->debug_build = debug_build_retain(known);
            continue;
        }
        kernel->debug_build =
            file ? debug_build_of_job(&(CompileJob){file->path, options, .text = file->source}, NULL, file->source)
            : kernel->language == LANGUAGE_PYTHON ? build_of_python(kernel, recording_record(recording, i)->source)
                                                  : build_of_remarks(kernel, options->target);
        g_hash_table_insert(builds, key, debug_build_retain(kernel->debug_build));
    }
}
