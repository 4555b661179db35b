// Every step updates the thread's state and the counts; only those in a shown turn make notes. A note goes to the
// statement that its function was last seen in, which also serves for code of libraries and code with no line.
#include "cuda/explain/walk.h"

#include <math.h>

#include "cuda/explain/notes.h"
#include "cuda/explain/statement_text.h"
#include "cuda/explain/turns.h"
#include "cuda/ir/merges.h"

enum { MOST_LISTED_ACCESSES = 512 };

// A region that the thread is in.
typedef struct {
    uint32_t region;
    bool is_shown;
    uint32_t frame; // the place in the stack of the call that it is or is in

    // Of a call.
    uint32_t statement;   // being run, or NOT_LISTED
    uint32_t instruction; // the last that visited it
    bool is_setting_up;   // its parameters
    bool awaits_test;     // of that statement, in Python
} OpenTurn;

typedef struct {
    const KernelOutline *outline;
    ThreadState state;
    NoteBook book;
    ShownTurns shown;
    ExplanationStorage *result;
    GArray *stack;        // of OpenTurn
    uint32_t turn_count;  // that have started
    uint32_t last_left;   // the region that this step has left last, or NO_REGION
    GArray *incremented;  // the variables that a loop's third clause has just set
    ThreadStep access;    // the last step before an access
    uint64_t *runs;       // by statement
    bool *is_shown;       // likewise
    const char **endings; // likewise
    bool *is_reassigned;  // by variable: a parameter that its function has changed
    GArray *accesses;
    bool takes_notes;
} Walker;

static OpenTurn *turn_at(const Walker *walker, uint32_t depth)
{
    return &g_array_index(walker->stack, OpenTurn, depth);
}

static OpenTurn *open_turn(const Walker *walker)
{
    return turn_at(walker, walker->stack->len - 1);
}

static OpenTurn *open_call(const Walker *walker)
{
    return turn_at(walker, open_turn(walker)->frame);
}

static bool is_in_increment(const Walker *walker, uint32_t instruction)
{
    return instruction >= walker->outline->regions[open_turn(walker)->region].increment;
}

// The statement that takes notes now, or NOT_LISTED.
static uint32_t noted_statement(const Walker *walker)
{
    return open_turn(walker)->is_shown && !open_call(walker)->is_setting_up ? open_call(walker)->statement : NOT_LISTED;
}

// In Python a test has held if the thread goes on to the lines that are indented under it.
static void settle_test(Walker *walker, uint32_t next)
{
    OpenTurn *call = open_call(walker);
    const ListedStatement *statements = walker->outline->source->statements;
    if (call->awaits_test)
        notes_add_test(&walker->book, call->statement, 0,
                       next != NOT_LISTED && next > call->statement &&
                           next - call->statement <= statements[call->statement].suite_length);
    call->awaits_test = false;
}

static void visit(Walker *walker, uint32_t statement, uint32_t instruction)
{
    OpenTurn *call = open_call(walker);
    settle_test(walker, statement);
    call->statement = statement;
    call->instruction = instruction;
    if (statement == NOT_LISTED) return;
    walker->runs[statement]++;
    if (!open_turn(walker)->is_shown) return;
    walker->is_shown[statement] = true;
    const ListedStatement *text = &walker->outline->source->statements[statement];
    call->awaits_test = text->suite_length && token_is(text, 0, "if elif");
    if (!call->is_setting_up) notes_add_uses(&walker->book, statement, instruction);
}

static void finish_setting_up(Walker *walker)
{
    OpenTurn *call = open_call(walker);
    if (!call->is_setting_up) return;
    call->is_setting_up = false;
    if (!call->is_shown || call->statement == NOT_LISTED) return;
    const SourceMap *map = walker->outline->map;
    for (uint32_t i = 0; i < map->variable_count; i++)
        if (map->variables[i].is_parameter && map->variables[i].call == walker->outline->regions[call->region].call)
            notes_add_set(&walker->book, call->statement, i, NULL, 0);
    notes_add_uses(&walker->book, call->statement, call->instruction);
}

// A loop's first line shows the turn's own values: those of the first clause, or of the third at the end of the last
// turn.
static void start_loop_turn(Walker *walker, const CodeRegion *loop, bool is_first)
{
    if (loop->statement == NOT_LISTED) return;
    bool is_shown = open_turn(walker)->is_shown;
    if (is_shown) notes_forget(&walker->book, loop->statement, is_first);
    if (!is_first || open_call(walker)->statement != loop->statement) visit(walker, loop->statement, loop->range.first);
    for (guint i = 0; is_shown && !is_first && i < walker->incremented->len; i++)
        notes_add_set(&walker->book, loop->statement, g_array_index(walker->incremented, uint32_t, i), NULL, 0);
    g_array_set_size(walker->incremented, 0);
    if (is_shown) notes_add_uses(&walker->book, loop->statement, loop->range.first);
}

