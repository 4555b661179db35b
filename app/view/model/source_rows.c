#include "app/view/model/source_rows.h"

#include "app/view/model/token_roles.h"

enum { HANGING_COLUMNS = 4, TEST_COLUMNS = 7, ACCESS_COLUMNS = 21 }; // as in "[12345] is 0.12345", and a gap

typedef struct {
    bool is_kernel, is_left_out, is_roomy;
} LineTraits;

// A loop always gets a row, for its turns.
static bool takes_value(const SyntaxToken *token)
{
    if (token->kind == SYNTAX_KEYWORD) return span_among(token->text, "for while do", ' ');
    bool is_name =
        token->kind == SYNTAX_NAME || (token->kind == SYNTAX_BUILTIN && !starts_with(token->text.start, "__"));
    return is_name && (token->role == TOKEN_ECHOED || token->role == TOKEN_IN_HEAD);
}

// How much harm a break after this token does, within one pair of brackets.
static int break_cost(const SyntaxToken *token)
{
    if (token->kind == SYNTAX_COMMENT) return 0;
    if (token->kind != SYNTAX_SIGN) return 3;
    char sign = *token->text.start;
    return strchr(",;&|?:", sign) ? 0 : strchr("+-)", sign) ? 1 : 2;
}

static bool has_word(const SourceRows *rows, uint32_t first, uint32_t end, const char *words)
{
    for (uint32_t i = first; i < end; i++)
        if (source_token(rows, i)->kind == SYNTAX_KEYWORD && span_among(source_token(rows, i)->text, words, ' '))
            return true;
    return false;
}

// The first token of the next row. A break goes at a blank, and among those that leave the row half full, at the one
// within the fewest brackets.
static uint32_t find_break(const SourceRows *rows, SourceRow row, uint32_t end, int columns)
{
    uint32_t best = 0, last_blank = 0, i = row.first;
    for (int depth = 0, best_depth = INT_MAX; i < end; i++) {
        const SyntaxToken *token = source_token(rows, i);
        int left = (int)token->column + row.shift;
        bool follows_blank = i > row.first && token[-1].column + token[-1].width < token->column;
        int cost = follows_blank && token->kind != SYNTAX_COMMENT
                       ? 4 * depth + break_cost(token - 1)
                       : -(follows_blank && token[-1].kind != SYNTAX_COMMENT);
        if (follows_blank && *token->text.start != '{' && left > columns / 2 && cost <= best_depth) {
            best = i;
            best_depth = cost;
        }
        if (follows_blank) last_blank = i;
        if (i > row.first && left + (int)token->width > columns) return best ? best : last_blank ? last_blank : i;
        if (token->kind == SYNTAX_SIGN)
            depth += !!strchr("([", *token->text.start) - !!strchr(")]", *token->text.start);
    }
    return end;
}

// Whether what the line's subscripts load and store is likely to fit beside its last row and that row's values.
static bool accesses_fit(const SourceRows *rows, uint32_t first, SourceRow row, int columns)
{
    const SyntaxToken *last = source_token(rows, row.end - 1);
    int room = columns - (int)(last->column + last->width) - row.shift, beside[2] = {room, room};
    for (const SyntaxToken *token = source_token(rows, first); token < last; token++) {
        if (token->kind != SYNTAX_NAME || token->role != TOKEN_ECHOED || *token[1].text.start != '[') continue;
        int width = (int)token->width + ACCESS_COLUMNS;
        if ((beside[beside[0] < width] -= width) < 0) return false;
    }
    return true;
}

// A line with a test leaves room at its right for the outcome.
static void add_line(SourceRows *rows, uint32_t line, uint32_t first, int indent, int columns, LineTraits traits)
{
    uint32_t end = rows->tokens->len;
    bool heads_kernel = traits.is_kernel && source_token(rows, end - 1)->role == TOKEN_IN_HEAD;
    bool may_have_values =
        !heads_kernel && !traits.is_left_out && !has_word(rows, first, end, "__shared__ template using");
    if (has_word(rows, first, end, "if elif")) columns -= TEST_COLUMNS;
    for (uint32_t from = first; from < end;) {
        SourceRow row = {.line = line, .first = from, .starts_line = from == first, .heads_kernel = heads_kernel};
        row.shift = indent + (row.starts_line ? 0 : HANGING_COLUMNS) - (int)source_token(rows, from)->column;
        row.end = find_break(rows, row, end, columns);
        row.ends_line = row.end == end;
        for (; from < row.end; from++) row.has_values |= may_have_values && takes_value(source_token(rows, from));
        row.has_outcomes =
            traits.is_roomy && may_have_values && row.ends_line && !accesses_fit(rows, first, row, columns);
        g_array_append_val(rows->rows, row);
    }
}

// Indentation counts from the function's own, and is halved: the pane is narrower than an editor.
SourceRows source_rows(const Listing *listing, int columns, bool is_roomy)
{
    SourceRows rows = {g_array_new(FALSE, FALSE, sizeof(SyntaxToken)), g_array_new(FALSE, FALSE, sizeof(SourceRow))};
    bool in_comment = false, in_head = false, after_blank = true;
    int margin = 0;
    for (uint32_t i = 0; i < listing->line_count; i++) {
        const ListedLine *line = &listing->lines[i];
        uint32_t first = rows.tokens->len;
        in_comment &= !line->starts_function;
        syntax_split(line->text, listing->language, &in_comment, rows.tokens);
        bool is_blank = first == rows.tokens->len;
        if ((is_blank || line->starts_function) && !after_blank)
            g_array_append_vals(rows.rows, &(SourceRow){.line = i}, 1);
        after_blank = is_blank;
        if (is_blank) continue;
        int column = (int)source_token(&rows, first)->column;
        if (line->starts_function) margin = column;
        in_head |= line->starts_function;
        SyntaxToken *tokens = (SyntaxToken *)(void *)rows.tokens->data;
        (listing->language == LANGUAGE_PYTHON ? token_roles_assign_in_python : token_roles_assign)(
            tokens + first, tokens + rows.tokens->len, &in_head);
        add_line(&rows, i, first, CLAMP((column - margin + 1) / 2, 0, columns / 4), columns,
                 (LineTraits){i < listing->kernel_line_count, line->is_left_out, is_roomy});
    }
    return rows;
}

void source_rows_clear(SourceRows *rows)
{
    g_array_unref(rows->tokens);
    g_array_unref(rows->rows);
}

const SourceRows *kept_rows_get(KeptRows *kept, const Listing *listing, int columns, bool is_roomy)
{
    if (kept->listing != listing->id || kept->columns != columns) kept_rows_clear(kept);
    kept->listing = listing->id;
    kept->columns = columns;
    if (!kept->rows[is_roomy].rows) kept->rows[is_roomy] = source_rows(listing, columns, is_roomy);
    return &kept->rows[is_roomy];
}

void kept_rows_clear(KeptRows *kept)
{
    for (size_t i = 0; i < COUNT_OF(kept->rows); i++)
        if (kept->rows[i].rows) source_rows_clear(&kept->rows[i]);
    *kept = (KeptRows){0};
}
