#include "cuda/ptx/declared_variables.h"

#include "cuda/compile/scanner.h"
#include "cuda/ptx/variables.h"

enum { DEEPEST_MACRO = 8, LONGEST_EXTENTS = 512 };

typedef struct {
    Lexeme name;
    Span type;
} DeclaredVariable;

// Reads one statement that declares variables, from its memory space on.
static void read_statement(Lexeme *at, GArray *declared)
{
    Span type = {at->text.start, 0};
    for (Lexeme next; at->text.length && !lexeme_among(*at, "; ( }"); *at = next) {
        if (lexeme_among(*at, ATTRIBUTES)) *at = scan_to_closing(scan_next(*at));
        if (lexeme_among(*at, "[ {")) *at = scan_to_closing(*at);
        next = scan_next(*at);
        if (!is_word(*at) || !lexeme_among(next, "[ = , ;")) continue;
        if (!type.length) type = span_between(type.start, at->text.start);
        DeclaredVariable variable = {*at, type};
        g_array_append_val(declared, variable);
    }
}

// Kernels often give their tiles the same name, so a shared one is the first from the entry's line on. Two
// declarations of any other name are the preprocessor's choice, and count only if they agree.
static const DeclaredVariable *find_declaration(const GArray *declared, const Variable *variable, uint32_t entry_line)
{
    const DeclaredVariable *found = NULL;
    bool agree = true;
    for (size_t i = 0; i < declared->len; i++) {
        const DeclaredVariable *each = &g_array_index(declared, DeclaredVariable, i);
        if (!span_is(each->name.text, variable->name)) continue;
        if (variable->space == SPACE_SHARED && each->name.line >= entry_line) return each;
        agree = agree && (!found || spans_equal(found->type, each->type));
        found = each;
    }
    return agree ? found : NULL;
}

static void append_expanded(GString *out, Span text, const Aliases *aliases, int depth)
{
    for (Lexeme at = scan_first(text.start);
         at.text.length && at.text.start < span_end(text) && out->len < LONGEST_EXTENTS; at = scan_next(at)) {
        Span meaning;
        if (depth < DEEPEST_MACRO && aliases_find(aliases, at.text, &meaning) && meaning.length)
            append_expanded(out, meaning, aliases, depth + 1);
        else
            g_string_append_len(out, at.text.start, (gssize)at.text.length);
    }
}

static char *extents_after(Lexeme name, const Aliases *aliases)
{
    GString *extents = g_string_new(NULL);
    for (Lexeme opening = scan_next(name), closing; lexeme_is(opening, "["); opening = scan_next(closing)) {
        closing = scan_to_closing(opening);
        if (extents->len) g_string_append_c(extents, ',');
        size_t before = extents->len;
        append_expanded(extents, span_between(span_end(opening.text), closing.text.start), aliases, 0);
        if (extents->len == before) g_string_append(extents, "open"); // as in table[] = {...}
    }
    return g_string_free(extents, FALSE);
}

void declared_variables_describe(Lowering *lowering, const char *source, const Aliases *aliases)
{
    g_autoptr(GArray) declared = g_array_new(FALSE, FALSE, sizeof(DeclaredVariable));
    for (Lexeme at = scan_first(source); at.text.length; at = scan_next(at))
        if (lexeme_among(at, "__constant__ __device__ __managed__ __shared__")) read_statement(&at, declared);
    for (size_t i = 0; i < lowering->small_variables->len + lowering->global_variables->len; i++) {
        Variable *variable = variable_nth(lowering, i);
        const DeclaredVariable *declaration = find_declaration(declared, variable, lowering->origin.line);
        if (!declaration) continue;
        CType type = ctype_of(declaration->type, aliases);
        if (!type.indirections && element_type_of(type.scalar, &variable->element_type)) variable->typed = true;
        variable->value_bytes =
            type.indirections ? (uint32_t)sizeof(uint64_t) : ptx_types[type.scalar].size * type.count;
        variable->extents = arena_take(&lowering->arena, extents_after(declaration->name, aliases));
    }
}
