#include "cuda/explain/memory_names.h"

#include <inttypes.h>

#include "cuda/base/arithmetic.h"
#include "cuda/launch/cells.h"
#include "cuda/launch/pointer_fields.h"

enum { DEEPEST_TYPE = 16 };

// Something that addresses are told from: a pointer that the kernel is given, or a variable.
typedef struct {
    const char *name;
    uint64_t address;
    const DebugType *type; // of a variable, or what the pointer points to
    bool is_pointer, loaded, stored;
    uint32_t variable;
} MemoryRoot;

struct MemoryNames {
    const Kernel *kernel, *launched;
    const Launch *launch;
    GArray *roots;
    Arena *arena;
};

const DebugType *scalar_debug_type(PtxType type)
{
#define SCALAR(type, spelt, bytes, as) [type] = { DEBUG_SCALAR, .name = (spelt), .size = (bytes), .scalar = (as) }
    static const DebugType types[TYPE_COUNT] = {
        SCALAR(TYPE_B8, "uint8_t", 1, TYPE_U8),    SCALAR(TYPE_U8, "uint8_t", 1, TYPE_U8),
        SCALAR(TYPE_S8, "int8_t", 1, TYPE_S8),     SCALAR(TYPE_B16, "uint16_t", 2, TYPE_U16),
        SCALAR(TYPE_U16, "uint16_t", 2, TYPE_U16), SCALAR(TYPE_S16, "short", 2, TYPE_S16),
        SCALAR(TYPE_B32, "unsigned", 4, TYPE_U32), SCALAR(TYPE_U32, "unsigned", 4, TYPE_U32),
        SCALAR(TYPE_S32, "int", 4, TYPE_S32),      SCALAR(TYPE_B64, "uint64_t", 8, TYPE_U64),
        SCALAR(TYPE_U64, "uint64_t", 8, TYPE_U64), SCALAR(TYPE_S64, "int64_t", 8, TYPE_S64),
        SCALAR(TYPE_F16, "half", 2, TYPE_F16),     SCALAR(TYPE_BF16, "nv_bfloat16", 2, TYPE_BF16),
        SCALAR(TYPE_F32, "float", 4, TYPE_F32),    SCALAR(TYPE_F64, "double", 8, TYPE_F64),
    };
#undef SCALAR
    return &types[types[type].name ? type : type_of_size(ptx_types[type].size)];
}

const DebugType *element_debug_type(ElementType element)
{
    return scalar_debug_type(element_scalars[element]);
}

static const DebugType *array_of(MemoryNames *names, const DebugType *item, uint64_t length)
{
    return arena_copy(&names->arena, &(DebugType){DEBUG_ARRAY, .name = "", .target = item, .length = length},
                      sizeof *item);
}

// As CUDA's own vector types.
static const DebugType *vector_of(MemoryNames *names, const DebugType *item, uint32_t count)
{
    static const char *const components[] = {"x", "y", "z", "w"};
    if (count < 2 || count > COUNT_OF(components)) return item;
    DebugMember *members = arena_allocate(&names->arena, count * sizeof *members);
    for (uint32_t i = 0; i < count; i++) members[i] = (DebugMember){components[i], item, .offset = i * item->size};
    DebugType vector = {DEBUG_STRUCT, .name = "", .size = count * item->size, .members = members,
                        .member_count = count};
    return arena_copy(&names->arena, &vector, sizeof vector);
}

static const DebugMember *member_holding(const DebugType *type, uint64_t offset, uint64_t size)
{
    for (const DebugMember *member = type->members; member < type->members + type->member_count; member++)
        if (offset >= member->offset && offset - member->offset + size <= debug_type_size(member->type)) return member;
    return NULL;
}

