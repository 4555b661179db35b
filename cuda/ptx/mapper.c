// DWARF tells where a variable is in three ways. An address or a constant is simply kept. A single register is bound at
// each instruction that writes it. A list gives a register for each range between two labels; ranges are of the text,
// not of time, so only their starts are used: a move is added at each, and binds the variable when a thread comes by.
#include "cuda/ptx/mapper.h"

#include <dwarf.h>

#include "cuda/base/compare.h"
#include "cuda/base/limits.h"
#include "cuda/ir/merges.h"
#include "cuda/ptx/debug_reader.h"
#include "cuda/ptx/lines.h"
#include "cuda/ptx/local_arrays.h"
#include "cuda/ptx/scope.h"
#include "cuda/ptx/variables.h"

enum { FUNCTION_ENTRIES, FIRST_STARTS, LABEL_PLACES }; // the scopes of SourceMapper.names

typedef struct {
    const Activation *function;
    uint32_t variable;
} MarkedVariable;

struct SourceMapper {
    Dwarf dwarf;
    const DebugType *types; // by entry
    GHashTable *names;
    uint32_t *next_starts;     // by DwarfRangeStart: another at the same label, or UNSET
    uint32_t *entry_variables; // by entry: the variable that was last made of it, or UNSET
    Operand sinks[TYPE_COUNT]; // what the added moves write
    GArray *calls, *variables, *places, *bindings;
    GArray *open_bindings; // of functions that are still being lowered; `variable` is an entry
    GArray *marked;        // of MarkedVariable, likewise
    GHashTable *homes;     // from a register to the variables that stay in it, as a list
};

static const DwarfEntry *entry_at(const SourceMapper *mapper, uint32_t index)
{
    return &g_array_index(mapper->dwarf.entries, DwarfEntry, index);
}

static void index_names(SourceMapper *mapper)
{
    for (uint32_t i = 0; i < mapper->dwarf.entries->len; i++) {
        mapper->entry_variables[i] = UNSET;
        if (entry_at(mapper, i)->tag == DW_TAG_subprogram && entry_at(mapper, i)->first_label.length)
            name_table_put(mapper->names, FUNCTION_ENTRIES, entry_at(mapper, i)->first_label, i);
    }
    for (uint32_t i = mapper->dwarf.range_starts->len; i-- > 0;) {
        Span label = g_array_index(mapper->dwarf.range_starts, DwarfRangeStart, i).label;
        uint64_t next;
        mapper->next_starts[i] = name_table_get(mapper->names, FIRST_STARTS, label, &next) ? (uint32_t)next : UNSET;
        name_table_put(mapper->names, FIRST_STARTS, label, i);
    }
}

SourceMapper *mapper_new(const Module *module, Arena **arena)
{
    SourceMapper *mapper = g_new0(SourceMapper, 1);
    mapper->dwarf = dwarf_read(module->ptx, &module->debug_sections);
    mapper->types = debug_types_read(&mapper->dwarf, arena);
    mapper->names = name_table_new();
    mapper->homes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    mapper->next_starts = g_new(uint32_t, mapper->dwarf.range_starts->len);
    mapper->entry_variables = g_new(uint32_t, mapper->dwarf.entries->len);
    mapper->calls = g_array_new(FALSE, FALSE, sizeof(SourceCall));
    mapper->variables = g_array_new(FALSE, FALSE, sizeof(SourceVariable));
    mapper->places = g_array_new(FALSE, TRUE, sizeof(InstructionPlace));
    mapper->bindings = g_array_new(FALSE, FALSE, sizeof(SourceBinding));
    mapper->open_bindings = g_array_new(FALSE, FALSE, sizeof(SourceBinding));
    mapper->marked = g_array_new(FALSE, FALSE, sizeof(MarkedVariable));
    index_names(mapper);
    return mapper;
}

void mapper_free(SourceMapper *mapper)
{
    if (!mapper) return;
    dwarf_clear(&mapper->dwarf);
    g_hash_table_unref(mapper->names);
    g_hash_table_unref(mapper->homes);
    g_free(mapper->next_starts);
    g_free(mapper->entry_variables);
    g_array_unref(mapper->calls);
    g_array_unref(mapper->variables);
    g_array_unref(mapper->places);
    g_array_unref(mapper->bindings);
    g_array_unref(mapper->open_bindings);
    g_array_unref(mapper->marked);
    g_free(mapper);
}

void mapper_note_instruction(Lowering *lowering)
{
    if (!lowering->mapper) return;
    g_array_set_size(lowering->mapper->places, lowering->instructions->len); // a final return may have been dropped
    g_array_append_val(lowering->mapper->places, lowering->place);
    lowering->place.follows_loc = false;
}