// There the variables of the last turn are taken over, which sets none of them.
static bool is_loop_top(const Walker *walker, uint32_t instruction)
{
    const CodeRegion *loop = &walker->outline->regions[open_turn(walker)->region];
    return loop->is_loop && loop->test != NO_INSTRUCTION && instruction < loop->test;
}

static void enter_region(void *context, uint32_t index)
{
    Walker *walker = context;
    const CodeRegion *region = &walker->outline->regions[index];
    if (walker->stack->len) finish_setting_up(walker);
    uint32_t number = walker->turn_count++;
    OpenTurn turn = {index, walker->takes_notes && walker->shown.groups[region->group].shown == number,
                     .frame = region->is_loop ? open_turn(walker)->frame : walker->stack->len, .is_setting_up = true};
    g_array_append_val(walker->stack, turn);
    if (region->is_loop)
        start_loop_turn(walker, region, walker->last_left != index);
    else
        visit(walker, region->statement, region->range.first);
}

static void leave_region(void *context, uint32_t region)
{
    Walker *walker = context;
    finish_setting_up(walker);
    if (open_turn(walker) == open_call(walker)) settle_test(walker, NOT_LISTED);
    g_array_set_size(walker->stack, walker->stack->len - 1);
    walker->last_left = region;
}

// No further turn will show the value that ends the loop.
static void note_ending(Walker *walker, uint32_t variable)
{
    const CodeRegion *loop = &walker->outline->regions[open_turn(walker)->region];
    ShownTurn shown = walker->shown.groups[loop->group];
    if (!open_turn(walker)->is_shown || loop->statement == NOT_LISTED || shown.turn + 1 != shown.count) return;
    const char **ending = &walker->endings[loop->statement], *name = walker->outline->map->variables[variable].name;
    if (!*ending)
        *ending = arena_format(&walker->result->arena, "%s = %s", name,
                               notes_value_text(&walker->book, thread_state_variable(&walker->state, variable)));
}

static void set_variable(Walker *walker, uint32_t variable, uint32_t instruction, const Instruction *store)
{
    const SourceVariable *declared = &walker->outline->map->variables[variable];
    // An inlined function's parameters are set before it starts.
    if (open_call(walker)->is_setting_up ||
        (declared->is_parameter && !store && !range_has_instruction(declared->scope, instruction)))
        return;
    walker->is_reassigned[variable] = true;
    if (is_in_increment(walker, instruction)) {
        g_array_append_val(walker->incremented, variable);
        note_ending(walker, variable);
    } else if (noted_statement(walker) != NOT_LISTED) {
        notes_add_set(&walker->book, noted_statement(walker), variable, store, walker->access.address);
    }
}

// The same address serves each inlined copy of a function that the compiler left a call.
static uint32_t live_variable_at(const Walker *walker, uint64_t address, uint32_t instruction)
{
    const SourceMap *map = walker->outline->map;
    uint32_t first = memory_variable_at(walker->book.names, address);
    for (uint32_t i = first; i < map->variable_count; i++)
        if (map->variables[i].held == HELD_IN_MEMORY && map->variables[i].bits == map->variables[first].bits &&
            map->variables[i].call != NO_CALL &&
            range_has_instruction(map->calls[map->variables[i].call].range, instruction))
            return i;
    return NO_VARIABLE;
}

static void bind_variables(Walker *walker, const ThreadStep *step)
{
    const KernelOutline *outline = walker->outline;
    const OutlinedInstruction *at = &outline->instructions[step->instruction];
    for (size_t i = 0; i < at->binding_count; i++) {
        const SourceBinding *binding = &outline->map->bindings[at->first_binding + i];
        // A copy on the way to where paths meet tells nothing new, and may be of an old value.
        if (outline->map->places[step->instruction].only_binds && register_merges_paths(outline->kernel, binding->reg))
            continue;
        memcpy(&walker->state.bits[binding->variable], step->bound + i * sizeof(uint64_t), sizeof(uint64_t));
        walker->state.types[binding->variable] =
            binding->type ? binding->type : outline->map->variables[binding->variable].type;
        bool is_set = !register_copies_merge(outline->kernel, binding->reg) ||
                      (at->statement != NOT_LISTED && at->statement == open_call(walker)->statement &&
                       !is_loop_top(walker, step->instruction) &&
                       statement_find_target(&outline->source->statements[at->statement],
                                             outline->map->variables[binding->variable].name) != NO_TOKEN);
        if (is_set) set_variable(walker, binding->variable, step->instruction, NULL);
    }
}

