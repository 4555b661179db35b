// A section is text that stands for bytes: `.b8 1, 2` or `.b32 label+4`, where a label counts as 0.
// Each entry of .debug_info starts with the number of an abbreviation, which gives its tag, whether children follow,
// and the name and form of each attribute. Versions 2 to 4 are read, with 32-bit offsets.
#include "cuda/ptx/dwarf.h"

#include <dwarf.h>
#include <stdlib.h>

#include "cuda/base/compare.h"
#include "cuda/ptx/name_table.h"

static void append_values(Lexer *lexer, guint width, DwarfSection *section)
{
    do {
        PtxToken token = lexer_take(lexer);
        if (token.kind != TOKEN_NUMBER)
            g_hash_table_insert(section->labels,
                                GUINT_TO_POINTER(section->bytes->len), // NOLINT(performance-no-int-to-ptr)
                                g_memdup2(&token.text, sizeof token.text));
        while (lexer_accept(lexer, "+") || lexer_accept(lexer, "-")) token = lexer_take(lexer);
        uint64_t value = GUINT64_TO_LE(token.kind == TOKEN_NUMBER ? g_ascii_strtoull(token.text.start, NULL, 0) : 0);
        g_byte_array_append(section->bytes, (const guint8 *)&value, width);
    } while (lexer_accept(lexer, ","));
}

