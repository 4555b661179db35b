// What every unit test needs. Tests run from the project's root.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cuda/checks/tracer.h"

// Fails the test with the error's text unless the call succeeded.
#define assert_succeeds(call, error) require((call), (error), __FILE__, __LINE__)
void require(bool succeeded, const Error *error, const char *file, int line);

// A tracer on the back end that GRIDLENS_TEST_BACKEND names, kept for the whole program. Call it first in main():
// where that back end is missing, the program ends as skipped.
Tracer *test_backend(void);
BackendChoice test_backend_choice(void);

// Seeded, so that a failure repeats.
uint64_t random_bits(uint64_t *seed);
uint32_t random_between(uint64_t *seed, uint32_t lowest, uint32_t highest);
