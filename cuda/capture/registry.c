#include "cuda/capture/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/capture/session.h"

void registry_release(Registry *registry)
{
    for (size_t i = 0; i < registry->symbols.count; i++) {
        free(registry->symbols.items[i].name);
        kernel_release(registry->symbols.items[i].kernel);
    }

    free(registry->symbols.items);
}

Symbol *registry_symbol_at(const Registry *registry, uint64_t host_address)
{
    for (size_t i = 0; host_address && i < registry->symbols.count; i++)
        if (registry->symbols.items[i].host_address == host_address) return &registry->symbols.items[i];
    return NULL;
}

Symbol *registry_variable(const Registry *registry, size_t file, const char *name)
{
    for (size_t i = 0; i < registry->symbols.count; i++) {
        Symbol *symbol = &registry->symbols.items[i];
        if (symbol->is_variable && symbol->file == file && strcmp(symbol->name, name) == 0) return symbol;
    }
    return NULL;
}

static Kernel *symbol_kernel(Session *session, Symbol *function)
{
    if (function->kernel) return function->kernel;
    const Executable *program = session->program;
    if (function->file == program->files.count || !program->files.items[function->file].ptx) {
        error_set(session->error, "the kernel %s comes from a library. Name its .cu file instead", function->name);
        return NULL;
    }
    SourceFile *file = &program->files.items[function->file];
    if (!file->module) file->module = module_parse(file->path, file->ptx, file->source, session->error);
    return function->kernel = file->module ? module_kernel(file->module, function->name, session->error) : NULL;
}

// Any kernel of its file knows a variable's initialiser.
static const Variable *declaration_of(Session *session, const Symbol *variable)
{
    for (size_t i = 0; i < session->registry.symbols.count; i++) {
        Symbol *symbol = &session->registry.symbols.items[i];
        const Kernel *kernel =
            !symbol->is_variable && symbol->file == variable->file ? symbol_kernel(session, symbol) : NULL;
        for (uint32_t k = 0; kernel && k < kernel->variable_count; k++)
            if (strcmp(kernel->variables[k].symbol, variable->name) == 0) return &kernel->variables[k];
        if (kernel) break;
    }
    return NULL;
}

static bool create_storage(Session *session, Symbol *variable, MemoryKind kind, uint64_t host_address)
{
    uint64_t address =
        memory_allocate(&session->memory, &session->child, kind, variable->size, host_address, &session->call.site);
    if (!address) return FAIL_NO_MEMORY(session->error);
    Allocation *storage = variable->storage = memory_find_window(&session->memory, address).allocation;
    const Variable *declared = declaration_of(session, variable);
    snprintf(storage->name, sizeof storage->name, "%s", declared ? declared->name : variable->name);
    storage->coverage.all = GIVEN_BY_HOST;
    Blob *contents = blob_create(variable->size, session->error);
    if (!contents) return false;
    if (declared && declared->initial_size)
        memcpy(contents->data, declared->initial, MIN(declared->initial_size, variable->size));
    allocation_adopt(storage, &session->child, contents);
    return true;
}

Allocation *symbol_storage(Session *session, Symbol *variable)
{
    return variable->storage || create_storage(session, variable, MEMORY_VARIABLE, 0) ? variable->storage : NULL;
}

// Takes over the symbol's name.
static Symbol *add(Session *session, Symbol symbol)
{
    if (symbol.name && LIST_PUSH(session->registry.symbols, symbol))
        return &session->registry.symbols.items[session->registry.symbols.count - 1];
    free(symbol.name);
    (void)FAIL_NO_MEMORY(session->error);
    return NULL;
}

Symbol *symbol_of_variable(Session *session, size_t file, const Variable *variable)
{
    Symbol *known = registry_variable(&session->registry, file, variable->symbol);
    if (known) return known;
    return add(session, (Symbol){file, strdup(variable->symbol), .is_variable = true, .size = variable->size});
}

// The words start with the file's number among the .cu files, from 1; the host address; the name and its length.
static Symbol *register_symbol(Session *session, const uint64_t *words)
{
    const Executable *program = session->program;
    size_t file = 0;
    for (uint64_t number = 0; file < program->files.count; file++)
        if (program->files.items[file].ptx && ++number == words[0]) break;
    char *name = calloc(words[3] + 1, 1);
    if (name) child_read(&session->child, words[2], name, words[3]);
    return add(session, (Symbol){file, name, .host_address = words[1]});
}

cudaError_t serve_register_function(Session *session, const uint64_t *words)
{
    return register_symbol(session, words) ? cudaSuccess : session_fail(session);
}

// Then the size, and whether it is __managed__, in which case the host address is that of its bytes.
cudaError_t serve_register_variable(Session *session, const uint64_t *words)
{
    Symbol *variable = register_symbol(session, words);
    if (!variable) return session_fail(session);
    variable->is_variable = true;
    variable->size = words[4];
    if (words[5] && !create_storage(session, variable, MEMORY_MANAGED_VARIABLE, words[1])) return session_fail(session);
    return cudaSuccess;
}

cudaError_t symbol_find_variable(Session *session, uint64_t host_address, Allocation **storage)
{
    Symbol *symbol = registry_symbol_at(&session->registry, host_address);
    if (!symbol || !symbol->is_variable) return cudaErrorInvalidSymbol;
    return (*storage = symbol_storage(session, symbol)) ? cudaSuccess : session_fail(session);
}

cudaError_t symbol_find_function(Session *session, uint64_t host_address, Symbol *function)
{
    Symbol *symbol = registry_symbol_at(&session->registry, host_address);
    if (!symbol || symbol->is_variable) return cudaErrorInvalidDeviceFunction;
    if (!symbol_kernel(session, symbol)) return session_fail(session);
    *function = *symbol;
    return cudaSuccess;
}

cudaError_t serve_symbol_address(Session *session, const uint64_t *words)
{
    Allocation *storage = NULL;
    cudaError_t status = symbol_find_variable(session, words[1], &storage);
    if (!storage) return status;
    return GIVE(session, words[0], uint64_t,
                storage->host_address ? storage->host_address : window_address(storage->window));
}

cudaError_t serve_symbol_size(Session *session, const uint64_t *words)
{
    const Symbol *symbol = registry_symbol_at(&session->registry, words[1]);
    return symbol && symbol->is_variable ? GIVE(session, words[0], size_t, symbol->size) : cudaErrorInvalidSymbol;
}