// Into members and items, until one is just the `size` bytes at `offset`. With `indexed`, the type is that of the items
// of an array or a pointer. No type where nothing fits.
static TypedRun descend(const DebugType *type, bool indexed, int64_t offset, uint64_t size, GString *name)
{
    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        uint64_t own_size = debug_type_size(type);
        if (indexed && !own_size) break;
        if (indexed) {
            int64_t index = divide_down(offset, (int64_t)own_size);
            offset -= index * (int64_t)own_size;
            g_string_append_printf(name, "[%" PRId64, index);
            bool is_run = !offset && size > own_size && size % own_size == 0;
            if (is_run) g_string_append_printf(name, "..%" PRId64, index + (int64_t)(size / own_size) - 1);
            g_string_append_c(name, ']');
            if (is_run) return (TypedRun){type, (uint32_t)(size / own_size)};
        }
        const DebugType *plain = debug_type_unaliased(type);
        indexed = plain->kind == DEBUG_ARRAY;
        if (!indexed && !offset && size == own_size) return (TypedRun){type, 1};
        const DebugMember *member = indexed || offset < 0 ? NULL : member_holding(plain, (uint64_t)offset, size);
        if (!indexed && !member) break;
        type = indexed ? plain->target : member->type;
        if (member && *member->name) g_string_append_printf(name, ".%s", member->name);
        if (member) offset -= (int64_t)member->offset;
    }
    return (TypedRun){0};
}

static const SourceVariable *declared_parameter(const SourceMap *map, uint32_t index)
{
    for (const SourceVariable *at = map->variables; at < map->variables + map->variable_count; at++)
        if (at->is_parameter && at->call + 1 == map->call_count && index-- == 0) return at;
    return NULL;
}

// In Python an array's lengths follow its pointer, and then its strides. One that is packed in C's order is made of
// rows.
static const DebugType *with_inner_axes(MemoryNames *names, const Parameter *pointer, const DebugType *item)
{
    const Parameter *end = names->launched->fields + names->launched->field_count, *lengths = pointer + 1;
    g_autofree char *prefix = g_strconcat(pointer->name, ".shape[", NULL);
    uint32_t rank = 0;
    while (lengths + 2 * (size_t)rank + 1 < end && starts_with(lengths[rank].name, prefix)) rank++;
    const DebugType *type = item;
    for (uint32_t axis = rank; axis-- > 0;) {
        if (launch_field_bits(names->launch, &lengths[rank + axis]) != debug_type_size(type)) return item;
        if (axis) type = array_of(names, type, launch_field_bits(names->launch, &lengths[axis]));
    }
    return type;
}

static void add_pointer(MemoryNames *names, const SourceMap *map, const Launch *launch, const Kernel *launched,
                        const Parameter *field)
{
    uint64_t address = launch_field_bits(launch, field);
    uint32_t buffer = launch_buffer_at(launch, address);
    if (buffer == NO_BUFFER) return;
    MemoryRoot root = {*field->name ? field->name : launch->buffers[buffer].name,
                       address,
                       NULL,
                       true,
                       field->loaded,
                       field->stored,
                       NO_VARIABLE};
    root.type = field->scalar ? vector_of(names, scalar_debug_type(field->scalar), field->count)
                              : element_debug_type(launch->buffers[buffer].shape.type);
    bool is_python = launched->language == LANGUAGE_PYTHON;
    if (is_python) root.type = with_inner_axes(names, field, root.type);
    const SourceVariable *declared = is_python ? NULL : declared_parameter(map, field->parameter);
    g_autoptr(GString) path = g_string_new(declared ? declared->name : "");
    int64_t offset = field->offset - launched->parameters[field->parameter].offset;
    const DebugType *type = declared ? descend(declared->type, false, offset, field->size, path).type : NULL;
    if (type && debug_type_unaliased(type)->kind == DEBUG_POINTER && *path->str) {
        root.name = arena_format(&names->arena, "%s", path->str);
        root.type = debug_type_unaliased(type)->target;
    }
    g_array_append_val(names->roots, root);
}

