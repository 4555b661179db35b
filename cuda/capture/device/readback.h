// Elements that kernels leave unwritten are a mistake only if the host then reads them, so they are judged here, and
// charged to the last launch that stored to their allocation.
#pragma once

#include "cuda/capture/device/memory.h"

// For bytes that come back to the host by a copy at `copy`, or by none if that is 0.
void readback_judge(Device *device, DeviceAllocation *allocation, ByteRectangle area, SiteId copy);

// Managed memory is never copied back, so it is judged once the host has had its last look. Other kinds are let be.
void readback_judge_managed(Device *device, DeviceAllocation *allocation, const AllocationPiece *piece);
