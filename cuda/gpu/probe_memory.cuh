// The probes before loads, stores and atomics.
#pragma once

#include "cuda/gpu/probe_sites.cuh"

struct Cost {
    uint32_t sectors, ideal;
};

// `match` takes longer the more its values differ, so it compares whole addresses only where lanes that share a
// sector are out of order.
template <class Address> PORTABLE Cost cost_of(uint32_t lanes, Address address, uint32_t size)
{
    uint32_t sharers = __match_any_sync(lanes, address / SECTOR_BYTES), places = lanes;
    uint32_t before = __shfl_sync(lanes, (uint32_t)address, 31 - __clz(sharers & lanes_below()));
    if (!__all_sync(lanes, leads(sharers) | ((uint32_t)address > before)))
        places = __ballot_sync(lanes, leads(__match_any_sync(lanes, address)));
    return {(uint32_t)__popc(__ballot_sync(lanes, leads(sharers))),
            (__popc(places) * size + SECTOR_BYTES - 1) / SECTOR_BYTES};
}

PORTABLE void add_traffic(uint32_t warp, AccessKind kind, uint32_t requests, Cost cost)
{
    Traffic *traffic = &stripe(warp)->traffic[kind];
    send_add(&traffic->requests, requests);
    send_add(&traffic->sectors, cost.sectors);
    send_add(&traffic->ideal_sectors, cost.ideal);
    if (!gl_setup.warps) return;
    WarpTally *own = &gl_setup.warps[warp];
    send_add(kind == ACCESS_LOAD ? &own->load_sectors : &own->store_sectors, cost.sectors);
    send_add(kind == ACCESS_LOAD ? &own->load_ideal : &own->store_ideal, cost.ideal);
}

PORTABLE void claim_cells(const Window *window, uint64_t first, uint32_t count, uint32_t word)
{
    uint32_t *cells = in_global(window->owners + first);
    if (count <= gl_setup.most_optimistic_cells) {
        *cells = word;
        return;
    }
#pragma unroll 1
    for (uint32_t i = 0; i < count; i++) owner_claim(&cells[i], word);
}

// Counts a thread once for each buffer and kind of fault.
PORTABLE uint32_t note_fault(const Window *window, uint64_t address, Fault fault, uint32_t instruction, uint32_t flags,
                             FaultMemory *memory)
{
    if (!(flags & THREAD_FAULTY)) *memory = {};
    uint32_t buffer = window ? window->buffer : LIMIT_BUFFERS;
    fault_note(tally(), (Culprit *)in_global(gl_setup.counters + 1), window, address, fault, thread_number(),
               instruction);
    if (!(memory->counted[fault] >> buffer & 1)) {
        memory->counted[fault] |= 1U << buffer;
        uint32_t alike = __match_any_sync(__activemask(), buffer * FAULT_COUNT + fault);
        if (leads(alike)) atomic_add64(&tally()->buffers[buffer].faults[fault].threads, __popc(alike));
    }
    return flags | THREAD_FAULTY;
}

// Null where the access is not sound. `space` is the instruction's.
PORTABLE uint8_t *small_place(uint64_t address, uint32_t size, AccessKind kind, uint32_t space, uint8_t *local,
                              Fault *fault)
{
    const SmallWindow &window = gl_setup.small_windows[(uint32_t)address >> SMALL_WINDOW_BITS];
    bool allowed = address <= UINT32_MAX && small_space_admits(window.space, space, kind);
    if (space < SMALL_SHARED) space = window.space;
    uint32_t offset = (uint32_t)address - window.address;
    *fault = bounds_fault(offset, allowed ? window.size : 0, size, kind);
    const uint8_t *start = space == SMALL_SHARED  ? gl_shared
                           : space == SMALL_LOCAL ? local
                           : space == SMALL_CONST ? gl_setup.constants
                                                  : gl_setup.arguments;
    return *fault == FAULT_NONE ? (uint8_t *)start + (window.place + offset) : nullptr;
}

// What a thread carries from access to access, of loads or else of stores; and where to make this one.
struct Share {
    uint32_t requests, sectors, ideal, touched, claimed, flags;
    uint8_t *real;
};