static DwarfSection read_section(const Blob *ptx, PtxToken opening)
{
    static const char *const widths[] = {".b8", ".b16", ".b32", ".b64"};
    DwarfSection section = {g_byte_array_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (Lexer lexer = {.ptx = ptx, .token = opening}; lexer.token.kind != TOKEN_END && !lexer_sees(&lexer, "}");) {
        Span word = lexer_take(&lexer).text;
        for (guint i = 0; i < COUNT_OF(widths); i++)
            if (span_is(word, widths[i])) append_values(&lexer, 1U << i, &section);
    }
    return section;
}

static Span label_at(const DwarfSection *section, const uint8_t *at)
{
    void *key = GUINT_TO_POINTER(at - section->bytes->data); // NOLINT(performance-no-int-to-ptr)
    const Span *label = g_hash_table_lookup(section->labels, key);
    return label ? *label : NO_NAME;
}

// Reading past the end gives zeros, and sets `failed`.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} ByteCursor;

static ByteCursor take_bytes(ByteCursor *cursor, uint64_t count)
{
    cursor->failed |= count > (uint64_t)(cursor->end - cursor->at);
    ByteCursor taken = {cursor->at, cursor->failed ? cursor->at : cursor->at + count, false};
    cursor->at = cursor->failed ? cursor->end : taken.end;
    return taken;
}

static uint64_t take_fixed(ByteCursor *cursor, uint64_t width)
{
    ByteCursor bytes = take_bytes(cursor, width);
    uint64_t value = 0;
    while (bytes.end > bytes.at) value = value << 8 | *--bytes.end;
    return value;
}

static uint64_t take_leb128(ByteCursor *cursor)
{
    uint64_t value = 0, byte, shift = 0;
    do {
        byte = take_fixed(cursor, 1);
        if (shift < 64) value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    return value;
}

static uint64_t take_signed_leb128(ByteCursor *cursor)
{
    const uint8_t *start = cursor->at;
    uint64_t value = take_leb128(cursor), bits = 7 * (uint64_t)(cursor->at - start);
    return bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

typedef struct {
    uint64_t offset, version, address_size;
} DwarfUnit;

typedef struct {
    uint64_t number;
    ByteCursor bytes; // of a string or a block; `at` is NULL for a number
} DwarfValue;

static DwarfValue take_value(ByteCursor *cursor, const DwarfUnit *unit, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present: return (DwarfValue){.number = 1};
    case DW_FORM_flag:
    case DW_FORM_data1: return (DwarfValue){.number = take_fixed(cursor, 1)};
    case DW_FORM_data2: return (DwarfValue){.number = take_fixed(cursor, 2)};
    case DW_FORM_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_data4: return (DwarfValue){.number = take_fixed(cursor, 4)};
    case DW_FORM_data8: return (DwarfValue){.number = take_fixed(cursor, 8)};
    case DW_FORM_sdata: return (DwarfValue){.number = take_signed_leb128(cursor)};
    case DW_FORM_udata: return (DwarfValue){.number = take_leb128(cursor)};
    case DW_FORM_addr: return (DwarfValue){.number = take_fixed(cursor, unit->address_size)};
    case DW_FORM_ref_addr:
        return (DwarfValue){.number = take_fixed(cursor, unit->version == 2 ? unit->address_size : 4)};
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8: return (DwarfValue){.number = unit->offset + take_fixed(cursor, 1U << (form - DW_FORM_ref1))};
    case DW_FORM_ref_udata: return (DwarfValue){.number = unit->offset + take_leb128(cursor)};
    case DW_FORM_block1: return (DwarfValue){.bytes = take_bytes(cursor, take_fixed(cursor, 1))};
    case DW_FORM_block2: return (DwarfValue){.bytes = take_bytes(cursor, take_fixed(cursor, 2))};
    case DW_FORM_block4: return (DwarfValue){.bytes = take_bytes(cursor, take_fixed(cursor, 4))};
    case DW_FORM_exprloc:
    case DW_FORM_block: return (DwarfValue){.bytes = take_bytes(cursor, take_leb128(cursor))};
    case DW_FORM_string: {
        ByteCursor text = take_bytes(cursor, strnlen((const char *)cursor->at, (size_t)(cursor->end - cursor->at)));
        take_bytes(cursor, 1);
        return (DwarfValue){.bytes = text};
    }
    default: cursor->failed = true; return (DwarfValue){0};
    }
}

// The operand of an expression that is this one operation and no more.
static bool is_operation(ByteCursor expression, uint64_t operation, uint64_t *operand)
{
    if (!expression.at || take_fixed(&expression, 1) != operation) return false;
    uint64_t value = take_leb128(&expression);
    if (expression.failed || expression.at != expression.end) return false;
    *operand = value;
    return true;
}

// Each range is two addresses and an expression. Lists may overlap in a damaged file, so their total is bounded.
static void read_location_list(Dwarf *dwarf, uint64_t offset)
{
    const GByteArray *bytes = dwarf->locations.bytes;
    if (offset >= bytes->len) return;
    for (ByteCursor cursor = {bytes->data + offset, bytes->data + bytes->len, false};
         dwarf->range_starts->len < bytes->len;) {
        DwarfRangeStart start = {label_at(&dwarf->locations, cursor.at), .entry = dwarf->entries->len};
        take_bytes(&cursor, 2 * sizeof(uint64_t));
        ByteCursor expression = take_bytes(&cursor, take_fixed(&cursor, 2));
        if (!start.label.length || cursor.failed) break;
        is_operation(expression, DW_OP_regx, &start.register_name);
        g_array_append_val(dwarf->range_starts, start);
    }
}

static void set_location(Dwarf *dwarf, DwarfEntry *entry, DwarfValue value)
{
    ByteCursor rest = value.bytes;
    entry->has_location_list = !rest.at;
    if (!rest.at) read_location_list(dwarf, value.number);
    if (!rest.at || is_operation(rest, DW_OP_regx, &entry->register_name) || take_fixed(&rest, 1) != DW_OP_addr) return;
    Span symbol = label_at(&dwarf->info, rest.at);
    take_bytes(&rest, sizeof(uint64_t));
    if (rest.at == rest.end || is_operation(rest, DW_OP_plus_uconst, &entry->address_offset))
        entry->address_symbol = symbol;
}

// `at` is where the value stands.
static void set_attribute(Dwarf *dwarf, DwarfEntry *entry, uint64_t name, const uint8_t *at, DwarfValue value)
{
    Span text = value.bytes.at ? span_between((const char *)value.bytes.at, (const char *)value.bytes.end) : NO_NAME;
    switch (name) {
    case DW_AT_name: entry->name = text; break;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name: entry->symbol = text; break;
    case DW_AT_type: entry->type = value.number; break;
    case DW_AT_byte_size: entry->byte_size = value.number; break;
    case DW_AT_bit_size: entry->bit_size = value.number; break;
    case DW_AT_encoding: entry->encoding = value.number; break;
    case DW_AT_count: entry->length = value.number; break;
    case DW_AT_upper_bound: entry->length = value.number + 1; break;
    case DW_AT_decl_line: entry->line = value.number; break;
    case DW_AT_decl_file: entry->file = value.number; break;
    case DW_AT_abstract_origin:
    case DW_AT_specification: entry->origin = value.number; break;
    case DW_AT_low_pc: entry->first_label = label_at(&dwarf->info, at); break;
    case DW_AT_high_pc: entry->end_label = label_at(&dwarf->info, at); break;
    case DW_AT_location: set_location(dwarf, entry, value); break;
    case DW_AT_const_value:
        entry->has_constant = text.length <= sizeof entry->constant;
        entry->constant = value.bytes.at ? take_fixed(&value.bytes, text.length) : value.number;
        break;
    case DW_AT_data_member_location:
        entry->member_offset = value.number;
        entry->has_member_offset =
            !value.bytes.at || is_operation(value.bytes, DW_OP_plus_uconst, &entry->member_offset);
        break;
    default: break;
    }
}

enum { MOST_ATTRIBUTES = 64 }; // of one entry; some take no bytes, so this bounds the time

// From each abbreviation's number to where its tag is. PTX has one table, since it cannot refer to a second.
static GHashTable *index_abbreviations(const GByteArray *bytes)
{
    GHashTable *places = name_table_new();
    ByteCursor cursor = {bytes->data, bytes->data + bytes->len, false};
    for (uint64_t number; (number = take_leb128(&cursor));) {
        uint64_t place = (uint64_t)(cursor.at - bytes->data);
        take_leb128(&cursor);
        take_fixed(&cursor, 1);
        for (bool more = true; more; take_leb128(&cursor)) more = take_leb128(&cursor);
        if (!cursor.failed && (uint64_t)(cursor.at - bytes->data) - place < 4ULL * MOST_ATTRIBUTES)
            name_table_put(places, number, NO_NAME, place);
    }
    return places;
}

static void close_entry(Dwarf *dwarf, GArray *open)
{
    g_array_index(dwarf->entries, DwarfEntry, g_array_index(open, guint, open->len - 1)).end = dwarf->entries->len;
    g_array_set_size(open, open->len - 1);
}

static void read_entries(Dwarf *dwarf, GHashTable *places, const DwarfUnit *unit, ByteCursor cursor)
{
    const GByteArray *table = dwarf->abbreviations.bytes;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint)); // the entries whose children are being read
    while (cursor.at < cursor.end) {
        guint index = dwarf->entries->len, starts = dwarf->range_starts->len;
        DwarfEntry entry = {(uint64_t)(cursor.at - dwarf->info.bytes->data), .end = index + 1, NO_NAME, NO_NAME};
        uint64_t number = take_leb128(&cursor), place;
        if (!number && open->len) close_entry(dwarf, open);
        if (!number) continue;
        if (!name_table_get(places, number, NO_NAME, &place)) break;
        ByteCursor layout = {table->data + place, table->data + table->len, false};
        entry.tag = take_leb128(&layout);
        bool has_children = take_fixed(&layout, 1);
        for (uint64_t name; (name = take_leb128(&layout));) {
            const uint8_t *at = cursor.at;
            set_attribute(dwarf, &entry, name, at, take_value(&cursor, unit, take_leb128(&layout)));
        }
        if (cursor.failed) g_array_set_size(dwarf->range_starts, starts);
        if (cursor.failed) break;
        g_array_append_val(dwarf->entries, entry);
        if (has_children) g_array_append_val(open, index);
    }
    while (open->len) close_entry(dwarf, open);
}

