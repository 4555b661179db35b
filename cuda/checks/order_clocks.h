// The rule of order: which earlier accesses come before what a thread does now. It hears one block at a time.
#pragma once

#include "cuda/checks/order_sites.h"
#include "cuda/trace/event.h"

typedef struct OrderClocks OrderClocks;

// When some lanes of one warp made an access.
typedef struct {
    uint32_t first_thread, lanes;
    uint32_t tick;
    uint32_t signal, turn; // of an atomic: its place and its number among the writes there, or zeros
} Moment;

OrderClocks *order_clocks_create(const Kernel *kernel, const OrderSurvey *survey, uint32_t block_threads);
void order_clocks_destroy(OrderClocks *clocks);

// The kinds of event that it must hear, for an EventFilter. Accesses go to order_clocks_access() instead.
uint32_t order_clocks_kinds(const OrderSurvey *survey);
void order_clocks_hear(OrderClocks *clocks, const Event *event);

// Whether an access can pass order from one thread to another, and so matters wherever it points.
bool order_clocks_may_signal(const OrderClocks *clocks, const Event *access);

// Takes note of one lane's access, and says when it is.
Moment order_clocks_access(OrderClocks *clocks, const Event *access, uint32_t lane);

// Those of the moment's lanes that come before `thread`, of the present block. `loading` is whether they were.
uint32_t order_clocks_lanes_before(OrderClocks *clocks, const Moment *earlier, bool loading, uint32_t thread);

// Whether a moment is of an earlier block; and of one that has passed nothing on through a fence.
bool order_clocks_is_foreign(const OrderClocks *clocks, const Moment *earlier);
bool order_clocks_is_sealed(const OrderClocks *clocks, const Moment *earlier);

// What it has cost so far beyond a fixed amount an event, in about the time that copying a word takes.
uint64_t order_clocks_work(const OrderClocks *clocks);
