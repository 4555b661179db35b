#include "cuda/compile/source.h"

#include "cuda/compile/demangle.h"
#include "cuda/compile/scanner.h"

bool source_has_main(const Blob *source)
{
    for (Lexeme at = scan_first((const char *)source->data); at.text.length; at = scan_next(at)) {
        if (!lexeme_is(at, "main") || !lexeme_is(scan_next(at), "(")) continue;
        at = scan_to_closing(scan_next(at));
        if (lexeme_among(scan_next(at), "{ try noexcept -")) return true;
    }
    return false;
}

// A macro's body may lack its semicolon, and a statement may hold a whole lambda, so a long one ends in "...".
static char *statement_text(Lexeme at)
{
    enum { LONGEST = 394 };
    GString *text = g_string_new(NULL);
    bool in_directive = at.in_directive;
    for (const char *end = at.text.start; at.text.length && at.in_directive == in_directive; at = scan_next(at)) {
        if (text->len + at.text.length > LONGEST) {
            g_string_append(text, "...");
            break;
        }
        if (at.text.start != end && end[-1] != '(' && !lexeme_is(at, ")")) g_string_append_c(text, ' ');
        g_string_append_len(text, at.text.start, (gssize)at.text.length);
        if (lexeme_is(at, ";")) break;
        end = span_end(at.text);
    }
    return g_string_free(text, FALSE);
}

static bool same_lexemes(Lexeme written, const char *wanted)
{
    for (Lexeme at = scan_first(wanted); at.text.length; at = scan_next(at), written = scan_next(written))
        if (!spans_equal(at.text, written.text)) return false;
    return true;
}

char *source_find_launch(const Blob *source, const char *kernel_name, uint32_t *line)
{
    Span name = without_scope(span_of(kernel_name)), family = without_template_arguments(name);
    Lexeme found = {0};
    for (Lexeme at = scan_first((const char *)source->data); at.text.length; at = scan_next(at)) {
        if (!spans_equal(at.text, family)) continue;
        Lexeme start = at;
        if (lexeme_is(scan_next(at), "<")) {
            at = scan_next(at);
            // Old code spells the brackets `<< <`.
            if (*span_end(at.text) != '<') at = scan_to_closing(at);
        }
        if (*scan_next(at).text.start != '<') continue;
        bool exact = same_lexemes(start, name.start);
        if (exact || !found.line) found = start;
        if (exact) break;
    }
    *line = found.line;
    return found.line ? statement_text(found) : NULL;
}
