// A launch, from the program's arguments to its results.
#pragma once

#include "cuda/capture/device/modules.h"
#include "cuda/capture/device/views.h"

typedef struct {
    DeviceSymbol *function;
    Dim3 grid, block;
    uint64_t shared_bytes;     // dynamic
    const uint8_t *arguments;  // laid out as device_function_kernel()'s parameters are
    ScriptArguments described; // may be empty
} LaunchRequest;

// Traces the launch at once. A status other than DEVICE_OK or DEVICE_ABORTED means that CUDA would refuse it
// (rejections.h). The kernel's own failure comes to light with device_wait().
DeviceStatus device_launch(Device *device, const LaunchRequest *request);

// For a launch whose arguments come as one run of so many bytes. CUDA refuses too many, and too few are a finding.
DeviceStatus device_check_argument_bytes(Device *device, const Kernel *kernel, uint64_t size);

// Has the program print what kernels have printed so far.
void device_flush_printed(Device *device);
