// Where the CUDA compiler is.
#pragma once

#include "cuda/base/error.h"

// Its absolute path, to g_free(). Where there is none, the error says what to install.
char *nvcc_find(Error *error);
