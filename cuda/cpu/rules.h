// The table of supported instructions: how each is spelled, what operands it takes, and how it is lowered.
#pragma once

#include "cuda/cpu/program.h"

typedef struct Builder Builder;

// A value's two words, by number. One of 32 bits or fewer has SLOT_ZERO for `high`; above the width of its type, the
// bits of a narrower one mean nothing.
typedef struct {
    uint32_t low, high;
} Value;

// Returns what the first operand is to hold; where that is `a|b`, a in the low word and b in the high one. A lowering
// writes a vector itself.
typedef Value Lowering(Builder *builder);

typedef struct {
    // The words of the spelling, with `|` between choices and `?` after an optional one. The name comes first and the
    // types keep their order; other words may stand anywhere.
    const char *pattern;
    // A letter for each operand, with `=` after the result:
    //   T, S, R  as large as the first, second or third type     t, s  the same, or a larger register
    //   W        twice as large as T                             w     32 bits
    //   p        a predicate                                     i     an integer constant
    //   V        as `t`, or as many of those as .v2 or .v4 ask   K     a vector whose items make up a T
    //   M        as `T`, or a special register                   A     an address, of 32 or 64 bits
    // After a result, `|` allows a predicate as a second one, and `?` lets it be dropped.
    const char *operands;
    Lowering *lower;
    int variant;      // for the lowering
    Scalar *function; // likewise
} Rule;

// Each ends with a NULL pattern.
extern const Rule integer_rules[], bit_rules[], video_rules[], float_rules[], compare_rules[], convert_rules[],
    move_rules[], access_rules[], control_rules[], collective_rules[];

#define UNSIGNED_TYPES "u16|u32|u64"
#define SIGNED_TYPES "s16|s32|s64"
#define INTEGER_TYPES UNSIGNED_TYPES "|" SIGNED_TYPES
#define BIT_TYPES "b16|b32|b64"
#define REGISTER_TYPES BIT_TYPES "|" INTEGER_TYPES "|f32|f64"
#define ROUNDINGS "rn|rz|rm|rp"

// An instruction as its rule reads it.
typedef struct {
    const Rule *rule;
    PtxType types[3];
} Form;

typedef struct {
    const Rule *rules;
    uint32_t roles; // a bit for each Role that its instructions may have
} RuleSet;

extern const RuleSet rule_sets[]; // ends with NULL rules

// A Form for each instruction, for free(). NULL, naming the instruction and its line, where one has no rule.
Form *rules_read_kernel(const Kernel *kernel, Error *error);

// For the roles whose spelling does not matter, such as a branch; NULL for the others.
const Rule *rule_of_role(Role role);

// The type that a letter of Rule.operands stands for.
PtxType form_operand_type(const Form *form, char letter);

static inline bool rule_has_result(const Rule *rule)
{
    return strchr(rule->operands, '=');
}

static inline const char *rule_sources(const Rule *rule)
{
    return rule_has_result(rule) ? strchr(rule->operands, '=') + 1 : rule->operands;
}
