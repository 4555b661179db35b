#include "app/report/explanation_text.h"

#include <string.h>

#include "app/report/terminal.h"
#include "cuda/base/text.h"

enum { MOST_READS = 64, MOST_RESULTS = 12, TAB_COLUMNS = 4 };

static char *difference_text(const CompileDifference *difference)
{
    if (difference->kind == COMPILES_ROUND_APART)
        return g_strdup_printf("The optimised kernel rounds differently, and stores %s to `%s`, not %s.",
                               difference->optimised, difference->element, difference->debug);
    static const char start[] = "These values are from a debug (-G) compile, and the optimised kernel disagrees:";
    static const char cause[] = "That points to a race, a value that was never set, or other undefined behaviour.";
    if (!difference->optimised)
        return g_strdup_printf("%s it does not store to `%s`. %s", start, difference->element, cause);
    if (!difference->debug) return g_strdup_printf("%s it also stores to `%s`. %s", start, difference->element, cause);
    return g_strdup_printf("%s it stores %s to `%s`, not %s.", start, difference->optimised, difference->element,
                           difference->debug);
}

char *explanation_caveat(const Explanation *explanation)
{
    switch (explanation->detail) {
    case DETAIL_PENDING: return g_strdup("Compiling with -G to get the variables' values...");
    case DETAIL_NO_DEBUG_INFO:
        if (explanation->listing->language == LANGUAGE_PYTHON)
            return g_strdup("Only loads and stores are shown, since this kernel in Python is linked to other code.");
        return g_strdup("This PTX has no debug information, so only its loads and stores are shown. Open the .cu file, "
                        "or compile with nvcc -G, to see its variables.");
    case DETAIL_DEBUG_FAILED:
        return g_strdup_printf(
            "Only loads and stores are shown, since the kernel cannot be followed when compiled with -G: %.*s",
            (int)strcspn(explanation->failure, "\n"), explanation->failure);
    case DETAIL_VARIABLES: break;
    }
    if (explanation->is_cut_short)
        return g_strdup("This thread runs too long to follow to its end, so only its start is shown.");
    return explanation->difference.kind == COMPILES_AGREE ? NULL : difference_text(&explanation->difference);
}

static void append_value(GString *text, const LineNote *note)
{
    if (note->is_faulty)
        g_string_append(text, " (invalid)");
    else if (note->is_unset)
        g_string_append(text, " (unset)");
    else if (*note->value)
        g_string_append_printf(text, note->kind == NOTE_ATOMIC ? ", which was %s" : " = %s", note->value);
    if (note->is_in_padding) g_string_append(text, " (in the padding)");
}

static void append_note(GString *text, const LineNote *note)
{
    if (note->kind == NOTE_TEST) {
        g_string_append_printf(text, "%s%s", *note->name == '?' ? "?: is " : "test is ", note->value);
        return;
    }
    const char *verb = note->kind == NOTE_LOAD     ? "reads "
                       : note->kind == NOTE_STORE  ? "writes "
                       : note->kind == NOTE_ATOMIC ? "updates "
                                                   : "";
    g_string_append_printf(text, "%s%s", verb, note->name);
    append_value(text, note);
}

static char *results_text(const LineValues *line)
{
    GString *text = g_string_new(NULL);
    if (line->repeats && line->turn_count)
        g_string_append_printf(text, "%s %s of %s", line->repeats == REPEATS_LOOP ? "turn" : "call",
                               grouped(line->turn + 1).text, grouped(line->turn_count).text);
    else if (line->runs && !line->is_shown)
        g_string_append_printf(text, "runs %s time%s, in other turns", grouped(line->runs).text, plural(line->runs));
    uint32_t count = 0;
    for (uint32_t i = 0; i < line->note_count; i++) {
        if (line->notes[i].kind == NOTE_USE || count++ >= MOST_RESULTS) continue;
        append_note(g_string_append(text, text->len ? "; " : ""), &line->notes[i]);
    }
    if (count > MOST_RESULTS) g_string_append(text, "; and more");
    if (line->ending) g_string_append_printf(text, "; then %s ends it", line->ending);
    return g_string_free(text, FALSE);
}

static char *without_tabs(const char *text)
{
    GString *spaced = g_string_new(NULL);
    for (; *text; text++) {
        do g_string_append_c(spaced, *text == '\t' ? ' ' : *text);
        while (*text == '\t' && spaced->len % TAB_COLUMNS);
    }
    return g_string_free(spaced, FALSE);
}

static void print_line(FILE *stream, const Explanation *explanation, uint32_t index)
{
    const ListedLine *listed = &explanation->listing->lines[index];
    const LineValues *line = &explanation->lines[index];
    bool is_skipped = listed->is_left_out || (line->has_code && !line->runs);
    g_autofree char *text = g_strchomp(without_tabs(listed->text));
    terminal_print(stream, is_skipped ? STYLE_FAINT : STYLE_PLAIN, "%6u %c%s%s\n", listed->source.line,
                   is_skipped ? '-' : '|', *text ? " " : "", text);
    int indent = (int)strspn(text, " ");
    g_autofree char *filled = explanation_filled_line(explanation, index), *results = results_text(line);
    g_autofree char *spaced = filled ? g_strchomp(without_tabs(filled)) : NULL;
    if (spaced) terminal_print(stream, STYLE_FAINT, "%6s : %*s%s\n", "", indent, "", spaced);
    if (*results) terminal_print(stream, STYLE_NOTE, "%6s > %*s%s\n", "", indent, "", results);
}

static void print_reads(FILE *stream, const Explanation *explanation)
{
    uint64_t count = explanation->load_count, listed = 0;
    if (!count) {
        fputs("  It reads nothing from memory.\n", stream);
        return;
    }
    fprintf(stream, "  It reads memory %s%s time%s:\n", explanation->is_cut_short ? "at least " : "",
            grouped(count).text, plural(count));
    for (uint32_t i = 0; i < explanation->access_count && listed < MOST_READS; i++) {
        const ThreadAccess *access = &explanation->accesses[i];
        if (access->note.kind != NOTE_LOAD) continue;
        g_autoptr(GString) text = g_string_new(access->note.name);
        append_value(text, &access->note);
        terminal_print(stream, STYLE_PLAIN, "    line %u: %s\n", access->source.line, text->str);
        listed++;
    }
    if (listed < count) fprintf(stream, "    and %s more\n", grouped(count - listed).text);
}

void explanation_print(FILE *stream, const Explanation *explanation)
{
    const Listing *listing = explanation->listing;
    for (uint32_t i = 0; i < listing->line_count; i++) {
        const ListedLine *line = &listing->lines[i];
        if (i && line->starts_function) fputc('\n', stream);
        if (i && line->source.file != line[-1].source.file) terminal_print(stream, STYLE_FAINT, "  %s\n", line->path);
        print_line(stream, explanation, i);
    }
    print_reads(stream, explanation);
    g_autofree char *caveat = explanation_caveat(explanation);
    if (caveat) terminal_prose(stream, "", 2, caveat);
}
