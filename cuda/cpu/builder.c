#include "cuda/cpu/builder.h"

#define OPERATION_SHAPE(name, result_bits, source_bits, sources, ...) {(result_bits) / 32, (source_bits) / 32, sources},

static const struct {
    uint8_t result_words, source_words, sources;
} shapes[] = {OPERATIONS(OPERATION_SHAPE)};

// When memory runs out, lowering goes on harmlessly with zeros, and the program is thrown away.
static uint32_t add_word(Builder *builder, Word word)
{
    if (LIST_PUSH(builder->words, word)) return (uint32_t)builder->words.count - 1;
    builder->out_of_memory = true;
    return SLOT_ZERO;
}

bool builder_start(Builder *builder, const Pass *pass, Program *program)
{
    *builder = (Builder){.pass = pass, .kernel = pass->launch->kernel, .program = program};
    for (uint32_t i = 0; i <= carry_value(builder).high; i++)
        add_word(builder, (Word){.constant = i == SLOT_ZERO, .is_register = i >= FIXED_SLOTS});
    return !builder->out_of_memory;
}

Value register_value(uint32_t index)
{
    return (Value){FIXED_SLOTS + 2 * index, FIXED_SLOTS + 2 * index + 1};
}

Value carry_value(const Builder *builder)
{
    return register_value(builder->kernel->register_count);
}

bool has(const Builder *builder, const char *word)
{
    return instruction_has(builder->instruction, word);
}

int which(const Builder *builder, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (has(builder, words[i])) return i;
    return -1;
}

Rounding rounding_of(const Builder *builder)
{
    return (Rounding)(WHICH(builder, "rz", "rm", "rp") + 1);
}

static uint32_t constant_word(Builder *builder, uint32_t bits)
{
    if (bits == 0) return SLOT_ZERO;
    uint32_t *recent = &builder->recent_constants[(bits * 0x9e3779b1U >> 16) % CONSTANT_CACHE];
    if (builder->words.items[*recent].bits != bits) *recent = add_word(builder, (Word){.constant = true, .bits = bits});
    return *recent;
}

Value constant(Builder *builder, uint64_t bits)
{
    uint32_t low = constant_word(builder, (uint32_t)bits);
    return (Value){low, constant_word(builder, (uint32_t)(bits >> 32))};
}

bool constant_bits(const Builder *builder, Value value, uint64_t *bits)
{
    const Word *low = &builder->words.items[value.low], *high = &builder->words.items[value.high];
    *bits = join_words(low->bits, high->bits);
    return low->constant && high->constant;
}

static void append(Builder *builder, const Op *op)
{
    if (!LIST_PUSH(builder->program->ops, *op)) builder->out_of_memory = true;
}

Op emit_op(Builder *builder, Op op, const uint32_t *sources)
{
    op.instruction = builder->index;
    for (uint32_t i = 0; i < op.results; i++)
        op.slots[i] = add_word(builder, (Word){.maker = (uint32_t)builder->program->ops.count,
                                               .block = builder->block,
                                               .in_loop = builder->in_loop});
    for (uint32_t i = 0; i < op.sources; i++) op.slots[op.results + i] = sources[i];
    append(builder, &op);
    return op;
}

// Arithmetic on constants is run here, by the code that would otherwise run it in every warp.
static Value emit_arithmetic(Builder *builder, Op op, const uint32_t *sources)
{
    for (uint32_t i = 0; i < op.sources; i++) {
        if (builder->words.items[sources[i]].constant) continue;
        op = emit_op(builder, op, sources);
        return (Value){op.slots[0], op.results == 2 ? op.slots[1] : SLOT_ZERO};
    }
    Slot slots[OP_SLOTS] = {0};
    for (uint32_t i = 0; i < OP_SLOTS; i++) op.slots[i] = i * (uint32_t)sizeof(Slot);
    for (uint32_t i = 0; i < op.sources; i++) slots[op.results + i].lane[0] = builder->words.items[sources[i]].bits;
    compute[VECTORS_BASIC](&op, &op + 1, slots, 1, false);
    return constant(builder, join_words(slots[0].lane[0], op.results == 2 ? slots[1].lane[0] : 0));
}

// Whether a second source of `bits` leaves the first as it is.
static bool is_identity(OpCode code, const Word *first, uint64_t bits)
{
    switch (code) {
    case OP_ADD:
    case OP_ADD_64:
    case OP_OR:
    case OP_XOR:
    case OP_SHIFT_LEFT: return bits == 0;
    case OP_MULTIPLY:
    case OP_MULTIPLY_64: return bits == 1;
    case OP_AND: return (bits | first->clear) == UINT32_MAX;
    default: return false;
    }
}

Value apply_rounded(Builder *builder, OpCode code, Rounding rounding, const Value sources[3])
{
    bool wide = shapes[code].source_words == 2;
    uint64_t bits;
    if (constant_bits(builder, wide ? sources[1] : low_word(sources[1]), &bits) &&
        is_identity(code, &builder->words.items[sources[0].low], bits))
        return wide ? sources[0] : low_word(sources[0]);
    Op op = {.code = (uint8_t)(rounding == ROUND_NEAREST ? code : OP_ROUNDED),
             .results = shapes[code].result_words,
             .rounded = {(uint8_t)code, (uint8_t)rounding}};
    uint32_t words[6];
    for (uint32_t i = 0; i < shapes[code].sources; i++) {
        words[op.sources++] = sources[i].low;
        if (wide) words[op.sources++] = sources[i].high;
    }
    return emit_arithmetic(builder, op, words);
}

