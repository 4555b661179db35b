// IEEE 754 half-precision numbers.
#pragma once

#include <math.h>

#include "cuda/base/util.h"

PORTABLE double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double special = fraction ? NAN : INFINITY;
    double size = exponent == 31 ? special : exponent ? ldexp(1024.0 + fraction, exponent - 25) : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

uint16_t half_bits(double value); // the nearest; for the host only
