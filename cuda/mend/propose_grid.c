// A grid that reaches the whole output: rounded up, with its sides changed round, or with a side that it lacked.
#include "cuda/base/intern.h"
#include "cuda/ir/kernel_info.h"
#include "cuda/launch/pointer_fields.h"
#include "cuda/mend/code_search.h"
#include "cuda/mend/launch_text.h"
#include "cuda/mend/proposal.h"

typedef struct {
    const Defect *defect;
    const Launch *launch;
    WrittenLaunch written;
    Proposals *proposals;
} GridEditor;

static Proposal *add_launch_edit(const GridEditor *editor, Cause cause)
{
    Proposal *proposal = proposal_add(editor->proposals, cause);
    proposal->changes_launch = true;
    return proposal;
}

static const char *text_of(Span span)
{
    return intern_printf("%.*s", (int)span.length, span.start);
}

// A `// gridlens:` line is written without spaces.
static const char *divided_up(const GridEditor *editor, const char *count, const char *step)
{
    char *end;
    long long number = g_ascii_strtoll(step, &end, 10);
    if (!*end && number == 1) return count;
    const char *spare = *end ? intern_printf(editor->written.is_directive ? "%s-1" : "%s - 1", step)
                             : intern_printf("%lld", number - 1);
    return intern_printf(editor->written.is_directive ? "(%s+%s)/%s" : "(%s + %s) / %s", count, spare, step);
}

// What stands in the brackets that end `(int)ceil(...)` or `float(...)`, if only casts and ceil come before them.
static Span inside_conversions(const char *text)
{
    static const char types[] = "int unsigned long size_t float double";
    for (Lexeme at = scan_first(text); at.text.length; at = scan_next(at)) {
        if (!lexeme_is(at, "(")) {
            if (lexeme_among(at, types) || lexeme_among(at, "std : :: ceil ceilf static_cast < >")) continue;
            break;
        }
        Lexeme closing = scan_to_closing(at);
        if (!*span_end(closing.text)) return span_between(span_end(at.text), closing.text.start);
        if (!lexeme_among(scan_next(at), types)) break;
        at = closing;
    }
    return (Span){0};
}

// `w / 16`, also within a ceil() that comes too late for integers. NULL for any other side.
static const char *rounded_up(const GridEditor *editor, Span side)
{
    const char *text = text_of(side), *slash = NULL;
    Span inside = inside_conversions(text);
    if (inside.length) return rounded_up(editor, inside);
    for (Lexeme at = scan_first(text); at.text.length; at = scan_next(at)) {
        bool is_arrow = starts_with(at.text.start, "->");
        if ((lexeme_among(at, "+ - ?") && !is_arrow) || (slash && lexeme_among(at, "* /"))) return NULL;
        if (lexeme_is(at, "/")) slash = at.text.start;
        if (lexeme_is(at, "(")) at = scan_to_closing(at);
    }
    if (!slash || memchr(text, '+', (size_t)(slash - text))) return NULL;
    g_autofree char *count = g_strstrip(g_strndup(text, (size_t)(slash - text)));
    g_autofree char *step = g_strstrip(g_strdup(slash + 1));
    return divided_up(editor, intern_text(count), step);
}

// Gives whether any side could be.
static bool round_grid_up(const GridEditor *editor)
{
    const WrittenSize *grid = &editor->written.grid;
    Proposal *proposal = add_launch_edit(editor, CAUSE_GRID_TOO_SMALL);
    finding_set(&proposal->words, PART_FIX, "round-grid-up");
    for (uint32_t axis = 0; axis < grid->side_count; axis++) {
        const char *side = rounded_up(editor, grid->sides[axis]);
        bool repeats = axis && grid->sides[axis].start == grid->sides[axis - 1].start;
        if (side && !repeats) edit_span(proposal, grid->file, grid->sides[axis], side);
    }
    return proposal->edits->len;
}

// The first name in a side that is no function or type, with its members: the `image.cols` of `cdiv(image.cols, 16)`.
static Span extent_in(Span side)
{
    for (Lexeme at = scan_first(side.start); at.text.length && at.text.start < span_end(side); at = scan_next(at)) {
        if (!is_word(at) || lexeme_among(at, "int unsigned float double size_t std") ||
            lexeme_among(scan_next(at), "( <"))
            continue;
        Lexeme last = at;
        while (lexeme_is(scan_next(last), ".")) last = scan_next(scan_next(last));
        return span_between(at.text.start, MIN(span_end(last.text), span_end(side)));
    }
    return side;
}

