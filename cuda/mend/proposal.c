#include "cuda/mend/proposal.h"

#include "cuda/base/intern.h"

static void free_proposal(void *data)
{
    Proposal *proposal = data;
    g_array_unref(proposal->edits);
    g_free(proposal);
}

Proposals *proposals_new(void)
{
    return g_ptr_array_new_with_free_func(free_proposal);
}

Proposal *proposal_add(Proposals *proposals, Cause cause)
{
    Proposal *proposal = g_new0(Proposal, 1);
    proposal->cause = cause;
    proposal->edits = g_array_new(FALSE, FALSE, sizeof(TextEdit));
    g_ptr_array_add(proposals, proposal);
    return proposal;
}

void edit_span(Proposal *proposal, const CodeFile *file, Span old, const char *text)
{
    TextEdit edit = {file, old, intern_text(text)};
    g_array_append_val(proposal->edits, edit);
}

void edit_replace(Proposal *proposal, CodeRange range, const char *text)
{
    edit_span(proposal, range.first->file, range_span(range), text);
}

void edit_token(Proposal *proposal, const CodeToken *token, const char *text)
{
    edit_span(proposal, token->file, token->text, text);
}

void edit_append(Proposal *proposal, const CodeToken *token, const char *text)
{
    edit_span(proposal, token->file, (Span){span_end(token->text), 0}, text);
}

static const char *line_start(const CodeToken *token)
{
    const char *text = (const char *)token->file->text->data, *at = token->text.start;
    while (at > text && at[-1] != '\n') at--;
    return at;
}

static Span indentation_of(const CodeToken *token)
{
    const char *start = line_start(token);
    return (Span){start, strspn(start, " \t")};
}

static bool starts_line(const CodeToken *token)
{
    return span_end(indentation_of(token)) == token->text.start;
}

// Where the token's line ends, if at most a // comment follows it; otherwise NULL.
static const char *line_end_after(const CodeToken *token)
{
    const char *at = span_end(token->text);
    at += strspn(at, " \t");
    if (starts_with(at, "//")) at += strcspn(at, "\r\n");
    return strchr("\r\n", *at) ? at : NULL;
}

// What the function's first indented statement has more than its parent.
static Span one_level(const CodeStatement *statement)
{
    const CodeFile *file = statement->tokens.first->file;
    for (guint i = 0; i < file->statements->len; i++) {
        const CodeStatement *at = file->statements->pdata[i];
        if (at->function != statement->function || !at->parent || !starts_line(at->tokens.first)) continue;
        const CodeToken *outer = at->parent->parent ? at->parent->tokens.first : at->function->tokens.first;
        Span own = indentation_of(at->tokens.first);
        size_t less = indentation_of(outer).length;
        if (own.length > less) return (Span){own.start + less, own.length - less};
    }
    return span_of("    ");
}

// `text` for a place at which `statement` is indented, or on one line.
static const char *laid_out(const CodeStatement *statement, const char *text, bool on_lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (; *text; text++) {
        if (*text == '\n' && on_lines)
            g_string_append_printf(out, "\n%.*s", SHOWN(indentation_of(statement->tokens.first)));
        else if (*text == '\t' && on_lines)
            g_string_append_printf(out, "%.*s", SHOWN(one_level(statement)));
        else if (*text != '\t')
            g_string_append_c(out, *text == '\n' ? ' ' : *text);
    }
    return intern_text(out->str);
}

static bool is_bare_body(const CodeStatement *statement)
{
    return statement->parent && statement->parent->kind != CODE_BLOCK;
}

static void open_braces(Proposal *proposal, const CodeStatement *body)
{
    edit_append(proposal, body->tokens.first - 1, " {");
}

static void close_braces(Proposal *proposal, const CodeStatement *body)
{
    const CodeToken *last = body->tokens.end - 1;
    const char *end = starts_line(body->tokens.first) ? line_end_after(last) : NULL;
    if (end)
        edit_span(proposal, last->file, (Span){end, 0}, laid_out(body->parent, "\n}", true));
    else
        edit_append(proposal, last, " }");
}

// A loop's #pragma stays next to it.
static const char *start_with_pragma(const CodeToken *first)
{
    const char *start = line_start(first), *above = start - 1, *least = span_end(first[-1].text);
    while (above > least && above[-1] != '\n') above--;
    return above > least && starts_with(above + strspn(above, " \t"), "#pragma") ? above : start;
}

static void insert_before(Proposal *proposal, const CodeStatement *statement, const char *text)
{
    const CodeToken *first = statement->tokens.first;
    if (starts_line(first))
        edit_span(proposal, first->file, (Span){start_with_pragma(first), 0},
                  intern_printf("%.*s%s\n", SHOWN(indentation_of(first)), laid_out(statement, text, true)));
    else
        edit_replace(proposal, (CodeRange){first, first}, intern_printf("%s ", laid_out(statement, text, false)));
}

