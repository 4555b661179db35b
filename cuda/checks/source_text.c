#include "cuda/checks/source_text.h"

#include <string.h>

#include "cuda/base/source_file.h"
#include "cuda/ir/debug_build.h"

enum { LARGEST_SOURCE = 16 << 20 };

// The text that was compiled, where that is kept: a lesson or a fix on trial is not on disk. NULL if it cannot be read.
static Blob *read_source(const Kernel *kernel, const char *path)
{
    DebugBuild *build = kernel->debug_build;
    Blob *kept = build && strcmp(debug_build_path(build), path) == 0 ? debug_build_source(build) : NULL;
    // CUDA from a script's string has #line directives, which point into the script.
    if (kept && !strstr((const char *)kept->data, "#line")) return blob_retain(kept);
    g_auto(Error) unreadable = {0};
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? source_file_read(path, LARGEST_SOURCE, &unreadable) : NULL;
}

char *source_text_of(const Kernel *kernel, SourceLine first, uint32_t last)
{
    GString *text = g_string_new(NULL);
    Blob *file = first.line && first.file < kernel->file_count ? read_source(kernel, kernel->files[first.file]) : NULL;
    const char *at = file ? (const char *)file->data : "";
    for (uint32_t line = 1; *at && line <= last; line++) {
        size_t length = strcspn(at, "\n");
        if (line >= first.line) {
            const char *comment = g_strstr_len(at, (gssize)length, "//");
            g_string_append_len(text, at, comment ? comment - at : (gssize)length);
            g_string_append_c(text, '\n');
        }
        at += length + (at[length] != 0);
    }
    blob_release(file);
    return g_string_free(text, FALSE);
}
