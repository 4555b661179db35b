// Keeps what was worked out about a thread's latest launch. Several checks ask about each launch, and most ask twice.
#pragma once

#include "cuda/launch/launch.h"

void launch_memo_free(void *memo);
#define LAUNCH_MEMO_INIT G_PRIVATE_INIT(launch_memo_free)

// `find` may go by the kernel, its grid, block and arguments, the buffers' windows and element types, and the
// textures' layouts. Its result is shared: unref it, and change nothing in it.
GArray *launch_memo_get(GPrivate *latest, const Launch *launch, GArray *(*find)(const Launch *launch));
