#include "cuda/checks/aftermath.h"

#include "cuda/checks/flaw_map.h"

bool aftermath_keep_flaws(Aftermath *aftermath, const Launch *launch, Error *error)
{
    if (aftermath->out_of_memory) return FAIL_NO_MEMORY(error);
    Trace *trace = aftermath->trace;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        Blob *map = aftermath->flaws[i];
        if (!map) continue;
        bool shown = trace_options_show(aftermath->options, i);
        flaw_map_summarise(map->data, &launch->buffers[i].shape, shown, trace->buffers[i].flawed);
        if (shown) trace->flaws = blob_retain(map);
    }
    return true;
}

void aftermath_release(Aftermath *aftermath)
{
    for (uint32_t i = 0; i < LIMIT_BUFFERS; i++) {
        blob_release(aftermath->owners[i]);
        blob_release(aftermath->contents[i]);
        blob_release(aftermath->flaws[i]);
    }
}
