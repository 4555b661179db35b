// Extents follow the size, and differ from each other wherever the kernel allows, so that taking one for another shows.
// Radii and counts are small, and a number that only reaches values gets one that does no harm.
#include "cuda/infer/number_arguments.h"

#include "cuda/infer/address_levels.h"
#include "cuda/infer/named_purposes.h"
#include "cuda/infer/names.h"
#include "cuda/infer/pitches.h"
#include "cuda/infer/pointee.h"

enum { DEFAULT_BINS = 256, DEFAULT_FEW = 6, MOST_TURNS = 256, MIDDLE_LEVEL = 128, HIGHEST_LEVEL = 255 };

const Formula *purpose_formula(const Draft *draft, Purpose purpose)
{
    uint32_t field = field_set_first(sketch_having(draft->sketch, purpose));
    if (purpose && field != NO_FIELD) return formula_field(field);
    const Formula *const *sides = draft->measures.sides;
    switch (purpose) {
    case PURPOSE_WIDTH: return sides[0];
    case PURPOSE_HEIGHT: return sides[!draft->sketch->is_square];
    case PURPOSE_DEPTH: return draft_has_side(draft, 2) ? sides[2] : NULL;
    case PURPOSE_COUNT: return formula_multiply(sides[0], sides[1]);
    default: return NULL;
    }
}

// Whether the main picture's neighbouring threads take neighbouring values of its pointer's type.
static bool counts_values(const Draft *draft, uint32_t field)
{
    const KernelSketch *sketch = draft->sketch;
    if (sketch_having(sketch, PURPOSE_CHANNELS) || name_has(sketch->kernel->fields[field].name, "pixels npixels"))
        return false;
    if (draft->given->is_stated) return true;
    EACH_ADDRESS (address, &sketch->forms) {
        const Polynomial step = polynomial_coefficient(&address->offset, atom_of_special(SPECIAL_TID_X));
        if (address->pointer == NO_FIELD) continue;
        Pointee pointee = parameter_pointee(&sketch->kernel->fields[address->pointer]);
        bool of_picture = address->pointer == draft->launch.buffers[draft->picture].pointer;
        const Polynomial planes = polynomial_coefficient(&address->offset, atom_of_field(field));
        if (polynomial_constant_term(&planes) > 0 && polynomial_constant_term(&step) > 0) return false; // in[n + i]
        if (pointee_tells_channels(pointee) ? !of_picture : polynomial_content(&step) > element_size(pointee.type))
            return false;
    }
    return true;
}

// Samples to be put into a picture, say, and not its pixels. With as many, they could go in without a collision.
static bool counts_other_things(const Draft *draft, uint32_t field)
{
    const KernelSketch *sketch = draft->sketch;
    FieldSet widths = sketch_having(sketch, PURPOSE_WIDTH);
    return !sketch->flat.span && !(pointer_makeup(&sketch->forms, NO_FIELD).moves & MOVES_WITH_DATA) && widths &&
           sketch_having(sketch, PURPOSE_HEIGHT) && !draft->given->is_stated &&
           !name_has(sketch->kernel->fields[field].name, "n size total numel elements elems pixels npixels len length");
}

// The sides that a flat index is divided by, and any others that no loop runs over. Those must have their values.
static const Formula *flat_count(Draft *draft)
{
    static const Purpose classes[][2] = {{PURPOSE_OUT_WIDTH, PURPOSE_WIDTH},
                                         {PURPOSE_OUT_HEIGHT, PURPOSE_HEIGHT},
                                         {PURPOSE_CHANNELS, PURPOSE_CHANNELS},
                                         {PURPOSE_DEPTH, PURPOSE_DEPTH}};
    const KernelSketch *sketch = draft->sketch;
    const Formula *count = sketch->flat.span;
    FieldSet taken = sketch->flat.sides | loop_bounds(&sketch->forms);
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        FieldSet of_output = sketch_having(sketch, classes[i][0]),
                 all = of_output | sketch_having(sketch, classes[i][1]);
        if (all && !(all & taken))
            count = formula_multiply(count, formula_field(field_set_first(of_output ? of_output : all)));
        if (!all && classes[i][1] == PURPOSE_HEIGHT)
            count = formula_multiply(count, purpose_formula(draft, PURPOSE_HEIGHT));
    }
    return formula_bind(count, draft->launch.numbers);
}

