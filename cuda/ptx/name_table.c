#include "cuda/ptx/name_table.h"

typedef struct {
    uint64_t scope, value;
    Span name;
} NameEntry;

static uint64_t mixed(uint64_t bits)
{
    bits *= 0x9e3779b97f4a7c15ULL;
    return bits ^ bits >> 32;
}

static guint hash_entry(gconstpointer key)
{
    const NameEntry *entry = key;
    uint64_t hash = mixed(mixed(entry->scope));
    for (size_t i = 0; i < entry->name.length; i++) hash = mixed(hash + (uint8_t)entry->name.start[i]);
    return (guint)hash;
}

static gboolean entries_equal(gconstpointer first, gconstpointer second)
{
    const NameEntry *a = first, *b = second;
    return a->scope == b->scope && spans_equal(a->name, b->name);
}

GHashTable *name_table_new(void)
{
    return g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL);
}

void name_table_put(GHashTable *table, uint64_t scope, Span name, uint64_t value)
{
    NameEntry entry = {scope, value, name};
    g_hash_table_add(table, g_memdup2(&entry, sizeof entry));
}

bool name_table_get(GHashTable *table, uint64_t scope, Span name, uint64_t *value)
{
    const NameEntry *entry = g_hash_table_lookup(table, &(NameEntry){.scope = scope, .name = name});
    if (entry) *value = entry->value;
    return entry;
}
