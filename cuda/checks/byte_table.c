#include "cuda/checks/byte_table.h"

// GLib's own hash of a pointer drops the high word, where a key has its window and its thread.
static guint hash_key(const void *key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15ULL >> 32);
}

ByteTable byte_table_new(size_t entry_size)
{
    return (ByteTable){.pages = g_hash_table_new_full(hash_key, NULL, NULL, g_free), .entry_size = entry_size};
}

void byte_table_clear(ByteTable *table)
{
    if (table->pages) g_hash_table_unref(table->pages);
    *table = (ByteTable){0};
}

void byte_table_turn_to(ByteTable *table, uint64_t page_key)
{
    void *key = GSIZE_TO_POINTER(page_key); // NOLINT(performance-no-int-to-ptr): only a key
    table->latest_key = page_key;
    table->latest_page = g_hash_table_lookup(table->pages, key);
    if (table->latest_page) return;
    table->latest_page = g_malloc0(BYTE_TABLE_PAGE * table->entry_size);
    g_hash_table_insert(table->pages, key, table->latest_page);
}