PORTABLE Share take_share(uint32_t of_kind = state::kind())
{
    using namespace state;
    if (of_kind == ACCESS_LOAD) return {load_requests(), load_sectors(), load_ideal(), loaded(), claimed(), flags()};
    return {store_requests(), store_sectors(), store_ideal(), stored(), claimed(), flags()};
}

PORTABLE void keep_share(Share share)
{
    using namespace state;
    set_real((uint64_t)share.real);
    set_flags(share.flags);
    if (kind() == ACCESS_LOAD) {
        set_load_requests(share.requests);
        set_load_sectors(share.sectors);
        set_load_ideal(share.ideal);
        set_loaded(share.touched);
    } else {
        set_store_requests(share.requests);
        set_store_sectors(share.sectors);
        set_store_ideal(share.ideal);
        set_stored(share.touched);
        set_claimed(share.claimed);
    }
}

PORTABLE void add_request(Share &share, Cost cost)
{
    share.requests++;
    share.sectors += cost.sectors;
    share.ideal += cost.ideal;
}

PORTABLE bool lies_below(uint64_t distance, uint32_t size, uint32_t limit)
{
    return (distance < (limit & -size)) & !(distance & (size - 1));
}

// For lanes that all make a sound access to this buffer.
PORTABLE void accept(Share &share, uint32_t lanes, bool leading, Cost cost, const QuickWindow &quick, uint32_t offset,
                     uint32_t size, AccessKind kind, uint32_t owner)
{
    share.real = quick.window.data + offset;
    if (kind == ACCESS_ATOMIC && leading) send_bits(&stripe()->touched[kind], quick.bit);
    if (kind != ACCESS_ATOMIC) share.touched |= quick.bit;
    if (kind != ACCESS_ATOMIC && leading) add_request(share, cost);
    if (kind == ACCESS_LOAD) return;
    share.flags |= THREAD_STORED;
    uint32_t cells = cells_covered(&quick.window, size);
    if (leading) share.claimed += cells * __popc(lanes);
    claim_cells(&quick.window, offset >> quick.window.cell_shift, cells,
                kind == ACCESS_STORE ? owner : owner & ~OWNER_PLAIN);
}

// Most accesses: a whole warp, no padding, and addresses that rise with the lanes, so that a look at the lane before
// tells which start a sector. This and the next do nothing and are false where they do not apply.
PORTABLE bool access_plainly(Share &share, const QuickWindow &quick, uint64_t address, uint32_t size, AccessKind kind,
                             uint32_t owner)
{
    uint64_t distance = address - quick.address;
    uint32_t offset = (uint32_t)distance, before, leading;
    asm volatile("{ .reg .pred follows; shfl.sync.up.b32 %0|follows, %2, 1, 0, -1; selp.b32 %1, 0, 1, follows; }"
                 : "=r"(before), "=r"(leading)
                 : "r"(offset));
    bool sound = lies_below(distance, size, quick.plain_limits[kind != ACCESS_LOAD]);
    if (!__all_sync(~0U, sound & (leading | (offset > before)))) return false;
    uint32_t sectors = __popc(__ballot_sync(~0U, leading | ((offset ^ before) >= SECTOR_BYTES)));
    accept(share, ~0U, leading, {sectors, size}, quick, offset, size, kind, owner);
    return true;
}

PORTABLE bool access_quickly(Share &share, uint32_t lanes, const QuickWindow &quick, uint64_t address, uint32_t size,
                             AccessKind kind, uint32_t owner)
{
    uint64_t distance = address - quick.address;
    uint32_t offset = (uint32_t)distance;
    bool sound = lies_below(distance, size, quick.limits[kind != ACCESS_LOAD]);
    if (quick.padded) sound &= padding_fault(&quick.window, offset, size, kind) == FAULT_NONE;
    if (!__all_sync(lanes, sound)) return false;
    accept(share, lanes, leads(lanes), kind == ACCESS_ATOMIC ? Cost{} : cost_of(lanes, offset, size), quick, offset,
           size, kind, owner);
    return true;
}

PORTABLE uint8_t *reach_window(const Window *window, uint64_t offset, Site site, AccessKind kind)
{
    if (window->buffer != LIMIT_BUFFERS && kind != ACCESS_LOAD) {
        if (!window->writable) return nullptr;
        uint32_t cells = cells_covered(window, site.size);
        claim_cells(window, offset >> window->cell_shift, cells, owner_word(thread_number(), kind));
        uint32_t alike = __match_any_sync(__activemask(), cells);
        if (leads(alike)) send_add(&stripe()->cells_claimed, cells * __popc(alike));
    }
    return window->data + offset;
}

