// Copying and setting memory. Every form is a 2D one underneath.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/text.h"
#include "cuda/capture/findings.h"

// One side of a copy.
typedef struct {
    const char *role; // "destination"
    uint64_t address, pitch;
    Place place;
} Side;

typedef struct {
    Side to, from;
    uint64_t width, height;
    bool has_rows; // the program spoke of rows, with a 2D call
} Copy;

static bool on_device(const Side *side)
{
    return side->place.allocation && !side->place.allocation->host_address;
}

static uint64_t host_address_of(const Side *side)
{
    const Allocation *allocation = side->place.allocation;
    return allocation ? allocation->host_address + (uint64_t)side->place.offset : side->address;
}

static uint64_t extent_of(const Copy *copy, const Side *side)
{
    uint64_t extent;
    bool overflows = __builtin_mul_overflow(side->pitch, copy->height - 1, &extent) ||
                     __builtin_add_overflow(extent, copy->width, &extent);
    return overflows ? UINT64_MAX : extent;
}

static void report_overrun(Session *session, const Copy *copy, const Side *side)
{
    Finding *finding = finding_begin(session, KIND_BAD_COPY, side->role);
    if (!finding) return;
    uint64_t extent = extent_of(copy, side), room = place_room(side->place), size = side->place.piece->size;
    SAY(finding->buffer, "%s", side->place.allocation->name);
    SAY(finding->fact, "%s runs past the end of its %s", session->call_name, side->role);
    SAY(finding->message, "It covers %s bytes, but %s has %s", grouped(extent).text,
        phrase_allocation(session, side->place.allocation).text, grouped(size).text);
    if (room != size)
        text_append(finding->message, sizeof finding->message, ", and %s from that pointer on", grouped(room).text);
    text_append(finding->message, sizeof finding->message, ". CUDA refuses the whole call.");
    unsigned ratio = extent == 4 * size ? 4 : extent == 8 * size ? 8 : 0;
    if (ratio && !memory_is_variable(side->place.allocation->kind))
        SAY(finding->fix,
            "That is 1 byte for every %u, as if elements were taken for bytes: allocate count * sizeof(element).",
            ratio);
    else
        SAY(finding->fix, "Give the allocation and this call the same size, in bytes.");
}

static bool side_is_sound(Session *session, const Copy *copy, Side *side)
{
    side->place = memory_find(&session->memory, side->address);
    if (place_is_freed(side->place)) {
        char use[96];
        SAY(use, "the %s of %s is", side->role, session->call_name);
        report_freed(session, side->place, use);
        return false;
    }
    if (!side->place.allocation || extent_of(copy, side) <= place_room(side->place)) return true;
    report_overrun(session, copy, side);
    return false;
}

static cudaError_t report_not_device(Session *session, const Side *side)
{
    Finding *finding = finding_begin(session, KIND_BAD_COPY, side->role);
    if (finding) {
        SAY(finding->fact, "the %s of %s is not device memory", side->role, session->call_name);
        explain_host_pointer(session, side->address, finding);
    }
    return cudaErrorInvalidValue;
}

static cudaError_t check_direction(Session *session, const Copy *copy, enum cudaMemcpyKind kind)
{
    static const char *const names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                        "cudaMemcpyDeviceToDevice"};
    if (kind == cudaMemcpyDefault) return cudaSuccess;
    if (kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    bool to_device = kind & cudaMemcpyHostToDevice, from_device = kind & cudaMemcpyDeviceToHost;
    const Side *lacking = to_device && !copy->to.place.allocation       ? &copy->to
                          : from_device && !copy->from.place.allocation ? &copy->from
                                                                        : NULL;
    bool surplus = (!to_device && on_device(&copy->to)) || (!from_device && on_device(&copy->from));
    if (!lacking && !surplus) return cudaSuccess;
    char byte;
    if (lacking && ((!on_device(&copy->to) && !on_device(&copy->from)) ||
                    !child_read(&session->child, lacking->address, &byte, 1)))
        return report_not_device(session, lacking);

    Finding *finding = finding_begin(session, KIND_BAD_COPY, "direction");
    if (finding) {
        SAY(finding->fact, "%s is given the wrong direction", session->call_name);
        SAY(finding->message, "It says %s, but the destination is on the %s and the source on the %s. %s", names[kind],
            on_device(&copy->to) ? "device" : "host", on_device(&copy->from) ? "device" : "host",
            lacking ? "CUDA refuses the call." : "CUDA promises nothing then, though it usually copies all the same.");
        if (!lacking) finding_soften(finding, SEVERITY_WARNING);
        SAY(finding->fix, "The destination comes first: put the pointers in that order, or say %s.",
            names[on_device(&copy->to) + 2 * on_device(&copy->from)]);
    }
    return lacking ? cudaErrorInvalidValue : cudaSuccess;
}

