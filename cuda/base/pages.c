#include "cuda/base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "cuda/base/util.h"

enum { WORTH_MAPPING = 1 << 17 };

void *pages_allocate(size_t size)
{
    if (size < WORTH_MAPPING) return calloc(1, MAX(size, 1));
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_HUGEPAGE); // page faults would otherwise cost more than a simple kernel
    return pages;
}

void pages_free(void *pages, size_t size)
{
    if (size < WORTH_MAPPING)
        free(pages);
    else if (pages)
        munmap(pages, size);
}