// Null for an atomic, which is then skipped.
PORTABLE uint8_t *place_of_dropped(AccessKind kind)
{
    return kind == ACCESS_ATOMIC ? nullptr : kind == ACCESS_LOAD ? gl_setup.counters->zeros : gl_setup.counters->sink;
}

// Any access at all. `lanes` are those that make it together.
SLOW_PATH Share resolve(Share share, uint32_t lanes, uint64_t address, Site site, uint32_t owner, uint8_t *local,
                        uint32_t local_bytes)
{
    if (site.space < SMALL_SHARED && !site.ordered &&
        access_quickly(share, lanes, gl_setup.buffers[buffer_of(__shfl_sync(lanes, address, __ffs(lanes) - 1))],
                       address, site.size, (AccessKind)site.kind, owner))
        return share;
    AccessKind kind = counted_kind(site);
    const Window *window = window_for(address, site);
    bool in_buffer = window && window->buffer != LIMIT_BUFFERS;
    uint32_t request = __ballot_sync(lanes, in_buffer);
    if (in_buffer) {
        Cost cost = cost_of(request, address, site.size);
        if (kind != ACCESS_ATOMIC && !site.ordered && leads(request)) add_request(share, cost);
        if (kind != ACCESS_LOAD) share.flags |= THREAD_STORED;
    }
    Fault fault;
    share.real = nullptr;
    if (window) {
        if (leads(__match_any_sync(__activemask(), window->buffer)))
            send_bits(&stripe()->touched[kind], 1U << window->buffer);
        fault = window_fault(window, window_offset(address), site.size, kind);
        if (!fault_drops_access(fault)) share.real = reach_window(window, window_offset(address), site, kind);
    } else {
        share.real = small_place(address, site.size, (AccessKind)site.kind, site.space, local, &fault);
    }
    if (fault != FAULT_NONE)
        share.flags = note_fault(in_buffer ? window : nullptr, address, fault, site.instruction, share.flags,
                                 (FaultMemory *)(local + local_bytes));
    if (!share.real) share.real = place_of_dropped((AccessKind)site.kind);
    __syncwarp(lanes);
    return share;
}

PORTABLE Share resolve_here(Share share, uint32_t lanes)
{
    return resolve(share, lanes, state::address(), site(), state::owner(), (uint8_t *)state::local(),
                   state::local_bytes());
}

PROBE gl_any_access()
{
    keep_share(resolve_here(take_share(), state::lanes()));
}

// A hint is only a guess at the buffer: with a wrong one the warp takes the slow path.
template <AccessKind kind> PORTABLE void access_as_hinted()
{
    const QuickWindow &quick = gl_setup.hinted[state::hint()];
    uint32_t lanes = state::lanes(), size = state::size(), owner = state::owner();
    Share share = take_share();
    if (__builtin_expect(lanes != ~0U || !access_plainly(share, quick, state::address(), size, kind, owner), 0) &&
        !access_quickly(share, lanes, quick, state::address(), size, kind, owner))
        share = resolve_here(share, lanes);
    keep_share(share);
}

// clang-format off
PROBE gl_hinted_load() { access_as_hinted<ACCESS_LOAD>(); }
PROBE gl_hinted_store() { access_as_hinted<ACCESS_STORE>(); }
PROBE gl_hinted_atomic() { access_as_hinted<ACCESS_ATOMIC>(); }
// clang-format on

SLOW_PATH uint8_t *translate(uint32_t lanes, uint64_t address, Site site, uint8_t *local)
{
    AccessKind kind = (AccessKind)site.kind;
    const Window *window = window_for(address, site);
    uint8_t *real = nullptr;
    Fault fault;
    if (!window)
        real = small_place(address, site.size, kind, site.space, local, &fault);
    else if (bounds_fault(window_offset(address), window->size, site.size, kind) == FAULT_NONE &&
             (kind == ACCESS_LOAD || window->writable))
        real = window->data + window_offset(address);
    __syncwarp(lanes);
    return real ? real : place_of_dropped(kind);
}