// Whether a word cannot change without what is now made from it being made again. One in a loop can, from another
// block.
static bool holds_still(const Builder *builder, uint32_t number)
{
    const Word *word = &builder->words.items[number];
    return !word->is_register && (!word->in_loop || word->block == builder->block);
}

Value without_constant(const Builder *builder, Value sum, uint64_t *addend)
{
    const Word *word = &builder->words.items[sum.low];
    if (sum.low < FIXED_SLOTS || word->constant || !holds_still(builder, sum.low) || builder->out_of_memory) return sum;
    const Op *op = &builder->program->ops.items[word->maker];
    if (op->code != OP_ADD_64 || op->slots[0] != sum.low || op->slots[1] != sum.high) return sum;
    Value terms[2] = {{op->slots[2], op->slots[3]}, {op->slots[4], op->slots[5]}};
    for (size_t i = 0; i < 2; i++) {
        uint64_t bits;
        Value rest = terms[1 - i];
        if (!constant_bits(builder, terms[i], &bits) || !holds_still(builder, rest.low) ||
            !holds_still(builder, rest.high))
            continue;
        *addend += bits;
        return rest;
    }
    return sum;
}

Value call_scalar(Builder *builder, Scalar *function, Manner manner, const Value sources[MAX_SOURCES])
{
    uint32_t words[2 * MAX_SOURCES];
    memcpy(words, sources, sizeof words);
    Op op = {.code = OP_SCALAR, .results = 2, .sources = COUNT_OF(words), .scalar = {function, manner}};
    return emit_arithmetic(builder, op, words);
}

Value lower_scalar_with(Builder *builder, int variant)
{
    Form form = {builder->rule, {builder->type, builder->source_type, builder->third_type}};
    Value sources[MAX_SOURCES] = {0};
    for (uint32_t i = 0; i < builder->source_count; i++)
        sources[i] = extend_to_64(builder, builder->in[i], form_operand_type(&form, rule_sources(builder->rule)[i]));
    Manner manner = {(uint8_t)builder->type, (uint8_t)builder->source_type, (uint8_t)variant, 0};
    return call_scalar(builder, builder->rule->function, manner, sources);
}

Value lower_scalar(Builder *builder)
{
    return lower_scalar_with(builder, builder->rule->variant);
}

Value lower_halves(Builder *builder, Lowering *lower)
{
    PtxType type = builder->type;
    Value in[MAX_SOURCES];
    memcpy(in, builder->in, sizeof in);
    uint32_t word = SLOT_ZERO;
    builder->type = type_of_halves(type);
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t i = 0; i < builder->source_count; i++)
            builder->in[i] = unpack_item(builder, &in[i].low, half, TYPE_B16);
        pack_item(builder, &word, half, TYPE_B16, lower(builder));
    }
    builder->type = type;
    return (Value){word, SLOT_ZERO};
}

static uint32_t read_word(const Builder *builder, uint32_t number)
{
    const Word *word = &builder->words.items[number];
    return word->aliased && (word->writes == 1 || word->block == builder->block) ? word->alias : number;
}

static uint64_t immediate_bits(const Operand *operand, PtxType type)
{
    if (type == TYPE_PRED) return all_if(operand->bits != 0);
    uint64_t bits = immediate_as(*operand, type);
    return type_bits(type) == 64 ? bits : (uint32_t)bits;
}

Value read_operand(Builder *builder, const Operand *operand, PtxType type)
{
    Value value = zero;
    if (operand->kind == OPERAND_IMMEDIATE) value = constant(builder, immediate_bits(operand, type));
    if (operand->kind == OPERAND_REGISTER) {
        Value named = register_value(operand->index);
        value.low = read_word(builder, named.low);
        if (type_bits(type) == 64 && type_bits(builder->kernel->registers[operand->index]) == 64)
            value.high = read_word(builder, named.high);
    }
    return operand->negated ? invert(builder, value) : value;
}

// Has the op that has just made `source` write `target` in its place.
static bool redirect_result(Builder *builder, uint32_t target, uint32_t source)
{
    Op *last = builder->program->ops.count ? &builder->program->ops.items[builder->program->ops.count - 1] : NULL;
    if (!last || last->instruction != builder->index || builder->words.items[source].is_register) return false;
    for (uint32_t i = 0; i < last->results; i++) {
        if (last->slots[i] != source) continue;
        last->slots[i] = target;
        return true;
    }
    return false;
}

// The move is always there, for reads that come earlier in the text; it is dropped later if there are none.
static void write_word(Builder *builder, uint32_t target, uint32_t source)
{
    Word *word = &builder->words.items[target];
    word->aliased = word->writes == 1 ? holds_still(builder, source) : builder->words.items[source].constant;
    word->alias = source, word->block = builder->block;
    if (!word->aliased && redirect_result(builder, target, source)) return;
    append(
        builder,
        &(Op){.code = OP_MOVE, .results = 1, .sources = 1, .instruction = builder->index, .slots = {target, source}});
}

void write_register(Builder *builder, Value target, Value value, bool wide)
{
    if (wide) write_word(builder, target.high, value.high);
    write_word(builder, target.low, value.low);
}

void write_operand(Builder *builder, const Operand *operand, PtxType type, Value value)
{
    if (operand->kind != OPERAND_REGISTER) return;
    uint32_t bits = type_bits(builder->kernel->registers[operand->index]);
    if (bits > type_bits(type)) value = bits == 64 ? extend_to_64(builder, value, type) : extend(builder, value, type);
    write_register(builder, register_value(operand->index), value, bits == 64);
}
