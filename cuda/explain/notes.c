#include "cuda/explain/notes.h"

#include "cuda/explain/statement_text.h"
#include "cuda/launch/textures.h"

enum { MOST_NOTES = 96, MOST_TOKENS = 512 }; // of one statement
enum { LONGEST_USE = 40 };                   // of a value that stands in for a name

typedef struct {
    LineNote note;
    uint32_t line;
} PlacedNote;

static const ListedSource *source_of(const NoteBook *book)
{
    return book->state->outline->source;
}

NoteBook notes_start(const ThreadState *state, const MemoryNames *names, Arena **arena)
{
    return (NoteBook){state, names, g_new0(GArray *, state->outline->source->statement_count), arena};
}

static int compare_notes(const void *first, const void *second)
{
    const PlacedNote *a = first, *b = second;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    uint32_t a_order = a->note.kind == NOTE_USE ? a->note.column : UINT32_MAX,
             b_order = b->note.kind == NOTE_USE ? b->note.column : UINT32_MAX;
    return (a_order > b_order) - (a_order < b_order);
}

void notes_finish(NoteBook *book, LineValues *lines)
{
    for (uint32_t i = 0; i < source_of(book)->statement_count; i++) {
        g_autoptr(GArray) placed = book->statements[i];
        if (!placed) continue;
        g_array_sort(placed, compare_notes);
        LineNote *notes = arena_allocate(book->arena, placed->len * sizeof *notes);
        for (guint k = 0; k < placed->len; k++) {
            LineValues *line = &lines[g_array_index(placed, PlacedNote, k).line];
            notes[k] = g_array_index(placed, PlacedNote, k).note;
            if (!line->note_count++) line->notes = &notes[k];
        }
    }
    g_free(book->statements);
}

void notes_forget(NoteBook *book, uint32_t statement, bool only_uses)
{
    GArray *placed = book->statements[statement];
    for (guint i = placed ? placed->len : 0; i-- > 0;)
        if (!only_uses || g_array_index(placed, PlacedNote, i).note.kind == NOTE_USE) g_array_remove_index(placed, i);
}

bool notes_have_room(const NoteBook *book, uint32_t statement)
{
    return !book->statements[statement] || book->statements[statement]->len < MOST_NOTES;
}

static PlacedNote *find_note(const NoteBook *book, uint32_t statement, uint32_t line, const LineNote *note)
{
    GArray *placed = book->statements[statement];
    for (guint i = 0; placed && i < placed->len; i++) {
        PlacedNote *old = &g_array_index(placed, PlacedNote, i);
        if (old->note.kind != note->kind) continue;
        if (note->kind == NOTE_USE && old->line == line && old->note.column == note->column) return old;
        if (note->kind == NOTE_SET && strcmp(old->note.name, note->name) == 0) return old;
    }
    return NULL;
}

// A variable, and a name at one place, keep the last value that they are given.
void notes_add(NoteBook *book, uint32_t statement, uint32_t line, LineNote note)
{
    PlacedNote *old = find_note(book, statement, line, &note);
    if (old) old->note.value = note.value;
    if (old) return;
    GArray **placed = &book->statements[statement];
    if (!*placed) *placed = g_array_new(FALSE, FALSE, sizeof(PlacedNote));
    if (notes_have_room(book, statement)) g_array_append_val(*placed, ((PlacedNote){note, line}));
}

static void add_at_tokens(NoteBook *book, uint32_t statement, uint32_t first, uint32_t last, LineNote note)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    if (first != NO_TOKEN) {
        note.column = text->tokens[first].column;
        note.length = text->tokens[last].column + (uint32_t)text->tokens[last].text.length - note.column;
    }
    notes_add(book, statement, first == NO_TOKEN ? text->first_line : text->tokens[first].line, note);
}

static const char *keep_text(NoteBook *book, GString *text)
{
    return arena_take(book->arena, g_string_free(text, FALSE));
}

// A reference that is still one refers to memory that is not the thread's own, and reads as the name of that.
const char *notes_value_text(NoteBook *book, TypedBytes value)
{
    GString *text = g_string_new(NULL);
    const DebugType *plain = debug_type_unaliased(value.type);
    if (plain->is_reference && value.bytes) {
        uint64_t address;
        memcpy(&address, value.bytes, sizeof address);
        memory_name_element(book->names, address, (uint32_t)MAX(debug_type_size(plain->target), 1), TYPE_U8,
                            ROLE_COMPUTE, text);
    } else {
        value_append(text, book->names, value, 1);
        if (source_of(book)->listing.language == LANGUAGE_PYTHON && strcmp(plain->name, "bool") == 0)
            *text->str = g_ascii_toupper(*text->str);
    }
    return keep_text(book, text);
}

// A closure, or an object like one, whose bytes tell a reader nothing.
static bool holds_references(const DebugType *type)
{
    type = debug_type_unaliased(type);
    for (uint32_t i = 0; i < type->member_count; i++)
        if (debug_type_unaliased(type->members[i].type)->is_reference) return true;
    return false;
}

