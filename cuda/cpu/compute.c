// Runs arithmetic ops over all the lanes of a warp.
#include <fenv.h>

#include "cuda/cpu/program.h"

#define RESULT_32(value) low->lane[lane] = (value)
#define RESULT_64(value) low->lane[lane] = (uint32_t)(value), high->lane[lane] = (uint32_t)((value) >> 32)

#define READ_32(name) name##_low->lane[lane]
#define READ_64(name) join_words(name##_low->lane[lane], name##_high->lane[lane])

#define FIND_SOURCE(name, first)                                                                                       \
    __attribute__((unused)) const Slot *name##_low = op_slot(slots, op, (size_t)(first)),                              \
                                       *name##_high = op_slot(slots, op, (size_t)(first) + 1)

#define DEFINE_OPERATION(name, result_bits, source_bits, sources, expression)                                          \
    INLINED void compute_##name(const Op *op, Slot *slots, Slot *low, __attribute__((unused)) Slot *high)              \
    {                                                                                                                  \
        FIND_SOURCE(a, (result_bits) / 32);                                                                            \
        FIND_SOURCE(b, ((result_bits) + (source_bits)) / 32);                                                          \
        FIND_SOURCE(c, ((result_bits) + 2 * (source_bits)) / 32);                                                      \
        EACH_LANE (lane) {                                                                                             \
            uint##source_bits##_t a = READ_##source_bits(a), b = (sources) > 1 ? READ_##source_bits(b) : 0,            \
                                  c = (sources) > 2 ? READ_##source_bits(c) : 0;                                       \
            __attribute__((unused)) __typeof__(FLOAT_OF(a)) x = FLOAT_OF(a), y = FLOAT_OF(b), z = FLOAT_OF(c);         \
            uint##result_bits##_t result = (expression);                                                               \
            RESULT_##result_bits(result);                                                                              \
        }                                                                                                              \
    }

OPERATIONS(DEFINE_OPERATION)

#define OPERATION_CASE(name, ...)                                                                                      \
    case OP_##name: compute_##name(op, slots, low, high); break;

static void compute_scalar(const Op *op, Slot *slots, uint32_t lanes, Slot *low, Slot *high)
{
    FIND_SOURCE(a, 2);
    FIND_SOURCE(b, 4);
    FIND_SOURCE(c, 6);
    FIND_SOURCE(d, 8);
    EACH_LANE_OF (lane, lanes) {
        Arguments arguments = {READ_64(a), READ_64(b), READ_64(c), READ_64(d), op->scalar.modifiers};
        uint64_t result = op->scalar.function(&arguments);
        RESULT_64(result);
    }
}

// The arithmetic stays behind a call, so that the compiler cannot move it out from between the changes of mode.
static void compute_rounded(const Op *op, Slot *slots, uint32_t lanes, bool diverged, Vectors vectors)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    Op plain = *op;
    plain.code = op->rounded.code;
    fesetround(modes[op->rounded.rounding]);
    compute[vectors](&plain, &plain + 1, slots, lanes, diverged);
    fesetround(FE_TONEAREST);
}

INLINED const Op *compute_ops(const Op *op, const Op *end, Slot *slots, uint32_t lanes, bool diverged, Vectors vectors)
{
    Slot aside[2];
    for (; op != end; op++) {
        Slot *low = op_slot(slots, op, 0), *high = op_slot(slots, op, 1);
        bool merging = diverged & op->merges;
        if (__builtin_expect(merging, false)) {
            low = &aside[0];
            high = &aside[1];
        }
        switch (op->code) {
            OPERATIONS(OPERATION_CASE)
        case OP_SCALAR: compute_scalar(op, slots, lanes, op_slot(slots, op, 0), op_slot(slots, op, 1)); continue;
        case OP_ROUNDED: compute_rounded(op, slots, lanes, diverged, vectors); continue;
        default: return op;
        }
        if (__builtin_expect(merging, false))
            for (size_t i = 0; i < op->results; i++) slot_merge(op_slot(slots, op, i), &aside[i], lanes);
    }
    return op;
}

FOR_ALL_VECTORS(const Op *, compute, (const Op *op, const Op *end, Slot *slots, uint32_t lanes, bool diverged),
                return compute_ops(op, end, slots, lanes, diverged, vectors));
