// What can be wrong with a copy or a set. Each mistake is added to the findings.
#pragma once

#include "cuda/capture/device/memory.h"

typedef struct {
    bool is_source;
    uint64_t address, pitch;
    MemoryPlace place;
} CopySide;

// A flat one has a single row. A set's source is no place.
typedef struct {
    CopySide to, from;
    uint64_t width, height; // above 0
    bool has_rows;          // the program spoke of rows, with a 2D call
} MemoryCopy;

// From a side's first byte to its last; UINT64_MAX if that overflows.
uint64_t copy_extent(const MemoryCopy *copy, const CopySide *side);

// DEVICE_OK if CUDA would carry it out. Then each side that is in an allocation lies within it.
DeviceStatus copy_check(Device *device, const MemoryCopy *copy, CopyDirection direction);
DeviceStatus copy_check_set(Device *device, const MemoryCopy *set);

// For a side that has turned out not to be the program's memory.
DeviceStatus copy_refuse_host_side(Device *device, const MemoryCopy *copy, const CopySide *side);

// For a copy to or from a variable. Gives `status`, which says whether the symbol or the direction is invalid.
DeviceStatus copy_refuse_symbol(Device *device, DeviceStatus status);
