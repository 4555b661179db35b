#include "cuda/gpu/ptx_header.h"

#include <stdlib.h>
#include <string.h>

bool ptx_header_read(const char *ptx, PtxHeader *header)
{
    const char *version = strstr(ptx, ".version");
    const char *target = version ? strstr(version, "sm_") : NULL;
    if (!target) return false;
    char *rest;
    header->version = (uint32_t)strtoul(version + strlen(".version"), &rest, 10) * 10;
    header->version += (uint32_t)strtoul(rest + 1, NULL, 10);
    header->target = (uint32_t)strtoul(target + strlen("sm_"), &rest, 10);
    header->rest = rest + strspn(rest, "af");
    return true;
}

char *ptx_header_text(uint32_t version, uint32_t target)
{
    return g_strdup_printf(".version %u.%u\n.target sm_%u", version / 10, version % 10, target);
}