static void note_own_access(Walker *walker, const Instruction *access, const uint8_t *bytes)
{
    const ThreadStep *step = &walker->access;
    if (access->role == ROLE_STORE) thread_state_store(&walker->state, step->address, bytes, access->size);
    if (access->role != ROLE_STORE && noted_statement(walker) == NOT_LISTED) return;
    uint32_t variable = live_variable_at(walker, step->address, step->instruction);
    if (variable == NO_VARIABLE) return;
    const SourceVariable *declared = &walker->outline->map->variables[variable];
    if (access->role == ROLE_STORE) {
        set_variable(walker, variable, step->instruction, access);
    } else if (debug_type_unaliased(declared->type)->kind == DEBUG_ARRAY) {
        uint32_t statement = noted_statement(walker);
        notes_add(&walker->book, statement, walker->outline->source->statements[statement].first_line,
                  notes_describe_access(&walker->book, access, step->address, bytes, false));
    }
}

static void note_access(Walker *walker, const uint8_t *bytes)
{
    const ThreadStep *step = &walker->access;
    const KernelOutline *outline = walker->outline;
    const Instruction *access = &outline->kernel->instructions[step->instruction];
    const Variable *small = small_variable_at(outline->kernel, step->address);
    if (small && (small->space == SPACE_LOCAL || small->space == SPACE_PARAM) && !step->is_faulty) {
        note_own_access(walker, access, bytes);
        return;
    }
    Explanation *explanation = &walker->result->explanation;
    *(access->role == ROLE_LOAD ? &explanation->load_count : &explanation->store_count) += 1;
    uint32_t statement = noted_statement(walker), line = listed_line_of(outline->source, access->source);
    bool is_noted = statement != NOT_LISTED && notes_have_room(&walker->book, statement);
    if (!is_noted && (!walker->takes_notes || walker->accesses->len == MOST_LISTED_ACCESSES)) return;
    ThreadAccess listed = {access->opcode == OPCODE_TEX
                               ? notes_describe_fetch(&walker->book, access, step, bytes)
                               : notes_describe_access(&walker->book, access, surface_without_detour(step->address),
                                                       bytes, step->is_faulty),
                           line == NOT_LISTED ? access->source : outline->source->listing.lines[line].source};
    listed.note.is_unset = step->is_unset;
    if (step->is_unset) listed.note.value = "unset";
    if (walker->accesses->len < MOST_LISTED_ACCESSES) g_array_append_val(walker->accesses, listed);
    if (!is_noted) return;
    if (line == NOT_LISTED || outline->source->line_statements[line] != statement)
        line = outline->source->statements[statement].first_line;
    notes_add(&walker->book, statement, line, listed.note);
}

static void add_focus_variable(Walker *walker, uint32_t index, GArray *variables)
{
    const char *name = walker->outline->map->variables[index].name;
    TypedBytes value = thread_state_variable(&walker->state, index);
    if (!*name || strcmp(name, "this") == 0 || !typed_bytes_are_set(value)) return;
    const DebugType *type = debug_type_unaliased(value.type);
    FocusVariable variable = {arena_format(&walker->result->arena, "%s", name), notes_value_text(&walker->book, value),
                              VALUE_OTHER};
    if (isfinite(value_as_real(value)))
        variable.kind = VALUE_REAL;
    else if (type->kind == DEBUG_SCALAR && !type_is_float(type->scalar))
        variable.kind = strcmp(type->name, "bool") == 0 ? VALUE_BOOL : VALUE_INTEGER;
    for (guint i = variables->len; i-- > 0;)
        if (strcmp(g_array_index(variables, FocusVariable, i).name, name) == 0) g_array_remove_index(variables, i);
    g_array_append_val(variables, variable);
}

static int compare_declarations(const void *first, const void *second, void *variables)
{
    const SourceVariable *all = variables, *a = &all[*(const uint32_t *)first], *b = &all[*(const uint32_t *)second];
    return (a->line > b->line) - (a->line < b->line);
}

// The kernel's arguments are the launch's, and are left out unless the thread has changed them.
static void list_focus_variables(Walker *walker, uint32_t instruction)
{
    const KernelOutline *outline = walker->outline;
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(FocusVariable));
    for (uint32_t depth = 0; depth < walker->stack->len; depth++) {
        const OpenTurn *call = turn_at(walker, depth);
        if (call->frame != depth || call->statement == NOT_LISTED) continue;
        const ListedStatement *text = &outline->source->statements[call->statement];
        uint32_t end_line = outline->source->listing.lines[text->first_line].source.line + text->line_count;
        g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (uint32_t i = 0; i < outline->map->variable_count; i++) {
            const SourceVariable *variable = &outline->map->variables[i];
            if (variable->call != NO_CALL &&
                variable_is_in_scope(variable, outline->regions[call->region].call, instruction) &&
                variable->line < end_line && (depth || !variable->is_parameter || walker->is_reassigned[i]))
                g_array_append_val(own, i);
        }
        g_array_sort_with_data(own, compare_declarations, (void *)outline->map->variables);
        for (guint i = 0; i < own->len; i++) add_focus_variable(walker, g_array_index(own, uint32_t, i), variables);
    }
    walker->result->explanation.variables =
        arena_copy(&walker->result->arena, variables->data, variables->len * sizeof(FocusVariable));
    walker->result->explanation.has_focus = true;
    walker->result->explanation.variable_count = variables->len;
}