// Where x and y are to change places in the kernel too, so that neighbouring threads go along a line.
static void swap_axes_in_kernel(const CodeFunction *entry, Proposal *proposal)
{
    proposal->cause = CAUSE_SWAPPED_AXES;
    proposal->changes_both = true;
    finding_set(&proposal->words, PART_FIX, "swap-axes");
    for (const CodeToken *at = entry->body->tokens.first; at < entry->tokens.end; at++)
        if (code_among(at, "threadIdx blockIdx blockDim gridDim") && code_among(at + 2, "x y"))
            edit_token(proposal, at + 2, code_is(at + 2, "x") ? "y" : "x");
}

static void exchange(const GridEditor *editor, Span a, Span b)
{
    Proposal *proposal = add_launch_edit(editor, CAUSE_SWAPPED_EXTENTS);
    finding_set(&proposal->words, PART_FIX, "swap-grid-sides");
    edit_span(proposal, editor->written.grid.file, a, text_of(b));
    edit_span(proposal, editor->written.grid.file, b, text_of(a));
    if (editor->defect->finding->kind == KIND_UNCOALESCED) swap_axes_in_kernel(editor->defect->code->entry, proposal);
}

// Its threads then cover any size, and more of them would only hide what is wrong with the loop.
static bool steps_by_grid(const Code *code, uint32_t axis)
{
    const GPtrArray *statements = code->entry ? code->entry->name->file->statements : NULL;
    for (guint i = 0; statements && i < statements->len; i++) {
        const CodeStatement *loop = statements->pdata[i];
        if (loop->function != code->entry || loop->kind != CODE_LOOP) continue;
        for (const CodeToken *at = loop->tokens.first; at < loop->tokens.end; at++) {
            CodeRange step = {at + 1, range_find((CodeRange){at + 1, loop->tokens.end}, "; , )")};
            if (code_is(at, "+=") && code_is_word(at - 1) && range_mentions(loop->condition, at[-1].text) &&
                range_uses_builtin(step, "gridDim", "xyz"[axis]))
                return true;
        }
    }
    return false;
}

// The host code's argument that has this value in the launch, or NULL.
static const char *argument_with(const GridEditor *editor, uint64_t wanted, uint32_t *taken)
{
    const Kernel *kernel = editor->launch->kernel;
    CodeRange rest = code_inside(editor->written.arguments);
    for (uint32_t i = 0; i < MIN(kernel->parameter_count, 32) && !range_is_empty(rest); i++) {
        CodeRange argument = {rest.first, range_find(rest, ",")};
        rest.first = argument.end + 1;
        const Parameter *parameter = &kernel->parameters[i];
        if (parameter->pointer || parameter->size > sizeof(uint64_t) || *taken >> i & 1) continue;
        if (launch_field_bits(editor->launch, parameter) != wanted) continue;
        *taken |= 1U << i;
        return range_text(argument);
    }
    return NULL;
}

// The output's extent along each axis of the grid, and its name where the grid is written; NULL where it has none.
static void name_extents(const GridEditor *editor, bool is_flat, uint64_t extents[3], const char *names[3])
{
    const Record *record = editor->defect->record;
    const Buffer *output = &record->launch.buffers[record->output];
    const Shape *shape = &output->shape;
    const uint32_t sides[] = {shape->width, shape->height, shape->depth};
    bool is_usual = shape->width == record->launch.buffers[0].shape.width &&
                    shape->height == record->launch.buffers[0].shape.height;
    const char *owner = is_usual ? "" : intern_printf("%s.", buffer_key(output));
    uint32_t taken = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        extents[axis] = sides[axis];
        names[axis] = editor->written.is_directive ? intern_printf("%s%c", owner, "whd"[axis])
                                                   : argument_with(editor, sides[axis], &taken);
    }
    if (!is_flat || shape->height == 1) return;
    extents[0] *= extents[1];
    extents[1] = 1;
    const char *count = editor->written.is_directive ? NULL : argument_with(editor, extents[0], &taken);
    names[0] = count || !names[0] || !names[1]
                   ? count
                   : intern_printf(editor->written.is_directive ? "%s*%s" : "%s * %s", names[0], names[1]);
}

static const char *name_block_side(const GridEditor *editor, uint32_t axis)
{
    const WrittenSize *block = &editor->written.block;
    if (editor->written.is_directive) return intern_printf("b%c", "xyz"[axis]);
    // The grid may be declared before the block is.
    bool is_in_scope = !editor->written.grid.is_named ||
                       (block->side_count && block->sides[0].start < editor->written.grid.list.start);
    if (block->is_named && is_in_scope) return intern_printf("%s.%c", text_of(block->whole), "xyz"[axis]);
    return intern_printf("%u", dim3_side(editor->launch->block, axis));
}

