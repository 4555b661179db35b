#include "cuda/capture/program/script.h"

static Executable *describe_script(const char *path, const char *python, Error *error)
{
    Executable *program = executable_create(python);
    if (!executable_add_file(program, path, error)) {
        executable_free(program);
        return NULL;
    }
    program->is_script = true;
    program->path = g_strdup(python);
    g_strfreev(program->words);
    program->words = g_strdupv((char *[]){(char *)python, "--", (char *)path, NULL});
    return program;
}

Executable *script_prepare(const ExecutableOptions *options, Error *error)
{
    const char *path = options->paths[0];
    const CompileOptions *compile = &options->compile;
    g_autofree char *python = g_find_program_in_path("python3");
    if (options->path_count > 1)
        error_set(error,
                  "run takes one script. Its own arguments follow --, as in `gridlens run script.py -- image.png`");
    else if (options->build_command || options->library_count || options->library_folder_count ||
             compile->include_count || compile->definition_count || compile->target.standard)
        error_set(error, "a script compiles its own kernels, so --build, --std, -I, -D, -L and -l do not apply");
    else if (!python)
        error_set(error, "there is no python3 on PATH to run %s. Activate the environment that it runs in", path);
    else
        return describe_script(path, python, error);
    return NULL;
}

const char *script_advice(const char *object)
{
#define WITH_NUMPY "While you check the script's own kernels, do that step with NumPy"
    static const char *const advice[][2] = {
        {"*/torch/lib/*", "gridlens cannot run PyTorch's own kernels. While you check the script's, keep PyTorch's "
                          "tensors on the CPU"},
        {"*/libcurand*", WITH_NUMPY ": `cupy.asarray(numpy.random.rand(n))` for `cupy.random.rand(n)`"},
        {"*/libcublas*", WITH_NUMPY ": `cupy.asarray(a.get() @ b.get())` for `a @ b`"},
        {"*/libcufft*", WITH_NUMPY ": `cupy.asarray(numpy.fft.fft2(a.get()))` for `cupy.fft.fft2(a)`"},
        {"*/cupy/cuda/thrust*", WITH_NUMPY ": `cupy.asarray(numpy.sort(a.get()))` for `cupy.sort(a)`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (g_pattern_match_simple(advice[i][0], object)) return advice[i][1];
    return WITH_NUMPY;
}