static cudaError_t check_pitch(Session *session, const Copy *copy, const Side *side)
{
    if (copy->width <= side->pitch) return cudaSuccess;
    Finding *finding = finding_begin(session, KIND_BAD_COPY, side->role);
    if (finding) {
        SAY(finding->fact, "%s has rows that are wider than its %s's pitch", session->call_name, side->role);
        SAY(finding->message, "The width is %s bytes and the pitch %s. CUDA refuses the call.",
            grouped(copy->width).text, grouped(side->pitch).text);
        SAY(finding->fix,
            "Each pitch follows its own pointer and counts bytes: a packed array's is width * sizeof(element).");
    }
    return copy->height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
}

// CUDA carries such a copy out, and the rows land in the wrong places.
static void check_rows(Session *session, const Copy *copy, const Side *side)
{
    const Allocation *allocation = side->place.allocation;
    if (!allocation || !allocation->rows.allocated || side->place.offset) return;
    Rows rows = allocation->rows;
    uint64_t height = allocation->size / rows.pitch;
    bool as_if_packed =
        copy->has_rows ? side->pitch == rows.width && copy->height == height : copy->width == rows.width * height;
    if (!as_if_packed || height == 1 || rows.width == rows.pitch || (!copy->has_rows && copy->width % rows.pitch == 0))
        return;
    Finding *finding = finding_begin(session, KIND_BAD_COPY, "pitch");
    if (!finding) return;
    finding->cause = CAUSE_PITCH_IGNORED;
    SAY(finding->buffer, "%s", allocation->name);
    SAY(finding->fact, "%s takes its pitched %s for a packed one", session->call_name, side->role);
    SAY(finding->message,
        "The rows of %s are %s bytes long but %s apart, so this covers padding in place of the later rows.",
        phrase_allocation(session, allocation).text, grouped(rows.width).text, grouped(rows.pitch).text);
    SAY(finding->fix, "Use cudaMemcpy2D or cudaMemset2D, with the pitch that cudaMallocPitch gave.");
}

// A 2D copy tells a plain allocation's pitch, and its width too if it covers every row.
static void learn_rows(const Copy *copy, const Side *side)
{
    Allocation *allocation = side->place.allocation;
    if (!allocation || !copy->has_rows || copy->height == 1 || allocation->rows.allocated || allocation->pool ||
        allocation->size % side->pitch)
        return;
    bool whole = !side->place.offset && allocation->size / side->pitch == copy->height && 2 * copy->width > side->pitch;
    if (whole || !allocation->rows.pitch)
        allocation->rows = (Rows){side->pitch, whole ? copy->width : side->pitch, false};
}

static cudaError_t report_bad_host_memory(Session *session, const Copy *copy, const Side *side)
{
    Finding *finding = finding_begin(session, KIND_BAD_COPY, side->role);
    if (finding) {
        SAY(finding->fact, "the %s of %s is not all the program's own memory", side->role, session->call_name);
        SAY(finding->message, "The host pointer is %s.",
            side->address ? "not set, or its array is smaller than the copy" : "null");
        SAY(finding->fix, "Give it a host array of at least %s bytes.", grouped(extent_of(copy, side)).text);
    }
    return cudaErrorInvalidValue;
}

static bool is_whole(const Copy *copy, const Side *side)
{
    return on_device(side) && copy->height == 1 && copy->width == side->place.allocation->size;
}

// The bytes of a side that is on the device, ready to be written.
static uint8_t *open_destination(Session *session, const Copy *copy)
{
    Allocation *allocation = copy->to.place.allocation;
    if (is_whole(copy, &copy->to) && copy->from.place.allocation != allocation) {
        allocation_set_writer(allocation, NULL, 0);
        if (allocation->contents && atomic_load(&allocation->contents->references) > 1) { // spares copying them
            blob_release(allocation->contents);
            allocation->contents = NULL;
        }
    }
    uint8_t *bytes = allocation_edit(allocation, session->error);
    return bytes ? bytes + copy->to.place.offset : NULL;
}

