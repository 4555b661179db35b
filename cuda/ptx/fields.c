// A type is walked down to its leaves, through members, base classes and arrays. A union stands for its largest member.
// What a pointer points to is walked the same way: leaves of one type with no gaps between them are its channels.
#include "cuda/ptx/fields.h"

#include "cuda/base/limits.h"
#include "cuda/ir/pointers.h"

enum { DEEPEST_TYPE = 32, MOST_STEPS = 4 * LIMIT_ARGUMENT_BYTES, MOST_LIKE_MEMBERS = 64 };

typedef struct {
    char *name;
    const DebugType *type;
    uint64_t offset;
    PtxType scalar; // TYPE_NONE for a pointer
} TypeLeaf;

typedef struct {
    GArray *leaves; // of TypeLeaf
    GString *name;
    uint64_t size, end; // of the whole, and of the latest leaf
    uint32_t steps_left;
} TypeWalk;

static bool walk_type(TypeWalk *walk, const DebugType *declared, uint64_t offset, int depth);

static bool walk_members(TypeWalk *walk, const DebugType *type, uint64_t offset, int depth)
{
    const DebugMember *first = type->members, *end = first + type->member_count;
    if (type->kind == DEBUG_UNION && first < end) {
        for (const DebugMember *other = first + 1; other < end; other++)
            if (debug_type_size(other->type) > debug_type_size(first->type)) first = other;
        end = first + 1;
    }
    size_t length = walk->name->len;
    for (const DebugMember *member = first; member < end; member++) {
        if (*member->name) g_string_append_printf(walk->name, "%s%.200s", length ? "." : "", member->name);
        if (member->is_bit_field || member->offset > walk->size ||
            !walk_type(walk, member->type, offset + member->offset, depth + 1))
            return false;
        g_string_truncate(walk->name, length);
    }
    return true;
}

static bool walk_items(TypeWalk *walk, const DebugType *array, uint64_t offset, int depth)
{
    size_t length = walk->name->len;
    for (uint32_t i = 0; i < array->length; i++) {
        g_string_append_printf(walk->name, "[%u]", i);
        if (!walk_type(walk, array->target, offset + i * debug_type_size(array->target), depth + 1)) return false;
        g_string_truncate(walk->name, length);
    }
    return true;
}

static bool walk_type(TypeWalk *walk, const DebugType *declared, uint64_t offset, int depth)
{
    const DebugType *type = debug_type_unaliased(declared);
    if (depth > DEEPEST_TYPE || !walk->steps_left-- || offset > walk->size) return false;
    TypeLeaf leaf = {.type = declared, .offset = offset, .scalar = debug_type_scalar(type)};
    if (!leaf.scalar && type->kind == DEBUG_ARRAY) return walk_items(walk, type, offset, depth);
    if (!leaf.scalar && type->kind != DEBUG_POINTER)
        return (type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION) && walk_members(walk, type, offset, depth);
    if (offset < walk->end || type->size > walk->size - offset) return false;
    walk->end = offset + type->size;
    leaf.name = g_strdup(walk->name->str);
    g_array_append_val(walk->leaves, leaf);
    return true;
}

static void clear_leaf(void *leaf)
{
    g_free(((TypeLeaf *)leaf)->name);
}

// NULL where some part of the type is unknown, or is no whole number of bytes.
static GArray *leaves_of(const DebugType *type, const char *name, uint32_t most_steps)
{
    TypeWalk walk = {g_array_new(FALSE, FALSE, sizeof(TypeLeaf)), g_string_new(name), debug_type_size(type),
                     .steps_left = most_steps};
    g_array_set_clear_func(walk.leaves, clear_leaf);
    if (!walk_type(&walk, type, 0, 0)) g_clear_pointer(&walk.leaves, g_array_unref);
    g_string_free(walk.name, TRUE);
    return walk.leaves;
}