static void write_sides(const GridEditor *editor, Proposal *proposal, const WrittenSize *size, const char *const *sides,
                        uint32_t count)
{
    g_autoptr(GString) list = g_string_new(sides[0]);
    for (uint32_t axis = 1; axis < count; axis++)
        g_string_append_printf(list, editor->written.is_directive ? ",%s" : ", %s", sides[axis]);
    if (size->list.start)
        edit_span(proposal, size->file, size->list, list->str);
    else if (count == 1 && size->side_count == 1)
        edit_span(proposal, size->file, size->sides[0], list->str);
    else
        edit_span(proposal, size->file, size->whole, intern_printf("dim3(%s)", list->str));
}

// Each side that falls short of the output becomes as long as that needs, if a thread takes one pixel. Rounding keeps
// what the author knows of that, so it goes first.
static void cover_output(const GridEditor *editor, bool can_be_rounded)
{
    const Launch *launch = editor->launch;
    const WrittenSize *grid = &editor->written.grid;
    uint64_t extents[3];
    const char *names[3], *sides[3];
    name_extents(editor, !kernel_reads(launch->kernel, SPECIAL_CTAID_Y), extents, names);
    uint32_t count = MAX(grid->side_count, 1);
    bool adds_side = false, changes = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t blocks = dim3_side(launch->grid, axis);
        sides[axis] = axis < grid->side_count ? text_of(grid->sides[axis]) : intern_printf("%u", blocks);
        if ((uint64_t)blocks * dim3_side(launch->block, axis) >= extents[axis] || !names[axis] ||
            !kernel_reads(launch->kernel, (Special)(SPECIAL_CTAID_X + axis)) ||
            steps_by_grid(editor->defect->code, axis))
            continue;
        sides[axis] = divided_up(editor, names[axis], name_block_side(editor, axis));
        adds_side |= axis && blocks == 1;
        count = MAX(count, axis + 1);
        changes = true;
    }
    Cause named = editor->defect->finding->cause;
    Cause cause = adds_side && named == CAUSE_UNUSED_DIMENSION ? named : CAUSE_GRID_TOO_SMALL;
    if (!changes || (named != cause && editor->defect->guessed)) return;
    Proposal *proposal = add_launch_edit(editor, cause);
    proposal->is_long_shot = named != cause || (can_be_rounded && !adds_side);
    proposal->guessed = named != cause ? 1U << CAUSE_UNKNOWN : 0;
    finding_set(&proposal->words, PART_FIX, "cover-output");
    write_sides(editor, proposal, grid, sides, count);
}

// <<<2, 5>>> for a kernel that takes its row from threadIdx.y and never asks for its block.
static void make_one_block(const GridEditor *editor)
{
    const Launch *launch = editor->launch;
    const WrittenLaunch *written = &editor->written;
    if (!written->block.file || written->block.side_count != 1 || written->grid.side_count != 1 ||
        launch->grid.x == 1 || kernel_reads(launch->kernel, SPECIAL_CTAID_X) ||
        !kernel_reads(launch->kernel, SPECIAL_TID_Y))
        return;
    const char *across = text_of(written->block.sides[0]), *down = text_of(written->grid.sides[0]);
    const char *orders[][2] = {{across, down}, {down, across}};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        Proposal *proposal = add_launch_edit(editor, CAUSE_UNUSED_DIMENSION);
        finding_set(&proposal->words, PART_FIX, "one-block-of-rows");
        write_sides(editor, proposal, &written->block, orders[i], 2);
        edit_span(proposal, written->grid.file, written->grid.whole, "1");
    }
}

void propose_grid(const Defect *defect, Proposals *proposals)
{
    const Finding *finding = defect->finding;
    GridEditor editor = {defect, &defect->record->launch, .proposals = proposals};
    bool is_of_grid = finding->kind == KIND_UNWRITTEN || finding->kind == KIND_UNREAD ||
                      finding->cause == CAUSE_SWAPPED_EXTENTS || finding->cause == CAUSE_UNUSED_DIMENSION;
    bool is_of_axes = finding->kind == KIND_UNCOALESCED && finding->cause == CAUSE_SWAPPED_AXES && defect->code->entry;
    if (!(is_of_grid || is_of_axes) || !editor.launch->buffer_count ||
        !written_launch_find(defect->code, defect->record->of_program ? defect->record->made_at.line : 0,
                             &editor.written))
        return;
    const WrittenSize *grid = &editor.written.grid;
    bool can_be_rounded = is_of_grid && round_grid_up(&editor);
    if (grid->side_count > 1 && (is_of_axes || editor.launch->grid.x != editor.launch->grid.y)) {
        exchange(&editor, extent_in(grid->sides[0]), extent_in(grid->sides[1]));
        exchange(&editor, grid->sides[0], grid->sides[1]);
    }
    if (!is_of_grid) return;
    make_one_block(&editor);
    cover_output(&editor, can_be_rounded);
}
