#include "cuda/explain/thread_state.h"

ThreadState thread_state_start(const KernelOutline *outline, const Launch *launch, uint32_t thread)
{
    uint32_t count = outline->map->variable_count, bytes = outline->kernel->local_bytes;
    return (ThreadState){outline,
                         launch,
                         launch_place(launch, thread),
                         g_new0(uint64_t, count),
                         g_new0(const DebugType *, count),
                         g_malloc0(bytes),
                         g_malloc0(bytes)};
}

void thread_state_clear(ThreadState *state)
{
    g_free(state->bits);
    g_free((void *)state->types);
    g_free(state->local);
    g_free(state->local_known);
}

static const Variable *variable_holding(const ThreadState *state, uint64_t address, uint64_t size)
{
    const Variable *variable = small_variable_at(state->outline->kernel, address);
    uint64_t offset = variable ? address - variable->address : 0;
    return variable && size && offset <= variable->size && size <= variable->size - offset ? variable : NULL;
}

void thread_state_store(ThreadState *state, uint64_t address, const uint8_t *bytes, uint32_t size)
{
    const Variable *variable = variable_holding(state, address, size);
    if (!variable || variable->space != SPACE_LOCAL) return;
    uint64_t place = variable->place + address - variable->address;
    memcpy(state->local + place, bytes, size);
    memset(state->local_known + place, 1, size);
}

static TypedBytes value_at(const ThreadState *state, uint64_t address, const DebugType *type)
{
    const Variable *variable = variable_holding(state, address, debug_type_size(type));
    if (!variable || (variable->space != SPACE_LOCAL && variable->space != SPACE_PARAM)) return (TypedBytes){0};
    uint64_t offset = address - variable->address;
    if (variable->space == SPACE_PARAM) return (TypedBytes){type, state->launch->arguments + offset, NULL};
    return typed_bytes_part((TypedBytes){NULL, state->local, state->local_known}, type, variable->place + offset);
}

static TypedBytes pointed_to(const ThreadState *state, TypedBytes pointer)
{
    uint64_t address;
    memcpy(&address, pointer.bytes, sizeof address);
    return value_at(state, address, debug_type_unaliased(pointer.type)->target);
}

static TypedBytes referred_to(const ThreadState *state, TypedBytes value)
{
    if (!value.type || !debug_type_unaliased(value.type)->is_reference) return value;
    TypedBytes target = pointed_to(state, value);
    return target.type ? target : value;
}

TypedBytes thread_state_variable(const ThreadState *state, uint32_t variable)
{
    const SourceVariable *declared = &state->outline->map->variables[variable];
    if (declared->held == HELD_IN_MEMORY) return referred_to(state, value_at(state, declared->bits, declared->type));
    const uint64_t *bits = declared->held == HELD_AS_CONSTANT ? &declared->bits
                           : state->types[variable]           ? &state->bits[variable]
                                                              : NULL;
    const DebugType *type = state->types[variable] ? state->types[variable] : declared->type;
    if (!bits || debug_type_size(type) > sizeof *bits) return (TypedBytes){0};
    return referred_to(state, (TypedBytes){type, (const uint8_t *)bits, NULL});
}

// Members with no name are base classes, and structs or unions whose own members count as the outer one's.
static TypedBytes find_member(TypedBytes whole, Span name, int depth)
{
    const DebugType *type = debug_type_unaliased(whole.type);
    for (const DebugMember *member = type->members; member < type->members + type->member_count; member++) {
        if (member->is_bit_field || member->offset > type->size ||
            debug_type_size(member->type) > type->size - member->offset)
            continue;
        TypedBytes part = typed_bytes_part(whole, member->type, member->offset);
        if (span_is(name, member->name)) return part;
        if (!*member->name && depth && (part = find_member(part, name, depth - 1)).type) return part;
    }
    return (TypedBytes){0};
}

TypedBytes thread_state_member(const ThreadState *state, TypedBytes whole, Span name)
{
    enum { DEEPEST_BASE = 4 };
    if (whole.type && debug_type_unaliased(whole.type)->kind == DEBUG_POINTER) whole = pointed_to(state, whole);
    return whole.type ? referred_to(state, find_member(whole, name, DEEPEST_BASE)) : whole;
}

bool variable_is_in_scope(const SourceVariable *variable, uint32_t call, uint32_t instruction)
{
    return (variable->call == call || variable->call == NO_CALL) && range_has_instruction(variable->scope, instruction);
}

static uint32_t find_variable(const ThreadState *state, Span name, uint32_t instruction, uint32_t last_line)
{
    const KernelOutline *outline = state->outline;
    uint32_t call = outline->regions[outline->instructions[instruction].region].call, found = NO_VARIABLE,
             least = UINT32_MAX;
    for (uint32_t i = 0; i < outline->map->variable_count; i++) {
        const SourceVariable *variable = &outline->map->variables[i];
        uint32_t length = variable->call == NO_CALL ? UINT32_MAX - 1 : variable->scope.end - variable->scope.first;
        if (length > least || !variable_is_in_scope(variable, call, instruction) || !span_is(name, variable->name) ||
            (variable->call != NO_CALL && variable->line > last_line))
            continue;
        found = i;
        least = length;
    }
    return found;
}

static TypedBytes built_in(const ThreadState *state, Span name)
{
    static const DebugType side = {DEBUG_SCALAR, .name = "unsigned", .size = sizeof(uint32_t), .scalar = TYPE_U32};
    static const DebugMember sides[] = {
        {"x", &side, .offset = 0}, {"y", &side, .offset = 4}, {"z", &side, .offset = 8}};
    static const DebugType dim3 = {DEBUG_STRUCT, .name = "dim3", .size = sizeof(Dim3), .members = sides,
                                   .member_count = COUNT_OF(sides)};
    static const uint32_t warp_size = WARP_SIZE;
    if (span_is(name, "warpSize")) return (TypedBytes){&side, (const uint8_t *)&warp_size, NULL};
    const Dim3 *value = span_is(name, "threadIdx")  ? &state->place.thread
                        : span_is(name, "blockIdx") ? &state->place.block
                        : span_is(name, "blockDim") ? &state->launch->block
                        : span_is(name, "gridDim")  ? &state->launch->grid
                                                    : NULL;
    return (TypedBytes){value ? &dim3 : NULL, (const uint8_t *)value, NULL};
}

TypedBytes thread_state_name(const ThreadState *state, Span name, uint32_t instruction, uint32_t last_line,
                             uint32_t *variable)
{
    *variable = NO_VARIABLE;
    TypedBytes index = built_in(state, name);
    if (index.type) return index;
    *variable = find_variable(state, name, instruction, last_line);
    if (*variable != NO_VARIABLE) return thread_state_variable(state, *variable);
    uint32_t object = find_variable(state, span_of("this"), instruction, last_line);
    return object == NO_VARIABLE ? (TypedBytes){0}
                                 : thread_state_member(state, thread_state_variable(state, object), name);
}
