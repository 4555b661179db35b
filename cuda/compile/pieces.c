// Names are followed as plain words, so all overloads and specializations stay or go together. What code can use
// without naming it (an operator, a member that is defined outside its class) goes by the names of its types.
#include "cuda/compile/pieces.h"

#include <stdlib.h>

#include "cuda/compile/items.h"
#include "cuda/compile/paths.h"

// Those that a declaration which is hard to read might seem to declare.
#define KEYWORDS                                                                                                       \
    "__attribute__ __extension__ auto bool char class const constexpr double enum extern float inline int long "       \
    "noexcept operator requires short signed static struct typedef typename union unsigned using void volatile"

// What the compiler looks for by itself.
#define IMPLIED_NAMES "initializer_list dim3 __cudaPushCallConfiguration"

enum { NESTED_MARK = ':' }; // before the names of a piece that lies in a namespace

typedef struct {
    PieceOrigin origin;
    GString *pieces;
    GHashTable *types;   // the names of all classes, enums and typedefs
    Lexeme at;           // the first that is in no piece yet
    Span file, flags;    // of the latest marker
    int64_t line_offset; // from a line of the text to one of that file
    bool in_library;
} PieceCutter;

static Lexeme end_of_directive(Lexeme hash)
{
    Lexeme at = hash;
    for (Lexeme next; (next = scan_next(at)).in_directive && !next.starts_directive;) at = next;
    return at;
}

// `# 12 "path" 1 3`: a 3 says that it is a system header.
static void read_marker(PieceCutter *cutter, Lexeme number)
{
    Span file = scan_next(number).text;
    const char *flags = span_end(file);
    if (starts_with(flags, " 1") || starts_with(flags, " 2")) flags += 2;
    cutter->flags = span_between(flags, strchrnul(flags, '\n'));
    cutter->line_offset = strtoll(number.text.start, NULL, 10) - number.line - 1;
    if (spans_equal(file, cutter->file) || file.length < 2) return;
    cutter->file = file;
    g_autofree char *escaped = g_strndup(file.start + 1, file.length - 2), *path = g_strcompress(escaped);
    const char *own = cutter->origin.own_path;
    cutter->in_library = !own || (is_library_path(path) && strcmp(path, own) != 0);
}

// True for a directive that the compiler need not see: a marker, or a macro.
static bool read_directive(PieceCutter *cutter, Lexeme hash)
{
    Lexeme word = scan_next(hash);
    if (is_digit(*word.text.start)) read_marker(cutter, word);
    bool has_value = lexeme_is(word, "define") && end_of_directive(hash).text.start != scan_next(word).text.start;
    cutter->origin.has_own_macros |= has_value && !cutter->in_library && starts_with(cutter->file.start, "\"/");
    return is_digit(*word.text.start) || lexeme_among(word, "define undef");
}

static void pass_directives(PieceCutter *cutter)
{
    while (cutter->at.starts_directive && read_directive(cutter, cutter->at))
        cutter->at = scan_next(end_of_directive(cutter->at));
}

// Takes all up to `end`, keeping its lines and columns.
static void add_piece(PieceCutter *cutter, const char *names, const char *text, const char *end)
{
    Lexeme at = cutter->at;
    const char *start = at.text.start, *line = start;
    if (start >= end) return;
    while (line > text && line[-1] != '\n') line--;
    g_string_append_printf(cutter->pieces, "\f%s\n# %" G_GINT64_FORMAT " %.*s%.*s\n%*s", names,
                           at.line + cutter->line_offset, (int)cutter->file.length, cutter->file.start,
                           (int)cutter->flags.length, cutter->flags.start, (int)(start - line), "");
    const char *last = start;
    for (; at.text.start < end; last = span_end(at.text), at = scan_next(at)) {
        if (!at.starts_directive || !read_directive(cutter, at) || is_digit(*scan_next(at).text.start)) continue;
        g_string_append_len(cutter->pieces, start, at.text.start - start);
        at = end_of_directive(at);
        start = span_end(at.text);
    }
    g_string_append_len(cutter->pieces, start, last - start);
    g_string_append_c(cutter->pieces, '\n');
    cutter->at = at;
    pass_directives(cutter);
}

static void add_name(GString *names, Lexeme word)
{
    if (is_word(word) && !lexeme_among(word, KEYWORDS)) g_string_append_printf(names, "%.*s ", SHOWN(word.text));
}

static bool is_type(const PieceCutter *cutter, Lexeme word)
{
    g_autofree char *key = g_strndup(word.text.start, word.text.length);
    return g_hash_table_contains(cutter->types, key);
}

