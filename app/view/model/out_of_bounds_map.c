#include "app/view/model/out_of_bounds_map.h"

#include <math.h>

// A bit for each of 32 columns.
static uint32_t landings(const BufferTally *tally, BufferSide side, int line, int word)
{
    return tally->out_of_bounds_map[FAULT_OOB_LOAD][side][line][word] |
           tally->out_of_bounds_map[FAULT_OOB_STORE][side][line][word];
}

bool out_of_bounds_landed(const BufferTally *tally, BufferSide side, int line, int column)
{
    return landings(tally, side, line, column / 32) >> column % 32 & 1;
}

int out_of_bounds_lines(const BufferTally *tally, BufferSide side)
{
    for (int line = OOB_MAP_LINES - 1; line >= 0; line--)
        for (int word = 0; word < OOB_MAP_COLUMNS / 32; word++)
            if (landings(tally, side, line, word)) return line + 1;
    return 0;
}

float out_of_bounds_band_height(int lines, float size)
{
    return (float)lines * fmaxf(roundf(size / 4), floorf(2 * size / (float)lines));
}