// Whether a directive within the statement opens an #if that is still open at its end.
static bool ends_within_conditional(const CodeStatement *statement)
{
    int open = 0;
    const char *end = statement->tokens.end[-1].text.start;
    for (Lexeme at = {.text = statement->tokens.first->text}; at.text.start < end; at = scan_next(at))
        if (at.starts_directive)
            open += lexeme_among(scan_next(at), "if ifdef ifndef") - lexeme_is(scan_next(at), "endif");
    return open > 0;
}

void edit_add_lines_after(Proposal *proposal, const CodeToken *token, const CodeStatement *like, const char *text)
{
    const char *end = is_bare_body(like) && !starts_line(like->tokens.first) ? NULL : line_end_after(token);
    edit_span(proposal, token->file, (Span){end ? end : span_end(token->text), 0},
              laid_out(like, intern_printf("\n%s", text), end));
}

void edit_surround(Proposal *proposal, const CodeStatement *statement, const char *before, const char *after)
{
    if (is_bare_body(statement)) open_braces(proposal, statement);
    if (before) insert_before(proposal, statement, before);
    if (after && !is_bare_body(statement) && statement->next && ends_within_conditional(statement))
        insert_before(proposal, statement->next, after);
    else if (after)
        edit_add_lines_after(proposal, statement->tokens.end - 1, statement, after);
    if (is_bare_body(statement)) close_braces(proposal, statement);
}

void edit_add_before(Proposal *proposal, const CodeStatement *statement, const char *text)
{
    edit_surround(proposal, statement, text, NULL);
}

void edit_add_after(Proposal *proposal, const CodeStatement *statement, const char *text)
{
    edit_surround(proposal, statement, NULL, text);
}

void edit_add_else(Proposal *proposal, const CodeStatement *branch, const char *text)
{
    const CodeToken *last = branch->tokens.end - 1;
    g_autoptr(GString) body = g_string_new(text);
    g_string_replace(body, "\n", "\n\t", 0);
    if (branch->child->kind == CODE_BLOCK)
        edit_append(proposal, last, laid_out(branch, intern_printf(" else {\n\t%s\n}", body->str), starts_line(last)));
    else if (strstr(text, ";\n"))
        edit_add_lines_after(proposal, last, branch, intern_printf("else {\n\t%s\n}", body->str));
    else
        edit_add_lines_after(
            proposal, last, branch,
            intern_printf(starts_line(branch->child->tokens.first) ? "else\n\t%s" : "else %s", body->str));
}

void edit_remove(Proposal *proposal, const CodeStatement *statement)
{
    const CodeToken *first = statement->tokens.first, *last = statement->tokens.end - 1;
    const char *end = line_end_after(last);
    if (is_bare_body(statement))
        edit_replace(proposal, statement->tokens, "{}");
    else if (starts_line(first) && end)
        edit_span(proposal, first->file, span_between(line_start(first), end + (*end == '\r') + (*end != '\0')), "");
    else if (starts_line(first))
        edit_span(proposal, first->file, span_between(first->text.start, last[1].text.start), "");
    else
        edit_span(proposal, first->file, span_between(span_end(first[-1].text), span_end(last->text)), "");
}

// Moves the lines of some tokens by one level of indentation, to the right or the left.
static void edit_indent(Proposal *proposal, CodeRange range, bool deeper)
{
    if (range_is_empty(range)) return;
    Span level = one_level(code_statement_of(range.first));
    for (const CodeToken *at = range.first; at < range.end; at++) {
        if (!starts_line(at)) continue;
        Span own = indentation_of(at);
        if (deeper)
            edit_span(proposal, at->file, (Span){own.start, 0}, intern_printf("%.*s", SHOWN(level)));
        else
            edit_span(proposal, at->file, (Span){own.start, MIN(own.length, level.length)}, "");
    }
}

void edit_wrap(Proposal *proposal, const CodeStatement *first, const CodeStatement *last, const char *head)
{
    enum { WIDEST_LINE = 100 };
    const CodeToken *start = first->tokens.first, *final = last->tokens.end - 1;
    const char *end = starts_line(start) ? line_end_after(final) : NULL;
    // An `else` that follows must not take the new `if` for its own.
    bool braced = first != last || first->kind == CODE_IF;
    bool shielded = code_is(final + 1, "else");
    if (shielded) open_braces(proposal, first);
    if (!end ||
        (!braced && start->line == final->line && (size_t)(end - line_start(start)) + strlen(head) < WIDEST_LINE)) {
        edit_replace(proposal, (CodeRange){start, start}, intern_printf("%s %s", head, braced ? "{ " : ""));
        if (braced) edit_append(proposal, final, " }");
    } else {
        edit_span(proposal, start->file, (Span){start_with_pragma(start), 0},
                  intern_printf("%.*s%s%s\n", SHOWN(indentation_of(start)), head, braced ? " {" : ""));
        edit_indent(proposal, (CodeRange){start, final + 1}, true);
        if (braced) edit_span(proposal, start->file, (Span){end, 0}, laid_out(first, "\n}", true));
    }
    if (shielded) close_braces(proposal, first);
}
