#include "cuda/ptx/module.h"

#include <stdlib.h>

#include "cuda/base/limits.h"
#include "cuda/base/text.h"
#include "cuda/compile/debug_compile.h"
#include "cuda/compile/demangle.h"
#include "cuda/compile/notes.h"
#include "cuda/compile/paths.h"
#include "cuda/ptx/addresses.h"
#include "cuda/ptx/entries.h"
#include "cuda/ptx/entry.h"
#include "cuda/ptx/fields.h"
#include "cuda/ptx/signature.h"

// The compiler writes a full path for the user's file. The one with the longest ending in common is taken to be it.
static void recognize_own_file(Module *module)
{
    const char **best = NULL;
    size_t most = 0;
    char *full = absolute_path(module->path);
    for (size_t i = 0; module->source && i < module->files->len; i++) {
        size_t shared = shared_path_ending(g_array_index(module->files, const char *, i), full ? full : module->path);
        if (shared <= most) continue;
        most = shared;
        best = &g_array_index(module->files, const char *, i);
    }
    free(full);
    if (best) *best = module->path;
}

static bool fill_module(Module *module, const char *path, Error *error)
{
    if (module->ptx->size > LIMIT_SOURCE_BYTES)
        return FAIL(error, "the PTX of %s has %s bytes, and the limit is %s", path, grouped(module->ptx->size).text,
                    grouped(LIMIT_SOURCE_BYTES).text);
    module->path = arena_format(&module->arena, "%s", path);
    module->label = module->source ? arena_format(&module->arena, "the PTX of %s", path) : module->path;
    if (!outline_parse(module, error)) return false;
    recognize_own_file(module);
    module->has_heap = ptx_uses_heap(module->ptx);
    return true;
}

static Module *module_outlined(const char *path, Blob *ptx, Blob *source, Error *error)
{
    Module *module = g_new0(Module, 1);
    module->functions = g_array_new(FALSE, FALSE, sizeof(Function));
    module->variables = g_array_new(FALSE, FALSE, sizeof(Declaration));
    module->files = g_array_new(FALSE, FALSE, sizeof(const char *));
    module->entries = g_array_new(FALSE, FALSE, sizeof(PtxEntry));
    module->names = name_table_new();
    module->notes = g_ptr_array_new_with_free_func(g_free);
    module->header_folders = g_ptr_array_new_with_free_func(g_free);
    module->ptx = blob_retain(ptx);
    module->source = source == ptx ? NULL : blob_retain(source);
    if (fill_module(module, path, error)) return module;
    module_free(module);
    return NULL;
}

Module *module_parse(const char *path, Blob *ptx, Blob *source, Error *error)
{
    Module *module = module_outlined(path, ptx, source, error);
    if (!module) return NULL;
    entries_list(module, NULL);
    entries_attach_debug_info(module, module);
    if (debug_sections_exist(&module->debug_sections)) module->debug_build = debug_build_of_ptx(path, source, ptx);
    return module;
}

void module_set_debug_build(Module *module, DebugBuild *build)
{
    debug_build_release(module->debug_build);
    module->debug_build = build;
}

bool ptx_uses_heap(const Blob *ptx)
{
    g_auto(Error) malformed = {0};
    for (const char *at = (const char *)ptx->data; (at = strstr(at, ".extern")); at++) {
        Lexer lexer = lexer_start("", ptx, &malformed);
        lexer.token.text = (Span){at, 0};
        lexer_take(&lexer);
        if (!lexer_accept(&lexer, ".extern") || !lexer_accept(&lexer, ".func")) continue;
        if (lexer_sees(&lexer, "(")) lexer_skip_past(&lexer, ")");
        if (span_among(lexer.token.text, HEAP_FUNCTIONS, ' ')) return true;
    }
    return false;
}

void module_give_heap(Module *module)
{
    module->has_heap = true;
}

void module_free(Module *module)
{
    if (!module) return;
    blob_release(module->ptx);
    blob_release(module->source);
    g_array_unref(module->functions);
    g_array_unref(module->variables);
    g_array_unref(module->files);
    g_array_unref(module->entries);
    g_ptr_array_unref(module->notes);
    g_ptr_array_unref(module->header_folders);
    g_hash_table_unref(module->names);
    debug_build_release(module->debug_build);
    arena_free(module->arena);
    g_free(module);
}

size_t module_entry_count(const Module *module)
{
    return module->own_entry_count;
}

const char *module_entry_name(const Module *module, size_t index)
{
    return g_array_index(module->entries, PtxEntry, index).choice;
}

const GPtrArray *module_notes(const Module *module)
{
    return module->notes;
}