static const uint8_t *open_source(Session *session, const Side *side)
{
    Allocation *allocation = side->place.allocation;
    bool ready = allocation->contents ? allocation_fetch(allocation, &session->child, session->error)
                                      : allocation_edit(allocation, session->error) != NULL;
    return ready ? allocation->contents->data + side->place.offset : NULL;
}

static bool note_row(const Copy *copy, uint64_t row)
{
    Allocation *to = copy->to.place.allocation, *from = copy->from.place.allocation;
    uint64_t offset = (uint64_t)copy->to.place.offset + row * copy->to.pitch;
    if (!to) return true;
    if (!from || !on_device(&copy->to)) return coverage_set(&to->coverage, offset, copy->width, GIVEN_BY_HOST);
    return coverage_copy(&to->coverage, offset, &from->coverage,
                         (uint64_t)copy->from.place.offset + row * copy->from.pitch, copy->width);
}

// `to` and `from` are NULL for a side that is in the program's memory; with neither, `to` is a row to pass through.
static cudaError_t move_rows(Session *session, const Copy *copy, uint8_t *to, const uint8_t *from)
{
    for (uint64_t row = 0; row < copy->height; row++) {
        uint64_t to_offset = row * copy->to.pitch, from_offset = row * copy->from.pitch;
        uint8_t *target = on_device(&copy->to) ? to + to_offset : to;
        const uint8_t *origin = from ? from + from_offset : target;
        if (!from && !child_read(&session->child, host_address_of(&copy->from) + from_offset, target, copy->width))
            return report_bad_host_memory(session, copy, &copy->from);
        if (from && target) memmove(target, origin, copy->width);
        if (!on_device(&copy->to) &&
            !child_write(&session->child, host_address_of(&copy->to) + to_offset, origin, copy->width))
            return report_bad_host_memory(session, copy, &copy->to);
        if (!note_row(copy, row)) return session_out_of_memory(session);
    }
    return cudaSuccess;
}

// Contents never change in place while they are shared, so a whole allocation is copied by sharing them.
static cudaError_t share_contents(Session *session, const Copy *copy)
{
    Allocation *to = copy->to.place.allocation, *from = copy->from.place.allocation;
    Blob *previous = to->contents;
    to->contents = blob_retain(from->contents);
    blob_release(previous);
    allocation_set_writer(to, from->writer, from->writer_buffer);
    return note_row(copy, 0) ? cudaSuccess : session_out_of_memory(session);
}

static cudaError_t move(Session *session, const Copy *copy)
{
    if (is_whole(copy, &copy->to) && is_whole(copy, &copy->from)) return share_contents(session, copy);
    if (!on_device(&copy->to) && !on_device(&copy->from)) {
        uint8_t *row = malloc(copy->width);
        cudaError_t status =
            row ? move_rows(session, copy, row, NULL) : report_bad_host_memory(session, copy, &copy->from);
        free(row);
        return status;
    }
    uint8_t *to = NULL;
    const uint8_t *from = NULL;
    if ((on_device(&copy->to) && !(to = open_destination(session, copy))) ||
        (on_device(&copy->from) && !(from = open_source(session, &copy->from))))
        return session_fail(session);
    return move_rows(session, copy, to, from);
}

static cudaError_t check_side(Session *session, const Copy *copy, Side *side)
{
    cudaError_t status = check_pitch(session, copy, side);
    return status ? status : side_is_sound(session, copy, side) ? cudaSuccess : cudaErrorInvalidValue;
}

static void join_rows(Copy *copy)
{
    if (copy->to.pitch != copy->width || copy->from.pitch != copy->width || extent_of(copy, &copy->to) == UINT64_MAX)
        return;
    copy->to.pitch = copy->from.pitch = copy->width *= copy->height;
    copy->height = 1;
}

static cudaError_t run_copy(Session *session, Copy copy, uint64_t kind)
{
    copy.to.role = "destination", copy.from.role = "source";
    if (!copy.width || !copy.height) return cudaSuccess;
    cudaError_t status;
    if ((status = check_side(session, &copy, &copy.to)) || (status = check_side(session, &copy, &copy.from)) ||
        (status = check_direction(session, &copy, (enum cudaMemcpyKind)(uint32_t)kind)))
        return status;
    check_rows(session, &copy, &copy.to);
    check_rows(session, &copy, &copy.from);
    learn_rows(&copy, &copy.to);
    learn_rows(&copy, &copy.from);
    join_rows(&copy);
    if (copy.to.place.allocation) session->settled = false;
    if (copy.from.place.allocation && !on_device(&copy.to)) {
        Rectangle area = {(uint64_t)copy.from.place.offset, copy.from.pitch, copy.width, copy.height};
        session_judge(session, copy.from.place.allocation, area, &session->call.site);
    }
    return move(session, &copy);
}

