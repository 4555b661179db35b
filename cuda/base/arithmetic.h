// Divisors and multiples.
#pragma once

#include <stdint.h>

static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

// Neither is 0.
static inline uint64_t common_multiple(uint64_t a, uint64_t b)
{
    return a / common_divisor(a, b) * b;
}

// Rounds towards minus infinity. The divisor is positive.
static inline int64_t divide_down(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}
