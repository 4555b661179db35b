// Statements are read in order, both branches of a test and one turn of a loop, which stands for all of them. Where a
// branch leaves the function or the loop, the opposite of its test holds for what follows.
#include "cuda/mend/model.h"

#include <math.h>

#include "cuda/base/intern.h"
#include "cuda/launch/pointer_fields.h"
#include "cuda/mend/model_arithmetic.h"
#include "cuda/mend/model_reading.h"

enum { MOST_WORK = 40000, DEEPEST_CALL = 8, MOST_ASSIGNED = 32 };

// The variables of outer scopes that were assigned to after some point, each with its last value.
typedef struct {
    ModelBinding items[MOST_ASSIGNED];
    uint32_t count;
} Assignments;

Model model_new(const Code *code, const Launch *launch)
{
    Model model = {code,
                   launch,
                   syntax_pool_new(),
                   definitions_read(code),
                   aliases_new(),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .system = linear_system_new(),
                   .bindings = g_array_new(FALSE, FALSE, sizeof(ModelBinding)),
                   .accesses = g_array_new(FALSE, FALSE, sizeof(ModelAccess)),
                   .sites = g_array_new(FALSE, FALSE, sizeof(ModelSite))};
    for (guint i = 0; i < code->files->len; i++)
        aliases_collect(&model.aliases, (const char *)((const CodeFile *)code->files->pdata[i])->text->data);
    return model;
}

void model_free(Model *model)
{
    syntax_pool_free(&model->pool);
    definitions_free(&model->definitions);
    aliases_free(&model->aliases);
    g_hash_table_unref(model->types);
    linear_system_free(&model->system);
    g_array_unref(model->bindings);
    g_array_unref(model->accesses);
    g_array_unref(model->sites);
}

// Also takes the model's bindings back to `start`.
static void take_assignments(Model *model, uint32_t start, Assignments *assigned)
{
    assigned->count = 0;
    for (uint32_t at = model->point.bindings; at > start; at = model_binding(model, at)->previous) {
        const ModelBinding *binding = model_binding(model, at);
        uint32_t i = 0;
        while (i < assigned->count && assigned->items[i].declaration != binding->declaration) i++;
        if (binding->declaration > start || i == MOST_ASSIGNED) continue;
        if (i == assigned->count) assigned->items[assigned->count++] = *binding;
        assigned->items[i].only_stepped &= binding->only_stepped;
    }
    model->point.bindings = start;
}

static void rebind(Model *model, const ModelBinding *binding, const ModelValue *value)
{
    model_bind(model, binding->name, value, binding->declaration, binding->only_stepped);
}

static ModelValue current_value(Model *model, const char *name, uint32_t chain)
{
    const ModelBinding *binding = model_look_up(model, name, chain);
    return binding ? binding->value : value_unknown(model);
}

static void evaluate_range(Model *model, CodeRange range)
{
    if (!range_is_empty(range)) model_evaluate(model, syntax_parse(&model->pool, range));
}

// Each gives whether threads get past the statement.
static bool run(Model *model, const CodeStatement *statement);

static bool run_block(Model *model, const CodeStatement *block)
{
    uint32_t start = model->point.bindings;
    bool goes_on = true;
    for (const CodeStatement *at = block->child; at && goes_on; at = at->next) goes_on = run(model, at);
    Assignments assigned;
    take_assignments(model, start, &assigned);
    for (uint32_t i = 0; i < assigned.count; i++) rebind(model, &assigned.items[i], &assigned.items[i].value);
    return goes_on;
}

static bool run_if(Model *model, const CodeStatement *statement)
{
    const Syntax *test = syntax_parse(&model->pool, statement->condition);
    model_evaluate(model, test);
    ModelPoint start = model->point, ends[2];
    const CodeStatement *branches[2] = {statement->child, statement->child ? statement->child->next : NULL};
    bool goes_on[2];
    for (int i = 0; i < 2; i++) {
        model->point = start;
        goes_on[i] = model_assume(model, test, !i) && (!branches[i] || run(model, branches[i]));
        ends[i] = model->point;
    }
    if (!goes_on[0] || !goes_on[1]) {
        model->point = ends[goes_on[1]];
        return goes_on[0] || goes_on[1];
    }
    ModelPoint after = start;
    for (int i = 0; i < 2; i++) {
        Assignments assigned;
        model->point = ends[i];
        take_assignments(model, start.bindings, &assigned);
        model->point = after;
        for (const ModelBinding *at = assigned.items; at < assigned.items + assigned.count; at++) {
            ModelValue other = current_value(model, at->name, ends[!i].bindings);
            ModelValue either = value_of_either(model, &at->value, ends[i].constraints, &other, ends[!i].constraints);
            rebind(model, at, &either);
        }
        after = model->point;
    }
    return true;
}

