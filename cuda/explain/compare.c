// The optimiser joins, splits and drops stores, so they are compared as the last value of each byte.
#include "cuda/explain/compare.h"

#include <math.h>

#include "cuda/base/compare.h"
#include "cuda/explain/value_text.h"
#include "cuda/launch/element.h"

enum { MOST_BYTES = 256 << 10 };

typedef struct {
    uint64_t address;
    uint8_t value; // 0 for an atomic
} StoredByte;

// By address; NULL for too many.
static GArray *stored_bytes(StepReader reader, const Launch *launch)
{
    g_autoptr(GArray) bytes = g_array_new(FALSE, FALSE, sizeof(StoredByte));
    for (ThreadStep step; step_reader_next(&reader, &step);) {
        const Instruction *access = &reader.outline->kernel->instructions[step.instruction];
        if (!step.address || access->role == ROLE_LOAD || launch_buffer_at(launch, step.address) == NO_BUFFER) continue;
        for (uint32_t i = 0; i < access->size; i++)
            g_array_append_val(bytes, ((StoredByte){step.address + i, step.bytes ? step.bytes[i] : 0}));
        if (bytes->len > MOST_BYTES) return NULL;
    }
    g_array_sort(bytes, compare_uint64);
    StoredByte *all = (StoredByte *)bytes->data;
    guint kept = 0;
    for (guint i = 0; i < bytes->len; i++)
        if (i + 1 == bytes->len || all[i + 1].address != all[i].address) all[kept++] = all[i];
    return g_array_set_size(g_steal_pointer(&bytes), kept);
}

typedef struct {
    const GArray *bytes;
    guint next;
    bool is_stored; // these are of the element that was taken last
    _Alignas(uint64_t) uint8_t element[sizeof(uint64_t)];
} ElementCursor;

static uint64_t next_address(const ElementCursor *cursor)
{
    return cursor->next < cursor->bytes->len ? g_array_index(cursor->bytes, StoredByte, cursor->next).address
                                             : UINT64_MAX;
}

static void take_element(ElementCursor *cursor, uint64_t address, uint32_t size)
{
    memset(cursor->element, 0, sizeof cursor->element);
    cursor->is_stored = next_address(cursor) < address + size;
    for (; next_address(cursor) < address + size; cursor->next++)
        cursor->element[next_address(cursor) - address] = g_array_index(cursor->bytes, StoredByte, cursor->next).value;
}

static bool rounds_floats(const Kernel *kernel)
{
    for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++)
        if (at->opcode == OPCODE_CVT && type_is_integer(at->type) && type_is_float(at->source_type)) return true;
    return false;
}

// The optimiser fuses a multiplication with an addition, and so rounds once where -G rounds twice.
static bool round_apart(ElementType type, const ElementCursor sides[2], const Kernel *kernel)
{
    if (!sides[0].is_stored || !sides[1].is_stored) return false;
    double a = element_value(type, sides[0].element), b = element_value(type, sides[1].element);
    if (!element_is_float(type)) return fabs(a - b) <= 1 && rounds_floats(kernel);
    return (isnan(a) && isnan(b)) ||
           fabs(a - b) <= (type == ELEMENT_F16 ? 2e-3 : 1e-5) * fmax(fmax(fabs(a), fabs(b)), 1);
}

static const char *side_text(const ElementCursor *side, TypedRun run, const MemoryNames *names, Arena **arena)
{
    if (!side->is_stored) return NULL;
    GString *text = g_string_new(NULL);
    value_append(text, names, (TypedBytes){run.type, side->element, NULL}, run.count);
    return arena_take(arena, g_string_free(text, FALSE));
}

CompileDifference compare_stores(StepReader debug, StepReader optimised, const Launch *launch, const MemoryNames *names,
                                 Arena **arena)
{
    CompileDifference difference = {.kind = COMPILES_AGREE};
    if (debug.is_cut_short || optimised.is_cut_short) return difference;
    g_autoptr(GArray) debug_bytes = stored_bytes(debug, launch);
    g_autoptr(GArray) optimised_bytes = debug_bytes ? stored_bytes(optimised, launch) : NULL;
    ElementCursor sides[2] = {{.bytes = debug_bytes}, {.bytes = optimised_bytes}};
    while (optimised_bytes && difference.kind != COMPILES_DIFFER) {
        uint64_t address = MIN(next_address(&sides[0]), next_address(&sides[1]));
        uint32_t buffer = address == UINT64_MAX ? NO_BUFFER : launch_buffer_at(launch, address);
        if (buffer == NO_BUFFER) break;
        ElementType type = launch->buffers[buffer].shape.type;
        uint32_t size = element_size(type);
        address -= address % size;
        take_element(&sides[0], address, size);
        take_element(&sides[1], address, size);
        if (sides[0].is_stored == sides[1].is_stored && memcmp(sides[0].element, sides[1].element, size) == 0) continue;
        bool is_slight = round_apart(type, sides, debug.outline->kernel);
        if (is_slight && difference.kind != COMPILES_AGREE) continue;
        GString *name = g_string_new(NULL);
        TypedRun run = memory_name_element(names, address, size, element_debug_type(type)->scalar, ROLE_STORE, name);
        difference = (CompileDifference){
            is_slight ? COMPILES_ROUND_APART : COMPILES_DIFFER, arena_take(arena, g_string_free(name, FALSE)),
            side_text(&sides[0], run, names, arena), side_text(&sides[1], run, names, arena)};
    }
    return difference;
}
