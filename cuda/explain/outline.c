// nvcc -G keeps the source's order: a loop is the instructions from a backward branch's target to that branch, and the
// arm that runs when a test holds follows the test.
#include "cuda/explain/outline.h"

#include "cuda/explain/statement_text.h"
#include "cuda/ir/merges.h"

static bool is_conditional_branch(const Instruction *instruction)
{
    return instruction->role == ROLE_BRANCH && instruction->guard.kind != OPERAND_NONE;
}

static int compare_regions(const void *first, const void *second)
{
    const CodeRegion *a = first, *b = second;
    if (a->range.first != b->range.first) return a->range.first < b->range.first ? -1 : 1;
    if (a->range.end != b->range.end) return a->range.end > b->range.end ? -1 : 1;
    return a->is_loop != b->is_loop ? a->is_loop - b->is_loop : (a->call < b->call) - (a->call > b->call);
}

static bool heads_python_loop(const KernelOutline *outline, uint32_t head, uint32_t inner, const char *keywords)
{
    const ListedStatement *statements = outline->source->statements;
    return head <= inner && inner - head <= statements[head].suite_length && token_is(&statements[head], 0, keywords);
}

// NOT_LISTED for a loop of the compiler's own, as that which fills a slice. `while True` has no code to tell it by.
static uint32_t python_loop_head(const KernelOutline *outline, const CodeRegion *loop)
{
    uint32_t at = loop->range.first;
    while (at < loop->range.end && !outline->map->places[at].column) at++;
    uint32_t inner = at < loop->range.end ? outline->instructions[at].statement : NOT_LISTED;
    if (inner == NOT_LISTED) return NOT_LISTED;
    if (heads_python_loop(outline, loop->statement, inner, "for while")) return loop->statement;
    for (uint32_t head = inner + 1; head-- > 0;)
        if (heads_python_loop(outline, head, inner, "while")) return head;
    return NOT_LISTED;
}

static void list_loops(const KernelOutline *outline, GArray *regions)
{
    const Kernel *kernel = outline->kernel;
    uint32_t *ends = g_new0(uint32_t, kernel->instruction_count);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *branch = &kernel->instructions[i];
        if (branch->role == ROLE_BRANCH && branch->target <= i && outline->map->places[i].is_own)
            ends[branch->target] = i + 1;
    }
    // The branch into a loop has the line of its `for`, `while` or `do`.
    for (uint32_t i = 1; i < kernel->instruction_count; i++) {
        CodeRegion loop = {{i, ends[i]}, .statement = outline->instructions[i - 1].statement, .is_loop = true};
        bool is_python = outline->source->listing.language == LANGUAGE_PYTHON;
        if (is_python) loop.statement = python_loop_head(outline, &loop);
        if (ends[i] && (!is_python || loop.statement != NOT_LISTED)) g_array_append_val(regions, loop);
    }
    g_free(ends);
}

static GArray *list_regions(const KernelOutline *outline)
{
    const Kernel *kernel = outline->kernel;
    const SourceMap *map = outline->map;
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(CodeRegion));
    CodeRegion whole = {
        {0, kernel->instruction_count}, .call = NO_CALL, listed_statement_of(outline->source, kernel->head)};
    for (uint32_t i = 0; i < map->call_count; i++) {
        CodeRegion call = {map->calls[i].range, .call = i, listed_statement_of(outline->source, map->calls[i].head)};
        if (i + 1 == map->call_count && call.range.first == 0)
            whole.call = i;
        else if (call.range.first < call.range.end)
            g_array_append_val(regions, call);
    }
    if (map->places) list_loops(outline, regions);
    g_array_sort(regions, compare_regions);
    return g_array_prepend_val(regions, whole);
}

static void choose_group(KernelOutline *outline, CodeRegion *region, GHashTable *groups)
{
    size_t depth = 0;
    for (uint32_t outer = region->parent; outer != NO_REGION; outer = outline->regions[outer].parent)
        depth += outline->regions[outer].statement == region->statement &&
                 (outline->regions[outer].is_loop || !region->is_loop);
    region->is_nested_in_head = depth;
    void *key = GSIZE_TO_POINTER((depth * 2 + region->is_loop) << 32 | region->statement),
         *group; // NOLINT(performance-no-int-to-ptr)
    if (!g_hash_table_lookup_extended(groups, key, NULL, &group))
        g_hash_table_insert(groups, key,
                            group = GUINT_TO_POINTER(outline->group_count++)); // NOLINT(performance-no-int-to-ptr)
    region->group = GPOINTER_TO_UINT(group);
}

// A range that crosses the end of another, as a goto can make, is left out.
static void nest_regions(KernelOutline *outline)
{
    g_autoptr(GArray) sorted = list_regions(outline);
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    outline->regions = g_new0(CodeRegion, sorted->len);
    uint32_t open = NO_REGION;
    for (uint32_t i = 0, next = 0; i < outline->kernel->instruction_count; i++) {
        while (open != NO_REGION && outline->regions[open].range.end <= i) open = outline->regions[open].parent;
        for (; next < sorted->len && g_array_index(sorted, CodeRegion, next).range.first == i; next++) {
            CodeRegion region = g_array_index(sorted, CodeRegion, next);
            if (open != NO_REGION && region.range.end > outline->regions[open].range.end) continue;
            region.parent = open;
            region.test = NO_INSTRUCTION;
            region.increment = region.range.end;
            if (region.is_loop && open != NO_REGION) region.call = outline->regions[open].call;
            choose_group(outline, &region, groups);
            outline->regions[open = outline->region_count++] = region;
        }
        outline->instructions[i].region = open;
    }
}