static bool declares(const NoteBook *book, const ListedStatement *text, uint32_t variable)
{
    if (variable == NO_VARIABLE) return false;
    const SourceVariable *declared = &book->state->outline->map->variables[variable];
    uint32_t first = source_of(book)->listing.lines[text->first_line].source.line;
    return declared->call != NO_CALL && declared->line - first < text->line_count;
}

// A name with the members that follow it on its line, such as `threadIdx.x`.
static void add_use(NoteBook *book, uint32_t statement, uint32_t at, TypedBytes value)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    uint32_t last = at;
    for (uint32_t member; value.type && (member = token_member(text, last + 1)) != NO_TOKEN; last = member)
        value = text->tokens[member].line == text->tokens[at].line
                    ? thread_state_member(book->state, value, text->tokens[member].text)
                    : (TypedBytes){0};
    if (!typed_bytes_are_set(value) || token_is(text, last + 1, "(") ||
        debug_type_unaliased(value.type)->kind == DEBUG_ARRAY)
        return;
    if (holds_references(value.type)) return;
    bool is_pointer = debug_type_unaliased(value.type)->kind == DEBUG_POINTER;
    if (token_is_target(text, at) && !(is_pointer && (token_is(text, last + 1, "[") || token_is(text, at - 1, "*"))))
        return;
    const char *line = source_of(book)->listing.lines[text->tokens[at].line].text;
    size_t end = text->tokens[last].column + text->tokens[last].text.length;
    LineNote note = {NOTE_USE, arena_copy(book->arena, line + text->tokens[at].column, end - text->tokens[at].column),
                     .value = notes_value_text(book, value)};
    if (strcmp(note.name, note.value) != 0 && strlen(note.value) <= LONGEST_USE)
        add_at_tokens(book, statement, at, last, note);
}

static void add_constant(NoteBook *book, uint32_t statement, uint32_t at)
{
    const ListedSource *source = source_of(book);
    const ListedStatement *text = &source->statements[statement];
    Span name = text->tokens[at].text;
    g_autofree char *value =
        constants_value(source->constants, name, text->first_line < source->listing.kernel_line_count);
    if (value && strlen(value) <= LONGEST_USE && !token_is_target(text, at) && !token_is(text, at + 1, "( :: ."))
        add_at_tokens(book, statement, at, at,
                      (LineNote){NOTE_USE, name.start, .value = arena_format(book->arena, "%s", value)});
}

static bool is_declaration(const NoteBook *book, const ListedStatement *text, uint32_t at, uint32_t variable)
{
    return declares(book, text, variable) &&
           at == statement_find_name(text, book->state->outline->map->variables[variable].name);
}

// `cuda.threadIdx.x` and `image.shape[0]` are each one name. Says whether it was either.
static bool add_python_use(NoteBook *book, uint32_t statement, uint32_t at, uint32_t instruction)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    uint32_t member = token_member(text, at + 1), variable;
    bool is_shape = token_is(text, member, "shape") && token_is(text, member + 3, "]");
    uint32_t last = is_shape ? member + 3 : token_member(text, member + 1);
    if ((!is_shape && !token_is(text, at, "cuda")) || last == NO_TOKEN ||
        text->tokens[last].line != text->tokens[at].line)
        return false;
    const char *start = source_of(book)->listing.lines[text->tokens[at].line].text + text->tokens[at].column;
    Span whole = {start, text->tokens[last].column + text->tokens[last].text.length - text->tokens[at].column};
    TypedBytes value = thread_state_name(book->state, is_shape ? whole : text->tokens[member].text, instruction,
                                         UINT32_MAX, &variable);
    if (!is_shape) value = thread_state_member(book->state, value, text->tokens[last].text);
    if (value.type)
        add_at_tokens(
            book, statement, at, last,
            (LineNote){NOTE_USE, arena_copy(book->arena, start, whole.length), .value = notes_value_text(book, value)});
    return true;
}

void notes_add_uses(NoteBook *book, uint32_t statement, uint32_t instruction)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    uint32_t last_line = source_of(book)->listing.lines[text->first_line].source.line + text->line_count - 1;
    bool in_head = source_of(book)->listing.lines[text->first_line].starts_function;
    for (uint32_t at = 0; at < MIN(text->token_count, MOST_TOKENS); at++) {
        in_head &= !token_is(text, at, "{");
        if (!token_is_name(text, at)) continue;
        if (text->language == LANGUAGE_PYTHON && add_python_use(book, statement, at, instruction)) continue;
        uint32_t variable;
        TypedBytes value = thread_state_name(book->state, text->tokens[at].text, instruction, last_line, &variable);
        if (!value.type && variable == NO_VARIABLE && !in_head) add_constant(book, statement, at);
        if (!value.type || is_declaration(book, text, at, variable)) continue;
        UseOrder order = token_use_order(text, at);
        if (order == USE_BEFORE_ANY || (order == USE_AFTER_SOLE && !declares(book, text, variable)))
            add_use(book, statement, at, value);
    }
}