const GPtrArray *module_header_folders(const Module *module)
{
    return module->header_folders;
}

bool module_has_entry(const Module *module, const char *entry)
{
    g_auto(Error) ignored = {0};
    return entries_find(module, entry, &ignored);
}

bool module_entry_is_guessed(const Module *module, const char *entry)
{
    g_auto(Error) ignored = {0};
    const PtxEntry *found = entries_find(module, entry, &ignored);
    return found && found->is_guessed;
}

Kernel *module_kernel(const Module *module, const char *entry, Error *error)
{
    const PtxEntry *found = entries_find(module, entry, error);
    if (found && found->failure) error_set(error, "%s", found->failure);
    return found && !found->failure ? entry_lower(module, found, error) : NULL;
}

// Only a kernel that has been lowered tells what its declaration says of an unmangled symbol's parameters.
static bool lacks_types(const Module *module, const PtxEntry *entry)
{
    if (entry->failure || signature_tells_all_types(entry)) return false;
    g_auto(Error) refusal = {0};
    Kernel *kernel = entry_lower(module, entry, &refusal);
    bool lacks = false;
    for (uint32_t i = 0; kernel && !kernel->refusal && i < kernel->parameter_count; i++)
        lacks |= parameter_lacks_type(&kernel->parameters[i]);
    kernel_release(kernel);
    return lacks;
}

static void add_debug_info(Module *module, Compilation *compilation)
{
    bool needed = compilation->debug_ptx;
    for (size_t i = 0; i < module->own_entry_count && !needed; i++)
        needed = lacks_types(module, &g_array_index(module->entries, PtxEntry, i));
    Blob *ptx = needed ? compilation_debug_ptx(compilation) : NULL;
    g_auto(Error) ignored = {0}; // the types then stay unknown
    Module *described = ptx ? module_outlined(module->path, ptx, NULL, &ignored) : NULL;
    if (described) entries_attach_debug_info(module, described);
    module_free(described);
}

static void list_header_folders(Module *module, const GPtrArray *replaced)
{
    for (guint i = 0; i < replaced->len; i++) {
        const ReplacedHeader *header = replaced->pdata[i];
        if (header->path && g_str_has_suffix(header->path, header->name))
            g_ptr_array_add(module->header_folders,
                            g_strndup(header->path, strlen(header->path) - strlen(header->name)));
    }
}

Module *module_compile(const char *path, Blob *source, const CompileOptions *options, Error *error)
{
    g_auto(Compilation) compilation = {0};
    if (!compile_source(path, source, options, &compilation, error)) {
        g_autofree char *advice = compilation_advice(&compilation);
        error_append(error, "%s", advice);
        return NULL;
    }
    Module *module = module_outlined(path, compilation.ptx, source, error);
    if (!module) return NULL;
    module->untried = compilation.untried;
    if (options && options->entry) module->wanted = arena_format(&module->arena, "%s", options->entry);
    g_ptr_array_extend_and_steal(module->notes, compilation_notes(&compilation));
    list_header_folders(module, compilation.replaced_headers);
    entries_list(module, &compilation);
    add_debug_info(module, &compilation);
    module->debug_build = compilation.debug_ptx
                              ? debug_build_of_ptx(path, source, compilation.debug_ptx)
                              : debug_build_of_job(&compilation.job, g_steal_pointer(&compilation.spares), source);
    if (!options || !was_cancelled(options->cancel)) return module;
    error_set(error, "cancelled"); // and what was cut short must not be kept
    module_free(module);
    return NULL;
}

// By signature, since the symbol of an unnamed namespace differs from one compile to the next.
Kernel *kernel_with_debug_info(const Kernel *kernel, const atomic_bool *cancel, Error *error)
{
    DebugBuild *build = kernel->debug_build;
    Blob *ptx = debug_build_ptx(build, cancel, error);
    Module *module = ptx ? module_outlined(debug_build_path(build), ptx, debug_build_source(build), error) : NULL;
    Module *model = module ? module_outlined(module->path, kernel->ptx, NULL, error) : NULL;
    if (!model) {
        module_free(module);
        return NULL;
    }
    module->has_heap |= kernel->has_heap;
    addresses_copy(module, model);
    entries_list(module, NULL);
    g_autofree char *signature = demangle_symbol(span_of(kernel->symbol));
    const PtxEntry *entry = entries_find(module, signature, error);
    Kernel *described = entry ? entry_lower_with_map(module, entry, error) : NULL;
    module_free(module);
    module_free(model);
    if (!described || kernel_runnable(described, error)) return described;
    kernel_release(described);
    return NULL;
}
