#include "cuda/infer/doubts.h"

#include "cuda/infer/address_levels.h"
#include "cuda/infer/formats.h"
#include "cuda/infer/launch_search.h"
#include "cuda/infer/names.h"
#include "cuda/infer/pitches.h"
#include "cuda/infer/texture_views.h"
#include "cuda/ir/kernel_info.h"

enum { MOST_UNNAMED_SIDES = 3 }; // as a product has

static void note_picture(Draft *draft, GArray *assumptions)
{
    const GivenLaunch *given = draft->given;
    const InferredBuffer *buffer = &draft->launch.buffers[draft->picture];
    bool is_filled = draft->picture == BUFFER_IN || buffer->fill == INFERRED_IMAGE;
    if (buffer->pointer == NO_FIELD || channels_are_settled(draft, draft->picture)) return;
    if (given->is_stated) {
        draft->launch.premises.assumed_channels = true;
        assumptions_add(assumptions, (Assumption){ASSUMED_CHANNELS, .buffer = draft->picture});
        return;
    }
    bool could_be_colour = given->has_picture || buffer->format.type == ELEMENT_U8;
    if (is_filled && !given->buffers[draft->picture].has_fill && could_be_colour && given->picture.channels > 2 &&
        buffer->format.channels == 1 && !buffer->is_table)
        assumptions_add(assumptions, (Assumption){ASSUMED_GREY, .buffer = draft->picture});
}

static void note_buffers(const Draft *draft, GArray *assumptions)
{
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++) {
        const InferredBuffer *buffer = &draft->launch.buffers[i];
        if (buffer->is_padded && !draft->given->has_pitch)
            assumptions_add(assumptions, (Assumption){ASSUMED_PADDING, .buffer = i});
        if (draft->allocated >> i & 1) assumptions_add(assumptions, (Assumption){ASSUMED_ALLOCATION, .buffer = i});
        TexelAccess use = buffer_texel_use(draft, i);
        if (texel_is_fetched(use) && use.kind != TEXEL_INDEX)
            assumptions_add(assumptions, (Assumption){ASSUMED_SAMPLING, .buffer = i});
        if (draft->given->buffers[i].has_fill || i <= BUFFER_OUT) continue;
        if (buffer->fill == INFERRED_AVERAGE || buffer->fill == INFERRED_ONES)
            assumptions_add(assumptions, (Assumption){ASSUMED_BOX_FILTER, .buffer = i});
        else if (buffer->fill == INFERRED_IMAGE)
            assumptions_add(assumptions, (Assumption){ASSUMED_COPY_OF_IMAGE, .buffer = i});
    }
}

// As r in c*h*r*w*r: a factor of the sides, which was taken for one more.
static bool has_repeated_side(const KernelSketch *sketch)
{
    EACH_LIMIT (limit, &sketch->forms)
        EACH_TERM (term, &limit->bound)
            for (uint32_t i = 1; i < MONOMIAL_MOST_ATOMS && term->atoms[i] && term->atoms[2]; i++)
                if (term->atoms[i] == term->atoms[i - 1] && !sketch->is_square &&
                    atom_at(sketch->forms.atoms, term->atoms[i])->makeup.fields & sketch->unnamed &
                        sketch_having(sketch, PURPOSE_DEPTH))
                    return true;
    return false;
}

// Whether findings about where accesses go would rest on numbers that were made up.
static bool numbers_are_in_doubt(const Draft *draft, double misfit)
{
    const KernelSketch *sketch = draft->sketch;
    if (has_repeated_side(sketch) && !draft->given->has_arguments) return true;
    if (misfit_is_poor(misfit) && !draft->given->has_arguments &&
        field_set_size(sketch->unnamed & sketch->indexing) > MOST_UNNAMED_SIDES)
        return true;
    FieldSet steering = draft->guessed & sketch->indexing;
    FieldSet loose = sketch_having(sketch, PURPOSE_FEW) | sketch_fields(sketch, PURPOSE_STEP, PURPOSE_OFFSET);
    return steering & (sketch_having(sketch, PURPOSE_UNKNOWN) | sketch_having(sketch, PURPOSE_PAD)) ||
           (steering & loose && misfit_is_poor(misfit));
}

// Whether its data bounds a loop, as a sparse matrix's row starts do.
static bool lists_offsets(const KernelSketch *sketch, uint32_t pointer)
{
    EACH_LIMIT (limit, &sketch->forms) {
        Makeup makeup = polynomial_makeup(sketch->forms.atoms, &limit->moving);
        if (makeup.moves & MOVES_WITH_TURN && makeup.fields & field_bit(pointer)) return true;
    }
    return false;
}

