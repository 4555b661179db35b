// Wrong reads and wrong values follow from most faults of indexing, and are then not worth a finding of their own.
#pragma once

#include "cuda/trace/trace.h"

static inline bool trace_has_stop_or_fault(const Trace *trace)
{
    for (Stop stop = 0; stop < STOP_COUNT; stop++)
        if (trace->tally.stops[stop].first) return true;
    for (size_t i = 0; i < COUNT_OF(trace->tally.buffers); i++)
        for (Fault fault = 0; fault < FAULT_COUNT; fault++)
            if (trace->tally.buffers[i].faults[fault].first) return true;
    return false;
}

// Whether threads were stopped, made a faulty access, or wrote over each other's pixels.
static inline bool trace_has_indexing_fault(const Launch *launch, const Trace *trace)
{
    if (trace_has_stop_or_fault(trace)) return true;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].shape.height > 1 && trace->buffers[i].marked[MARK_CONTESTED].count) return true;
    return false;
}
