// The thread that does everything slow: building a scene, tracing, diagnosing, inspecting, timing and sweeping. The
// newest order wins and cancels what it replaces. No call here blocks, but for worker_wait().
#pragma once

#include "app/view/model/order.h"
#include "app/view/model/results.h"

typedef struct Worker Worker;

typedef struct {
    bool picture; // its trace buffer is in the loan, which has ended
    bool failure, anything;
    size_t wanted; // the size of a loan that it is waiting for, or 0
    bool busy;
} News;

// All that `setup` points to must outlive the worker, and nobody else may run its tracer.
Worker *worker_create(const WorkerSetup *setup, Error *error);
void worker_destroy(Worker *worker);

void worker_order(Worker *worker, const TraceOrder *order);
void worker_ask(Worker *worker, const Question *question);
void worker_sweep(Worker *worker, bool wanted);

// Answers News.wanted, or comes unasked with an order. With no bytes, the order fails with `refusal`.
void worker_lend(Worker *worker, Loan loan, const Error *refusal);

// Until there is news, nothing is left to do, or so many seconds have passed.
void worker_wait(Worker *worker, double seconds);

// Moves what is new into `results`. A new picture frees the last, so nothing that points into that may be used again.
News worker_collect(Worker *worker, Results *results);

// Whether the last scene was built from this file. Only for a worker that is not live and has nothing to do.
bool worker_has_read(const Worker *worker, const char *path);