static void renew_later_uses(NoteBook *book, uint32_t statement, const char *name, TypedBytes value)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    for (uint32_t at = 0; at < MIN(text->token_count, MOST_TOKENS); at++)
        if (span_is(text->tokens[at].text, name) && token_is_name(text, at) &&
            token_use_order(text, at) == USE_AFTER_SOLE)
            add_use(book, statement, at, value);
}

void notes_add_set(NoteBook *book, uint32_t statement, uint32_t variable, const Instruction *store, uint64_t address)
{
    const ListedStatement *text = &source_of(book)->statements[statement];
    const char *name = book->state->outline->map->variables[variable].name;
    TypedBytes value = thread_state_variable(book->state, variable);
    if (!*name || strcmp(name, "this") == 0 || !typed_bytes_are_set(value) || !notes_have_room(book, statement)) return;
    bool is_declared = declares(book, text, variable);
    uint32_t at = is_declared ? statement_find_name(text, name) : statement_find_target(text, name);
    if ((is_declared && at == NO_TOKEN && book->state->outline->map->variables[variable].is_parameter) ||
        holds_references(value.type))
        return;
    bool is_array = debug_type_unaliased(value.type)->kind == DEBUG_ARRAY;
    LineNote note = {.kind = NOTE_SET};
    if (store && !is_declared && (is_array || (at != NO_TOKEN && token_is(text, at + 1, ". [")))) {
        TypedBytes stored =
            typed_bytes_part(value, NULL, address - book->state->outline->map->variables[variable].bits);
        LineNote element = notes_describe_access(book, store, address, stored.bytes, false);
        note.name = element.name;
        note.value = element.value;
    } else {
        note.name = arena_format(book->arena, "%s", name);
        note.value = notes_value_text(book, value);
    }
    if (strcmp(note.name, note.value) != 0) add_at_tokens(book, statement, at, at, note);
    renew_later_uses(book, statement, name, value);
}

void notes_add_test(NoteBook *book, uint32_t statement, uint32_t keyword, bool holds)
{
    const char *name = source_of(book)->statements[statement].tokens[keyword].text.start;
    add_at_tokens(book, statement, keyword, keyword, (LineNote){NOTE_TEST, name, .value = holds ? "true" : "false"});
}

static bool is_in_padding(const Launch *launch, uint64_t address)
{
    uint32_t buffer = launch_buffer_at(launch, address);
    const Shape *shape = buffer == NO_BUFFER ? NULL : &launch->buffers[buffer].shape;
    return shape && (uint64_t)window_offset(address) % shape_pitch(shape) >= shape_line_bytes(shape);
}

LineNote notes_describe_access(NoteBook *book, const Instruction *access, uint64_t address, const uint8_t *bytes,
                               bool is_faulty)
{
    GString *name = g_string_new(NULL), *value = g_string_new(NULL);
    TypedRun run = memory_name_element(book->names, address, access->size, access->type, access->role, name);
    if (bytes && !is_faulty) value_append(value, book->names, (TypedBytes){run.type, bytes, NULL}, run.count);
    LineNoteKind kind = access->role == ROLE_LOAD ? NOTE_LOAD : access->role == ROLE_STORE ? NOTE_STORE : NOTE_ATOMIC;
    return (LineNote){kind,
                      keep_text(book, name),
                      keep_text(book, value),
                      .is_faulty = is_faulty,
                      .is_in_padding = !is_faulty && is_in_padding(book->state->launch, address),
                      .address = address,
                      .size = access->size};
}

LineNote notes_describe_fetch(NoteBook *book, const Instruction *fetch, const ThreadStep *step, const uint8_t *bytes)
{
    uint64_t handle = texel_handle(step->address);
    GString *name = g_string_new(memory_name_handle(book->names, handle)), *value = g_string_new(NULL);
    for (uint32_t axis = 0; axis < TEXEL_AXES; axis++) {
        if (axis >= geometry_axes(fetch->texel.geometry) &&
            (axis + 1 < TEXEL_AXES || !geometry_has_layers(fetch->texel.geometry)))
            continue;
        TypedBytes coordinate = {scalar_debug_type(texel_coordinate_type(fetch->texel, axis)),
                                 (const uint8_t *)&step->coordinates[axis], NULL};
        value_append(g_string_append(name, axis ? ", " : "("), book->names, coordinate, 1);
    }
    g_autofree Texture *textures = g_new(Texture, LIMIT_TEXTURES);
    uint32_t channels = TEXEL_CHANNELS;
    for (uint32_t i = launch_list_textures(book->state->launch, textures); i-- > 0;)
        if (textures[i].handle == handle && fetch->texel.kind != TEXEL_GATHER) channels = textures[i].channels;
    value_append(value, book->names, (TypedBytes){scalar_debug_type(fetch->type), bytes, NULL}, channels);
    return (LineNote){NOTE_LOAD, keep_text(book, g_string_append_c(name, ')')), .value = keep_text(book, value)};
}