// The third clause has the head's line and ends the loop. Where the body is on that line too, it is the last block.
static uint32_t find_increment(const KernelOutline *outline, const CodeRegion *loop, const bool *leaders)
{
    g_assert(outline->map->places); // loops are found by them
    uint32_t start = loop->range.end - 1;
    for (uint32_t i = start; i > loop->test; i--) {
        const OutlinedInstruction *at = &outline->instructions[i];
        if (outline->regions[at->region].call != loop->call || !outline->map->places[i].is_own) continue;
        if (at->statement != loop->statement) return start;
        start = i;
    }
    for (start = loop->range.end - 1; !leaders[start];) start--;
    return start;
}

// Python tests a `while` before the loop, and again at the end of each turn. Gives the start of that, if it is so.
static uint32_t find_closing_test(const KernelOutline *outline, const CodeRegion *loop)
{
    g_assert(outline->map->places); // loops are found by them
    bool after_body = false;
    for (uint32_t i = loop->range.first; i < loop->range.end; i++) {
        if (!outline->map->places[i].column) continue;
        if (outline->instructions[i].statement == loop->statement) return after_body ? i : NO_INSTRUCTION;
        after_body = true;
    }
    return NO_INSTRUCTION;
}

static void describe_loop(const KernelOutline *outline, uint32_t index, const bool *leaders)
{
    CodeRegion *loop = &outline->regions[index];
    if (loop->statement == NOT_LISTED) return;
    const ListedStatement *head = &outline->source->statements[loop->statement];
    bool is_python = head->language == LANGUAGE_PYTHON;
    if (is_python && find_closing_test(outline, loop) != NO_INSTRUCTION) {
        loop->increment = find_closing_test(outline, loop);
        return;
    }
    for (uint32_t i = loop->range.first; i < loop->range.end && loop->test == NO_INSTRUCTION; i++) {
        const Instruction *branch = &outline->kernel->instructions[i];
        if (outline->instructions[i].region == index && outline->instructions[i].statement == loop->statement &&
            is_conditional_branch(branch) && !range_has_instruction(loop->range, branch->target))
            loop->test = i;
    }
    bool is_for = statement_find_name(head, "for") != NO_TOKEN || statement_find_name(head, "while") == NO_TOKEN;
    if (loop->test != NO_INSTRUCTION && is_for && !is_python) loop->increment = find_increment(outline, loop, leaders);
}

// `a && b` skips b by a branch too, just after it has put the answer where the two paths meet.
static bool is_test_branch(const KernelOutline *outline, uint32_t index)
{
    const Kernel *kernel = outline->kernel;
    if (!is_conditional_branch(&kernel->instructions[index]) || !outline->map->places[index].is_own) return false;
    for (uint32_t i = index; i-- > 0;) {
        const Instruction *before = &kernel->instructions[i];
        if (outline->map->places[i].only_binds) continue;
        if (before->opcode != OPCODE_MOV || !operand_merges_paths(kernel, before->operands)) break;
        if (before->type == TYPE_PRED) return false;
    }
    return true;
}

// Macros can hide tests, and the compiler drops those that it can decide. Then only a test that guards the whole rest
// of the statement can be told.
static void name_tests(KernelOutline *outline, uint32_t statement, const GArray *branches, uint32_t last)
{
    const ListedStatement *text = &outline->source->statements[statement];
    g_autoptr(GArray) keywords = statement_tests(text);
    uint32_t leading = NO_TOKEN;
    for (guint i = 0; i < keywords->len; i++)
        if (!token_is(text, g_array_index(keywords, uint32_t, i), "?"))
            leading = MIN(leading, g_array_index(keywords, uint32_t, i));
    if (statement_find_name(text, "switch") != NO_TOKEN) return;
    for (guint i = 0; i < branches->len; i++) {
        uint32_t index = g_array_index(branches, uint32_t, i), target = outline->kernel->instructions[index].target;
        OutlinedInstruction *branch = &outline->instructions[index];
        if (branches->len == keywords->len) {
            branch->test = g_array_index(keywords, uint32_t, i);
        } else if (target > last || target <= index || outline->regions[branch->region].test == index) {
            branch->test = leading;
            break;
        }
    }
}

typedef struct {
    GArray *branches;
    uint32_t last_work; // the last instruction that does more than join paths
} StatementCode;

static void free_code(void *data)
{
    g_array_unref(((StatementCode *)data)->branches);
    g_free(data);
}

static void *code_key(const KernelOutline *outline, const OutlinedInstruction *at)
{
    return GSIZE_TO_POINTER((size_t)outline->regions[at->region].call << 32 |
                            at->statement); // NOLINT(performance-no-int-to-ptr)
}

