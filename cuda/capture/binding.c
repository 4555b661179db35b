#include "cuda/capture/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/text.h"

enum { SCANNED_VARIABLE_BYTES = 1 << 16, STRUCT_PADDING_BYTES = 16 };

static bool may_hold_pointers(PtxType scalar)
{
    return scalar == TYPE_NONE || scalar == TYPE_U64 || scalar == TYPE_S64 || scalar == TYPE_B64;
}

bool next_pointer(const Launch *launch, const Parameter *parameter, uint32_t *offset, uint64_t *pointer)
{
    bool possible = parameter->pointer || may_hold_pointers(parameter->scalar);
    if (!possible || *offset + sizeof *pointer > parameter->size) return false;
    memcpy(pointer, launch->arguments + parameter->offset + *offset, sizeof *pointer);
    *offset += sizeof *pointer;
    return true;
}

static void name_buffer(Launch *launch, Buffer *buffer, const char *name)
{
    char unique[NAME_CAPACITY];
    snprintf(unique, sizeof unique, "%s", name);
    for (int n = 2; launch_buffer_named(launch, unique) != NO_BUFFER; n++)
        snprintf(unique, sizeof unique, "%.50s_%d", name, n);
    memcpy(buffer->name, unique, sizeof unique);
}

// `parameter` is NULL for a pointer that is not one itself.
static bool reach(Session *session, Binding *binding, Allocation *allocation, const char *name,
                  const Parameter *parameter)
{
    Launch *launch = &binding->record->launch;
    uint32_t index = launch_buffer_at(launch, window_address(allocation->window));
    if (index == NO_BUFFER) {
        if (launch->buffer_count == LIMIT_BUFFERS) return binding->overflowed = true;
        if (!allocation_fetch(allocation, &session->child, session->error)) return false;
        index = launch->buffer_count;
        Buffer *buffer = &launch->buffers[index];
        name_buffer(launch, buffer, name);
        buffer->window = allocation->window;
        buffer->contents = blob_retain(allocation->contents);
        launch->buffer_count++;
        binding->allocations[index] = allocation;
        binding->outlines[index] =
            (Outline){.size = allocation->size, .rows = allocation->rows, .pool = allocation->pool};
        if (parameter)
            binding->outlines[index].scalar = parameter->scalar, binding->outlines[index].count = parameter->count;
        if (!memory_is_variable(allocation->kind)) memcpy(allocation->name, buffer->name, sizeof buffer->name);
    }
    if (parameter && parameter->stored) launch->buffers[index].must_be_filled = true; // so that its holes are measured
    return true;
}

static bool reach_from_parameter(Session *session, Binding *binding, uint32_t number)
{
    Launch *launch = &binding->record->launch;
    const Parameter *parameter = &launch->kernel->parameters[number];
    char name[NAME_CAPACITY];
    if (*parameter->name)
        snprintf(name, sizeof name, "%s", parameter->name);
    else
        snprintf(name, sizeof name, "argument%u", number + 1);
    uint64_t pointer;
    for (uint32_t end = 0; next_pointer(launch, parameter, &end, &pointer);) {
        Place place = memory_find(&session->memory, pointer);
        if (!place.allocation || place.allocation->freed) continue;
        pointer = place_address(place); // registered memory may be passed by its host address
        memcpy(launch->arguments + parameter->offset + end - sizeof pointer, &pointer, sizeof pointer);
        if (!reach(session, binding, place.allocation, name, parameter->pointer ? parameter : NULL)) return false;
    }
    return true;
}

// A number that only looks like a pointer costs no more than an unused buffer.
static bool reach_from_bytes(Session *session, Binding *binding, const Blob *bytes, const char *holder)
{
    const uint64_t *words = (const uint64_t *)bytes->data;
    uint32_t previous = 0;
    for (size_t i = 0; i < bytes->size / sizeof *words; i++) {
        if (words[i] >> 53 || !window_of(words[i]) || window_of(words[i]) == previous) continue;
        Place place = memory_find_window(&session->memory, words[i]);
        if (!place.allocation || place.allocation->freed || (uint64_t)place.offset >= place.allocation->size) continue;
        previous = place.allocation->window;
        char name[NAME_CAPACITY];
        snprintf(name, sizeof name, bytes->size > sizeof *words ? "%.40s_%zu" : "%.40s", holder, i);
        if (!reach(session, binding, place.allocation, name, NULL)) return false;
    }
    return true;
}

static bool outlives_launch(const Variable *variable)
{
    return variable->size && (variable->space == SPACE_GLOBAL || variable->space == SPACE_CONST);
}

static bool gather_variables(Session *session, Binding *binding)
{
    Launch *launch = &binding->record->launch;
    for (uint32_t i = 0; i < launch->kernel->variable_count; i++) {
        const Variable *variable = &launch->kernel->variables[i];
        const Symbol *symbol =
            outlives_launch(variable) ? registry_variable(&session->registry, binding->file, variable->symbol) : NULL;
        if (!symbol || !symbol->storage) continue;
        if (launch->variable_count == LAUNCH_MAX_VARIABLES)
            return FAIL(
                session->error,
                "the program has changed more than the limit of %d __device__ and __constant__ variables in one file",
                LAUNCH_MAX_VARIABLES);
        if (!allocation_fetch(symbol->storage, &session->child, session->error)) return false;
        Blob *contents = symbol->storage->contents;
        launch->variables[launch->variable_count++] = (VariableContents){i, blob_retain(contents)};
        if (contents->size <= SCANNED_VARIABLE_BYTES && !reach_from_bytes(session, binding, contents, variable->name))
            return false;
    }
    return true;
}

