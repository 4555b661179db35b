#include "cuda/infer/polynomial.h"

#include <string.h>

#include "cuda/base/arithmetic.h"

Polynomial polynomial_constant(int64_t value)
{
    return (Polynomial){.count = value != 0, .terms = {{.coefficient = value}}};
}

Polynomial polynomial_atom(uint32_t atom)
{
    return (Polynomial){.count = 1, .terms = {{1, {atom}}}};
}

int64_t polynomial_constant_term(const Polynomial *polynomial)
{
    EACH_TERM (term, polynomial)
        if (!term->atoms[0]) return term->coefficient;
    return 0;
}

bool polynomial_is_constant(const Polynomial *polynomial, int64_t *value)
{
    *value = polynomial_constant_term(polynomial);
    return polynomial->count == (*value != 0);
}

bool polynomial_has(const Polynomial *polynomial, uint32_t atom)
{
    EACH_TERM (term, polynomial)
        EACH_ATOM (own, term)
            if (*own == atom) return true;
    return false;
}

int64_t polynomial_content(const Polynomial *polynomial)
{
    uint64_t divisor = 0;
    EACH_TERM (term, polynomial)
        divisor =
            common_divisor(divisor, term->coefficient < 0 ? -(uint64_t)term->coefficient : (uint64_t)term->coefficient);
    return divisor > INT64_MAX ? 1 : (int64_t)divisor;
}

static int64_t wrapped_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

bool polynomial_add_term(Polynomial *sum, Monomial term)
{
    if (!term.coefficient) return true;
    for (Monomial *own = sum->terms; own < sum->terms + sum->count; own++) {
        if (memcmp(own->atoms, term.atoms, sizeof term.atoms) != 0) continue;
        own->coefficient = (int64_t)((uint64_t)own->coefficient + (uint64_t)term.coefficient);
        if (!own->coefficient) memmove(own, own + 1, (size_t)(sum->terms + --sum->count - own) * sizeof *own);
        return true;
    }
    if (sum->count == POLYNOMIAL_MOST_TERMS) return false;
    sum->terms[sum->count++] = term;
    return true;
}

static bool monomial_multiply(Monomial *product, const Monomial *factor)
{
    product->coefficient = wrapped_product(product->coefficient, factor->coefficient);
    EACH_ATOM (atom, factor) {
        uint32_t at = MONOMIAL_MOST_ATOMS - 1;
        if (product->atoms[at]) return false;
        for (; at && product->atoms[at - 1] < *atom; at--) product->atoms[at] = product->atoms[at - 1];
        product->atoms[at] = *atom;
    }
    return true;
}

bool polynomial_add_product(Polynomial *sum, const Polynomial *a, const Polynomial *b, int64_t factor)
{
    EACH_TERM (of_a, a)
        EACH_TERM (of_b, b) {
            Monomial product = *of_a;
            product.coefficient = wrapped_product(product.coefficient, factor);
            if (!monomial_multiply(&product, of_b) || !polynomial_add_term(sum, product)) return false;
        }
    return true;
}

bool polynomial_add(Polynomial *sum, const Polynomial *more, int64_t factor)
{
    const Polynomial one = polynomial_constant(1);
    return polynomial_add_product(sum, more, &one, factor);
}

static bool monomial_drop(Monomial *term, uint32_t atom)
{
    for (uint32_t i = 0; i < MONOMIAL_MOST_ATOMS; i++) {
        if (term->atoms[i] != atom) continue;
        memmove(&term->atoms[i], &term->atoms[i + 1], (MONOMIAL_MOST_ATOMS - 1 - i) * sizeof atom);
        term->atoms[MONOMIAL_MOST_ATOMS - 1] = 0;
        return true;
    }
    return false;
}

bool monomial_divide(Monomial term, Monomial divisor, Monomial *quotient)
{
    if (divisor.coefficient <= 0 || term.coefficient % divisor.coefficient) return false;
    term.coefficient /= divisor.coefficient;
    EACH_ATOM (atom, &divisor)
        if (!monomial_drop(&term, *atom)) return false;
    *quotient = term;
    return true;
}

Polynomial polynomial_coefficient(const Polynomial *polynomial, uint32_t atom)
{
    Polynomial coefficient = {0};
    EACH_TERM (term, polynomial) {
        Monomial rest = *term;
        if (monomial_drop(&rest, atom)) coefficient.terms[coefficient.count++] = rest;
    }
    return coefficient;
}

bool polynomial_substitute(Polynomial *polynomial, uint32_t atom, const Polynomial *by)
{
    if (!polynomial_has(polynomial, atom)) return true;
    const Polynomial coefficient = polynomial_coefficient(polynomial, atom), replaced = polynomial_atom(atom);
    Polynomial result = *polynomial;
    if (!polynomial_add_product(&result, &coefficient, &replaced, -1) ||
        !polynomial_add_product(&result, &coefficient, by, 1))
        return false;
    *polynomial = result;
    return true;
}
