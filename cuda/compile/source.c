#include "cuda/compile/source.h"

#include "cuda/base/text.h"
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

static void copy_statement(Lexeme at, LaunchLine *launch)
{
    *launch = (LaunchLine){.line = at.line};
    bool in_directive = at.in_directive;
    for (const char *end = at.text.start; at.text.length && at.in_directive == in_directive; at = scan_next(at)) {
        if (strlen(launch->text) + at.text.length + sizeof " ..." >= sizeof launch->text) {
            text_append(launch->text, sizeof launch->text, "...");
            return;
        }
        bool spaced = at.text.start != end && end[-1] != '(' && !lexeme_is(at, ")");
        text_append(launch->text, sizeof launch->text, "%s%.*s", spaced ? " " : "", SHOWN(at.text));
        if (lexeme_is(at, ";")) return;
        end = span_end(at.text);
    }
}

static bool same_lexemes(Lexeme written, const char *wanted)
{
    for (Lexeme at = scan_first(wanted); at.text.length; at = scan_next(at), written = scan_next(written))
        if (!spans_equal(at.text, written.text)) return false;
    return true;
}

bool source_launch_line(const Blob *source, const char *kernel_name, LaunchLine *launch)
{
    Span name = without_scope(span_of(kernel_name)), family = without_template_arguments(name);
    bool found = false;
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
        if (exact || !found) copy_statement(start, launch);
        found = true;
        if (exact) break;
    }
    return found;
}