// The class in `int Outer<T>::Inner::name`, where the item's name has one before it.
static void add_owners(const PieceCutter *cutter, const SourceItem *item, GString *names)
{
    Lexeme before = item->first;
    for (Lexeme at = item->first; at.text.start < item->name.text.start; before = at, at = next_code(at)) {
        if (lexeme_is(at, "<")) at = scan_to_closing(at);
        if (is_word(at) && !lexeme_is(before, "::") && !lexeme_is(at, "template")) g_string_truncate(names, 0);
        if (is_word(at) && is_type(cutter, at)) add_name(names, at);
    }
    if (!lexeme_among(before, ":: ~")) g_string_truncate(names, 0);
}

static void add_types(const PieceCutter *cutter, Lexeme at, const char *end, GString *names)
{
    for (; at.text.start < end; at = next_code(at))
        if (is_word(at) && is_type(cutter, at) && !lexeme_is(next_code(at), "::")) add_name(names, at);
}

static void add_operand_types(const PieceCutter *cutter, const SourceItem *item, GString *names)
{
    Lexeme symbol = next_code(item->name);
    if (*symbol.text.start == '"') g_string_append(names, "\"\" "); // a literal's; a file that uses it will not compile
    if (*symbol.text.start == '"' || lexeme_among(symbol, "new delete")) return;
    const char *end = item_is_function(item) ? item->body.text.start : item->last.text.start;
    add_types(cutter, symbol, end, names);
    if (!names->len) add_types(cutter, item->first, symbol.text.start, names); // which may constrain a template
}

// Enumerators, and what `struct {...} a, *b;` and `void (*c)(int);` declare.
static void add_declarators(const SourceItem *item, GString *names)
{
    bool is_enum = false;
    for (Lexeme at = item->first, before = at; item_holds(item, at); before = at, at = next_code(at)) {
        Lexeme next = next_code(at);
        is_enum |= lexeme_is(at, "enum") && !lexeme_among(next, "class struct");
        bool has_attribute = lexeme_is(item->first, "typedef") && lexeme_is(next, "__attribute__");
        if (lexeme_among(next, "; , [ =") || has_attribute || (is_enum && lexeme_among(before, "{ ,")))
            add_name(names, at);
        if (lexeme_is(at, "(") && lexeme_is(next, "*")) add_name(names, next_code(next));
        if (lexeme_is(at, "=") && !is_enum) break;
        if (lexeme_among(at, "( [ <") && !is_enum) at = scan_to_closing(at);
        if (lexeme_is(at, "{") && !is_enum) at = scan_to_closing(at);
    }
}

static void list_names(const PieceCutter *cutter, const SourceItem *item, GString *names)
{
    g_string_truncate(names, 0);
    if (item->name.text.length && !lexeme_is(item->first, "using")) add_owners(cutter, item, names);
    if (names->len) return;
    if (lexeme_is(item->name, "operator")) {
        add_operand_types(cutter, item, names);
        return;
    }
    add_name(names, item->name);
    if (!item_is_function(item) && !item->template_list.text.length) add_declarators(item, names);
}

static bool is_scope(const SourceItem *item)
{
    return item->is_namespace ||
           (lexeme_is(item->first, "extern") && lexeme_is(next_code(next_code(item->first)), "{"));
}

static bool may_be_left_out(const SourceItem *item)
{
    return !is_scope(item) && !lexeme_is(next_code(item->first), "namespace") &&
           !(item->is_kernel && !item_is_template(item));
}

static GHashTable *type_names(const GArray *items)
{
    GHashTable *types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < items->len; i++) {
        const SourceItem *item = item_at(items, i);
        bool declares_type = item->is_class || lexeme_among(item->first, "typedef enum struct class") ||
                             lexeme_is(next_code(item->name), "=");
        if (declares_type && !item->is_member && item->name.text.length)
            g_hash_table_add(types, g_strndup(item->name.text.start, item->name.text.length));
    }
    return types;
}

static bool is_in_namespace(const GArray *items, const SourceItem *item)
{
    for (; item->enclosing != NO_ITEM; item = item_at(items, item->enclosing)) {
        const SourceItem *outer = item_at(items, item->enclosing);
        if (outer->is_namespace && outer->name.text.length && !lexeme_is(outer->first, "inline")) return true;
    }
    return false;
}

// Such a pragma is about the declaration that follows it.
static Lexeme start_of(const PieceCutter *cutter, const SourceItem *item)
{
    for (Lexeme at = cutter->at; at.text.start < item->first.text.start; at = scan_next(at))
        if (at.starts_directive && lexeme_among(scan_next(scan_next(at)), "nv_exec_check_disable hd_warning_disable"))
            return at;
    return item->first;
}

