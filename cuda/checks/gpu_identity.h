// Which GPU a tracer would use. Asking the driver takes longer than most commands, so the answer is kept on disk until
// the machine restarts or shows other devices.
#pragma once

#include <stdint.h>

uint32_t gpu_identity_architecture(void); // 90 for sm_90; 0 where there is no usable GPU
const char *gpu_identity_name(void);      // NULL likewise
