// Stopping threads, and waiting for them without ever hanging. Hardware would wait for ever at a barrier or a shuffle
// that cannot complete, so threads first meet here, where they can give up.
#pragma once

#include "cuda/gpu/probe_state.cuh"

// A running thread changes `progress` within STEPS_A_TANK steps, which takes far less than this many naps.
enum { STEPS_A_TANK = 1 << 13, NAPS_BEFORE_DEADLOCK = 1 << 19, NAP_NANOSECONDS = 1000 };

SLOW_PATH void note_stop(Stop stop, uint32_t instruction)
{
    culprit_note(&tally()->stops[stop].first, thread_number(), instruction);
    uint32_t alike = __match_any_sync(__activemask(), stop);
    if (leads(alike)) atomic_add64(&tally()->stops[stop].threads, __popc(alike));
}

// Lower blocks run on, so the lowest culprit is found whatever the order.
PORTABLE bool launch_is_over()
{
    Culprit first = MAX(PEEK(&tally()->stops[STOP_RUNAWAY].first), PEEK(&tally()->stops[STOP_DEADLOCK].first));
    return PEEK(in_global(&gl_setup.counters->cancelled)) ||
           culprit_thread(first) < block_number() * gl_setup.block_threads;
}

// How many more steps the thread may take before it asks again; negative to stop.
SLOW_PATH int32_t refuel(uint64_t steps, uint32_t instruction)
{
    if (steps > gl_setup.step_limit) {
        note_stop(STOP_RUNAWAY, instruction);
        return -1;
    }
    atomicAdd(&block_state()->progress, 1);
    return launch_is_over() ? -1 : (int32_t)MIN(gl_setup.step_limit - steps, STEPS_A_TANK);
}

// At the end of a loop that starts at `count`: the result is whether any lane goes round again. Where `kind` says
// that those may be waiting for the others, they part with them after a while.
PROBE gl_repeat()
{
    bool empty = (int32_t)state::fuel() < 0;
    if (state::kind() && __any_sync(state::group(), empty))
        state::set_group(__match_any_sync(state::group(), state::at() == state::count()));
    if (__builtin_expect(empty, 0)) {
        uint64_t steps = state::granted() - (int32_t)state::fuel();
        int32_t fuel = refuel(steps, state::instruction());
        state::set_fuel(max(fuel, 0));
        state::set_granted(steps + fuel);
        if (fuel < 0) state::set_at(THREAD_ENDED);
    }
    state::set_result(__any_sync(state::group(), state::at() == state::count()));
}

PROBE gl_stop()
{
    note_stop((Stop)state::kind(), state::instruction());
    state::set_at(THREAD_ENDED);
}

// Before `lanes` wait for the lanes in `value`. The result is whether this thread has ended and must now leave.
PROBE gl_part_ways()
{
    uint32_t elsewhere = state::group() & ~state::lanes();
    bool here = state::lanes() & lane_bit(), ended = state::at() == THREAD_ENDED;
    bool parting = elsewhere && __any_sync(state::group(), here && (elsewhere & state::value()));
    if (parting) state::set_group(__match_any_sync(state::group(), here + 2 * ended));
    state::set_result(parting && ended);
}

// Every live lane has just passed a barrier, so those that parted and are now at one place can walk together again.
PORTABLE void rejoin()
{
    if (state::group() != ~0U) state::set_group(__match_any_sync(~0U, state::at()));
}

PROBE gl_plain_barrier()
{
    asm volatile("barrier.sync 0;" ::: "memory");
    state::set_epoch(state::epoch() + 1);
    state::set_phase(state::phase() + 1);
    rejoin();
}

struct Patience {
    uint32_t naps, progress;

    __device__ bool lasts()
    {
        __nanosleep(naps < 64 ? 20 : NAP_NANOSECONDS);
        uint32_t now = PEEK(&block_state()->progress);
        naps = now == progress ? naps + 1 : 0;
        progress = now;
        return naps < NAPS_BEFORE_DEADLOCK;
    }
};

// Whether every live lane of `members` has come, and for the same thing.
PORTABLE bool all_have_come(uint32_t warp, uint32_t members, uint32_t waiting, uint64_t purpose)
{
    uint32_t live = members & ~PEEK(&block_state()->finished[warp]);
    if (live & ~waiting) return false;
    for (; live; live &= live - 1)
        if (PEEK(&block_state()->waiting_for[warp * 32 + __ffs(live) - 1]) != purpose) return false;
    return true;
}

