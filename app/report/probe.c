#include <stdlib.h>

#include "app/report/report.h"

static bool is_listed(const Probe *probe, Writer writer)
{
    for (size_t i = probe->writers.count; i > 0 && probe->writers.items[i - 1].thread == writer.thread; i--)
        if (probe->writers.items[i - 1].channel == writer.channel && probe->writers.items[i - 1].line == writer.line)
            return true;
    return false;
}

static bool add_writers(Probe *probe, const Launch *launch, const Shape *shape, const Access *access, Error *error)
{
    const Instruction *instruction = &launch->kernel->instructions[access->instruction];
    int64_t start = window_offset(access->address);
    for (uint32_t channel = 0; channel < shape->channels; channel++) {
        int64_t element = (int64_t)shape_offset(shape, (Position){probe->x, probe->y, 0, channel});
        bool covered = start < element + element_size(shape->type) && element < start + instruction->size;
        Writer writer = {access->thread, channel, instruction->source.line};
        if (!covered || fault_drops_access(access->fault) || is_listed(probe, writer)) continue;
        if (!LIST_PUSH(probe->writers, writer)) return FAIL_NO_MEMORY(error);
    }
    return true;
}

bool probe_collect(const Record *record, uint32_t x, uint32_t y, Probe *probe, Error *error)
{
    const Launch *launch = &record->launch;
    Details details = {0};
    *probe = (Probe){.x = x, .y = y};
    bool collected = details_of_writers(launch, &record->trace, record->output, x, y,
                                        &(AccessQuery){.limit = LIMIT_WRITERS}, &details, error);
    for (size_t i = 0; collected && i < details.accesses.count; i++)
        collected =
            add_writers(probe, launch, &launch->buffers[record->output].shape, &details.accesses.items[i], error);
    probe->truncated = details.truncated;
    details_release(&details);
    return collected;
}

void probe_release(Probe *probe)
{
    free(probe->writers.items);
    *probe = (Probe){0};
}
