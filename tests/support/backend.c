#include <stdlib.h>
#include <string.h>

#include "tests/support/support.h"

enum { EXIT_SKIPPED = 77 };

static Tracer *tracer;

static void destroy_tracer(void)
{
    tracer_destroy(tracer);
}

Tracer *test_backend(void)
{
    if (tracer) return tracer;
    const char *name = getenv("GRIDLENS_TEST_BACKEND");
    bool gpu = name && strcmp(name, "gpu") == 0;
    g_auto(Error) error = {0};
    tracer = tracer_create(gpu ? BACKEND_GPU : BACKEND_CPU, &error);
    if (!tracer) {
        print_error("%s\n", error.text);
        exit(gpu ? EXIT_SKIPPED : EXIT_FAILURE);
    }
    atexit(destroy_tracer);
    return tracer;
}

BackendChoice test_backend_choice(void)
{
    return tracer_uses_gpu(test_backend()) ? BACKEND_GPU : BACKEND_CPU;
}