static const Formula *count_formula(Draft *draft, uint32_t field)
{
    const Formula *flat =
        draft->sketch->flat.bounds & field_bit(field) && !draft->given->is_stated ? flat_count(draft) : NULL;
    if (flat) return flat;
    const Measures *measures = &draft->measures;
    const Formula *pixels = formula_multiply(measures->sides[0], measures->sides[!draft->sketch->is_square]);
    if (draft->launch.size.z > 1) pixels = formula_multiply(pixels, measures->sides[2]);
    uint32_t pointer = draft->launch.buffers[draft->picture].pointer;
    ElementFormat format = draft->given->buffers[draft->picture].format;
    if (!format.channels) format = draft->launch.format;
    Pointee pointee = parameter_pointee(pointer == NO_FIELD ? NULL : &draft->sketch->kernel->fields[pointer]);
    uint32_t bytes = pointee.elements * element_size(pointee.type), element = element_size(format.type);
    bool is_total = sketch_having(draft->sketch, PURPOSE_CHANNELS) && sketch_having(draft->sketch, PURPOSE_WIDTH) &&
                    name_has(draft->sketch->kernel->fields[field].name, "total numel elements elems nthreads");
    if (!is_total && (!bytes || bytes == element * format.channels || !counts_values(draft, field))) return pixels;
    const Formula *elements = formula_multiply(pixels, measures->channels);
    return is_total || bytes == element
               ? elements
               : formula_divide(formula_multiply(elements, formula_integer(element)), formula_integer(bytes));
}

// Of the rows that the number is the length of, where an option gives that.
static const Formula *given_row_length(const Draft *draft, uint32_t field)
{
    EACH_FIELD (pointer, draft->sketch->rows_of[field]) {
        uint32_t buffer = draft->launch.passed[pointer];
        if (buffer < draft->given->buffer_count && draft->given->buffers[buffer].has_size)
            return draft_member(draft, buffer, "w");
        if (buffer == BUFFER_OUT && draft->given->expected_size.x)
            return formula_integer(draft->given->expected_size.x);
    }
    return NULL;
}

static const Formula *third_side(const Draft *draft, uint32_t field)
{
    const Formula *const *sides = draft->measures.sides, *given = given_row_length(draft, field);
    Dim3 size = draft->given->size.x ? draft->given->size
                                     : (Dim3){draft->given->picture.width, draft->given->picture.height, 0};
    if (given) return given;
    return draft->given->is_stated || size.x == size.y ? sides[0] : formula_add(sides[0], sides[1]);
}

static const Formula *first_number(const Draft *draft, Purpose purpose, uint32_t axis)
{
    const Formula *found = NULL;
    EACH_FIELD (field, sketch_having(draft->sketch, purpose)) {
        bool is_own =
            name_has(draft->sketch->kernel->fields[field].name, axis ? "h height rows y kh" : "w width cols x kw");
        if (!found || is_own) found = draft->launch.numbers[field];
    }
    return found;
}

// The small numbers must have their values.
static const Formula *output_side(Draft *draft, uint32_t axis)
{
    const GivenLaunch *given = draft->given;
    if (given->is_stated || given->buffers[BUFFER_OUT].has_size)
        return draft_member(draft, BUFFER_OUT, axis ? "h" : "w");
    if (given->expected_size.x) return formula_integer(dim3_side(given->expected_size, axis));
    const Formula *side = draft->measures.sides[axis], *two = formula_integer(2), *one = formula_integer(1);
    if (draft->sketch->has_two_sizes) { // larger first, where a read that is not clamped passes the edge
        bool shrinks = draft_choose(draft, VARY_OUTPUT, draft->sketch->has_unused_width ? 1 : 2);
        return formula_divide_up(formula_multiply(side, formula_integer(shrinks ? 3 : 5)), formula_integer(4));
    }
    const Formula *filter = first_number(draft, PURPOSE_FILTER_SIDE, axis),
                  *step = first_number(draft, PURPOSE_STEP, axis);
    const Formula *margins = formula_multiply(two, first_number(draft, PURPOSE_PAD, axis));
    const Formula *span = formula_subtract(margins ? formula_add(side, margins) : side, filter);
    // What a filter leaves comes first: the input's own size misses that by too little for a trial to tell.
    const Formula *all[] = {formula_add(formula_divide(span, step ? step : one), one),
                            side,
                            formula_divide(side, two),
                            formula_divide(side, filter),
                            formula_multiply(two, side),
                            formula_add(side, margins)};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]) all[count++] = all[i];
    return all[draft_choose(draft, VARY_OUTPUT, count)];
}