// DWARF packs a register's name into a number, with its last letter in the lowest byte.
static bool find_register(Lowering *lowering, uint64_t packed, Operand *operand)
{
    uint64_t bytes = GUINT64_TO_BE(packed);
    Span name = {(const char *)&bytes, sizeof bytes};
    while (name.length && !*name.start) name = (Span){name.start + 1, name.length - 1};
    name.start = arena_copy(&lowering->arena, name.start, name.length); // scopes do not copy their names
    return scope_find_register(lowering, (PtxToken){TOKEN_WORD, .text = name}, operand);
}

static bool add_binding_move(Lowering *lowering, const DwarfRangeStart *start)
{
    SourceMapper *mapper = lowering->mapper;
    Operand from;
    if (!find_register(lowering, start->register_name, &from)) return false;
    if (from.kind != OPERAND_REGISTER) return true;
    Operand *sink = &mapper->sinks[from.type];
    if (sink->kind == OPERAND_NONE && !lowering_new_register(lowering, from.type, sink)) return false;
    SourceBinding binding = {lowering->instructions->len, start->entry, from.index, NULL};
    g_array_append_val(mapper->open_bindings, binding);
    InstructionPlace place = lowering->place;
    lowering->place.only_binds = true;
    bool emitted = lowering_emit_move(lowering, (Operand){0}, from.type, *sink, from);
    lowering->place = place;
    return emitted;
}

bool mapper_note_label(Lowering *lowering, Span name)
{
    SourceMapper *mapper = lowering->mapper;
    uint64_t start;
    if (!mapper) return true;
    if (!name_table_get(mapper->names, FIRST_STARTS, name, &start)) start = UNSET;
    for (; start != UNSET; start = mapper->next_starts[start])
        if (!add_binding_move(lowering, &g_array_index(mapper->dwarf.range_starts, DwarfRangeStart, start)))
            return false;
    name_table_put(mapper->names, LABEL_PLACES, name, lowering->instructions->len);
    if (!lowering->activation->debug_entry && name_table_get(mapper->names, FUNCTION_ENTRIES, name, &start))
        lowering->activation->debug_entry = (uint32_t)start;
    return true;
}

static InstructionRange range_of(const SourceMapper *mapper, const DwarfEntry *entry, InstructionRange outer)
{
    uint64_t first, end;
    if (!name_table_get(mapper->names, LABEL_PLACES, entry->first_label, &first) ||
        !name_table_get(mapper->names, LABEL_PLACES, entry->end_label, &end))
        return outer;
    first = CLAMP(first, outer.first, outer.end);
    return (InstructionRange){(uint32_t)first, (uint32_t)CLAMP(end, first, outer.end)};
}

static Variable describe_array(Lowering *lowering, Span name, const DebugType *type)
{
    Variable array = {.name = arena_copy(&lowering->arena, name.start, name.length), .size = debug_type_size(type)};
    GString *extents = g_string_new(NULL);
    for (uint32_t depth = 0; depth < LIMIT_NESTING && (type = debug_type_unaliased(type))->kind == DEBUG_ARRAY;
         depth++) {
        g_string_append_printf(extents, "%s%" G_GUINT64_FORMAT, depth ? "," : "", type->length);
        type = type->target;
    }
    array.extents = arena_take(&lowering->arena, g_string_free(extents, FALSE));
    array.value_bytes = (uint32_t)debug_type_size(type);
    return array;
}

GArray *mapper_depot_parts(Lowering *lowering, Span depot)
{
    const SourceMapper *mapper = lowering->mapper;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(DepotPart));
    for (uint32_t i = 0; i < mapper->dwarf.entries->len; i++) {
        const DwarfEntry *entry = entry_at(mapper, i), *declared = dwarf_declaration(&mapper->dwarf, entry);
        if (!spans_equal(entry->address_symbol, depot)) continue;
        const DebugType *type = debug_type_of(&mapper->dwarf, mapper->types, declared);
        DepotPart part = {entry->address_offset, describe_array(lowering, declared->name, type), entry};
        if (part.variable.size) g_array_append_val(parts, part);
    }
    return parts;
}

// Only a variable that the kernel has reached has an address.
static bool find_address(Lowering *lowering, Span name, uint64_t *address)
{
    const PtxSymbol *symbol = scope_look_up(lowering, lowering->scope, name);
    if (symbol && symbol->kind == SYMBOL_SLOT) return false;
    if (symbol) *address = symbol->address;
    if (symbol) return symbol->kind == SYMBOL_VARIABLE;
    uint64_t index;
    if (!name_table_get(lowering->module->names, VARIABLE_NAMES, name, &index)) return false;
    const Declaration *declared = &g_array_index(lowering->module->variables, Declaration, index);
    return name_table_get(lowering->addresses, (uintptr_t)declared->name.text.start, NO_NAME, address);
}

