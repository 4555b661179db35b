// The types that a buffer's elements can have.
#pragma once

#include <stdbool.h>

#include "cuda/base/util.h"

typedef enum {
    ELEMENT_U8,
    ELEMENT_I8,
    ELEMENT_U16,
    ELEMENT_I16,
    ELEMENT_U32,
    ELEMENT_I32,
    ELEMENT_F16,
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_TYPE_COUNT
} ElementType;

PORTABLE uint32_t element_size(ElementType type)
{
    if (type == ELEMENT_F64) return 8;
    if (type == ELEMENT_U8 || type == ELEMENT_I8) return 1;
    return type == ELEMENT_U16 || type == ELEMENT_I16 || type == ELEMENT_F16 ? 2 : 4;
}

PORTABLE bool element_is_float(ElementType type)
{
    return type >= ELEMENT_F16;
}