static const Formula *harmless_value(const Draft *draft, uint32_t field)
{
    const Parameter *parameter = &draft->sketch->kernel->fields[field];
    const char *name = parameter->name;
    bool is_real = type_is_float(parameter->scalar);
    if (parameter->scalar == TYPE_NONE) return NULL;
    const IndexForms *forms = &draft->sketch->forms;
    if (forms->switched & field_bit(field)) return formula_integer(MAX(forms->first_cases[field], 0));
    if (name_has(name, "min low lower lo offset bias beta " ANGLE_WORDS)) return formula_integer(0);
    if (name_has(name, "threshold thresh level cutoff"))
        return is_real ? formula_number((Number){NUMBER_DOUBLE, .real = 0.5})
                       : formula_integer(MIDDLE_LEVEL - (parameter->scalar == TYPE_S8));
    bool is_level = !is_real && parameter->scalar != TYPE_S8 && name_has(name, "max maxval high upper hi");
    return formula_integer(is_level ? HIGHEST_LEVEL : 1);
}

static const Formula *filter_side(Draft *draft, uint32_t field)
{
    const Kernel *kernel = draft->sketch->kernel;
    bool is_height = name_has(kernel->fields[field].name, "height h kh rows row");
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++) {
        uint32_t pointer = draft->launch.buffers[i].pointer;
        bool is_given = i < draft->given->buffer_count && draft->given->buffers[i].has_size;
        if (is_given && pointer != NO_FIELD && name_has(kernel->fields[pointer].name, FILTER_WORDS))
            return draft_member(draft, i, is_height ? "h" : "w");
    }
    return formula_integer(3);
}

// More turns of a loop that moves no address would only take longer.
static bool is_long_loop(const Draft *draft, uint32_t field)
{
    int64_t turns;
    return field_bit(field) & sketch_having(draft->sketch, PURPOSE_FEW) & ~draft->sketch->indexing &&
           formula_is_integer(draft_host_field(draft, field)->value, &turns) && turns > MOST_TURNS;
}

// As the groups do the channels, which only 1 is sure to do evenly.
static bool divides_a_number(const KernelSketch *sketch, uint32_t field)
{
    EACH_IN_ARRAY (Atom, atom, sketch->forms.atoms)
        if (atom->kind == ATOM_UNIFORM && atom->divisor &&
            polynomial_makeup(sketch->forms.atoms, atom->divisor).fields & field_bit(field))
            return true;
    return false;
}

// The small numbers must have their values.
static const Formula *apron_side(Draft *draft, uint32_t field)
{
    uint32_t radius = field_set_first(sketch_having(draft->sketch, PURPOSE_RADIUS));
    const Formula *apron = radius == NO_FIELD ? formula_integer(1) : draft->launch.numbers[radius];
    draft->guessed |= field_bit(field);
    const Formula *side = block_side(name_has(draft->sketch->kernel->fields[field].name, "height h"));
    return formula_add(side, formula_multiply(formula_integer(2), apron));
}

static const Formula *small_number(Draft *draft, uint32_t field)
{
    const KernelSketch *sketch = draft->sketch;
    switch (sketch->purposes[field]) {
    case PURPOSE_FEW:
        return formula_integer(is_long_loop(draft, field)        ? MOST_TURNS
                               : divides_a_number(sketch, field) ? 1
                                                                 : DEFAULT_FEW);
    case PURPOSE_BINS:
        return draft->given->buffers[BUFFER_OUT].has_size ? draft_member(draft, BUFFER_OUT, "w")
                                                          : formula_integer(DEFAULT_BINS);
    case PURPOSE_FILTER_SIDE: return filter_side(draft, field);
    case PURPOSE_RADIUS: // beside a filter's side it is half of that
        return formula_integer(
            sketch_having(sketch, PURPOSE_FILTER_SIDE) ? 1 : 2 - (int64_t)draft_choose(draft, VARY_RADIUS, 2));
    case PURPOSE_STEP:
        return formula_integer(
            sketch->forms.divisors & field_bit(field) && !sketch_having(sketch, PURPOSE_FILTER_SIDE) ? 2 : 1);
    case PURPOSE_PAD: return formula_integer(1);
    default: return formula_integer(0);
    }
}

