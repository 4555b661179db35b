#include "cuda/infer/pointee.h"

Pointee pointee_of(PtxType scalar, uint32_t count)
{
    uint32_t size = ptx_types[scalar].size;
    Pointee pointee = {.type = ELEMENT_U8};
    pointee.exact = element_type_of(scalar, &pointee.type);
    if (scalar == TYPE_F16X2)
        pointee.type = ELEMENT_F16;
    else if (!pointee.exact && size > 1)
        pointee.type = size == 2 ? ELEMENT_U16 : ELEMENT_U32;
    pointee.elements = MAX(count, 1) * size / element_size(pointee.type);
    return pointee;
}