Dwarf dwarf_read(const Blob *ptx, const DebugSections *sections)
{
    Dwarf dwarf = {read_section(ptx, sections->info), read_section(ptx, sections->abbreviations),
                   read_section(ptx, sections->locations), g_array_new(FALSE, FALSE, sizeof(DwarfEntry)),
                   g_array_new(FALSE, FALSE, sizeof(DwarfRangeStart))};
    const GByteArray *info = dwarf.info.bytes;
    if (!info->len || !dwarf.abbreviations.bytes->len) return dwarf;
    GHashTable *places = index_abbreviations(dwarf.abbreviations.bytes);
    for (ByteCursor rest = {info->data, info->data + info->len, false}; rest.at < rest.end;) {
        DwarfUnit unit = {.offset = (uint64_t)(rest.at - info->data)};
        uint64_t length = take_fixed(&rest, 4), left = (uint64_t)(rest.end - rest.at);
        ByteCursor cursor = take_bytes(&rest, length ? MIN(length, left) : left); // 0 stands for two labels' distance
        unit.version = take_fixed(&cursor, 2);
        take_fixed(&cursor, 4);
        unit.address_size = take_fixed(&cursor, 1);
        if (unit.version >= 2 && unit.version <= 4) read_entries(&dwarf, places, &unit, cursor);
    }
    g_hash_table_unref(places);
    return dwarf;
}

static void clear_section(DwarfSection *section)
{
    g_byte_array_unref(section->bytes);
    g_hash_table_unref(section->labels);
}

void dwarf_clear(Dwarf *dwarf)
{
    clear_section(&dwarf->info);
    clear_section(&dwarf->abbreviations);
    clear_section(&dwarf->locations);
    g_array_unref(dwarf->entries);
    g_array_unref(dwarf->range_starts);
}

const DwarfEntry *dwarf_entry_at(const Dwarf *dwarf, uint64_t offset)
{
    return bsearch(&offset, dwarf->entries->data, dwarf->entries->len, sizeof(DwarfEntry), compare_uint64);
}

// An inlined method leads to its definition, and that to its declaration in the class.
const DwarfEntry *dwarf_declaration(const Dwarf *dwarf, const DwarfEntry *entry)
{
    for (int step = 0; step < 2 && entry->origin && !entry->line; step++) {
        const DwarfEntry *origin = dwarf_entry_at(dwarf, entry->origin);
        if (origin) entry = origin;
    }
    return entry;
}
