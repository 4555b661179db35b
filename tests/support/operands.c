#include "tests/support/operands.h"

#include "cuda/cpu/numbers.h"
#include "tests/support/support.h"

enum { EDGES = 24 };

static uint64_t integer_edge(uint32_t bits, uint32_t index)
{
    uint64_t top = 1ULL << (bits - 1), half = 1ULL << bits / 2;
    const uint64_t edges[EDGES] = {0,       1,   2,       3,           8,     15,    16,       31,
                                   32,      33,  63,      64,          127,   255,   half - 1, half,
                                   top - 1, top, top + 1, top / 2 + 1, -1ULL, -2ULL, -128ULL,  256};
    return edges[index];
}

static uint64_t float_edge(PtxType type, uint32_t index)
{
    uint64_t sign = 1ULL << (type_bits(type) - 1), infinity = number_from_double(type, INFINITY, ROUND_NEAREST);
    uint64_t least_normal = infinity & -infinity, one = number_from_double(type, 1, ROUND_NEAREST);
    const uint64_t patterns[] = {0,
                                 sign,
                                 1,
                                 sign | (least_normal - 1),
                                 least_normal,
                                 infinity - 1,
                                 infinity,
                                 sign | infinity,
                                 sign - 1,
                                 sign | (infinity + 1),
                                 one - 1,
                                 one + 1};
    const double values[EDGES - COUNT_OF(patterns)] = {1,     -1,    0.5,    -0.5,    1.5,    -2.5,
                                                       255.5, 65520, 0x1p31, -0x1p31, 0x1p32, 0x1p63};
    if (index < COUNT_OF(patterns)) return patterns[index];
    return number_from_double(type, values[index - COUNT_OF(patterns)], ROUND_TO_ZERO);
}

// Any bits at all; ordinary numbers; and ones with few digits, which give ties.
static uint64_t random_float(PtxType type, uint64_t *seed)
{
    uint64_t bits = random_bits(seed);
    uint32_t kind = random_between(seed, 0, 3);
    if (kind == 0) return bits;
    int digits = kind == 1 ? 60 : (int)random_between(seed, 1, 14), reach = kind == 3 ? 30 : 6;
    int exponent = (int)random_between(seed, 0, 2 * (uint32_t)reach) - reach - digits;
    return number_round(type, bits & 1, bits >> (64 - digits), exponent, ROUND_TO_ZERO);
}

static uint64_t random_integer(uint32_t bits, uint64_t *seed)
{
    uint64_t value = random_bits(seed) >> (64 - bits);
    uint32_t kind = random_between(seed, 0, 3);
    if (kind < 2) return value;
    value >>= random_between(seed, 0, bits - 1);
    return kind == 2 ? value : -value;
}

static uint64_t scalar_operand(PtxType type, uint32_t place, uint32_t set, uint64_t *seed)
{
    if (type == TYPE_PRED) return set / 32 % 4 < 2 ? random_bits(seed) & 1 : set / 32 % 2; // some warps are unanimous
    if (set >= EDGES * EDGES)
        return type_is_float(type) ? random_float(type, seed) : random_integer(type_bits(type), seed);
    uint32_t index = place == 0 ? set % EDGES : place == 1 ? set / EDGES : random_between(seed, 0, EDGES - 1);
    return type_is_float(type) ? float_edge(type, index) : integer_edge(type_bits(type), index);
}

uint64_t test_operand(PtxType type, uint32_t place, uint32_t set)
{
    uint64_t seed = (uint64_t)set * OPERAND_PLACES + place;
    PtxType half = type_of_halves(type);
    if (!half) return scalar_operand(type, place, set, &seed);
    uint64_t low = scalar_operand(half, place, set, &seed) & 0xffff;
    return low | (scalar_operand(half, place, OPERAND_SETS - 1 - set, &seed) & 0xffff) << 16;
}
