#include "cuda/base/half.h"

uint16_t half_bits(double value)
{
    if (isnan(value)) return 0x7fff;
    double size = fmin(fabs(value), 65536);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    // The leading one of a normal number, or a fraction that rounds up to it, carries into the exponent.
    int bits = (exponent + 14) * 1024 + (int)nearbyint(ldexp(size, 10 - exponent));
    return (uint16_t)(bits | (signbit(value) ? 0x8000 : 0));
}
