// NVIDIA's libraries, and the runtime that nvcc links statically, work through tables of the driver's that are not
// documented. Whoever asks for one cannot be followed, and is named.
#include "../channel.h"

#include <dlfcn.h>
#include <string.h>

enum { NOT_SUPPORTED = 801 };

int cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    if (table) *table = NULL;
    Dl_info caller = {0};
    const char *path = dladdr(__builtin_return_address(0), &caller) && caller.dli_fname ? caller.dli_fname : "";
    // The compilers do without, and so does the management library, which runs no kernels.
    if (strstr(path, "libnvrtc") || strstr(path, "libnvJitLink") || strstr(path, "libnvidia-ml")) return NOT_SUPPORTED;
    return FORWARD(refuse_foreign, WORD(path), strlen(path));
}
