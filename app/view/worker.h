// The thread that does everything slow: building a scene, tracing, diagnosing, inspecting, timing and sweeping. The
// newest order wins and cancels what it replaces. No call here blocks, but for worker_wait().
#pragma once

#include "app/options/options.h"
#include "app/view/results.h"

typedef struct Worker Worker;

typedef struct {
    Request request;
    size_t launch;   // with a program, in place of the request
    uint32_t buffer; // to show, if the scene has it; else its output
    bool reread;     // every file, changed or not
    bool repeat;     // the last launch but for its time, so what is known of it still holds
} Order;

// Memory for a sheet, which the GL thread maps and lends.
typedef struct {
    void *bytes;
    size_t capacity;
    bool on_device;
} Loan;

static inline bool capacity_suits(size_t capacity, size_t size)
{
    return size <= capacity && capacity <= 2 * size + (1 << 20);
}

typedef struct {
    bool picture; // its sheet is in the loan, which has ended
    bool failure, anything;
    size_t wanted; // the size of a loan that it is waiting for, or 0
    bool busy;
} News;

typedef struct {
    Tracer *tracer;
    const Options *options;
    const Recording *program; // NULL for a kernel alone
    bool live;                // watch the files, and time clean built-ins
    void (*wake)(void);       // called from the worker when there is news; may be NULL
} WorkerSetup;

Worker *worker_create(const WorkerSetup *setup, Error *error);
void worker_destroy(Worker *worker);

void worker_order(Worker *worker, const Order *order);
void worker_ask(Worker *worker, const Question *question);
void worker_sweep(Worker *worker, bool wanted);

// Answers News.wanted, or comes unasked with an order. With no bytes, the order fails with `refusal`.
void worker_lend(Worker *worker, Loan loan, const Error *refusal);

// Until there is news, nothing is left to do, or so many seconds have passed.
void worker_wait(Worker *worker, double seconds);
News worker_collect(Worker *worker, Results *results);

// Whether the last scene was built from this file. Only for a worker that is not live and has nothing to do.
bool worker_has_read(const Worker *worker, const char *path);