static const Formula *by_purpose(Draft *draft, uint32_t field)
{
    Purpose purpose = field < MOST_FOLLOWED_FIELDS ? draft->sketch->purposes[field] : PURPOSE_VALUE;
    switch (purpose) {
    case PURPOSE_WIDTH:
    case PURPOSE_HEIGHT:
    case PURPOSE_DEPTH: return draft->measures.sides[purpose - PURPOSE_WIDTH];
    case PURPOSE_CHANNELS: return draft->measures.channels;
    case PURPOSE_OUT_WIDTH:
    case PURPOSE_OUT_HEIGHT: return output_side(draft, purpose - PURPOSE_OUT_WIDTH);
    case PURPOSE_THIRD_SIDE: return third_side(draft, field);
    case PURPOSE_COUNT:
        return formula_multiply(formula_integer(1 + counts_other_things(draft, field)), count_formula(draft, field));
    case PURPOSE_STRIDE: return stride_formula(draft, field);
    case PURPOSE_APRON_SIDE: return apron_side(draft, field);
    case PURPOSE_BLOCK_SIDE: {
        const FieldSet *along = draft->sketch->block_sides.along;
        return block_side(along[0] & field_bit(field) ? 0 : along[1] & field_bit(field) ? 1 : 2);
    }
    default: return purpose_is_small(purpose) ? small_number(draft, field) : harmless_value(draft, field);
    }
}

static bool follows_size(const Draft *draft, uint32_t field)
{
    return field_bit(field) &
           (sketch_extents(draft->sketch) | sketch_fields(draft->sketch, PURPOSE_STRIDE, PURPOSE_APRON_SIDE));
}

static void infer_number(Draft *draft, uint32_t field)
{
    const Formula **number = &draft->launch.numbers[field];
    *number = draft->given->numbers[field];
    if (!*number && !follows_size(draft, field) && !is_long_loop(draft, field))
        *number = draft_host_field(draft, field)->value;
    if (*number) return;
    *number = by_purpose(draft, field);
    if (!follows_size(draft, field)) draft->guessed |= field_bit(field);
}

static bool formula_names_pitch(const Draft *draft, const Formula *formula)
{
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++)
        if (formula_uses(formula, draft_member(draft, i, "pitch"))) return true;
    return false;
}

// The host may compute a picture's own side from another's, which then stands for it.
static void take_host_relation(Draft *draft, uint32_t field)
{
    const Formula *related = formula_bind(draft_host_field(draft, field)->formula, draft->launch.numbers);
    if (!related || draft->given->numbers[field]) return;
    if (follows_size(draft, field) && formula_is_integer(related, NULL)) return;
    if (sketch_extents(draft->sketch) & field_bit(field) && formula_names_pitch(draft, related))
        return; // which follows from it
    draft->launch.numbers[field] = related;
    draft->guessed &= ~field_bit(field);
}

// Where one variable is passed as two sides, both are the first of the sides, so that there is always a w.
static void promote_shared_side(Draft *draft, uint32_t field)
{
    const Formula *same = draft_host_field(draft, field)->formula;
    FieldSet extents = sketch_extents(draft->sketch);
    if (!same || same->kind != FORMULA_FIELD || !(extents & field_bit(field))) return;
    // A side that only the grid uses has no purpose in the kernel.
    bool is_first = follows_size(draft, same->field)
                        ? draft->sketch->purposes[field] < draft->sketch->purposes[same->field]
                        : !(draft->sketch->forms.read & field_bit(same->field));
    if (is_first && draft->launch.numbers[field] && !draft->given->numbers[same->field] &&
        draft->launch.numbers[same->field] != draft->measures.sides[0])
        draft->launch.numbers[same->field] = draft->launch.numbers[field];
}

void infer_numbers(Draft *draft)
{
    const Kernel *kernel = draft->sketch->kernel;
    FieldSet counts = sketch_having(draft->sketch, PURPOSE_COUNT);
    for (int stage = 0; stage < 3;
         stage++) { // small numbers, the sides that may follow from them, and counts of it all
        for (uint32_t i = 0; i < kernel->field_count; i++)
            if (!kernel->fields[i].pointer && follows_size(draft, i) + ((counts & field_bit(i)) != 0) == stage)
                infer_number(draft, i);
        for (uint32_t i = 0; i < kernel->field_count && stage; i++) promote_shared_side(draft, i);
        for (uint32_t i = 0; i < kernel->field_count && stage; i++) take_host_relation(draft, i);
    }
}
