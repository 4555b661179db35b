// Elements that kernels leave unwritten are a mistake only if something then reads them, so they are judged here, and
// charged to the last launch that stored to their allocation.
#pragma once

#include "cuda/capture/device/binding.h"

// For bytes that the call being served copies back to the host, at `destination`.
void readback_judge_copy(Device *device, DeviceAllocation *allocation, ByteRectangle area, uint64_t destination);

// For a copy to the device. Bytes that go straight back there need not have meant anything.
void readback_note_upload(Device *device, uint64_t source);

// Managed memory is never copied back, so it is judged once the host has had its last look. Other kinds are let be.
void readback_judge_managed(Device *device, DeviceAllocation *allocation, const AllocationPiece *piece);

// For a launch that has been traced but not yet scattered: finds where the unset values that it uses came from,
// and whether a short grid has left old values in its inputs.
bool readback_judge_launch(Device *device, const MemoryBinding *binding);

// Before a launch that wrote only `part` becomes the allocation's writer. If it goes on where the last one stopped,
// that one's grid was not short after all.
bool readback_note_part(Device *device, DeviceAllocation *allocation, const BufferSummary *part);