// For a pass that claims and counts nothing. The driver compiles this much faster than the probes above.
PROBE gl_repeated_access()
{
    const QuickWindow &quick = state::hint() < HINT_SLOTS ? gl_setup.hinted[state::hint()] : gl_setup.buffers[0];
    uint64_t distance = state::address() - quick.address;
    uint8_t *real = quick.window.data + distance;
    bool sound = lies_below(distance, state::size(), quick.limits[state::kind() != ACCESS_LOAD]);
    if (__builtin_expect(!__all_sync(state::lanes(), sound), 0))
        real = translate(state::lanes(), state::address(), site(), (uint8_t *)state::local());
    state::set_real((uint64_t)real);
}

SLOW_PATH uint32_t note_small_fault(uint32_t flags, Fault fault, uint32_t instruction, uint8_t *memory)
{
    return note_fault(nullptr, 0, fault, instruction, flags, (FaultMemory *)memory);
}

PROBE gl_small_access()
{
    Fault fault;
    uint8_t *local = (uint8_t *)state::local();
    state::set_real((uint64_t)small_place(state::address(), state::size(), (AccessKind)state::kind(), state::space(),
                                          local, &fault));
    if (__builtin_expect(fault != FAULT_NONE, 0))
        state::set_flags(note_small_fault(state::flags(), fault, state::instruction(), local + state::local_bytes()));
}

// Both halves in one word: the shared address, and above it the thread's flags.
SLOW_PATH uint64_t resolve_shared(uint64_t address, Site site, uint32_t flags, uint8_t *memory)
{
    Fault fault;
    uint8_t *real = small_place(address, site.size, (AccessKind)site.kind, SMALL_SHARED, nullptr, &fault);
    if (!real) {
        flags = note_small_fault(flags, fault, site.instruction, memory);
        real = site.kind == ACCESS_LOAD ? block_state()->zeros : block_state()->sink;
    }
    return (uint64_t)flags << 32 | __cvta_generic_to_shared(real);
}

// For the variable at `value`, which has `count` bytes, or else the launch's dynamic ones, from place `hint` on.
PROBE gl_hinted_shared()
{
    uint64_t address = state::address();
    uint32_t offset = (uint32_t)address - (uint32_t)state::value(), size = state::size();
    uint32_t extent = state::count() ? state::count() : gl_setup.dynamic_shared_bytes;
    state::set_result(state::shared() + state::hint() + offset);
    if (__builtin_expect(!(address >> 32) && offset < (extent & -size) && !(offset & (size - 1)), 1)) return;
    uint64_t both = resolve_shared(address, site(), state::flags(), (uint8_t *)state::local() + state::local_bytes());
    state::set_result((uint32_t)both);
    state::set_flags(both >> 32);
}

// `isspacep`.
PROBE gl_test_space()
{
    uint64_t address = state::address();
    uint32_t space = address > UINT32_MAX ? 0 : gl_setup.small_windows[address >> SMALL_WINDOW_BITS].space;
    state::set_result(state::space() < SMALL_SHARED ? space == 0 || space == SMALL_PARAM : space == state::space());
}

SLOW_PATH void record_print(uint32_t lanes, uint64_t format, uint64_t arguments, uint32_t epoch, uint8_t *local)
{
    uint64_t first = leads(lanes) ? atomic_add64(&tally()->prints, __popc(lanes)) : 0;
    uint64_t slot = __shfl_sync(lanes, first, __ffs(lanes) - 1) + __popc(lanes & lanes_below());
    if (gl_setup.prints && slot < LIMIT_PRINTS) {
        PrintRecord *record = &gl_setup.prints[slot];
        record->format = format;
        record->thread = thread_number();
        record->epoch = epoch;
#pragma unroll 1
        for (uint32_t i = 0; i < sizeof record->arguments; i++) {
            Fault fault;
            const uint8_t *byte = small_place(arguments + i, 1, ACCESS_LOAD, SMALL_ANY, local, &fault);
            record->arguments[i] = byte ? *byte : 0;
        }
    }
    __syncwarp(lanes);
}

PROBE gl_print()
{
    record_print(state::lanes(), state::address(), state::value(), state::epoch(), (uint8_t *)state::local());
}
