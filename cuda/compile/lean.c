// The preprocessor starts with the prelude's macros defined, so that it passes over the prelude's headers. Their code
// comes from the cache, and nvcc compiles only the pieces that the file leads to.
#include "cuda/compile/lean.h"

#include <stdlib.h>

#include "cuda/compile/items.h"
#include "cuda/compile/messages.h"
#include "cuda/compile/paths.h"
#include "cuda/compile/pieces.h"
#include "cuda/compile/prelude.h"

static Blob *preprocess(const Prelude *prelude, Workspace *workspace, const char *source, const char *const *flags,
                        const char *const *preprocessing)
{
    g_auto(Error) ignored = {0};
    const char *words[] = {"-E", "-Xcompiler=-dD,-imacros,macros", "-o", "output", NULL};
    bool made =
        workspace_write(workspace, "macros", prelude->macros, strlen(prelude->macros), &ignored) &&
        workspace_nvcc_step(workspace, source, (const char *const *[]){flags, preprocessing, words, NULL}, &ignored);
    return made ? workspace_read(workspace, "output", &ignored) : NULL;
}

// `pieces` holds those that come before the text.
static GString *needed_code(const CompileJob *job, const char *text, GString *pieces, GPtrArray *dropped)
{
    g_autofree char *path = absolute_path(job->path);
    if (!path || strchr(text, '\f')) return NULL;
    pieces_cut(text,
               (PieceOrigin){path, !job->is_preprocessed && job->options->definition_count, job->options->has_compiled},
               pieces);
    return pieces_join_needed(pieces->str, strstr(text, "::") || strstr(text, "namespace"), dropped);
}

// Errs towards yes, and does not rely on the names that the piece was filed under.
static bool may_declare(const char *code, const char *name)
{
    if (!strstr(code, name)) return false;
    bool in_enum = false;
    for (Lexeme at = scan_first(code); at.text.length; at = next_code(at)) {
        if (lexeme_is(at, name)) return true;
        in_enum |= lexeme_is(at, "enum");
        if (lexeme_is(at, "{") ? !in_enum : lexeme_is(at, "(") && !lexeme_is(next_code(at), "*"))
            at = scan_to_closing(at);
    }
    return false;
}

// A declaration that was wrongly dropped shows first as a name that is unknown, or of the wrong kind.
static bool is_slip(const CompilerError *error, const char *own_path, const GPtrArray *dropped)
{
    static const char mark[] = "error: identifier \"";
    if (error->line_count > 1 || !spans_equal(error->lines[0].file, span_of(own_path))) return false;
    if (compiler_error_says(error, "error: expected a \"")) return true;
    if (!compiler_error_says(error, mark) || !compiler_error_says(error, "\" is undefined")) return false;
    const char *start = strstr(error->text.start, mark) + strlen(mark);
    g_autofree char *name = g_strndup(start, strcspn(start, "\""));
    for (guint i = 0; i < dropped->len; i++)
        if (may_declare(dropped->pdata[i], name)) return false;
    return true;
}

static bool has_only_slips(const Workspace *workspace, const char *source, const GPtrArray *dropped)
{
    g_autoptr(GArray) errors = messages_errors(workspace_log(workspace));
    for (guint i = 0; i < errors->len; i++)
        if (!is_slip(&g_array_index(errors, CompilerError, i), workspace_source_path(workspace, source), dropped))
            return false;
    return errors->len > 0;
}

LeanOutcome lean_compile(const CompileJob *job, Workspace *workspace, const char *source, const char *const *flags,
                         const char *const *preprocessing, Error *error)
{
    if (g_strcmp0(getenv("GRIDLENS_HEADERS"), "whole") == 0) return LEAN_UNSURE;
    g_auto(Prelude) prelude = {0};
    Blob *text = NULL;
    if (job->is_preprocessed) {
        prelude.pieces = g_string_new(NULL);
        text = blob_retain((Blob *)job->text);
    } else if (prelude_get(flags, job->options, &prelude)) {
        text = preprocess(&prelude, workspace, source, flags, preprocessing);
    }
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    g_autoptr(GString) code = text ? needed_code(job, (const char *)text->data, prelude.pieces, dropped) : NULL;
    blob_release(text);
    g_auto(Error) failure = {0};
    if (!code || !workspace_write(workspace, "lean.cup", code->str, code->len, &failure)) return LEAN_UNSURE;
    workspace_note_stand_in(workspace, "lean.cup", source);
    const char *words[] = {"-ptx", "-o", "output", "lean.cup", NULL};
    if (workspace_nvcc_step(workspace, NULL, (const char *const *[]){flags, words, NULL}, &failure))
        return LEAN_COMPILED;
    if (!has_only_slips(workspace, source, dropped)) return LEAN_UNSURE;
    error_copy(error, &failure);
    return LEAN_REJECTED;
}
