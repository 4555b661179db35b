// Adding the host code's mistakes to the recording. app/report/host_wording.c has the words for their statements.
#pragma once

#include "cuda/capture/device/memory.h"

// What tells findings of one kind on one line apart: up to two names, such as a kernel's and a parameter's.
typedef struct {
    const char *first, *second; // may be NULL
} FindingSubject;

// Starts an error at the line of the call being served, for the caller to add statements to. It holds until the next
// one. NULL for a repeat, which is only counted, and once the run is cancelled.
Finding *host_finding_begin(Device *device, FindingKind kind, FindingSubject subject);

// Lowers a finding's severity, unless it is lower already.
void host_finding_soften(Finding *finding, Severity severity);

void host_finding_set_buffer(Finding *finding, const char *name);

// Completes a finding whose summary so far says how a pointer was used.
void host_finding_explain_freed(const Device *device, Finding *finding, const DeviceAllocation *allocation);

// Sets the message and the fix, for an address that is not the device's.
void host_finding_explain_pointer(const Device *device, Finding *finding, uint64_t address);

// Another place in the host code. Its path is NULL if it is in the file of the call being served.
HostLine host_finding_other_line(const Device *device, SiteId site);

// The same for where an allocation was made; nowhere for a pool or a variable.
HostLine host_finding_origin(const Device *device, const DeviceAllocation *allocation);

// What {@host-allocation} needs.
#define FACTS_ALLOCATION(device, allocation)                                                                           \
    fact_name("allocation", (allocation)->pool ? "" : (allocation)->name),                                             \
        fact_number("origin_line", host_finding_origin(device, allocation).line),                                      \
        fact_name("origin_file", host_finding_origin(device, allocation).path)
