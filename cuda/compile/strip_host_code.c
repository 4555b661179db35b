#include "cuda/compile/strip_host_code.h"

#include <stdio.h>
#include <stdlib.h>

#include "cuda/compile/scanner.h"

typedef struct {
    uint32_t lines[128];
    size_t count;
} Blame;

// A declaration or a definition at the top level of the file or of a namespace.
typedef struct {
    Lexeme first, last;
    bool is_function;
    bool needed;        // device code, or something whose loss could change device code without an error
    bool may_be_shared; // constexpr, or marked by a macro that may stand for __device__
} Item;

typedef struct {
    FILE *out;
    const char *copied; // how far the text has been written
    size_t removed;     // of the things that are blamed
} Rewrite;

bool reports_missing_header(const char *messages)
{
    const char *fatal = strstr(messages, "fatal error: ");
    return fatal && (strstr(fatal, "No such file") || strstr(fatal, "file not found"));
}

// The preprocessor writes `path:12`, for an include that leads to a missing one too; nvcc writes `path(12): error`.
static Blame read_blame(const char *path, const char *messages)
{
    Blame blame = {0};
    bool missing = reports_missing_header(messages);
    for (const char *at = messages; blame.count < COUNT_OF(blame.lines) && *path && (at = strstr(at, path));) {
        bool whole = at == messages || at[-1] == '\n' || at[-1] == ' ';
        at += strlen(path);
        if (!whole || *at != (missing ? ':' : '(')) continue;
        char *end;
        uint32_t line = (uint32_t)strtoul(at + 1, &end, 10);
        if (missing || starts_with(end, "): error")) blame.lines[blame.count++] = line;
    }
    return blame;
}

static bool is_blamed(const Blame *blame, uint32_t first, uint32_t last)
{
    for (size_t i = 0; i < blame->count; i++)
        if (blame->lines[i] >= first && blame->lines[i] <= last) return true;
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

static Item read_item(Lexeme first)
{
    Item item = {.first = first, .last = first};
    bool has_parameters = false, assigned = false, is_space = false;
    for (Lexeme at = first, before = first; at.text.length; before = at, at = next_code(at)) {
        assigned |= lexeme_is(at, "=") && !lexeme_is(first, "template");
        is_space |= lexeme_is(at, "namespace");
        item.may_be_shared |= !has_parameters && (lexeme_is(at, "constexpr") || looks_like_macro(at));
        has_parameters |= lexeme_is(at, "(") && !lexeme_among(before, ATTRIBUTES);
        bool opens = lexeme_is(at, "{");
        item.last = at;
        if (lexeme_among(at, "; }") || (opens && (is_space || *before.text.start == '"'))) break; // extern "C" {
        if (opens || lexeme_is(at, "(")) item.last = at = scan_to_closing(at);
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

static void copy_up_to(Rewrite *rewrite, const char *end)
{
    if (end <= rewrite->copied) return;
    fwrite(rewrite->copied, 1, (size_t)(end - rewrite->copied), rewrite->out);
    rewrite->copied = end;
}

static void skip_up_to(Rewrite *rewrite, const char *end)
{
    for (; rewrite->copied < end; rewrite->copied++)
        if (*rewrite->copied == '\n') fputc('\n', rewrite->out);
}

// A template's kernel exists only because it is launched, so something must take the launch's place.
static void keep_instance(Rewrite *rewrite, Lexeme name)
{
    enum { LONGEST = 40 };
    Lexeme at = scan_next(name);
    if (!is_word(name) || !lexeme_is(at, "<")) return;
    for (int i = 0; i < LONGEST && !lexeme_among(at, "<<< ; { ("); i++) at = scan_next(at);
    if (!lexeme_is(at, "<<<") || at.line != name.line) return;
    fprintf(rewrite->out, "auto gridlens_instance_%ld = &%.*s;", ftell(rewrite->out),
            (int)(at.text.start - name.text.start), name.text.start);
}

static void remove_item(Rewrite *rewrite, const Item *item)
{
    for (Lexeme at = item->first; at.text.length && at.text.start <= item->last.text.start; at = scan_next(at)) {
        if (at.in_directive) continue;
        copy_up_to(rewrite, at.text.start);
        keep_instance(rewrite, at);
        skip_up_to(rewrite, span_end(at.text));
    }
}

static void remove_host_code(Rewrite *rewrite, const Blame *blame)
{
    Lexeme at = scan_first(rewrite->copied);
    for (at = at.in_directive ? next_code(at) : at; at.text.length;) {
        Item item = read_item(at);
        bool blamed = !item.needed && is_blamed(blame, item.first.line, item.last.line);
        if (blamed || (item.is_function && !item.needed && !item.may_be_shared)) remove_item(rewrite, &item);
        rewrite->removed += blamed;
        at = next_code(item.last);
    }
}

static void remove_includes(Rewrite *rewrite, const Blame *blame)
{
    for (Lexeme at = scan_first(rewrite->copied); at.text.length; at = scan_next(at)) {
        if (!lexeme_is(at, "#") || !lexeme_is(scan_next(at), "include") || !is_blamed(blame, at.line, at.line))
            continue;
        Lexeme last = at;
        while (scan_next(last).text.length && scan_next(last).line == at.line) last = scan_next(last);
        copy_up_to(rewrite, at.text.start);
        // The one name of OpenCV's that kernels use.
        if (memmem(at.text.start, (size_t)(span_end(last.text) - at.text.start), "opencv", 6))
            fputs("typedef unsigned char uchar;", rewrite->out);
        skip_up_to(rewrite, span_end(last.text));
        rewrite->removed++;
        at = last;
    }
}

Blob *strip_failing_host_code(const Blob *text, const char *path, const char *messages)
{
    Blame blame = read_blame(path, messages);
    char *bytes = NULL;
    size_t size = 0;
    Rewrite rewrite = {.out = open_memstream(&bytes, &size), .copied = (const char *)text->data};
    if (!rewrite.out) return NULL;
    if (reports_missing_header(messages))
        remove_includes(&rewrite, &blame);
    else
        remove_host_code(&rewrite, &blame);
    copy_up_to(&rewrite, (const char *)text->data + text->size);
    bool helps = rewrite.removed && !ferror(rewrite.out);
    g_auto(Error) out_of_memory = {0};
    Blob *reduced = fclose(rewrite.out) == 0 && helps ? blob_copy_of(bytes, size, &out_of_memory) : NULL;
    free(bytes);
    return reduced;
}
