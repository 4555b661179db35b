#include "cuda/ptx/addresses.h"

#include "cuda/compile/demangle.h"

// The symbol of an unnamed namespace differs from one compile to the next. Only the end of a destructor's symbol tells
// it from the other destructors of its class. A string's symbol is only a number, so its size counts too.
static char *identity(Span symbol, uint64_t size)
{
    g_autofree char *name = demangle_symbol(symbol);
    int tail = (int)MIN(symbol.length, strlen("D0Ev"));
    return g_strdup_printf("%s %.*s %" G_GUINT64_FORMAT, name, tail, span_end(symbol) - tail, size);
}

// Finds `wanted`, and frees it. No place is found twice.
static bool claim(GPtrArray *identities, char *wanted, guint *place)
{
    bool found = g_ptr_array_find_with_equal_func(identities, wanted, g_str_equal, place);
    if (found) *(char *)identities->pdata[*place] = '\0';
    g_free(wanted);
    return found;
}

static void copy_function_addresses(Module *module, const Module *model)
{
    g_autoptr(GPtrArray) identities = g_ptr_array_new_with_free_func(g_free);
    Function *own = (Function *)module->functions->data;
    for (guint i = 0; i < module->functions->len; i++) {
        g_ptr_array_add(identities, identity(own[i].name, 0));
        own[i].address = function_address(model->functions->len + i);
    }
    for (guint i = 0, twin; i < model->functions->len; i++) {
        const Function *function = &g_array_index(model->functions, Function, i);
        if (claim(identities, identity(function->name, 0), &twin)) own[twin].address = function->address;
    }
}

static void append_variable(Module *module, Declaration variable)
{
    name_table_put(module->names, VARIABLE_NAMES, variable.name.text, module->variables->len);
    g_array_append_val(module->variables, variable);
}

// Variables get their windows in order. One that only the model has is kept, empty, to hold its place.
static void copy_variable_order(Module *module, const Module *model)
{
    g_autoptr(GPtrArray) identities = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) declared = g_steal_pointer(&module->variables);
    const Declaration *own = (Declaration *)declared->data;
    module->variables = g_array_new(FALSE, FALSE, sizeof(Declaration));
    for (guint i = 0; i < declared->len; i++) g_ptr_array_add(identities, identity(own[i].name.text, own[i].size));
    for (guint i = 0, twin; i < model->variables->len; i++) {
        Declaration variable = g_array_index(model->variables, Declaration, i);
        variable.initializer.kind = TOKEN_END;
        if (claim(identities, identity(variable.name.text, variable.size), &twin))
            append_variable(module, own[twin]);
        else
            g_array_append_val(module->variables, variable);
    }
    for (guint i = 0; i < declared->len; i++)
        if (*(char *)identities->pdata[i]) append_variable(module, own[i]);
}

void addresses_copy(Module *module, const Module *model)
{
    copy_function_addresses(module, model);
    copy_variable_order(module, model);
}
