#include "tests/support/ptx.h"

#include <string.h>

Blob *blob_of_text(const char *text)
{
    g_auto(Error) error = {0};
    Blob *blob = blob_copy_of(text, strlen(text), &error);
    assert_succeeds(blob, &error);
    return blob;
}

Kernel *kernel_of_text(const char *ptx, const char *source, const char *entry, Error *error)
{
    Blob *ptx_blob = blob_of_text(ptx), *source_blob = source ? blob_of_text(source) : NULL;
    Module *module = module_parse(source ? "test.cu" : "test.ptx", ptx_blob, source_blob, error);
    Kernel *kernel = module ? module_kernel(module, entry, error) : NULL;
    module_free(module);
    blob_release(ptx_blob);
    blob_release(source_blob);
    return kernel;
}

void require_part(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part)) return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "NULL");
    _fail(file, line);
}
