// Streams and events. All work is done as it is queued, which is one of the orders that streams allow.
#pragma once

#include "cuda/capture/device/types.h"

// Never 0, 1 or 2, which are the default streams. That of a destroyed stream or event does not come back.
typedef uint64_t DeviceHandle;

DeviceHandle device_create_stream(Device *device);
DeviceStatus device_check_stream(const Device *device, DeviceHandle stream);
DeviceStatus device_destroy_stream(Device *device, DeviceHandle stream);

DeviceHandle device_create_event(Device *device, bool timed);
DeviceStatus device_check_event(const Device *device, DeviceHandle event);
DeviceStatus device_record_event(Device *device, DeviceHandle event);
DeviceStatus device_destroy_event(Device *device, DeviceHandle event);

// Both events must be timed, and have been recorded.
DeviceStatus device_time_between(const Device *device, DeviceHandle start, DeviceHandle end, float *milliseconds);

void device_destroy_all_handles(Device *device);
