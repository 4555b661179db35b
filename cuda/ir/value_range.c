// Interval arithmetic, back from the value through registers that are written once, for a bounded number of steps.
#include "cuda/ir/value_range.h"

#include <math.h>
#include <string.h>

#include "cuda/ir/dataflow.h"

enum { MOST_RANGE_STEPS = 256 };

static const ValueRange unknown = {-INFINITY, INFINITY};

static ValueRange range_of_constant(uint64_t bits, PtxType type)
{
    double value = (double)(int64_t)bits;
    if (type == TYPE_F64) memcpy(&value, &bits, sizeof value);
    if (type == TYPE_F32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        value = single;
    }
    return isfinite(value) ? (ValueRange){value, value} : unknown;
}

static ValueRange range_of_type(PtxType type)
{
    if (type_is_float(type) || type_bits(type) > 16) return unknown;
    double values = ldexp(1, (int)type_bits(type));
    return type_is_signed(type) ? (ValueRange){-values / 2, values / 2 - 1} : (ValueRange){0, values - 1};
}

static bool is_bounded(ValueRange range)
{
    return isfinite(range.low) && isfinite(range.high);
}

static ValueRange product(ValueRange a, ValueRange b)
{
    if (!is_bounded(a) || !is_bounded(b)) return unknown;
    double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    return (ValueRange){fmin(fmin(p, q), fmin(r, s)), fmax(fmax(p, q), fmax(r, s))};
}

static ValueRange sum(ValueRange a, ValueRange b)
{
    return (ValueRange){a.low + b.low, a.high + b.high};
}

static ValueRange converted(const Instruction *at, ValueRange a)
{
    if (type_is_float(at->type)) return instruction_choice(at, MOD_RNI, MOD_RPI) < 0 ? a : sum(a, (ValueRange){-1, 1});
    ValueRange limits = range_of_type(at->type);
    if (!type_is_float(at->source_type) && !instruction_has_modifier(at, MOD_SAT))
        return a.low >= limits.low && a.high <= limits.high ? a : limits;
    if (!type_is_signed(at->type)) limits.low = 0;
    double high = instruction_has_modifier(at, MOD_RZI) && a.high > 0 ? floor(a.high) : ceil(a.high);
    return (ValueRange){fmax(floor(a.low), limits.low), fmax(fmin(high, limits.high), limits.low)};
}

static ValueRange computed(const Instruction *at, ValueRange a, ValueRange b, ValueRange c)
{
    bool is_unsigned = !type_is_float(at->type) && !type_is_signed(at->type);
    if (is_unsigned && (at->opcode == OPCODE_MIN || at->opcode == OPCODE_MAX || at->opcode == OPCODE_SHR) && a.low < 0)
        a = (ValueRange){0, INFINITY};
    switch (at->opcode) {
    case OPCODE_MOV: return a;
    case OPCODE_CVT: return converted(at, a);
    case OPCODE_ADD: return sum(a, b);
    case OPCODE_SUB: return sum(a, (ValueRange){-b.high, -b.low});
    case OPCODE_NOT: return (ValueRange){-1 - a.high, -1 - a.low};
    case OPCODE_MUL: return product(a, b);
    case OPCODE_MAD:
    case OPCODE_FMA: return sum(product(a, b), c);
    case OPCODE_DIV: return b.low > 0 ? product(a, (ValueRange){1 / b.high, 1 / b.low}) : unknown;
    case OPCODE_SHL: return product(a, (ValueRange){exp2(b.low), exp2(b.high)});
    case OPCODE_SHR:
        return b.low == b.high ? (ValueRange){floor(a.low / exp2(b.low)), floor(a.high / exp2(b.low))} : unknown;
    case OPCODE_AND: return b.low >= 0 ? (ValueRange){0, b.high} : unknown;
    case OPCODE_ABS: return (ValueRange){0, fmax(-a.low, a.high)};
    case OPCODE_MIN: return (ValueRange){fmin(a.low, b.low), fmin(a.high, b.high)};
    case OPCODE_MAX: return (ValueRange){fmax(a.low, b.low), fmax(a.high, b.high)};
    case OPCODE_SELP: return (ValueRange){fmin(a.low, b.low), fmax(a.high, b.high)};
    default: return unknown;
    }
}

static ValueRange range_within(const Kernel *kernel, const Operand *operand, PtxType type, int *steps)
{
    uint64_t bits;
    if (type_is_float(type) && type < TYPE_F32) return unknown;
    PtxType as = type_is_float(type)     ? type
                 : type_bits(type) == 64 ? TYPE_S64
                 : type_bits(type) == 32 ? TYPE_S32
                                         : TYPE_S16;
    if (dataflow_constant(kernel, operand, as, &bits)) return range_of_constant(bits, type);
    const Instruction *at = dataflow_writer(kernel, operand);
    if (!at || type_is_float(at->type) != type_is_float(type) || ++*steps > MOST_RANGE_STEPS) return unknown;
    if (at->role == ROLE_LOAD) return range_of_type(at->type);
    if (at->role != ROLE_COMPUTE || at->operands[0].items || instruction_has_modifier(at, MOD_HI)) return unknown;
    if (type_is_float(at->type) && instruction_has_modifier(at, MOD_SAT)) return (ValueRange){0, 1};
    ValueRange sources[3] = {unknown, unknown, unknown};
    for (uint32_t i = 1; i < MIN(at->operand_count, at->opcode == OPCODE_SELP ? 3U : 4U); i++)
        sources[i - 1] =
            range_within(kernel, &at->operands[i], at->opcode == OPCODE_CVT ? at->source_type : at->type, steps);
    ValueRange range = computed(at, sources[0], sources[1], sources[2]);
    return range.low <= range.high ? range : unknown;
}

ValueRange value_range_of(const Kernel *kernel, const Operand *operand, PtxType type)
{
    int steps = 0;
    return range_within(kernel, operand, type, &steps);
}