static void add_undeclared_variable(MemoryNames *names, const Variable *variable)
{
    VariableLayout layout = variable_layout(variable);
    const DebugType *type = variable->typed && element_size(variable->element_type) == layout.value_bytes
                                ? element_debug_type(variable->element_type)
                                : &(DebugType){DEBUG_UNKNOWN, .name = "", .size = layout.value_bytes};
    type = arena_copy(&names->arena, type, sizeof *type);
    for (uint32_t axis = layout.rank; axis-- > 0;) type = array_of(names, type, layout.extents[axis]);
    MemoryRoot root = {variable->name, variable->address, type, .variable = NO_VARIABLE};
    g_array_append_val(names->roots, root);
}

// Of two roots that suit an address equally, the earlier is used.
MemoryNames *memory_names_new(const KernelOutline *outline, const Launch *launch, const Kernel *launched)
{
    const SourceMap *map = outline->map;
    MemoryNames *names = g_new(MemoryNames, 1);
    *names = (MemoryNames){outline->kernel, launched, launch, g_array_new(FALSE, FALSE, sizeof(MemoryRoot)), NULL};
    for (uint32_t i = 0; i < launched->field_count; i++)
        if (launched->fields[i].size == sizeof(uint64_t))
            add_pointer(names, map, launch, launched, &launched->fields[i]);
    for (const Buffer *buffer = launch->buffers; buffer < launch->buffers + launch->buffer_count; buffer++) {
        MemoryRoot root = {buffer->name, window_address(buffer->window), element_debug_type(buffer->shape.type), true,
                           .variable = NO_VARIABLE};
        bool is_given = false;
        for (guint i = 0; i < names->roots->len; i++)
            is_given |= window_of(g_array_index(names->roots, MemoryRoot, i).address) == buffer->window;
        if (!is_given) g_array_append_val(names->roots, root);
    }
    for (uint32_t i = 0; i < map->variable_count; i++) {
        MemoryRoot root = {map->variables[i].name, map->variables[i].bits, map->variables[i].type, .variable = i};
        if (map->variables[i].held == HELD_IN_MEMORY) g_array_append_val(names->roots, root);
    }
    for (uint32_t i = 1; i < outline->kernel->variable_count; i++)
        if (outline->kernel->variables[i].space != SPACE_LOCAL)
            add_undeclared_variable(names, &outline->kernel->variables[i]);
    return names;
}

void memory_names_free(MemoryNames *names)
{
    if (!names) return;
    g_array_unref(names->roots);
    arena_free(names->arena);
    g_free(names);
}

// Local variables may share a window, so an address belongs to one only from its start to its end.
static const MemoryRoot *root_of(const MemoryNames *names, uint64_t address, Role role)
{
    const Variable *small = small_variable_at(names->kernel, address);
    bool is_shared_window = small && (small->space == SPACE_LOCAL || small->space == SPACE_PARAM);
    int shift = window_of(address) ? WINDOW_BITS : SMALL_WINDOW_BITS;
    const MemoryRoot *best = NULL;
    uint64_t least = UINT64_MAX;
    for (guint i = 0; i < names->roots->len; i++) {
        const MemoryRoot *root = &g_array_index(names->roots, MemoryRoot, i);
        if (root->address >> shift != address >> shift) continue;
        uint64_t distance =
            address >= root->address ? address - root->address : (1ULL << WINDOW_BITS) + root->address - address;
        bool fills_window = small && root->address == small->address && debug_type_size(root->type) == small->size;
        if (is_shared_window && !fills_window && distance >= debug_type_size(root->type)) continue;
        bool suits = !root->is_pointer || role == ROLE_COMPUTE || (role == ROLE_LOAD ? root->loaded : root->stored);
        distance += (uint64_t)!suits << (WINDOW_BITS + 2);
        if (distance < least) best = root;
        least = MIN(least, distance);
    }
    return best;
}

uint32_t memory_variable_at(const MemoryNames *names, uint64_t address)
{
    const MemoryRoot *root = root_of(names, address, ROLE_COMPUTE);
    return root ? root->variable : NO_VARIABLE;
}

