#include "cuda/checks/gpu_identity.h"

#include <glob.h>
#include <stdlib.h>

#include "cuda/base/intern.h"
#include "cuda/compile/disk_cache.h"
#include "cuda/gpu/driver.h"

typedef struct {
    const char *name;
    uint32_t architecture;
} GpuIdentity;

// All that decides which device CUDA calls its first. NULL where that cannot be told.
static char *describe_machine(void)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES",
                                            "LD_LIBRARY_PATH"};
    g_autofree char *boot = NULL;
    if (!g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL)) return NULL;
    GString *text = g_string_new("gpu " GRIDLENS_VERSION " ");
    g_string_append(text, boot);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i])) g_string_append_printf(text, "%s=%s\n", variables[i], getenv(variables[i]));
    glob_t devices = {0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &devices);
    for (size_t i = 0; i < devices.gl_pathc; i++) g_string_append(text, devices.gl_pathv[i]);
    globfree(&devices);
    return g_string_free(text, FALSE);
}

static void *identify(void *result)
{
    GpuIdentity *identity = result;
    g_autofree char *key = describe_machine(), *kept = key ? disk_cache_read(key) : NULL;
    char *rest = NULL;
    uint32_t architecture = kept ? (uint32_t)strtoul(kept, &rest, 10) : 0;
    if (architecture && *rest == ' ') {
        *identity = (GpuIdentity){intern_text(rest + 1), architecture};
        return identity;
    }
    g_auto(Error) absent = {0};
    const GpuDevice *device = gpu_device_open(&absent);
    if (!device) return identity;
    *identity = (GpuIdentity){device->name, device->capability};
    g_autofree char *entry = g_strdup_printf("%u %s", device->capability, device->name);
    if (key) disk_cache_write(key, entry);
    return identity;
}

static const GpuIdentity *gpu_identity(void)
{
    static GOnce once = G_ONCE_INIT;
    static GpuIdentity identity;
    return g_once(&once, identify, &identity);
}

uint32_t gpu_identity_architecture(void)
{
    return gpu_identity()->architecture;
}

const char *gpu_identity_name(void)
{
    return gpu_identity()->name;
}
