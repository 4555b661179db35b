// Decodes a spelling. It is split at its dots: the first word is the opcode, and each later one may be a type, a space,
// a vector length or a modifier. The words are then held against the pattern of each of the opcode's forms.
#include "cuda/ir/decode.h"

#include <glib.h>

enum { MOST_WORDS = 12, MOST_FORMS = 64 };

// The words after the name. No form fits a spelling with more than are kept.
typedef struct {
    Span words[MOST_WORDS];
    bool is_type[MOST_WORDS];
    size_t count;
} SpelledWords;

static bool word_is(Span word, const char *name)
{
    return *word.start == *name && span_is(word, name);
}

PtxType type_named(Span name)
{
    for (PtxType type = TYPE_PRED; type < TYPE_COUNT; type++)
        if (word_is(name, ptx_types[type].name)) return type;
    return TYPE_NONE;
}

bool space_named(Span name, Space *space)
{
    static const char *const names[] = {[SPACE_GLOBAL] = "global",
                                        [SPACE_SHARED] = "shared shared::cta",
                                        [SPACE_LOCAL] = "local",
                                        [SPACE_CONST] = "const",
                                        [SPACE_PARAM] = "param param::entry param::func"};
    for (Space each = SPACE_GLOBAL; each <= SPACE_PARAM; each++) {
        if (!span_among(name, names[each], ' ')) continue;
        *space = each;
        return true;
    }
    return false;
}

static Opcode opcode_named(Span name)
{
    for (Opcode opcode = OPCODE_UNKNOWN + 1; opcode < OPCODE_COUNT; opcode++)
        if (word_is(name, opcodes[opcode].name)) return opcode;
    return OPCODE_UNKNOWN;
}

static void add_type(Instruction *instruction, PtxType type)
{
    if (!instruction->type)
        instruction->type = type;
    else if (!instruction->source_type)
        instruction->source_type = type;
    else if (!instruction->third_type)
        instruction->third_type = type;
}

static void add_modifier(Instruction *instruction, Span word)
{
    if (space_named(word, &instruction->space)) return;
    if (span_among(word, "v2 v4 v8", ' ')) instruction->vector = (uint32_t)(word.start[1] - '0');
    for (Modifier modifier = 0; modifier < MODIFIER_COUNT; modifier++)
        if (word_is(word, modifier_names[modifier]))
            instruction->modifiers.bits[modifier / 64] |= 1ULL << modifier % 64;
}

static bool is_among(Span word, const char *choices)
{
    for (size_t length;; choices += length + 1) {
        for (length = 0; choices[length] > ' ' && choices[length] != '|' && choices[length] != '?';) length++;
        if (spans_equal(word, (Span){choices, length})) return true;
        if (choices[length] != '|') return false;
    }
}

// The bit of the first word not yet taken that is among the choices, or 0. Of the types, only the first can be.
static uint32_t find_word(const SpelledWords *spelled, uint32_t taken, const char *choices)
{
    bool past_a_type = false;
    for (size_t i = 0; i < spelled->count; i++) {
        if (taken >> i & 1 || (spelled->is_type[i] && past_a_type)) continue;
        if (is_among(spelled->words[i], choices)) return 1U << i;
        past_a_type |= spelled->is_type[i];
    }
    return 0;
}

static bool pattern_fits(const SpelledWords *spelled, const char *pattern)
{
    uint32_t taken = 0;
    for (const char *group = pattern, *end = pattern; *end; group = end + 1) {
        end = strchrnul(group, ' ');
        uint32_t found = find_word(spelled, taken, group);
        if (!found && end[-1] != '?') return false;
        taken |= found;
    }
    return taken == (1U << spelled->count) - 1;
}

Instruction instruction_decode(const char *spelling)
{
    const char *end = strchrnul(spelling, '.');
    Instruction instruction = {.spelling = spelling, .opcode = opcode_named(span_between(spelling, end)), .vector = 1};
    SpelledWords spelled = {0};
    for (; *end; spelled.count++) {
        const char *start = end + 1;
        end = strchrnul(start, '.');
        Span word = span_between(start, end);
        PtxType type = type_named(word);
        if (type)
            add_type(&instruction, type);
        else
            add_modifier(&instruction, word);
        if (spelled.count >= MOST_WORDS) continue;
        spelled.words[spelled.count] = word;
        spelled.is_type[spelled.count] = type != TYPE_NONE;
    }

    const OpcodeInfo *info = &opcodes[instruction.opcode];
    bool of_warp = instruction.opcode == OPCODE_BAR && instruction_has_modifier(&instruction, MOD_WARP);
    instruction.role = of_warp ? ROLE_WARP : info->role;
    for (uint32_t i = 0; spelled.count <= MOST_WORDS && info->forms[i].pattern; i++) {
        g_assert(i < MOST_FORMS);
        if (pattern_fits(&spelled, info->forms[i].pattern)) instruction.spelled_forms |= 1ULL << i;
    }
    return instruction;
}