bool binding_gather(Session *session, Binding *binding)
{
    Launch *launch = &binding->record->launch;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++)
        if (!reach_from_parameter(session, binding, i)) return false;
    if (!gather_variables(session, binding)) return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++) { // which grows meanwhile
        const Buffer *buffer = &launch->buffers[i];
        if (buffer->contents && may_hold_pointers(binding->outlines[i].scalar) &&
            !reach_from_bytes(session, binding, buffer->contents, buffer->name))
            return false;
    }
    return true;
}

static bool is_as_it_started(const Launch *launch, uint32_t index, const Blob *result)
{
    const Variable *variable = &launch->kernel->variables[index];
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable == index)
            return memcmp(launch->variables[i].contents->data, result->data, result->size) == 0;
    for (size_t i = 0; i < result->size; i++)
        if (result->data[i] != (i < variable->initial_size ? variable->initial[i] : 0)) return false;
    return true;
}

static bool scatter_variable(Session *session, const Binding *binding, uint32_t index)
{
    const Launch *launch = &binding->record->launch;
    const Variable *variable = &launch->kernel->variables[index];
    Blob *result = blob_create(variable->size, session->error);
    bool read = result && tracer_read_variable(session->options->tracer, index, result->data, session->error);
    if (!read || is_as_it_started(launch, index, result)) {
        blob_release(result);
        return read;
    }
    session->settled = false;
    Symbol *symbol = symbol_of_variable(session, binding->file, variable);
    Allocation *storage = symbol ? symbol_storage(session, symbol) : NULL;
    if (storage)
        allocation_adopt(storage, &session->child, result);
    else
        blob_release(result);
    return storage != NULL;
}

static bool scatter_contents(Session *session, const Binding *binding, uint32_t index)
{
    Allocation *allocation = binding->allocations[index];
    const Buffer *buffer = &binding->record->launch.buffers[index];
    Blob *result = blob_create(allocation->size, session->error);
    if (!result || !tracer_read_buffer(session->options->tracer, index, result->data, session->error)) {
        blob_release(result);
        return false;
    }
    uint64_t seen = shape_bytes(&buffer->shape); // an allocation may end with part of an element
    if (buffer->contents) memcpy(result->data + seen, buffer->contents->data + seen, allocation->size - seen);
    if (allocation_adopt(allocation, &session->child, result)) session->settled = false;
    return true;
}

static bool scatter_coverage(Session *session, const Binding *binding, uint32_t index)
{
    Coverage *coverage = &binding->allocations[index]->coverage;
    if (!coverage->givers && coverage->all == GIVEN_BY_KERNEL) return true;
    if (!binding->record->trace.buffers[index].marked[MARK_UNWRITTEN].count)
        return coverage_set(coverage, 0, coverage->size, GIVEN_BY_KERNEL);
    uint32_t cell_shift;
    Blob *owners = tracer_read_owners(session->options->tracer, index, &cell_shift, session->error);
    bool added = owners && (coverage_add_owners(coverage, owners, cell_shift) || FAIL_NO_MEMORY(session->error));
    blob_release(owners);
    return added;
}

// A launch that was meant to store, and never did, answers for a buffer that is still wholly undefined.
static void note_writer(const Binding *binding, uint32_t index)
{
    Record *record = binding->record;
    Allocation *allocation = binding->allocations[index];
    const Coverage *coverage = &allocation->coverage;
    bool stored = record->trace.tally.touched[ACCESS_STORE] >> index & 1;
    bool neglected = record->launch.buffers[index].must_be_filled && !coverage->givers && coverage->all == GIVEN_NEVER;
    if (!coverage->givers && coverage->all == GIVEN_BY_KERNEL)
        allocation_set_writer(allocation, NULL, 0);
    else if (stored || neglected)
        allocation_set_writer(allocation, trace_is_complete(&record->trace) ? record : NULL, index);
    allocation->holds_structs = binding->outlines[index].scalar == TYPE_NONE;
}

bool binding_scatter(Session *session, const Binding *binding)
{
    const Launch *launch = &binding->record->launch;
    const uint32_t *touched = binding->record->trace.tally.touched;
    uint32_t written = touched[ACCESS_STORE] | touched[ACCESS_ATOMIC]; // the bit after the buffers' is the variables'
    session->settled = true;
    for (uint32_t i = launch->kernel->small_variable_count;
         (written >> NO_BUFFER & 1) && i < launch->kernel->variable_count; i++)
        if (outlives_launch(&launch->kernel->variables[i]) && !scatter_variable(session, binding, i)) return false;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if ((written >> i & 1) && !(scatter_contents(session, binding, i) && scatter_coverage(session, binding, i)))
            return false;
        note_writer(binding, i);
    }
    return true;
}

void session_judge(Session *session, Allocation *allocation, Rectangle area, const Site *copy)
{
    Record *writer = allocation->writer;
    if (!writer) return;
    Holes *known = &writer->program.holes[allocation->writer_buffer];
    if (known->undefined) return;
    Holes holes = coverage_holes(&allocation->coverage, &writer->launch.buffers[allocation->writer_buffer].shape, area,
                                 allocation->holds_structs ? STRUCT_PADDING_BYTES : 0);
    if (!holes.count || (known->count && !holes.undefined)) return;
    if (copy) holes.copy_line = executable_line(session->program, copy).line;
    *known = holes;
    if (!journal_revise(&session->journal, writer, session->error)) session_fail(session);
}