static bool add_variable(Lowering *lowering, uint32_t index, InstructionRange scope, GArray *own)
{
    SourceMapper *mapper = lowering->mapper;
    const DwarfEntry *entry = entry_at(mapper, index), *declared = dwarf_declaration(&mapper->dwarf, entry);
    SourceVariable variable = {arena_copy(&lowering->arena, declared->name.start, declared->name.length),
                               debug_type_of(&mapper->dwarf, mapper->types, declared),
                               (uint32_t)declared->line,
                               NO_CALL,
                               scope,
                               .is_parameter = entry->tag == DW_TAG_formal_parameter};
    uint32_t number = mapper->variables->len;
    Operand home = {0};
    if (entry->register_name && !find_register(lowering, entry->register_name, &home)) return false;
    if (home.kind == OPERAND_REGISTER) {
        void *key = GUINT_TO_POINTER(home.index); // NOLINT(performance-no-int-to-ptr)
        GSList *list = g_hash_table_lookup(mapper->homes, key);
        g_hash_table_steal(mapper->homes, key);
        g_hash_table_insert(mapper->homes, key,
                            g_slist_append(list, GUINT_TO_POINTER(number))); // NOLINT(performance-no-int-to-ptr)
    }
    if (home.kind == OPERAND_REGISTER || entry->has_location_list) {
        variable.held = HELD_IN_REGISTERS;
    } else if (entry->address_symbol.length && find_address(lowering, entry->address_symbol, &variable.bits)) {
        variable.held = HELD_IN_MEMORY;
        variable.bits += entry->address_offset + depot_shift(lowering, entry);
    } else if (entry->has_constant || declared->has_constant) {
        variable.held = HELD_AS_CONSTANT;
        variable.bits = (entry->has_constant ? entry : declared)->constant;
    }
    mapper->entry_variables[index] = number;
    g_array_append_val(mapper->variables, variable);
    if (own) g_array_append_val(own, number);
    return mapper->variables->len < LIMIT_INSTRUCTIONS ||
           REFUSE(lowering, "this kernel has too many variables to list");
}

static bool add_call(Lowering *lowering, uint32_t index, InstructionRange range, uint32_t depth);

// `own` gets the variables of the function that the entry is part of, and is NULL for a library's.
static bool add_scope(Lowering *lowering, uint32_t index, InstructionRange range, GArray *own, uint32_t depth)
{
    const SourceMapper *mapper = lowering->mapper;
    bool added = true;
    for (uint32_t i = index + 1; added && depth < LIMIT_NESTING && i < entry_at(mapper, index)->end;
         i = entry_at(mapper, i)->end) {
        const DwarfEntry *entry = entry_at(mapper, i);
        if (entry->tag == DW_TAG_lexical_block)
            added = add_scope(lowering, i, range_of(mapper, entry, range), own, depth + 1);
        else if (entry->tag == DW_TAG_inlined_subroutine)
            added =
                add_call(lowering, i, range_of(mapper, entry, (InstructionRange){range.first, range.end}), depth + 1);
        else if (own && (entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter))
            added = add_variable(lowering, i, range, own);
    }
    return added;
}

static bool add_call(Lowering *lowering, uint32_t index, InstructionRange range, uint32_t depth)
{
    SourceMapper *mapper = lowering->mapper;
    const DwarfEntry *declared = dwarf_declaration(&mapper->dwarf, entry_at(mapper, index));
    SourceCall call = {range, lines_in_users_code(lowering, (uint32_t)declared->file, (uint32_t)declared->line)};
    g_autoptr(GArray) own = call.head.line ? g_array_new(FALSE, FALSE, sizeof(uint32_t)) : NULL;
    if (!add_scope(lowering, index, range, own, depth)) return false;
    if (!own) return true;
    for (guint i = 0; i < own->len; i++)
        g_array_index(mapper->variables, SourceVariable, g_array_index(own, uint32_t, i)).call = mapper->calls->len;
    g_array_append_val(mapper->calls, call);
    return true;
}

static void close_bindings(SourceMapper *mapper, uint32_t first)
{
    GArray *open = mapper->open_bindings;
    guint from = open->len;
    while (from && g_array_index(open, SourceBinding, from - 1).instruction >= first) from--;
    for (guint i = from; i < open->len; i++) {
        SourceBinding binding = g_array_index(open, SourceBinding, i);
        binding.variable = mapper->entry_variables[binding.variable];
        if (binding.variable != UNSET) g_array_append_val(mapper->bindings, binding);
    }
    g_array_set_size(open, from);
}