// Compilers copy floats as integers, but read integers as floats only where the source has a cast.
static bool reads_as_declared(TypedRun run, PtxType type)
{
    const DebugType *plain = debug_type_unaliased(run.type);
    return plain->kind != DEBUG_SCALAR || !type_is_float(type) || plain->scalar == type;
}

// A pointer counts through all of an array's axes, as `flat` does in C's order.
static bool is_flat_in_python(const MemoryNames *names, const MemoryRoot *root)
{
    uint32_t buffer = root->is_pointer ? launch_buffer_at(names->launch, root->address) : NO_BUFFER;
    return names->launched->language == LANGUAGE_PYTHON && buffer != NO_BUFFER && root->type->kind != DEBUG_ARRAY &&
           shape_lines(&names->launch->buffers[buffer].shape) > 1;
}

TypedRun memory_name_element(const MemoryNames *names, uint64_t address, uint32_t size, PtxType type, Role role,
                             GString *name)
{
    const DebugType *own = scalar_debug_type(type);
    TypedRun as_accessed = {own, (uint32_t)MAX(size / own->size, 1)};
    const MemoryRoot *root = root_of(names, address, role);
    if (!root) {
        g_string_append_printf(name, "*(%s *)0x%" PRIx64, own->name, address);
        return as_accessed;
    }
    int64_t offset = (int64_t)(address - root->address);
    size_t start = name->len;
    g_string_append_printf(name, "%s%s", root->name, is_flat_in_python(names, root) ? ".flat" : "");
    TypedRun run = descend(root->type, root->is_pointer, offset, size, name);
    if (names->launched->language == LANGUAGE_PYTHON) g_string_replace(name, "][", ", ", 0);
    if (run.type && reads_as_declared(run, type))
        return debug_type_unaliased(run.type)->kind == DEBUG_UNKNOWN ? as_accessed : run;
    g_string_append_printf(g_string_truncate(name, start), "((%s *)%s)", own->name, root->name);
    if (!descend(own, true, offset, size, name).type)
        g_string_append_printf(g_string_truncate(name, start), "*(%s *)((char *)%s + %" PRId64 ")", own->name,
                               root->name, offset);
    return as_accessed;
}

void memory_name_pointer(const MemoryNames *names, uint64_t address, const DebugType *pointee, GString *text)
{
    const MemoryRoot *root = address ? root_of(names, address, ROLE_COMPUTE) : NULL;
    if (!root) {
        g_string_append_printf(text, address ? "0x%" PRIx64 : "nullptr", address);
        return;
    }
    int64_t offset = (int64_t)(address - root->address), size = (int64_t)MAX(debug_type_size(pointee), 1);
    bool decays = root->is_pointer || debug_type_unaliased(root->type)->kind == DEBUG_ARRAY;
    size_t start = text->len;
    if (!root->is_pointer && (offset || !decays)) {
        g_string_append_printf(text, "&%s", root->name);
        if (descend(root->type, false, offset, (uint64_t)size, text).count == 1) return;
        g_string_truncate(text, start);
    }
    if (offset % size) {
        g_string_append(text, "(char *)");
        size = 1;
    } else if (offset && (!root->is_pointer || (uint64_t)size != debug_type_size(root->type))) {
        g_autofree char *type = debug_type_text(debug_type_unaliased(pointee));
        g_string_append_printf(text, "(%s *)", type);
    }
    g_string_append_printf(text, "%s%s", decays ? "" : "&", root->name);
    if (offset) g_string_append_printf(text, " %c %" PRId64, offset < 0 ? '-' : '+', ABS(offset) / size);
}

const char *memory_name_handle(const MemoryNames *names, uint64_t handle)
{
    const Kernel *kernel = names->launched;
    for (const Parameter *field = kernel->fields; field < kernel->fields + kernel->field_count; field++)
        if (*field->name && field->size == sizeof handle && launch_field_bits(names->launch, field) == handle)
            return field->name;
    return "texture";
}