void pieces_cut(const char *text, PieceOrigin origin, GString *pieces)
{
    g_autoptr(GArray) items = items_of(text);
    g_autoptr(GHashTable) types = type_names(items);
    g_autoptr(GString) names = g_string_new(NULL);
    PieceCutter cutter = {origin, pieces, types, scan_first(text), span_of("\"\""), span_of(""), 0, false};
    pass_directives(&cutter);
    for (uint32_t i = 0; i < items->len; i++) {
        const SourceItem *item = item_at(items, i);
        if (item->first.text.start < cutter.at.text.start || !may_be_left_out(item)) continue;
        add_piece(&cutter, "", text, start_of(&cutter, item).text.start);
        // One of the user's macros may have broken a library's code, which the compiler must then see.
        if (!cutter.in_library || (cutter.origin.has_own_macros && !cutter.origin.is_sound)) {
            add_piece(&cutter, "", text, span_end(item->last.text));
            continue;
        }
        list_names(&cutter, item, names);
        if (names->len && is_in_namespace(items, item)) g_string_prepend_c(names, NESTED_MARK);
        add_piece(&cutter, names->str, text, span_end(item->last.text));
    }
    add_piece(&cutter, "", text, text + strlen(text));
}

typedef struct {
    const char *code;
    bool is_nested, needed;
} CodePiece;

typedef struct {
    GArray *pieces; // of CodePiece
    // From a name that has not been met to a GSList of its pieces' indexes: those outside namespaces, and those in one.
    GHashTable *waiting[2];
    GArray *unread; // of CodePiece
} PieceSearch;

static void need(PieceSearch *search, guint index)
{
    CodePiece *piece = &g_array_index(search->pieces, CodePiece, index);
    if (!piece->needed) g_array_append_vals(search->unread, piece, 1);
    piece->needed = true;
}

static void list_pieces(PieceSearch *search, char *rest)
{
    strsep(&rest, "\f");
    for (char *code; (code = strsep(&rest, "\f"));) {
        char *names = strsep(&code, "\n");
        CodePiece piece = {code ? code : "", *names == NESTED_MARK, false};
        guint index = search->pieces->len;
        g_array_append_val(search->pieces, piece);
        if (!*names) need(search, index);
        names += piece.is_nested;
        GHashTable *waiting = search->waiting[piece.is_nested];
        for (char *name; (name = strsep(&names, " ")) && *name;)
            g_hash_table_insert(waiting, name,
                                g_slist_prepend(g_hash_table_lookup(waiting, name), GUINT_TO_POINTER(index)));
    }
}

static void need_named(PieceSearch *search, GHashTable *waiting, const char *name)
{
    void *found = NULL;
    g_hash_table_steal_extended(waiting, name, NULL, &found);
    for (GSList *link = found; link; link = g_slist_delete_link(link, link)) need(search, GPOINTER_TO_UINT(link->data));
}

static void follow_words(PieceSearch *search, CodePiece piece, bool sees_namespaces)
{
    g_autoptr(GString) word = g_string_new(NULL);
    Lexeme before = scan_first("");
    for (Lexeme at = scan_first(piece.code); at.text.length; before = at, at = next_code(at)) {
        bool is_member = *before.text.start == '.' && before.text.start[-1] != '.';
        if (!is_word(at) || is_member) continue;
        g_string_append_len(g_string_truncate(word, 0), at.text.start, (gssize)at.text.length);
        need_named(search, search->waiting[0], word->str);
        if (sees_namespaces || piece.is_nested || lexeme_is(before, "::"))
            need_named(search, search->waiting[1], word->str);
    }
}

static void free_list(void *name, void *list, void *context)
{
    (void)name, (void)context;
    g_slist_free(list);
}

GString *pieces_join_needed(char *pieces, bool sees_namespaces, GPtrArray *dropped)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(CodePiece));
    g_autoptr(GArray) unread = g_array_new(FALSE, FALSE, sizeof(CodePiece));
    g_autoptr(GHashTable) global = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) nested = g_hash_table_new(g_str_hash, g_str_equal);
    PieceSearch search = {list, {global, nested}, unread};
    list_pieces(&search, pieces);
    follow_words(&search, (CodePiece){.code = IMPLIED_NAMES}, true);
    for (guint i = 0; i < unread->len; i++) follow_words(&search, g_array_index(unread, CodePiece, i), sees_namespaces);
    g_hash_table_foreach(global, free_list, NULL);
    g_hash_table_foreach(nested, free_list, NULL);

    GString *code = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        const CodePiece *piece = &g_array_index(list, CodePiece, i);
        if (piece->needed)
            g_string_append(code, piece->code);
        else
            g_ptr_array_add(dropped, (void *)piece->code);
    }
    return code;
}