// Waits until the live lanes of `members` all wait for the same operation. False if they never will.
SLOW_PATH bool meet(uint32_t members, uint32_t operation, uint32_t instruction)
{
    BlockState *block = block_state();
    uint32_t warp = thread_in_block() / 32;
    uint64_t purpose = (uint64_t)operation << 32 | members;
    *(volatile uint64_t *)&block->waiting_for[thread_in_block()] = purpose;
    __threadfence_block();
    atomicOr(&block->waiting[warp], lane_bit());
    atomicAdd(&block->progress, 1);
    for (Patience patience = {};;) {
        uint32_t waiting = PEEK(&block->waiting[warp]);
        if (!(waiting & lane_bit())) return true;
        __threadfence_block();
        if (all_have_come(warp, members, waiting, purpose)) {
            atomicCAS(&block->waiting[warp], waiting, waiting & ~members);
        } else if (!patience.lasts()) {
            note_stop(STOP_DEADLOCK, instruction);
            return false;
        }
    }
}

// Before a warp-wide operation: `value` is its member mask and `kind` tells operations apart. The result is a mask
// with which it cannot hang, or 0 if the thread has given up.
PROBE gl_meet_warp()
{
    uint32_t members = (uint32_t)state::value();
    if (!(members & lane_bit())) members = lane_bit();
    state::set_result(members);
    uint32_t here = __match_any_sync(state::lanes(), members);
    if (!(members & ~here) || !(members & ~here & ~PEEK(&block_state()->finished[thread_in_block() / 32]))) return;
    if (meet(members, state::kind(), state::instruction())) return;
    state::set_result(0);
    state::set_at(THREAD_ENDED);
}

// A named barrier, in one word so that it changes as a whole.
union Barrier {
    uint64_t word;
    struct {
        uint64_t round : 16, warps : 6, wanted : 6, trues : 11, any_false : 1, last_trues : 11, last_any_false : 1;
    };
};

// Completes the round if enough warps have come. Gives the barrier as it then stands.
PORTABLE Barrier try_release(uint64_t *place)
{
    BlockState *block = block_state();
    Barrier found = {PEEK(place)}, next = {0};
    uint32_t live = gl_setup.block_warps - PEEK(&block->finished_warps);
    if (!found.warps || found.wanted > gl_setup.block_warps || found.warps < MIN(found.wanted, live)) return found;
    next.round = found.round + 1;
    next.last_trues = found.trues;
    next.last_any_false = found.any_false;
    if (atomic_swap_if64(place, found.word, next.word) == found.word) atomicAdd(&block->progress, 1);
    return {PEEK(place)};
}

// One lane does this for its warp. The result is the barrier after its round, or 0 if that never ends.
PORTABLE uint64_t arrive(uint64_t *place, uint32_t threads, uint32_t trues, bool any_false, bool waits)
{
    Barrier found = {PEEK(place)};
    for (uint64_t expected = ~found.word; expected != found.word;) {
        Barrier next = found;
        next.warps++;
        next.wanted = threads ? MIN(divide_up(threads, 32), 33) : gl_setup.block_warps;
        next.trues += trues;
        next.any_false |= any_false;
        expected = found.word;
        found.word = atomic_swap_if64(place, expected, next.word);
    }
    atomicAdd(&block_state()->progress, 1);
    for (Patience patience = {};;) {
        Barrier now = try_release(place);
        if (now.round != found.round || !waits) return now.word | 1ULL << 63;
        if (!patience.lasts()) return 0;
    }
}

enum { BARRIER_OPERATION = 1 << 30 };

SLOW_PATH uint64_t pass_barrier(uint32_t name, uint32_t threads, bool vote, bool waits, uint32_t instruction)
{
    __threadfence_block();
    if (!meet(~0U, BARRIER_OPERATION + name, instruction)) return 0;
    uint32_t lanes = __ballot_sync(~0U, true), trues = __ballot_sync(lanes, vote);
    uint64_t after =
        leads(lanes) ? arrive(&block_state()->barriers[name], threads, __popc(trues), trues != lanes, waits) : 0;
    after = __shfl_sync(lanes, after, __ffs(lanes) - 1);
    __threadfence_block();
    if (!after) note_stop(STOP_DEADLOCK, instruction);
    return after;
}

// Any barrier but the plain one of the whole block. `address` names it, `count` is its threads or 0, `value` the vote.
PROBE gl_barrier()
{
    Barrier after = {pass_barrier(state::address() % BARRIERS_A_BLOCK, state::count(), state::value(),
                                  state::kind() != BARRIER_ARRIVE, state::instruction())};
    if (after.word)
        rejoin();
    else
        state::set_at(THREAD_ENDED);
    uint32_t rounds = 0;
#pragma unroll 1
    for (const uint64_t &word : block_state()->barriers) rounds += Barrier{PEEK(&word)}.round;
    state::set_epoch(rounds);
    state::set_phase(state::phase() + !state::count());
    state::set_result(state::kind() == BARRIER_ALL ? !after.last_any_false : (uint32_t)after.last_trues);
}