static bool has_own_statement(const KernelOutline *outline, uint32_t index)
{
    const InstructionPlace *place = &outline->map->places[index];
    return place->is_own && place->column && !place->only_binds && outline->instructions[index].statement != NOT_LISTED;
}

// Instructions that only join paths have whatever line came last, even one that a thread has skipped. They count as a
// visit only in a statement that has no others, such as `return;`.
static void read_statements(KernelOutline *outline)
{
    const Kernel *kernel = outline->kernel;
    g_autoptr(GHashTable) codes = g_hash_table_new_full(NULL, NULL, NULL, free_code);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *instruction = &kernel->instructions[i];
        OutlinedInstruction *at = &outline->instructions[i];
        bool only_leaves = (instruction->role == ROLE_BRANCH || instruction->role == ROLE_EXIT) &&
                           instruction->guard.kind == OPERAND_NONE;
        at->visits = has_own_statement(outline, i) && !only_leaves && !instruction_is_merge_move(kernel, instruction);
        if (!at->visits) continue;
        StatementCode *code = g_hash_table_lookup(codes, code_key(outline, at));
        if (!code) {
            code = g_new0(StatementCode, 1);
            code->branches = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            g_hash_table_insert(codes, code_key(outline, at), code);
        }
        code->last_work = i;
        if (is_test_branch(outline, i)) g_array_append_val(code->branches, i);
    }
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        OutlinedInstruction *at = &outline->instructions[i];
        if (!has_own_statement(outline, i)) continue;
        const StatementCode *code = g_hash_table_lookup(codes, code_key(outline, at));
        if (!code)
            at->visits =
                outline->map->places[i].follows_loc && statement_jumps(&outline->source->statements[at->statement]);
        if (code && code->last_work == i) name_tests(outline, at->statement, code->branches, i);
    }
}

static void choose_what_to_log(KernelOutline *outline, const bool *leaders)
{
    const SourceMap *map = outline->map;
    for (uint32_t i = map->binding_count; i-- > 0;) {
        OutlinedInstruction *at = &outline->instructions[map->bindings[i].instruction];
        at->first_binding = i;
        at->binding_count++;
    }
    const OutlinedInstruction *visited = NULL; // the last in this block
    for (uint32_t i = 0; i < outline->kernel->instruction_count; i++) {
        const Instruction *instruction = &outline->kernel->instructions[i];
        OutlinedInstruction *at = &outline->instructions[i];
        const CodeRegion *region = &outline->regions[at->region];
        if (leaders[i]) visited = NULL;
        bool starts_visit =
            at->visits && (!visited || visited->statement != at->statement || visited->region != at->region);
        bool is_access = instruction_is_access(instruction) && instruction->space != SPACE_PARAM;
        if (at->visits) visited = at;
        at->logs_step =
            starts_visit || is_access || i == region->range.first || i == region->test || at->test != NO_TOKEN;
        at->logs_done = at->binding_count || (is_access && instruction_gives_loaded_value(instruction));
        if (at->visits) outline->has_code[at->statement] = true;
    }
}

KernelOutline *outline_new(const Kernel *launched, Kernel *followed, const Blob *source)
{
    static const SourceMap no_map = {0};
    KernelOutline *outline = g_new0(KernelOutline, 1);
    outline->kernel = kernel_retain(followed);
    outline->map = followed->source_map ? followed->source_map : &no_map;
    outline->source = listed_source_new(launched, followed, source);
    outline->has_code = g_new0(bool, outline->source->statement_count);
    outline->instructions = g_new(OutlinedInstruction, followed->instruction_count);
    bool *leaders = g_new0(bool, followed->instruction_count + 1);
    for (uint32_t i = 0; i < followed->instruction_count; i++) {
        const Instruction *instruction = &followed->instructions[i];
        uint32_t statement = listed_statement_of(outline->source, instruction->source);
        outline->instructions[i] =
            (OutlinedInstruction){.statement = statement, NO_TOKEN, .visits = statement != NOT_LISTED};
        if (instruction->role == ROLE_BRANCH) leaders[instruction->target] = leaders[i + 1] = true;
    }
    nest_regions(outline);
    for (uint32_t i = 0; i < outline->region_count; i++) {
        const CodeRegion *region = &outline->regions[i];
        if (region->is_loop) describe_loop(outline, i, leaders);
        if (region->statement != NOT_LISTED) outline->has_code[region->statement] = true;
    }
    if (followed->source_map) read_statements(outline);
    choose_what_to_log(outline, leaders);
    // A jump that has no code is never reached. An assignment may have none only because its value is never used.
    for (uint32_t i = 0; followed->source_map && i < outline->source->statement_count; i++)
        outline->has_code[i] |= statement_jumps(&outline->source->statements[i]);
    g_free(leaders);
    return outline;
}

void outline_free(KernelOutline *outline)
{
    if (!outline) return;
    kernel_release(outline->kernel);
    listed_source_release(outline->source);
    g_free(outline->instructions);
    g_free(outline->regions);
    g_free(outline->has_code);
    g_free(outline);
}
