#include "cuda/explain/listed_source.h"

#include "cuda/base/limits.h"
#include "cuda/base/source_file.h"
#include "cuda/checks/source_text.h"
#include "cuda/compile/items.h"
#include "cuda/explain/conditionals.h"
#include "cuda/explain/python_lines.h"
#include "cuda/ir/debug_build.h"
#include "cuda/ir/source_map.h"

typedef struct {
    Blob *read; // from disk
    const char *text;
    char *code; // in Python: as python_as_c_tokens() gives it
    GArray *items;
    GPtrArray *line_starts; // of line n at n - 1
} ListedFile;

typedef struct {
    uint32_t file, first, last;
    const char *start; // of its first token; NULL for that of its first line
} ListedRange;

typedef struct {
    const Kernel *launched, *followed;
    ListedFile *files;
    GArray *ranges, *lines, *tokens;
    ListedSource *source;
} Lister;

uint32_t listing_find(const Listing *listing, SourceLine source)
{
    for (uint32_t i = 0; i < listing->line_count; i++)
        if (source_lines_match(listing->lines[i].source, source)) return i;
    return NOT_LISTED;
}

static ListedFile open_file(const Kernel *launched, const char *path, const Blob *source)
{
    g_auto(Error) unreadable = {0};
    ListedFile file = {.text = source && strcmp(path, launched->files[0]) == 0 ? (const char *)source->data : NULL};
    if (!file.text && launched->debug_build) file.text = debug_build_file_text(launched->debug_build, path);
    if (!file.text && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        file.read = source_file_read(path, LIMIT_SOURCE_BYTES, &unreadable);
    file.text = past_byte_order_mark(file.read ? (const char *)file.read->data : file.text ? file.text : "");
    file.items = items_of(source == launched->ptx || launched->language == LANGUAGE_PYTHON ? "" : file.text);
    if (launched->language == LANGUAGE_PYTHON) file.code = python_as_c_tokens(file.text);
    file.line_starts = g_ptr_array_new();
    for (const char *at = file.text; *at; at += *at == '\n') {
        g_ptr_array_add(file.line_starts, (void *)at);
        at = strchrnul(at, '\n');
    }
    return file;
}

static void cover(Lister *lister, ListedRange range)
{
    range.last = MIN(range.last, lister->files[range.file].line_starts->len);
    if (range.first && range.first <= range.last) g_array_append_val(lister->ranges, range);
}

static bool is_covered(const Lister *lister, SourceLine line)
{
    for (guint i = lister->ranges->len; i-- > 0;) {
        const ListedRange *range = &g_array_index(lister->ranges, ListedRange, i);
        if (range->file == line.file && range->first <= line.line && line.line <= range->last) return true;
    }
    return false;
}

// A line in no function that can be made out, as where a macro defines one, stands alone.
static void cover_function(Lister *lister, SourceLine line)
{
    if (is_covered(lister, line)) return;
    const GArray *items = lister->files[line.file].items;
    ListedRange range = {line.file, line.line, line.line, NULL};
    for (uint32_t i = 0; i < items->len; i++) {
        const SourceItem *item = item_at(items, i);
        if (item_is_function(item) && item->first.line <= line.line && line.line <= item->last.line)
            range = (ListedRange){line.file, item->first.line, item->last.line, item->first.text.start};
    }
    if (lister->launched->language == LANGUAGE_PYTHON)
        python_function_around(lister->files[line.file].line_starts, &range.first, &range.last);
    cover(lister, range);
}

static int compare_ranges(const void *first, const void *second)
{
    const ListedRange *a = first, *b = second;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                              : (a->first > b->first) - (a->first < b->first);
}

static void find_ranges(Lister *lister, bool is_ptx)
{
    const Kernel *kernel = lister->followed;
    if (is_ptx) {
        ListedRange all = {kernel->head.file, kernel->head.line, kernel->head.line, NULL};
        for (uint32_t i = 0; i < kernel->instruction_count; i++) {
            all.first = MIN(all.first, kernel->instructions[i].source.line);
            all.last = MAX(all.last, kernel->instructions[i].source.line);
        }
        cover(lister, all);
        return;
    }
    cover_function(lister, kernel->head);
    for (uint32_t i = 0; kernel->source_map && i < kernel->source_map->call_count; i++)
        cover_function(lister, kernel->source_map->calls[i].head);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) cover_function(lister, kernel->instructions[i].source);
    if (lister->ranges->len > 1)
        qsort(&g_array_index(lister->ranges, ListedRange, 1), lister->ranges->len - 1, sizeof(ListedRange),
              compare_ranges);
}

