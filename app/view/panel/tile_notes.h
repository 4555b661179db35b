// The words beside the shared tile: where the interval lies, a key to the cells, and the cell under the pointer.
#pragma once

#include "app/view/gl/page.h"
#include "app/view/model/lookups.h"

// Beside the CELL_ flags: what the pane works out from the interval's requests.
enum { CELL_STRAY = 1 << 12, CELL_OWN_READ = 1 << 13, CELL_OWN_STORE = 1 << 14 };

typedef struct {
    uint32_t flag;
    InkPattern pattern;
    Colour colour;
    const char *words;
} CellFault;

const CellFault *cell_fault(uint32_t flags); // the gravest, or NULL

// NULL where it is not known.
const char *label_cell_value(const Frame *frame, const TileArray *array, uint32_t index, int most_characters);

// `flags` has those of all cells.
void tile_notes_write(const Frame *frame, Page *page, const SharedTile *tile, uint32_t flags);
