// Carries out atom and red.
#pragma once

#include "cuda/cpu/worker.h"
