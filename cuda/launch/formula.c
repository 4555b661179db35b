// A formula's text says all about it, so the text is what formulas are interned by and evaluated from.
#include "cuda/launch/formula.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/base/text.h"

enum { LONGEST_TEXT = 2000, DEEPEST = LIMIT_NESTING / 2 - 2 }; // reading one level back may nest twice

static const Formula *intern_formula(Formula formula)
{
    static GMutex mutex;
    static GHashTable *formulas; // by their interned text
    g_mutex_lock(&mutex);
    if (!formulas) formulas = g_hash_table_new(NULL, NULL);
    Formula *interned = g_hash_table_lookup(formulas, formula.text);
    if (!interned) {
        interned = g_memdup2(&formula, sizeof formula);
        g_hash_table_insert(formulas, (char *)formula.text, interned);
    }
    g_mutex_unlock(&mutex);
    return interned;
}

const Formula *formula_integer(int64_t value)
{
    return intern_formula(
        (Formula){FORMULA_NUMBER, intern_printf("%" PRId64, value), number_of_integer(value, NUMBER_INT), .depth = 0});
}

const Formula *formula_number(Number number)
{
    if (!number_is_real(number)) return formula_integer(number.integer);
    if (!isfinite(number.real)) return NULL;
    bool single = number.kind == NUMBER_FLOAT;
    ShortestReal digits = shortest_real(number.real, single);
    const char *text = intern_printf("%s%s%s", digits.text, strpbrk(digits.text, ".e") ? "" : ".0", single ? "f" : "");
    return intern_formula((Formula){FORMULA_NUMBER, text, number, .real = true});
}

const Formula *formula_name(const char *name)
{
    return name ? intern_formula((Formula){.kind = FORMULA_NAME, .text = intern_text(name)}) : NULL;
}

const Formula *formula_field(uint32_t index)
{
    return intern_formula((Formula){FORMULA_FIELD, intern_printf("field.%u", index), .field = index});
}

bool formula_is_integer(const Formula *formula, int64_t *value)
{
    if (!formula || formula->kind != FORMULA_NUMBER || formula->real) return false;
    if (value) *value = formula->number.integer;
    return true;
}

static void write_operand(GString *text, const Formula *operand, unsigned least_precedence)
{
    bool doubles_sign = *operand->text == '-' && text->len && text->str[text->len - 1] == '-';
    bool loose =
        operand->kind == FORMULA_OPERATION && arithmetic_syntax[operand->operation].precedence < least_precedence;
    g_string_append_printf(text, loose || doubles_sign ? "(%s)" : "%s", operand->text);
}

static void write_operation(GString *text, Arithmetic operation, const Formula *const *operands)
{
    const ArithmeticSyntax *syntax = &arithmetic_syntax[operation];
    if (operation == ARITHMETIC_SELECT) {
        write_operand(text, operands[0], PRECEDENCE_SELECT + 1);
        g_string_append_printf(text, "?%s:%s", operands[1]->text, operands[2]->text);
    } else if (syntax->precedence != PRECEDENCE_FACTOR) {
        write_operand(text, operands[0], syntax->precedence);
        g_string_append(text, syntax->spelling);
        write_operand(text, operands[1], syntax->precedence + 1);
    } else if (operation >= ARITHMETIC_TO_INT) {
        g_string_append(text, syntax->spelling);
        write_operand(text, operands[0], PRECEDENCE_FACTOR);
    } else {
        g_string_append_printf(text, "%s(%s%s%s)", syntax->spelling, operands[0]->text, operands[1] ? "," : "",
                               operands[1] ? operands[1]->text : "");
    }
}

static const Formula *make_operation(Arithmetic operation, const Formula *a, const Formula *b, const Formula *c)
{
    Formula made = {.kind = FORMULA_OPERATION, .operation = operation, .operands = {a, b, c}};
    Number zeros[3] = {0}, result;
    for (unsigned i = 0; i < 3 && made.operands[i]; i++) {
        made.depth = MAX(made.depth, made.operands[i]->depth + 1);
        zeros[i].kind = made.operands[i]->number.kind;
    }
    g_auto(Error) ignored = {0};
    number_apply(operation, zeros, &result, &ignored);
    made.number.kind = result.kind;
    made.real = number_is_real(result);
    g_autoptr(GString) text = g_string_new(NULL);
    write_operation(text, operation, made.operands);
    if (text->len > LONGEST_TEXT || made.depth > DEEPEST) return NULL;
    made.text = intern_text(text->str);
    return intern_formula(made);
}

// Whether it is an integer formula with a constant on its right, joined by that operation.
static bool ends_in_constant(const Formula *formula, Arithmetic operation, int64_t *constant)
{
    return formula->kind == FORMULA_OPERATION && formula->operation == operation && !formula->real &&
           formula_is_integer(formula->operands[1], constant) && *constant == (int32_t)*constant;
}

