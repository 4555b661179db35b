// Launches that CUDA would refuse. One is an error, unless the program asks for the error's code and then does without
// the launch's results, or gets them in another way.
#pragma once

#include "cuda/capture/device/binding.h"

// DEVICE_OK for a launch that CUDA accepts. Any other is noted, and the allocations that it would have stored to are
// then `owed` its results, until something else writes to them.
DeviceStatus rejections_screen(Device *device, DeviceSymbol *function, const Launch *launch);

// The program has seen an error's code. One check may follow several launches, so it answers for all that came before.
void device_notice_rejections(Device *device);

// A script has not caught an exception, so its launches that were refused are errors after all.
void device_note_exception(Device *device);

// The call being served reads the allocation; or gives it other values.
void rejections_note_use(Device *device, DeviceAllocation *allocation);
void rejections_note_write(Device *device, DeviceAllocation *allocation);

// Both, for a launch that has been traced. One that works in place may be a stand-in, so it counts as a write.
// So does one that has no cause to store to an output, such as a flag.
void rejections_note_launch(Device *device, const MemoryBinding *binding);

// Once the program has ended.
void rejections_conclude(Device *device);
