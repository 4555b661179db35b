#include "cuda/capture/device/readback.h"

#include "cuda/capture/device/state.h"

enum { STRUCT_PADDING_BYTES = 16 };

void readback_judge(Device *device, DeviceAllocation *allocation, ByteRectangle area, SiteId copy)
{
    Record *writer = allocation->writer;
    if (!writer) return;
    Holes *known = &writer->program.holes[allocation->writer_buffer];
    if (known->undefined) return;
    const Shape *shape = &writer->launch.buffers[allocation->writer_buffer].shape;
    Holes holes = init_map_holes(&allocation->init, shape, area, allocation->holds_structs ? STRUCT_PADDING_BYTES : 0);
    if (!holes.count || (known->count && !holes.undefined)) return;
    holes.copy_line = host_line_at(&device->host, copy).line;
    *known = holes;
    if (!journal_revise(&device->journal, writer, device->error)) device_abort(device);
}

void readback_judge_managed(Device *device, DeviceAllocation *allocation, const AllocationPiece *piece)
{
    if (allocation->kind == MEMORY_MANAGED && !piece->freed)
        readback_judge(device, allocation, (ByteRectangle){piece->offset, 0, piece->size, 1}, 0);
}
