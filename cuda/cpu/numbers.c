#include "cuda/cpu/numbers.h"

static const struct {
    int fraction_bits, exponent_bits;
} formats[TYPE_COUNT] = {[TYPE_F16] = {10, 5}, [TYPE_BF16] = {7, 8}, [TYPE_F32] = {23, 8}, [TYPE_F64] = {52, 11}};

static uint64_t sign_bit(PtxType type)
{
    return 1ULL << (formats[type].fraction_bits + formats[type].exponent_bits);
}

static uint64_t infinity_bits(PtxType type)
{
    return sign_bit(type) - (1ULL << formats[type].fraction_bits);
}

uint64_t number_round(PtxType type, bool negative, uint64_t magnitude, int exponent, Rounding rounding)
{
    uint64_t sign = negative ? sign_bit(type) : 0;
    if (magnitude == 0) return sign;
    int fraction_bits = formats[type].fraction_bits, lowest = 2 - (1 << (formats[type].exponent_bits - 1));
    int leading = MAX(exponent + 63 - __builtin_clzll(magnitude), lowest);
    int dropped = MIN(leading - fraction_bits - exponent, 127);
    uint64_t kept = dropped <= 0 ? magnitude << -dropped : (uint64_t)((__uint128_t)magnitude >> dropped);
    bool away = rounding == (negative ? ROUND_DOWN : ROUND_UP);
    if (dropped > 0) {
        __uint128_t half = (__uint128_t)1 << (dropped - 1), rest = magnitude & (2 * half - 1);
        kept += rounding == ROUND_NEAREST ? rest + (kept & 1) > half : away && rest;
    }
    // The leading one of `kept` adds the last unit of the exponent, and a carry out of it adds another.
    uint64_t bits = ((uint64_t)(leading - lowest) << fraction_bits) + kept;
    uint64_t largest = infinity_bits(type) - !(away || rounding == ROUND_NEAREST);
    return sign | MIN(bits, largest);
}

uint64_t number_from_double(PtxType type, double value, Rounding rounding)
{
    if (isnan(value)) return sign_bit(type) - 1;
    if (isinf(value)) return infinity_bits(type) | (value < 0 ? sign_bit(type) : 0);
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    return number_round(type, signbit(value), (uint64_t)(fraction * 0x1p53), exponent - 53, rounding);
}
