// An entry for each byte that one block touches, in any memory. Entries start as zeros.
#pragma once

#include <glib.h>

#include "cuda/trace/event.h"

enum { BYTE_TABLE_PAGE = 128 }; // bytes of memory. No sound access crosses a page's end

typedef struct {
    GHashTable *pages; // by their first byte's key
    size_t entry_size;
    uint64_t latest_key;
    uint8_t *latest_page;
} ByteTable;

ByteTable byte_table_new(size_t entry_size);
void byte_table_clear(ByteTable *table); // a zeroed one is fine

// A key is a byte's address. Every thread has local memory at the same addresses, so its keys also hold the thread.
enum { KEY_THREAD_SHIFT = 53 };
_Static_assert((uint64_t)WINDOW_COUNT << WINDOW_BITS <= 1ULL << KEY_THREAD_SHIFT, "addresses lie below the thread");

static inline uint64_t byte_key(uint64_t address, bool local, uint32_t thread_in_block)
{
    return address | (local ? (uint64_t)thread_in_block << KEY_THREAD_SHIFT : 0);
}

static inline uint64_t byte_key_address(uint64_t key)
{
    return key & ((1ULL << KEY_THREAD_SHIFT) - 1);
}

static inline uint32_t event_thread_in_block(const Event *event, uint32_t lane)
{
    return event->first_thread + lane - event->block * event->block_threads;
}

static inline uint64_t byte_key_of_access(const Event *access, uint32_t lane)
{
    return byte_key(access->origin + event_offset(access, lane), access->space == SMALL_LOCAL,
                    event_thread_in_block(access, lane));
}

void byte_table_turn_to(ByteTable *table, uint64_t page_key);

// The entries from that byte to the end of its page. They stay where they are.
static inline void *byte_table_at(ByteTable *table, uint64_t key)
{
    uint64_t within = key % BYTE_TABLE_PAGE;
    if (!table->latest_page || table->latest_key != key - within) byte_table_turn_to(table, key - within);
    return table->latest_page + within * table->entry_size;
}