static void run_turn(Model *model, const CodeStatement *loop, CodeRange step)
{
    if (loop->child) run(model, loop->child);
    model->statement = loop;
    evaluate_range(model, step);
}

// A stride that is doubled stays above its first value, and one that is halved between that and 0.
static ModelValue value_of_later_turns(Model *model, const ModelValue *first, const ModelValue *second)
{
    double start = first->sum.constant, next = second->sum.constant;
    if (!value_is_fixed(first) || !value_is_fixed(second) || first->is_real || start <= 0 || next < 0 || next == start)
        return value_unknown(model);
    return value_within(model, next > start ? (Interval){start, UNBOUNDED} : (Interval){0, start});
}

// What each turn adds the same to becomes a multiple of the turn's number, and the rest unknown.
static void bind_any_turn(Model *model, const Assignments *assigned, const Linear *turn)
{
    for (const ModelBinding *at = assigned->items; at < assigned->items + assigned->count; at++) {
        const ModelValue start = current_value(model, at->name, model->point.bindings);
        ModelValue value = start;
        Linear step, first = value.sum;
        bool is_steady = at->only_stepped && linear_add(&at->value.sum, -1, &first, &step) && !step.count &&
                         linear_add(&first, step.constant, turn, &value.sum);
        if (!is_steady) {
            value = value_of_later_turns(model, &start, &at->value);
            value.is_real = at->value.is_real;
        } else if (first.count && fabs(step.constant) > fabs(first.terms[0].factor)) { // it carries a coordinate on
            Unknown *own = linear_unknown(&model->system, turn->terms[0].unknown);
            own->family = linear_unknown(&model->system, first.terms[0].unknown)->family;
        }
        rebind(model, at, &value);
    }
}

// From the constraints that the loop's test has added to `outer`.
static void count_turns(Model *model, uint32_t turn, uint32_t outer)
{
    Interval *turns = &linear_unknown(&model->system, turn)->range;
    for (uint32_t at = model->point.constraints; at > outer; at = linear_constraint(&model->system, at)->previous) {
        const Constraint *constraint = linear_constraint(&model->system, at);
        double step = linear_factor(&constraint->sum, turn);
        Linear rest;
        if (step == 0 || !linear_add(&constraint->sum, -step, &(Linear){0, 1, {{turn, 1}}}, &rest)) continue;
        Interval others = linear_range(&model->system, outer, &rest);
        double room = step > 0 ? constraint->range.high - others.low : constraint->range.low - others.high;
        turns->high = CLAMP(floor(room / step), 0, turns->high);
    }
}

static void run_loop(Model *model, const CodeStatement *loop)
{
    ModelPoint outer = model->point;
    CodeRange step = {0};
    if (code_is(loop->tokens.first, "for") && loop->tokens.first[1].partner) {
        CodeRange head = code_inside(loop->tokens.first + 1);
        evaluate_range(model, (CodeRange){head.first, range_find(head, ";")});
        step = (CodeRange){range_find((CodeRange){range_find(head, ";") + 1, head.end}, ";") + 1, head.end};
    }
    // A quiet turn shows what changes.
    uint32_t start = model->point.bindings;
    bool was_quiet = model->is_quiet;
    model->is_quiet = true;
    run_turn(model, loop, step);
    model->is_quiet = was_quiet;
    Assignments assigned;
    take_assignments(model, start, &assigned);
    model->point.constraints = outer.constraints;

    Linear turn = linear_introduce(&model->system, (Unknown){.range = {0, UNBOUNDED}});
    bind_any_turn(model, &assigned, &turn);
    const Syntax *test = range_is_empty(loop->condition) ? NULL : syntax_parse(&model->pool, loop->condition);
    if (test) model_evaluate(model, test);
    if (!test || model_assume(model, test, true)) {
        count_turns(model, turn.terms[0].unknown, outer.constraints);
        run_turn(model, loop, step);
    }
    take_assignments(model, outer.bindings, &assigned);
    model->point = outer;
    for (ModelBinding *at = assigned.items; at < assigned.items + assigned.count; at++) {
        ModelValue last = value_unknown(model);
        last.is_real = at->value.is_real;
        rebind(model, at, &last);
    }
}

static void run_return(Model *model, const CodeStatement *statement)
{
    CodeRange result = {statement->tokens.first + 1, statement->tokens.end - 1};
    if (!code_is(statement->tokens.first, "return") || range_is_empty(result)) return;
    ModelValue value = model_evaluate(model, syntax_parse(&model->pool, result));
    if (value.buffer == NO_BUFFER && model->has_result)
        value = value_of_either(model, &value, model->point.constraints, &model->result, model->result_constraints);
    model->result = value;
    model->result_constraints = model->point.constraints;
    model->has_result = true;
}