// A picture's bytes take every value in earnest, where labels or text might not. A constant table may be a palette.
static bool is_indexed_by_pixels(const KernelSketch *sketch, const AddressForm *address)
{
    if (!address->variable || address->variable->space != SPACE_SHARED) return false;
    FieldSet sources = polynomial_makeup(sketch->forms.atoms, &address->offset).fields;
    EACH_FIELD (source, sources) {
        const Parameter *field = &sketch->kernel->fields[source];
        if (!field->pointer || field->scalar != TYPE_U8 || name_has(field->name, LABEL_WORDS " " MASK_WORDS) ||
            !name_has(field->name, PICTURE_WORDS " gray grey " COLOUR_WORDS))
            return false;
    }
    return sources;
}

static void note_premises(Draft *draft, double misfit)
{
    const KernelSketch *sketch = draft->sketch;
    KernelPremises *premises = &draft->launch.premises;
    const InferredBuffer *out = &draft->launch.buffers[BUFFER_OUT];
    premises->guessed_numbers = numbers_are_in_doubt(draft, misfit);
    premises->guessed_shapes = draft->is_unmeasured && !draft->given->is_tied;
    EACH_ADDRESS (address, &sketch->forms) {
        if (!(polynomial_makeup(sketch->forms.atoms, &address->offset).moves & MOVES_WITH_DATA)) continue;
        uint32_t buffer = address->pointer == NO_FIELD ? NO_BUFFER : draft->launch.passed[address->pointer];
        if (buffer == NO_BUFFER ? !is_indexed_by_pixels(sketch, address) : !draft->given->buffers[buffer].has_size)
            premises->gathered |= 1U << buffer;
        // A list of offsets may have an entry more than there are threads.
        EACH_FIELD (source, polynomial_makeup(sketch->forms.atoms, &address->offset).fields) {
            uint32_t list = draft->launch.passed[source];
            if (list != NO_BUFFER && !draft->given->buffers[list].has_size && lists_offsets(sketch, source))
                premises->gathered |= 1U << list;
        }
    }
    const Parameter *fields = sketch->kernel->fields;
    premises->keeps_values =
        out->pointer != NO_FIELD && (out->fill == INFERRED_IMAGE || draft->has_ghost_cells ||
                                     (fields[out->pointer].pointee_bytes && fields[out->pointer].scalar == TYPE_NONE) ||
                                     draft_host_field(draft, out->pointer)->contents == HOST_CONTENTS_SET);
    premises->has_no_rows = sketch_extents(sketch) && sketch_extents(sketch) == sketch_having(sketch, PURPOSE_COUNT) &&
                            !draft->given->has_arguments;
}

void note_doubts(Draft *draft, double misfit, GArray *assumptions)
{
    const Kernel *kernel = draft->given->kernel;
    note_picture(draft, assumptions);
    if (!draft->given->is_stated) note_premises(draft, misfit);
    FieldSet worth_naming = draft->guessed & draft->sketch->forms.read;
    if (worth_naming) assumptions_add(assumptions, (Assumption){ASSUMED_NUMBERS, .fields = worth_naming});
    EACH_FIELD (field, worth_naming)
        if (name_has(kernel->fields[field].name, ANGLE_WORDS)) draft->launch.angles |= field_bit(field);
    if (draft->given->is_stated) draft->launch.premises.assumed_block = !draft->given->block.x;
    if (draft->launch.premises.assumed_block && kernel_has_own_block(kernel))
        assumptions_add(assumptions, (Assumption){.kind = ASSUMED_BLOCK});
    note_buffers(draft, assumptions);
}

static bool is_filled(const Launch *launch, uint32_t variable)
{
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable == variable) return true;
    return false;
}

void note_empty_variables(const Launch *launch, GArray *assumptions)
{
    for (uint32_t i = 0; i < launch->kernel->variable_count; i++) {
        const Variable *variable = &launch->kernel->variables[i];
        if (variable->dynamic && !launch->shared_bytes)
            assumptions_add(assumptions, (Assumption){ASSUMED_NO_SHARED_MEMORY, .variable = i});
        if (variable->space == SPACE_CONST && !variable->initial_size && !is_filled(launch, i) &&
            kernel_names(launch->kernel, variable))
            assumptions_add(assumptions, (Assumption){ASSUMED_ZERO_CONSTANT, .variable = i});
    }
}
