#include "cuda/capture/findings.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cuda/base/text.h"

Finding *finding_begin(Session *session, FindingKind kind, const char *subject)
{
    Recording *recording = session->recording;
    HostLine at = executable_line(session->program, &session->call.site);
    uint64_t identity = hash_more(HASH_MORE(HASH_MORE(HASH_MORE(0, kind), at.line), at.path), subject, strlen(subject));
    for (size_t i = 0; i < recording->host_findings->len; i++) {
        if (recording_host_finding(recording, i)->identity != identity) continue;
        recording_host_finding(recording, i)->times++;
        return NULL;
    }
    Severity severity = session->options->allowed >> kind & 1 ? SEVERITY_NOTE : SEVERITY_ERROR;
    HostFinding found = {{.kind = kind, .severity = severity, .source.line = at.line}, at, 1, identity};
    g_array_append_val(recording->host_findings, found);
    return &recording_host_finding(recording, recording->host_findings->len - 1)->finding;
}

void finding_soften(Finding *finding, Severity severity)
{
    finding->severity = MAX(finding->severity, severity);
}

Phrase phrase_site(Session *session, const Site *site)
{
    Executable *program = session->program;
    HostLine there = executable_line(program, site), here = executable_line(program, &session->call.site);
    Phrase phrase = {""};
    if (there.line) SAY(phrase.text, " on line %u", there.line);
    if (there.line && there.path != here.path) text_append(phrase.text, sizeof phrase.text, " of %s", there.path);
    return phrase;
}

Phrase phrase_allocation(Session *session, const Allocation *allocation)
{
    Phrase phrase, place = phrase_site(session, &allocation->allocated_at);
    if (!allocation->name[0] || allocation->pool)
        SAY(phrase.text, "the memory allocated%s", *place.text && !allocation->pool ? place.text : " for it");
    else if (*place.text && !memory_is_variable(allocation->kind))
        SAY(phrase.text, "%s (allocated%s)", allocation->name, place.text);
    else
        SAY(phrase.text, "%s", allocation->name);
    return phrase;
}

void report_freed(Session *session, Place place, const char *use)
{
    Finding *finding = finding_begin(session, KIND_FREED_POINTER, use);
    if (!finding) return;
    const Allocation *allocation = place.allocation;
    SAY(finding->buffer, "%s", allocation->name);
    SAY(finding->fact, "%s a pointer that has been freed", use);
    SAY(finding->message, "It points into %s, which %s%s.", phrase_allocation(session, allocation).text,
        allocation->freed_by_reset ? "went with the cudaDeviceReset" : "was freed",
        allocation->pool ? " earlier" : phrase_site(session, &allocation->freed_at).text);
    SAY(finding->fix, "%s after the last use of the pointer.",
        allocation->freed_by_reset ? "Reset the device" : "Free it once,");
    // Destructors that run after a reset do this, and CUDA just turns them away.
    if (allocation->freed_by_reset && strncmp(session->call_name, "cudaFree", 8) == 0)
        finding_soften(finding, SEVERITY_WARNING);
}

void explain_host_pointer(Session *session, uint64_t address, Finding *finding)
{
    char byte;
    if (registry_symbol_at(&session->registry, address)) {
        SAY(finding->message, "In host code, the name of a __device__ or __constant__ variable is not its address on "
                              "the device.");
        SAY(finding->fix, "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or get the pointer from "
                          "cudaGetSymbolAddress.");
    } else if (child_read(&session->child, address, &byte, 1)) {
        SAY(finding->message, "It points to the host's own memory (an array, a variable, malloc or new), not the "
                              "device's.");
        SAY(finding->fix,
            "Pass the pointer that cudaMalloc gave, not the host's copy or the pointer's own address, and "
            "move the data with cudaMemcpy.");
    } else {
        SAY(finding->message, "It is %s, so no allocation has set it.", address ? "no address at all" : "null");
        SAY(finding->fix, "Call cudaMalloc(&pointer, bytes) first, and check what it returns.");
    }
}

