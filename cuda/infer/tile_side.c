#include "cuda/infer/tile_side.h"

#include "cuda/launch/cells.h"

uint32_t tile_side(const Kernel *kernel, bool linear)
{
    for (const Variable *at = kernel->variables; at < kernel->variables + kernel->small_variable_count; at++) {
        if (at->space != SPACE_SHARED || at->dynamic) continue;
        VariableLayout layout = variable_layout(at);
        uint32_t side = layout.extents[0];
        bool usual = linear ? layout.rank == 1 && side >= 64 && side <= 1024
                            : layout.rank == 2 && side >= 8 && side <= 32 && layout.extents[1] - side <= 1;
        if (usual && !(side & (side - 1))) return side;
    }
    return 0;
}
