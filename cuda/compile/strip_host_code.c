// The compiler's messages blame some lines. If a header is missing, the blamed includes go. Otherwise the file is cut
// into top-level items by its braces and semicolons, and an item goes if it is blamed or is a plain host function,
// unless device code may depend on it. Newlines and preprocessor lines are kept.
#include "cuda/compile/strip_host_code.h"

#include <stdlib.h>

#include "cuda/compile/scanner.h"

// A declaration or a definition at the top level of the file or of a namespace.
typedef struct {
    Lexeme first, last;
    bool is_function;
    bool needed;        // device code, or something whose loss could change device code without an error
    bool may_be_shared; // constexpr, or marked by a macro that may stand for __device__
} TopLevelItem;

typedef struct {
    GString *out;
    const char *copied; // how far the text has been written
    size_t removed;     // of the things that are blamed
} StrippedText;

bool log_reports_missing_header(const char *messages)
{
    const char *fatal = strstr(messages, "fatal error: ");
    return fatal && (strstr(fatal, "No such file") || strstr(fatal, "file not found"));
}

// The preprocessor writes `path:12`, for an include that leads to a missing one too; nvcc writes `path(12): error`.
static GArray *blamed_lines(const char *path, const char *messages)
{
    GArray *blame = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool missing = log_reports_missing_header(messages);
    for (const char *at = messages; *path && (at = strstr(at, path));) {
        bool whole = at == messages || at[-1] == '\n' || at[-1] == ' ';
        at += strlen(path);
        if (!whole || *at != (missing ? ':' : '(')) continue;
        char *end;
        uint32_t line = (uint32_t)strtoul(at + 1, &end, 10);
        if (missing || starts_with(end, "): error")) g_array_append_val(blame, line);
    }
    return blame;
}

static bool is_blamed(const GArray *blame, uint32_t first, uint32_t last)
{
    for (guint i = 0; i < blame->len; i++) {
        uint32_t line = g_array_index(blame, uint32_t, i);
        if (line >= first && line <= last) return true;
    }
    return false;
}

static bool looks_like_macro(Lexeme lexeme)
{
    return lexeme.text.length > 1 && strspn(lexeme.text.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == lexeme.text.length;
}

static Lexeme next_code(Lexeme at)
{
    do at = scan_next(at);
    while (at.in_directive);
    return at;
}

static TopLevelItem read_item(Lexeme first)
{
    TopLevelItem item = {.first = first, .last = first};
    bool has_parameters = false, assigned = false, is_space = false;
    for (Lexeme at = first, before = first; at.text.length; before = at, at = next_code(at)) {
        assigned |= lexeme_is(at, "=") && !lexeme_is(first, "template");
        is_space |= lexeme_is(at, "namespace");
        item.may_be_shared |= !has_parameters && (lexeme_is(at, "constexpr") || looks_like_macro(at));
        has_parameters |= lexeme_is(at, "(") && !lexeme_among(before, ATTRIBUTES);
        bool opens = lexeme_is(at, "{");
        item.last = at;
        if (lexeme_among(at, "; }") || (opens && (is_space || *before.text.start == '"'))) break; // extern "C" {
        if (opens || lexeme_is(at, "(")) at = scan_to_closing(at);
        item.last = at;
        item.is_function = opens && has_parameters && !assigned;
        if (item.is_function) break;
    }
    item.needed = lexeme_is(first, "static_assert") || lexeme_is(item.last, "{") || lexeme_is(first, "}") ||
                  (lexeme_is(first, "template") && !item.is_function) ||
                  (lexeme_is(first, "template") && item.may_be_shared);
    for (Lexeme at = first; at.text.start < item.last.text.start; at = scan_next(at))
        item.needed |= lexeme_among(at, "__global__ __device__ __constant__ __managed__ __shared__ threadIdx");
    return item;
}

static void copy_up_to(StrippedText *stripped, const char *end)
{
    if (end <= stripped->copied) return;
    g_string_append_len(stripped->out, stripped->copied, end - stripped->copied);
    stripped->copied = end;
}

static void skip_up_to(StrippedText *stripped, const char *end)
{
    for (; stripped->copied < end; stripped->copied++)
        if (*stripped->copied == '\n') g_string_append_c(stripped->out, '\n');
}

// A template's kernel exists only because it is launched, so something must take the launch's place.
static void keep_instance(StrippedText *stripped, Lexeme name)
{
    enum { LONGEST = 40 };
    Lexeme at = scan_next(name);
    if (!is_word(name) || !lexeme_is(at, "<")) return;
    for (int i = 0; i < LONGEST && !lexeme_among(at, "<<< ; { ("); i++) at = scan_next(at);
    if (!lexeme_is(at, "<<<") || at.line != name.line) return;
    g_string_append_printf(stripped->out, "auto gridlens_instance_%zu = &%.*s;", stripped->out->len,
                           (int)(at.text.start - name.text.start), name.text.start);
}

static void remove_item(StrippedText *stripped, const TopLevelItem *item)
{
    for (Lexeme at = item->first; at.text.length && at.text.start <= item->last.text.start; at = scan_next(at)) {
        if (at.in_directive) continue;
        copy_up_to(stripped, at.text.start);
        keep_instance(stripped, at);
        skip_up_to(stripped, span_end(at.text));
    }
}

static void remove_host_code(StrippedText *stripped, const GArray *blame)
{
    Lexeme at = scan_first(stripped->copied);
    for (at = at.in_directive ? next_code(at) : at; at.text.length;) {
        TopLevelItem item = read_item(at);
        bool blamed = !item.needed && is_blamed(blame, item.first.line, item.last.line);
        if (blamed || (item.is_function && !item.needed && !item.may_be_shared)) remove_item(stripped, &item);
        stripped->removed += blamed;
        at = next_code(item.last);
    }
}

static void remove_includes(StrippedText *stripped, const GArray *blame)
{
    for (Lexeme at = scan_first(stripped->copied); at.text.length; at = scan_next(at)) {
        if (!lexeme_is(at, "#") || !lexeme_is(scan_next(at), "include") || !is_blamed(blame, at.line, at.line))
            continue;
        Lexeme last = at;
        while (scan_next(last).text.length && scan_next(last).line == at.line) last = scan_next(last);
        copy_up_to(stripped, at.text.start);
        // The one name of OpenCV's that kernels use.
        if (memmem(at.text.start, (size_t)(span_end(last.text) - at.text.start), "opencv", 6))
            g_string_append(stripped->out, "typedef unsigned char uchar;");
        skip_up_to(stripped, span_end(last.text));
        stripped->removed++;
        at = last;
    }
}

Blob *strip_failing_host_code(const Blob *text, const char *path, const char *messages)
{
    g_autoptr(GArray) blame = blamed_lines(path, messages);
    g_autoptr(GString) out = g_string_new(NULL);
    StrippedText stripped = {.out = out, .copied = (const char *)text->data};
    if (log_reports_missing_header(messages))
        remove_includes(&stripped, blame);
    else
        remove_host_code(&stripped, blame);
    copy_up_to(&stripped, (const char *)text->data + text->size);
    g_auto(Error) out_of_memory = {0};
    return stripped.removed ? blob_copy_of(out->str, out->len, &out_of_memory) : NULL;
}