// A file that only the -G compile has code in gets a number that no finding has.
static uint32_t launched_file(const Lister *lister, uint32_t file)
{
    for (uint32_t i = 0; i < lister->launched->file_count; i++)
        if (strcmp(lister->launched->files[i], lister->followed->files[file]) == 0) return i;
    return lister->launched->file_count + file;
}

static void add_tokens(Lister *lister, const ListedRange *range)
{
    const ListedFile *file = &lister->files[range->file];
    const GPtrArray *starts = file->line_starts;
    const char *start = range->start ? range->start : starts->pdata[range->first - 1];
    const char *code = file->code ? file->code : file->text;
    for (Lexeme at = scan_next((Lexeme){.text = {code + (start - file->text), 0}, .line = range->first});
         at.text.length && at.line <= range->last; at = scan_next(at)) {
        uint32_t index = listed_line_of(lister->source, (SourceLine){range->file, at.line});
        uint32_t column = (uint32_t)(file->text + (at.text.start - code) - (const char *)starts->pdata[at.line - 1]);
        const GArray *tokens = lister->tokens;
        if (at.in_directive || (tokens->len && index < g_array_index(tokens, SourceToken, tokens->len - 1).line) ||
            (index != NOT_LISTED && g_array_index(lister->lines, ListedLine, index).is_left_out))
            continue;
        SourceToken token = {
            {arena_copy(&lister->source->arena, at.text.start, at.text.length), at.text.length}, index, column};
        g_array_append_val(lister->tokens, token);
    }
}

static void add_range(Lister *lister, const ListedRange *range)
{
    Arena **arena = &lister->source->arena;
    const char *path = arena_format(arena, "%s", lister->followed->files[range->file]);
    g_autofree bool *left_out =
        conditionals_left_out(lister->followed, (SourceLine){range->file, range->first}, range->last,
                              lister->files[range->file].line_starts->pdata[range->first - 1]);
    for (uint32_t number = range->first; number <= range->last; number++) {
        void *key = source_line_key((SourceLine){range->file, number});
        if (g_hash_table_contains(lister->source->line_indexes, key)) continue;
        const char *start = lister->files[range->file].line_starts->pdata[number - 1];
        size_t length = strcspn(start, "\n");
        if (span_is((Span){start, length}, UNLISTED_LINE)) continue;
        ListedLine line = {{launched_file(lister, range->file), number},
                           path,
                           arena_copy(arena, start, length - (length && start[length - 1] == '\r')),
                           number == range->first,
                           left_out[number - range->first]};
        g_hash_table_insert(lister->source->line_indexes, key,
                            GUINT_TO_POINTER(lister->lines->len)); // NOLINT(performance-no-int-to-ptr)
        g_array_append_val(lister->lines, line);
    }
    add_tokens(lister, range);
}

// Follows the tokens, to tell whether a statement ends with the last of them.
typedef struct {
    uint32_t header_depth; // of parentheses within those of an `if`, `for`, `while` or `switch`
    bool awaits_header, in_label, has_ended;
} StatementEnds;

static void pass_token(StatementEnds *ends, Span token)
{
    if (ends->header_depth || (ends->awaits_header && span_is(token, "("))) {
        ends->header_depth += span_is(token, "(");
        ends->header_depth -= span_is(token, ")");
        ends->awaits_header = false;
        ends->has_ended = !ends->header_depth;
        return;
    }
    ends->awaits_header |= span_among(token, "if for while switch", ' ');
    ends->has_ended = span_among(token, "; { } else do", ' ') || (ends->in_label && span_is(token, ":"));
    ends->in_label = !ends->has_ended && (ends->in_label || span_among(token, "case default", ' '));
}

static void pass_python_token(StatementEnds *ends, Span token)
{
    ends->header_depth += span_among(token, "( [ {", ' ');
    ends->header_depth -= ends->header_depth && span_among(token, ") ] }", ' ');
    ends->has_ended = !ends->header_depth && !span_is(token, "`");
}

static void measure_suites(ListedStatement *statements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t next = i + 1; next < count && statements[i].token_count; next++) {
            if (!statements[next].token_count) continue;
            if (statements[next].tokens->column <= statements[i].tokens->column) break;
            statements[i].suite_length = next - i;
        }
}