static Copy flat_copy(uint64_t to, uint64_t from, uint64_t size)
{
    return (Copy){{.address = to, .pitch = size}, {.address = from, .pitch = size}, size, 1, false};
}

cudaError_t serve_copy(Session *session, const uint64_t *words)
{
    return run_copy(session, flat_copy(words[0], words[1], words[2]), words[3]);
}

cudaError_t serve_copy_2d(Session *session, const uint64_t *words)
{
    Copy copy = {
        {.address = words[0], .pitch = words[1]}, {.address = words[2], .pitch = words[3]}, words[4], words[5], true};
    return run_copy(session, copy, words[6]);
}

// The words are two pointers, a size, an offset and a direction; words[which] is the symbol.
static cudaError_t copy_with_symbol(Session *session, const uint64_t *words, int which, enum cudaMemcpyKind usual)
{
    Allocation *storage = NULL;
    cudaError_t status = symbol_find_variable(session, words[which], &storage);
    uint32_t kind = (uint32_t)words[4];
    bool possible = kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault;
    Finding *finding =
        (storage && possible) || session->failed ? NULL : finding_begin(session, KIND_BAD_COPY, "symbol");
    if (finding) {
        SAY(finding->fact, "%s is given %s", session->call_name, storage ? "the wrong direction" : "no symbol");
        SAY(finding->message, "CUDA refuses the call.");
        SAY(finding->fix, "%s",
            storage ? "Leave the direction out: its default is right for a host array."
                    : "Pass the __device__ or __constant__ variable itself, with no & and no quotes. For a pointer, "
                      "use cudaMemcpy.");
    }
    if (!storage) return status;
    if (!possible) return cudaErrorInvalidMemcpyDirection;
    uint64_t pointers[] = {words[0], words[1]};
    pointers[which] = window_address(storage->window) + MIN(words[3], LIMIT_BUFFER_BYTES);
    return run_copy(session, flat_copy(pointers[0], pointers[1], words[2]), kind);
}

cudaError_t serve_copy_to_symbol(Session *session, const uint64_t *words)
{
    return copy_with_symbol(session, words, 0, cudaMemcpyHostToDevice);
}

cudaError_t serve_copy_from_symbol(Session *session, const uint64_t *words)
{
    return copy_with_symbol(session, words, 1, cudaMemcpyDeviceToHost);
}

static cudaError_t fill_rows(Session *session, const Copy *copy, uint8_t value)
{
    bool direct = on_device(&copy->to);
    uint8_t *bytes = direct ? open_destination(session, copy) : malloc(copy->width);
    bool done = bytes != NULL;
    for (uint64_t row = 0; done && row < copy->height; row++) {
        memset(direct ? bytes + row * copy->to.pitch : bytes, value, copy->width);
        if (!direct)
            child_write(&session->child, host_address_of(&copy->to) + row * copy->to.pitch, bytes, copy->width);
        done = note_row(copy, row);
    }
    if (!direct) free(bytes);
    return done ? cudaSuccess : session_out_of_memory(session);
}

static cudaError_t run_set(Session *session, Copy copy, uint64_t value)
{
    copy.to.role = "destination";
    if (!copy.width || !copy.height) return cudaSuccess;
    if (copy.height == 1) copy.to.pitch = copy.width;
    if (check_side(session, &copy, &copy.to) != cudaSuccess) return cudaErrorInvalidValue;
    if (!copy.to.place.allocation) return report_not_device(session, &copy.to);
    check_rows(session, &copy, &copy.to);
    join_rows(&copy);
    session->settled = false;
    return fill_rows(session, &copy, (uint8_t)value);
}

cudaError_t serve_set(Session *session, const uint64_t *words)
{
    return run_set(session, flat_copy(words[0], 0, words[2]), words[1]);
}

cudaError_t serve_set_2d(Session *session, const uint64_t *words)
{
    Copy copy = {{.address = words[0], .pitch = words[1]}, {.pitch = words[3]}, words[3], words[4], true};
    return run_set(session, copy, words[2]);
}