static void take_step(Walker *walker, const ThreadStep *step)
{
    const Instruction *instruction = &walker->outline->kernel->instructions[step->instruction];
    const OutlinedInstruction *at = &walker->outline->instructions[step->instruction];
    if (step->is_done) {
        if (step->bytes && instruction->space != SPACE_PARAM) note_access(walker, step->bytes);
        bind_variables(walker, step);
        return;
    }
    if (at->visits) {
        finish_setting_up(walker);
        if (at->statement != open_call(walker)->statement && !is_in_increment(walker, step->instruction))
            visit(walker, at->statement, step->instruction);
    }
    // A test that holds goes on to the next instruction, but for that of a `do` loop, which goes back.
    if (at->test != NO_TOKEN && noted_statement(walker) == at->statement)
        notes_add_test(&walker->book, at->statement, at->test,
                       step->is_guarded_off == (instruction->target > step->instruction));
    if (!instruction_is_access(instruction) || instruction->space == SPACE_PARAM || step->is_guarded_off) return;
    walker->access = *step;
    if (!instruction_gives_loaded_value(instruction)) note_access(walker, step->bytes);
}

static void fill_lines(const Walker *walker, LineValues *lines)
{
    const KernelOutline *outline = walker->outline;
    const ListedSource *source = outline->source;
    for (uint32_t i = 0; i < source->listing.line_count; i++) {
        uint32_t statement = source->line_statements[i];
        if (!outline->kernel->source_map) lines[i].has_code &= walker->runs[statement] != 0;
        if (!lines[i].has_code) continue;
        lines[i].runs = outline->kernel->source_map ? walker->runs[statement] : 1;
        lines[i].is_shown = walker->is_shown[statement];
    }
    for (const CodeRegion *region = outline->regions + 1; region < outline->regions + outline->region_count; region++) {
        ShownTurn shown = walker->shown.groups[region->group];
        if (region->statement == NOT_LISTED || region->is_nested_in_head || shown.shown == NO_TURN ||
            (!region->is_loop && shown.count < 2))
            continue;
        LineValues *head = &lines[source->statements[region->statement].first_line];
        head->repeats = region->is_loop ? REPEATS_LOOP : REPEATS_CALL;
        head->turn = shown.turn;
        head->turn_count = shown.count;
        head->ending = walker->endings[region->statement];
    }
}

void walk_thread(StepReader reader, const Launch *launch, const MemoryNames *names, const ExplanationQuery *query,
                 LineValues *lines, ExplanationStorage *result)
{
    const KernelOutline *outline = reader.outline;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(OpenTurn));
    g_autoptr(GArray) incremented = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(ThreadAccess));
    g_autofree uint64_t *runs = g_new0(uint64_t, outline->source->statement_count);
    g_autofree bool *is_shown = g_new0(bool, outline->source->statement_count);
    g_autofree const char **endings = g_new0(const char *, outline->source->statement_count);
    g_autofree bool *is_reassigned = g_new0(bool, outline->map->variable_count);
    Walker walker = {outline,
                     thread_state_start(outline, launch, query->thread),
                     .shown = turns_choose(reader, query),
                     result,
                     stack,
                     .incremented = incremented,
                     .runs = runs,
                     is_shown,
                     endings,
                     is_reassigned,
                     accesses,
                     !query->only_variables};
    walker.book = notes_start(&walker.state, names, &result->arena);
    RegionCursor cursor = {outline, NO_REGION, enter_region, leave_region, &walker};
    ThreadStep step;
    for (uint64_t number = 1; step_reader_next(&reader, &step); number++) {
        walker.last_left = NO_REGION;
        region_cursor_move(&cursor, &step);
        take_step(&walker, &step);
        if (number == walker.shown.focus) list_focus_variables(&walker, step.instruction);
    }
    region_cursor_move(&cursor, NULL);

    for (uint32_t i = 0; reader.is_cut_short && i < outline->source->statement_count; i++) endings[i] = NULL;
    fill_lines(&walker, lines);
    notes_finish(&walker.book, lines);
    result->explanation.accesses = arena_copy(&result->arena, accesses->data, accesses->len * sizeof(ThreadAccess));
    result->explanation.access_count = accesses->len;
    result->explanation.is_cut_short = reader.is_cut_short;
    thread_state_clear(&walker.state);
    g_free(walker.shown.groups);
}