static void group_statements(Lister *lister)
{
    ListedSource *source = lister->source;
    const SourceToken *token = arena_copy(&source->arena, lister->tokens->data, lister->tokens->len * sizeof *token);
    const SourceToken *end = token + lister->tokens->len;
    uint32_t line_count = source->listing.line_count, count = 0;
    uint32_t *line_statements = arena_allocate(&source->arena, line_count * sizeof *line_statements);
    ListedStatement *statements = arena_allocate(&source->arena, line_count * sizeof *statements);
    StatementEnds ends = {.has_ended = true};
    Language language = source->listing.language;
    for (uint32_t line = 0; line < line_count; line++) {
        if (source->listing.lines[line].starts_function) ends = (StatementEnds){.has_ended = true};
        if (ends.has_ended) statements[count++] = (ListedStatement){line, .tokens = token, .language = language};
        line_statements[line] = count - 1;
        statements[count - 1].line_count++;
        for (; token < end && token->line == line; token++, statements[count - 1].token_count++)
            (language == LANGUAGE_PYTHON ? pass_python_token : pass_token)(&ends, token->text);
    }
    if (language == LANGUAGE_PYTHON) measure_suites(statements, count);
    source->statements = statements;
    source->statement_count = count;
    source->line_statements = line_statements;
}

static void read_constants(Lister *lister)
{
    const Kernel *kernel = lister->followed;
    SourceConstants *constants = lister->source->constants = constants_new();
    for (uint32_t file = 0; file < kernel->file_count; file++) {
        const GArray *items = lister->files[file].items;
        if (!lister->files[file].code) constants_read_file(constants, lister->files[file].text, items);
        for (uint32_t i = 0; i < items->len && file == kernel->head.file; i++) {
            const SourceItem *item = item_at(items, i);
            if (item->is_kernel && item->first.line <= kernel->head.line && kernel->head.line <= item->last.line)
                constants_read_instance(constants, item, kernel->symbol);
        }
    }
}

ListedSource *listed_source_new(const Kernel *launched, const Kernel *followed, const Blob *source)
{
    ListedSource *listed = g_atomic_rc_box_new0(ListedSource);
    listed->line_indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(ListedRange));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(ListedLine));
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(SourceToken));
    ListedFile *files = g_new(ListedFile, followed->file_count);
    for (uint32_t i = 0; i < followed->file_count; i++) files[i] = open_file(launched, followed->files[i], source);
    Lister lister = {launched, followed, files, ranges, lines, tokens, listed};
    find_ranges(&lister, source == launched->ptx);
    for (guint i = 0; i < ranges->len; i++) {
        add_range(&lister, &g_array_index(ranges, ListedRange, i));
        if (i == 0) listed->listing.kernel_line_count = lines->len;
    }
    listed->listing.lines = arena_copy(&listed->arena, lines->data, lines->len * sizeof(ListedLine));
    listed->listing.id = unique_id();
    listed->listing.line_count = lines->len;
    listed->listing.language = launched->language;
    group_statements(&lister);
    read_constants(&lister);
    for (uint32_t i = 0; i < followed->file_count; i++) {
        blob_release(files[i].read);
        g_free(files[i].code);
        g_array_unref(files[i].items);
        g_ptr_array_unref(files[i].line_starts);
    }
    g_free(files);
    return listed;
}

ListedSource *listed_source_retain(ListedSource *source)
{
    return g_atomic_rc_box_acquire(source);
}

static void clear_source(void *data)
{
    ListedSource *source = data;
    g_hash_table_unref(source->line_indexes);
    constants_free(source->constants);
    arena_free(source->arena);
}

void listed_source_release(ListedSource *source)
{
    if (source) g_atomic_rc_box_release_full(source, clear_source);
}

uint32_t listed_line_of(const ListedSource *source, SourceLine followed)
{
    void *index;
    return g_hash_table_lookup_extended(source->line_indexes, source_line_key(followed), NULL, &index)
               ? GPOINTER_TO_UINT(index)
               : NOT_LISTED;
}

uint32_t listed_statement_of(const ListedSource *source, SourceLine followed)
{
    uint32_t line = listed_line_of(source, followed);
    return line == NOT_LISTED ? NOT_LISTED : source->line_statements[line];
}