static const Formula *add_constant(const Formula *a, int64_t added)
{
    int64_t last;
    if (ends_in_constant(a, ARITHMETIC_ADD, &last)) return add_constant(a->operands[0], added + last);
    if (ends_in_constant(a, ARITHMETIC_SUBTRACT, &last)) return add_constant(a->operands[0], added - last);
    if (!added) return a;
    return make_operation(added < 0 ? ARITHMETIC_SUBTRACT : ARITHMETIC_ADD, a, formula_integer(llabs(added)), NULL);
}

static const Formula *simplify(Arithmetic operation, const Formula *a, const Formula *b, const Formula *c)
{
    int64_t left, right, last;
    if (formula_is_integer(a, &left)) {
        if ((operation == ARITHMETIC_ADD && left == 0) || (operation == ARITHMETIC_MULTIPLY && left == 1)) return b;
        if (operation == ARITHMETIC_SELECT && !b->real && !c->real) return left ? b : c;
    }
    if (formula_is_integer(b, &right) && right == (int32_t)right) {
        if (operation == ARITHMETIC_ADD) return add_constant(a, right);
        if (operation == ARITHMETIC_SUBTRACT) return add_constant(a, -right);
        if ((operation == ARITHMETIC_MULTIPLY || operation == ARITHMETIC_DIVIDE) && right == 1) return a;
        if (operation == ARITHMETIC_MULTIPLY && ends_in_constant(a, operation, &last))
            return formula_multiply(a->operands[0], formula_integer(last * right));
    }
    if (a->real && operation == ARITHMETIC_TO_INT + a->number.kind) return a;
    if ((operation == ARITHMETIC_MIN || operation == ARITHMETIC_MAX) && a == b) return a;
    return make_operation(operation, a, b, c);
}

const Formula *formula_apply(Arithmetic operation, const Formula *a, const Formula *b, const Formula *c)
{
    const Formula *operands[] = {a, b, c};
    Number numbers[3], result;
    bool constant = true;
    for (unsigned i = 0; i < MIN(arithmetic_syntax[operation].operand_count, 3); i++) {
        if (!operands[i]) return NULL;
        constant &= operands[i]->kind == FORMULA_NUMBER;
        numbers[i] = operands[i]->number;
    }
    if (!constant) return simplify(operation, a, b, c);
    g_auto(Error) error = {0};
    return number_apply(operation, numbers, &result, &error) ? formula_number(result) : NULL;
}

const Formula *formula_add(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_ADD, a, b, NULL);
}

const Formula *formula_subtract(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_SUBTRACT, a, b, NULL);
}

const Formula *formula_multiply(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_MULTIPLY, a, b, NULL);
}

const Formula *formula_divide(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_DIVIDE, a, b, NULL);
}

const Formula *formula_remainder(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_REMAINDER, a, b, NULL);
}

const Formula *formula_min(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_MIN, a, b, NULL);
}

const Formula *formula_max(const Formula *a, const Formula *b)
{
    return formula_apply(ARITHMETIC_MAX, a, b, NULL);
}

const Formula *formula_divide_up(const Formula *a, const Formula *b)
{
    return formula_divide(formula_subtract(formula_add(a, b), formula_integer(1)), b);
}

bool formula_uses(const Formula *formula, const Formula *part)
{
    if (!formula || formula == part) return formula != NULL;
    const Formula *const *operands = formula->operands;
    return formula_uses(operands[0], part) || formula_uses(operands[1], part) || formula_uses(operands[2], part);
}

const Formula *formula_rewrite(const Formula *formula, FormulaRewrite *replace, const void *context)
{
    if (!formula) return NULL;
    const Formula *replaced = replace(formula, context), *operands[3];
    if (replaced != formula || formula->kind != FORMULA_OPERATION) return replaced;
    for (unsigned i = 0; i < 3; i++) operands[i] = formula_rewrite(formula->operands[i], replace, context);
    int64_t condition;
    if (formula->operation == ARITHMETIC_SELECT && !formula->real && formula_is_integer(operands[0], &condition))
        return operands[condition ? 1 : 2]; // the other may have become 1/0
    return formula_apply(formula->operation, operands[0], operands[1], operands[2]);
}

static const Formula *replace_part(const Formula *part, const void *context)
{
    const Formula *const *pair = context;
    return part == pair[0] ? pair[1] : part;
}

const Formula *formula_replace(const Formula *formula, const Formula *part, const Formula *by)
{
    return formula_rewrite(formula, replace_part, (const Formula *[]){part, by});
}

static const Formula *bind_field(const Formula *part, const void *context)
{
    const Formula *const *field_values = context;
    return part->kind == FORMULA_FIELD ? field_values[part->field] : part;
}

const Formula *formula_bind(const Formula *formula, const Formula *const *field_values)
{
    return formula_rewrite(formula, bind_field, field_values);
}

bool formula_evaluate(const Formula *formula, const Scope *scope, Number *value, Error *error)
{
    return formula ? expression_evaluate(formula->text, scope, value, error) : FAIL(error, "its value is not known");
}

const char *formula_text(const Formula *formula)
{
    return formula ? formula->text : NULL;
}
