#include "cuda/compile/nvcc.h"

#include <stdlib.h>
#include <unistd.h>

#include "cuda/base/util.h"
#include "cuda/compile/paths.h"

// NULL unless the two parts together name a program.
static char *program_at(const char *start, const char *rest)
{
    g_autofree char *path = g_strconcat(start, rest, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0 ? absolute_path(path) : NULL;
}

static char *search_usual_places(void)
{
    char *nvcc = NULL;
    const char *search = getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    // Relative folders are left out: a folder that holds someone's kernel must not also supply the compiler.
    for (size_t i = 0; !nvcc && folders[i]; i++)
        if (g_path_is_absolute(folders[i])) nvcc = program_at(folders[i], "/nvcc");
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"};
    for (size_t i = 0; !nvcc && i < COUNT_OF(toolkits); i++)
        if (toolkits[i]) nvcc = program_at(toolkits[i], "/bin/nvcc");
    return nvcc ? nvcc : program_at(BUILD_NVCC, "");
}

char *nvcc_find(Error *error)
{
    const char *chosen = getenv("GRIDLENS_NVCC");
    bool is_chosen = chosen && *chosen;
    char *nvcc = is_chosen ? program_at(chosen, "") : search_usual_places();
    if (nvcc) return nvcc;
    if (is_chosen)
        error_set(error,
                  "cannot find nvcc: GRIDLENS_NVCC is %s, which is not a program. Set it to the nvcc of an installed "
                  "CUDA toolkit, or unset it",
                  chosen);
    else
        error_set(error,
                  "cannot find nvcc, which a .cu file needs. Install the CUDA toolkit (`apt install "
                  "nvidia-cuda-toolkit`, or `conda install -c conda-forge cuda-nvcc`), or set GRIDLENS_NVCC to its "
                  "path. Built-in kernels, lessons and .ptx files work without it");
    return NULL;
}