void report_rejection(Session *session, const Kernel *kernel)
{
    Finding *finding = finding_begin(session, KIND_REJECTED_LAUNCH, kernel->symbol);
    if (!finding) return;
    SAY(finding->fact, "%s is never run, and the program does not ask why", kernel->name);
    SAY(finding->message, "%s.", session->error->text);
    SAY(finding->fix, "The order is <<<blocks, threads in a block>>>. Check cudaGetLastError() after each launch: "
                      "cudaDeviceSynchronize() does not report this.");
}

// One check may follow several launches, so it answers for all that came before.
void rejection_noticed(Session *session)
{
    for (size_t i = 0; i < session->recording->host_findings->len; i++) {
        Finding *finding = &recording_host_finding(session->recording, i)->finding;
        if (finding->kind != KIND_REJECTED_LAUNCH) continue;
        finding_soften(finding, SEVERITY_NOTE);
        char *rest = strstr(finding->fact, ", and the program does not");
        if (rest) *rest = '\0';
        SAY(finding->fix, "The order is <<<blocks, threads in a block>>>.");
    }
}

// A CPU does not say which address it refused when that is no address at all, as a device pointer is, so then the
// registers are searched. Sets *sure unless they hold pointers into several allocations.
static Place faulting_place(Session *session, const uint64_t *words, bool *sure)
{
    *sure = true;
    if ((int)words[0] != SI_KERNEL) return memory_find_window(&session->memory, words[1]);
    uint64_t registers[32] = {0};
    child_read(&session->child, words[2], registers, MIN(words[3], sizeof registers));
    Place found = {0};
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        Place place = memory_find_window(&session->memory, registers[i]);
        if (!place.allocation || place.allocation->host_address || (uint64_t)place.offset > place.allocation->size)
            continue;
        *sure = *sure && (!found.allocation || found.allocation == place.allocation);
        found = place;
    }
    return found;
}

static void report_device_pointer(Session *session, Place place, bool sure)
{
    Finding *finding = finding_begin(session, KIND_DEVICE_POINTER, "");
    if (!finding) return;
    SAY(finding->buffer, "%s", sure ? place.allocation->name : "");
    SAY(finding->fact, "the host uses a device pointer as its own, and crashes");
    SAY(finding->message, "It points into %s, which is on the device: only kernels and CUDA's calls can follow it.",
        sure ? phrase_allocation(session, place.allocation).text : "memory from cudaMalloc");
    SAY(finding->fix, "Copy to or from a host array with cudaMemcpy and use that, or allocate with cudaMallocManaged. "
                      "Release device memory with cudaFree.");
}

// The signal's code and address, and where the registers are and their size.
cudaError_t serve_crash(Session *session, const uint64_t *words)
{
    bool sure, from_fault = (int)words[0] > 0;
    Place place = from_fault ? faulting_place(session, words, &sure) : (Place){0};
    if (place.allocation && !place.allocation->host_address)
        report_device_pointer(session, place, sure);
    else if (place_is_freed(place))
        report_freed(session, place, "the host crashes on");
    else
        return cudaSuccess; // the call's site serves report_death()
    session->crash_reported = true;
    return cudaSuccess;
}

void report_death(Session *session, int signal_number)
{
    static const char *const meanings[] = {
        [SIGSEGV] = "It used memory that is not its own, or ran out of stack, as a large local array makes it do.",
        [SIGABRT] = "It stopped itself: a failed assert, an uncaught exception, or damage that malloc or free noticed.",
        [SIGFPE] = "It divided an integer by zero.",
        [SIGKILL] = "The system may have run out of memory.",
    };
    if (session->crash_reported || signal_number == SIGPIPE) return; // a closed pipe is its reader's choice
    if (session->call.id != CALL_crash) session->call.site = (Site){{0}};
    Finding *finding = finding_begin(session, KIND_CRASH, "");
    if (!finding) return;
    SAY(finding->fact, "the program is ended by signal %d (%s)", signal_number, strsignal(signal_number));
    if ((size_t)signal_number < COUNT_OF(meanings) && meanings[signal_number])
        SAY(finding->message, "%s", meanings[signal_number]);
}
