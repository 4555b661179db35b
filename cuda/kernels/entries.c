#include "cuda/kernels/entries.h"

#include <string.h>

#include "cuda/base/embedded.h"
#include "cuda/ptx/module.h"

// A `.loc` loses its call site, since the innermost line is the one that shows an access, and a `.file` its folders,
// which are those of the machine that built the program.
static void copy_line(GString *to, const char *line, const char *end)
{
    if (strncmp(line, "\t.loc", 5) == 0) end = line + strcspn(line, ",\n");
    const char *slash = strncmp(line, "\t.file", 6) == 0 ? memrchr(line, '/', (size_t)(end - line)) : NULL;
    if (slash) {
        g_string_append_len(to, line, (gssize)strcspn(line, "\"") + 1);
        line = slash + 1;
    }
    g_string_append_len(to, line, end - line);
    g_string_append_c(to, '\n');
}

// From `first` up to the line that starts `until`, which begins with a newline.
static void copy_lines(GString *to, const char *first, const char *until)
{
    for (const char *line = first, *end; (end = strchr(line, '\n')); line = end + 1) {
        copy_line(to, line, end);
        if (strncmp(end, until, strlen(until)) == 0) break;
    }
}

// A module of one entry: parsing, or compiling for a GPU, all hundred would take a hundred times as long.
static Blob *cut_out(const char *operation, const char *entry, Error *error)
{
    g_autofree char *name = g_strdup_printf("kernels/%s.ptx", operation);
    g_autofree char *heading = g_strdup_printf(".visible .entry %s(", entry);
    const EmbeddedFile *module = embedded_file(name);
    const char *start = module ? strstr(module->data, heading) : NULL;
    const char *files = start ? strstr(start, "\t.file") : NULL;
    if (!files) {
        error_set(error, "this build lacks the entry %s of the built-in kernel %s", entry, operation);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    copy_lines(text, module->data, "\n.visible .entry");
    copy_lines(text, start, "\n}");
    g_string_append(text, "}\n");
    copy_lines(text, files, "\n\t.section");
    return blob_copy_of(text->str, text->len, error);
}

static Kernel *load(const char *operation, const char *entry, Error *error)
{
    Blob *ptx = cut_out(operation, entry, error);
    Module *module = ptx ? module_parse("mappings.cu", ptx, NULL, error) : NULL;
    Kernel *kernel = module ? module_kernel(module, NULL, error) : NULL;
    if (module) module_free(module);
    blob_release(ptx);
    if (kernel) kernel->name = operation;
    return kernel;
}

Kernel *builtin_entry(const char *operation, const char *entry, Error *error)
{
    static GMutex mutex;
    static GHashTable *loaded; // from "operation entry" to its Kernel
    g_autofree char *key = g_strjoin(" ", operation, entry, NULL);
    g_mutex_lock(&mutex);
    if (!loaded) loaded = g_hash_table_new(g_str_hash, g_str_equal);
    Kernel *kernel = g_hash_table_lookup(loaded, key);
    if (!kernel) {
        kernel = load(operation, entry, error);
        if (kernel) g_hash_table_insert(loaded, g_strdup(key), kernel);
    }
    g_mutex_unlock(&mutex);
    return kernel_retain(kernel);
}
