// The device's state, for the model's own files. The layers above use their calls instead.
#pragma once

#include "cuda/capture/device/findings.h"
#include "cuda/capture/device/journal.h"
#include "cuda/capture/device/memory.h"
#include "cuda/capture/device/properties.h"
#include "cuda/capture/device/shapes.h"
#include "cuda/capture/device/streams.h"

struct Device {
    DeviceOptions options;
    Host host;
    Recording *recording;
    Error *error;

    // The call being served.
    const char *call_name;
    SiteId site;
    bool aborted; // in it or before

    DeviceMemory memory;
    GPtrArray *modules; // of DeviceModule
    GPtrArray *symbols; // of DeviceSymbol, from all modules
    DeviceStreams streams;
    PendingWork pending;
    uint64_t limits[DEVICE_LIMIT_COUNT];
    Blob *heap;         // as in a Launch
    bool heap_is_sized; // a kernel has used it, so its limit can no longer change
    Journal journal;
    ShapeCache shapes;
    GArray *finding_subjects; // of FindingSubject, one for each host finding

    // As on a GPU, a kernel's failure and output come to light only when the program next waits for the device.
    DeviceStatus failure;
    bool failure_known;
    GString *printed;

    bool settled;                              // the latest launch changed nothing, and nor has the host since
    Outline latest_outlines[LIMIT_BUFFERS];    // of that launch's buffers
    WrittenBytes latest_writes[LIMIT_BUFFERS]; // to those among them that the host can touch

    GHashTable *textures; // for textures.c, by handle; NULL until there is one
    uint64_t textures_made;

    GArray *heap_ranges;      // for heaps.c; NULL until there is one
    GArray *graphics;         // likewise, for graphics.c
    GArray *rejections;       // likewise, for rejections.c
    GArray *unset_copies;     // likewise, for readback.c
    GHashTable *short_trials; // likewise

    SiteId crash_site;
    int crash_signal;
    bool crash_explained;
};

// For a call that has filled device->error.
static inline DeviceStatus device_abort(Device *device)
{
    device->aborted = true;
    return DEVICE_ABORTED;
}

static inline DeviceStatus device_abort_for_memory(Device *device)
{
    (void)FAIL_NO_MEMORY(device->error);
    return device_abort(device);
}

static inline bool device_is_cancelled(const Device *device)
{
    return was_cancelled(device->options.cancel);
}

static inline HostLine device_call_line(const Device *device)
{
    return host_line_at(&device->host, device->site);
}

typedef struct {
    char text[sizeof " on line 4294967295"];
} OnLine;

// For an Error's text: " on line 12" for the call being served, or "".
static inline OnLine device_on_line(const Device *device)
{
    OnLine words = {""};
    uint32_t line = device_call_line(device).line;
    if (line) g_snprintf(words.text, sizeof words.text, " on line %u", line);
    return words;
}