static bool run_as_written(Model *model, const CodeStatement *statement)
{
    switch (statement->kind) {
    case CODE_PLAIN: evaluate_range(model, (CodeRange){statement->tokens.first, statement->tokens.end - 1}); break;
    case CODE_JUMP: run_return(model, statement); return false;
    case CODE_BLOCK: return run_block(model, statement);
    case CODE_IF: return run_if(model, statement);
    case CODE_LOOP: run_loop(model, statement); break;
    case CODE_SWITCH: break;
    }
    return true;
}

static bool run(Model *model, const CodeStatement *statement)
{
    if (model->work > model->work_limit) return false;
    model->statement = statement;
    uint32_t wraps = 0;
    for (const Change *at = model->rewrite->changes; at < model->rewrite->changes + model->rewrite->count; at++) {
        if (at->statement != statement) continue;
        if (at->kind == CHANGE_WRAP) wraps |= rewrite_bit(model->rewrite, at);
        model_evaluate(model, at->now);
        if (at->kind == CHANGE_RETURN && !model_assume(model, at->now, false)) return false;
    }
    if (!wraps) return run_as_written(model, statement);
    uint32_t outer = model->point.constraints;
    while (wraps && model_assume(model, model->rewrite->changes[__builtin_ctz(wraps)].now, true)) wraps &= wraps - 1;
    if (!wraps) run_as_written(model, statement);
    model->point.constraints = outer;
    return true;
}

ModelValue model_call(Model *model, const CodeToken *parameters, const CodeStatement *body, uint32_t bindings,
                      const ModelValue *arguments, uint32_t count)
{
    if (model->depth > DEEPEST_CALL || !parameters->partner) return value_unknown(model);
    Model caller = *model;
    model->point.bindings = bindings;
    model->has_result = false;
    model->depth++;
    CodeRange rest = code_inside(parameters);
    for (uint32_t i = 0; i < count && !range_is_empty(rest); i++) {
        CodeRange own = {rest.first, range_find(rest, ",")};
        const Syntax *parameter = syntax_parse(&model->pool, own);
        bool is_typed = parameter->kind == SYNTAX_DECLARE;
        ModelValue value = is_typed ? value_of_cast(model, parameter->parts[0]->text, &arguments[i]) : arguments[i];
        model_bind(model, parameter->text, &value, 0, false);
        rest.first = own.end + 1;
    }
    run(model, body);
    ModelValue result = model->has_result ? model->result : value_unknown(model);
    caller.work = model->work;
    *model = caller;
    return result;
}

static ModelValue value_of_argument(Model *model, const Parameter *field)
{
    const Launch *launch = model->launch;
    uint64_t bits = launch_field_bits(launch, field);
    if (field->pointer) {
        uint32_t buffer = launch_buffer_at(launch, bits);
        if (buffer == NO_BUFFER) return value_unknown(model);
        uint32_t unit = field->pointee_bytes ? field->pointee_bytes : 1;
        return (ModelValue){{.constant = (double)window_offset(bits)}, buffer, .unit = unit};
    }
    if (type_is_integer(field->scalar)) {
        ModelValue value = value_of_number((double)(int64_t)type_extend(bits, field->scalar));
        value.is_unsigned = !type_is_signed(field->scalar);
        return value;
    }
    float single;
    double number;
    memcpy(&single, &bits, sizeof single);
    memcpy(&number, &bits, sizeof number);
    if (field->scalar != TYPE_F64) number = field->scalar == TYPE_F32 ? single : NAN;
    ModelValue value = isfinite(number) ? value_of_number(number) : value_unknown(model);
    value.is_real = true;
    return value;
}

bool model_read(Model *model, const Rewrite *rewrite, bool keeps_sites)
{
    linear_system_clear(&model->system);
    g_array_set_size(model->bindings, 0);
    g_array_set_size(model->accesses, 0);
    g_array_set_size(model->sites, 0);
    model->rewrite = rewrite;
    model->keeps_sites = keeps_sites;
    model->work_limit = model->work + MOST_WORK;
    model->point = (ModelPoint){0};
    model->has_result = false;
    Coordinates extents = launch_extents(model->launch);
    for (LaunchIndex index = 0; index < INDEX_COUNT; index++)
        linear_introduce(&model->system,
                         (Unknown){{0, extents.of[index] - 1.0}, 1U << index, .family = index % BLOCK_X + 1});
    const Kernel *kernel = model->launch->kernel;
    for (const Parameter *field = kernel->fields; field < kernel->fields + kernel->field_count; field++) {
        ModelValue value = value_of_argument(model, field);
        model_bind(model, intern_text(field->name), &value, 0, false);
    }
    run(model, model->code->entry->body);
    return model->work <= model->work_limit;
}

ModelValue model_value_at(Model *model, const Syntax *node, ModelPoint point)
{
    model->point = point;
    model->is_quiet = true;
    model->work_limit = model->work + MOST_WORK;
    ModelValue value = model_evaluate(model, node);
    model->is_quiet = false;
    return value;
}