static bool add_file_variables(Lowering *lowering, InstructionRange all)
{
    const SourceMapper *mapper = lowering->mapper;
    for (uint32_t i = 0; i < mapper->dwarf.entries->len;) {
        const DwarfEntry *entry = entry_at(mapper, i);
        if (entry->tag == DW_TAG_variable && !add_variable(lowering, i, all, NULL)) return false;
        i = entry->tag == DW_TAG_compile_unit || entry->tag == DW_TAG_namespace ? i + 1 : entry->end;
    }
    return true;
}

void mapper_bind_marked(Lowering *lowering, SourceVariable variable, uint32_t reg)
{
    SourceMapper *mapper = lowering->mapper;
    MarkedVariable own = {lowering->activation, mapper->variables->len};
    for (guint i = 0; i < mapper->marked->len; i++) {
        MarkedVariable known = g_array_index(mapper->marked, MarkedVariable, i);
        const char *name = g_array_index(mapper->variables, SourceVariable, known.variable).name;
        if (known.function == own.function && strcmp(name, variable.name) == 0) own = known;
    }
    if (own.variable == mapper->variables->len) {
        g_array_append_val(mapper->variables, variable);
        g_array_append_val(mapper->marked, own);
    }
    SourceBinding binding = {lowering->instructions->len - 1, own.variable, reg, variable.type};
    g_array_append_val(mapper->bindings, binding);
}

static void add_marked_call(SourceMapper *mapper, const Activation *function, InstructionRange range)
{
    for (GArray *open = mapper->marked; open->len; g_array_set_size(open, open->len - 1)) {
        MarkedVariable last = g_array_index(open, MarkedVariable, open->len - 1);
        if (last.function != function) break;
        SourceVariable *variable = &g_array_index(mapper->variables, SourceVariable, last.variable);
        variable->scope = range;
        if (variable->call != NO_CALL) variable->call = mapper->calls->len;
    }
    if (function->marked_head.line) g_array_append_val(mapper->calls, ((SourceCall){range, function->marked_head}));
}

bool mapper_note_function(Lowering *lowering, uint32_t first, uint32_t scope)
{
    if (!lowering->mapper) return true;
    uint32_t outer = lowering->scope, entry = lowering->activation->debug_entry;
    InstructionRange range = {first, lowering->instructions->len};
    lowering->scope = scope;
    add_marked_call(lowering->mapper, lowering->activation, range);
    bool noted = (!entry || add_call(lowering, entry, range, 0)) &&
                 (lowering->activation->caller || add_file_variables(lowering, range));
    lowering->scope = outer;
    close_bindings(lowering->mapper, first);
    return noted;
}

static void bind_at_writers(SourceMapper *mapper, const Kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Operand *result = instruction_result(&kernel->instructions[i]);
        for (uint32_t k = 0; result && k < operand_item_count(result); k++) {
            const Operand *item = operand_item(result, k);
            if (item->kind != OPERAND_REGISTER) continue;
            void *key = GUINT_TO_POINTER(item->index); // NOLINT(performance-no-int-to-ptr)
            for (const GSList *at = g_hash_table_lookup(mapper->homes, key); at; at = at->next) {
                SourceBinding binding = {i, GPOINTER_TO_UINT(at->data), item->index, NULL};
                g_array_append_val(mapper->bindings, binding);
            }
        }
    }
}

// A variable that paths have brought to a block has that value from the block's start. The list may tell of it only
// after its first use, when the variable has already been set again.
static void bind_merges_at_once(SourceMapper *mapper, const Kernel *kernel)
{
    uint32_t *blocks = g_new(uint32_t, kernel->instruction_count);
    for (uint32_t i = 0, block = 0; i < kernel->instruction_count;
         block += kernel->instructions[i++].role == ROLE_BRANCH)
        blocks[i] = block;
    for (guint i = 0; i < mapper->bindings->len; i++) {
        SourceBinding *binding = &g_array_index(mapper->bindings, SourceBinding, i);
        uint32_t writer = kernel->flow[binding->reg].writer;
        if (register_copies_merge(kernel, binding->reg) && blocks[writer] == blocks[binding->instruction])
            binding->instruction = writer;
    }
    g_free(blocks);
}

void mapper_finish(Lowering *lowering)
{
    SourceMapper *mapper = lowering->mapper;
    if (!mapper) return;
    bind_merges_at_once(mapper, lowering->kernel);
    bind_at_writers(mapper, lowering->kernel);
    g_array_sort(mapper->bindings, compare_uint32);
    SourceMap *map = arena_allocate(&lowering->arena, sizeof *map);
    map->calls = lowering_keep(lowering, mapper->calls, &map->call_count);
    map->variables = lowering_keep(lowering, mapper->variables, &map->variable_count);
    map->bindings = lowering_keep(lowering, mapper->bindings, &map->binding_count);
    map->places = lowering_keep(lowering, mapper->places, &(uint32_t){0});
    lowering->kernel->source_map = map;
}