static void describe_pointee(Parameter *pointer, const DebugType *type)
{
    type = debug_type_unaliased(type);
    for (int i = 0; i < DEEPEST_TYPE && type->kind == DEBUG_ARRAY; i++) type = debug_type_unaliased(type->target);
    if (type->size > UINT32_MAX) return;
    pointer->pointee_bytes = (uint32_t)type->size;
    g_autoptr(GArray) leaves = leaves_of(type, "", 2 * MOST_LIKE_MEMBERS);
    if (!leaves || !leaves->len || leaves->len > MOST_LIKE_MEMBERS) return;
    PtxType scalar = g_array_index(leaves, TypeLeaf, 0).scalar;
    for (guint i = 1; i < leaves->len; i++)
        if (g_array_index(leaves, TypeLeaf, i).scalar != scalar) return;
    if (leaves->len * ptx_types[scalar].size != pointer->pointee_bytes) return;
    pointer->scalar = scalar;
    pointer->count = leaves->len;
}

static Parameter field_of(Lowering *lowering, const Parameter *whole, const TypeLeaf *leaf)
{
    const DebugType *type = debug_type_unaliased(leaf->type);
    bool is_bool = strcmp(type->name, "bool") == 0; // its values are converted by this name
    Parameter field = {
        .name = arena_format(&lowering->arena, "%s", leaf->name),
        .type_name = arena_take(&lowering->arena, debug_type_text(is_bool ? type : leaf->type)),
        .offset = whole->offset + (uint32_t)leaf->offset,
        .size = (uint32_t)type->size,
        .pointer = !leaf->scalar,
        .scalar = leaf->scalar,
        .count = leaf->scalar != TYPE_NONE,
        .parameter = whole->parameter,
    };
    if (field.pointer) describe_pointee(&field, type->target);
    return field;
}

static bool add_declared_fields(Lowering *lowering, Parameter *parameter, const DebugVariable *declared)
{
    if (debug_type_size(declared->type) != parameter->size) return false;
    if (*declared->name) parameter->name = arena_format(&lowering->arena, "%s", declared->name);
    g_autoptr(GArray) leaves = leaves_of(declared->type, parameter->name, MOST_STEPS);
    if (!leaves) return false;
    for (guint i = 0; i < leaves->len; i++) {
        Parameter field = field_of(lowering, parameter, &g_array_index(leaves, TypeLeaf, i));
        if (leaves->len == 1 && debug_type_unaliased(declared->type)->kind <= DEBUG_POINTER) {
            field.type_name = parameter->type_name;
            *parameter = field;
        }
        g_array_append_val(lowering->fields, field);
    }
    if (leaves->len) return true;
    Parameter only_byte = *parameter; // of a struct with no members, such as a functor
    only_byte.scalar = TYPE_U8;
    only_byte.size = only_byte.count = 1;
    g_array_append_val(lowering->fields, only_byte);
    return true;
}

static void add_components(Lowering *lowering, const Parameter *vector)
{
    uint32_t size = ptx_types[vector->scalar].size;
    for (uint32_t i = 0; i < vector->count; i++) {
        Parameter field = *vector;
        if (*vector->name) field.name = arena_format(&lowering->arena, "%s.%c", vector->name, "xyzw"[i]);
        field.type_name = ptx_types[vector->scalar].name;
        field.offset += i * size;
        field.size = size;
        field.count = 1;
        g_array_append_val(lowering->fields, field);
    }
}

bool parameter_lacks_type(const Parameter *parameter)
{
    if (parameter->scalar != TYPE_NONE) return parameter->scalar == UNDECIDED_TYPE;
    return !parameter->pointer ||
           !(g_str_has_suffix(parameter->type_name, "void*") || g_str_has_suffix(parameter->type_name, "**"));
}

void fields_list(Lowering *lowering, const DebugFunction *debug)
{
    if (debug && debug->parameter_count != lowering->parameters->len) debug = NULL;
    for (uint32_t i = 0; i < lowering->parameters->len; i++) {
        Parameter *parameter = &g_array_index(lowering->parameters, Parameter, i);
        parameter->parameter = i;
        if (debug && parameter_lacks_type(parameter) && add_declared_fields(lowering, parameter, &debug->variables[i]))
            continue;
        if (parameter->pointer && parameter->scalar != UNDECIDED_TYPE)
            parameter->pointee_bytes = parameter->count * ptx_types[parameter->scalar].size;
        if (!parameter->pointer && parameter->count > 1)
            add_components(lowering, parameter);
        else
            g_array_append_val(lowering->fields, *parameter);
    }
}
