#include "cuda/infer/pitches.h"

#include "cuda/infer/names.h"
#include "cuda/infer/pointee.h"

enum { SAMPLE_STRIDE = 720720 }; // whatever the kernel divides it by leaves nothing over

// The pointer whose buffer a stride is taken from, or NO_FIELD.
static uint32_t stride_owner(const KernelSketch *sketch, uint32_t field)
{
    const Kernel *kernel = sketch->kernel;
    const char *name = kernel->fields[field].name;
    FieldSet users = sketch->rows_of[field];
    uint32_t sibling = sibling_pointer(kernel, field), input = sketch->main.input, output = sketch->main.output;
    if (sibling != NO_FIELD) return sibling;
    if (field_set_size(users) == 1) return field_set_first(users);
    if (name_has(name, OUTPUT_WORDS) || input == NO_FIELD) return output;
    if (name_has(name, "input src source")) return input;
    if (field && kernel->fields[field - 1].pointer && (!users || users & field_bit(field - 1))) return field - 1;
    if (name_has(name, INPUT_WORDS " " COLOUR_WORDS) || output == NO_FIELD) return input;
    return !users || users & field_bit(output) ? output : field_set_first(users);
}

// What the least index that it multiplies is multiplied by besides: 4 for one in floats, 4*c for one in pixels.
static const Formula *observed_unit(const KernelSketch *sketch, uint32_t field, uint32_t pointer)
{
    const GArray *atoms = sketch->forms.atoms;
    const Formula *least = NULL, *sample = formula_integer(SAMPLE_STRIDE);
    int64_t least_bytes = INT64_MAX;
    EACH_ADDRESS (address, &sketch->forms)
        EACH_TERM (term, &address->offset) {
            const Formula *bytes = formula_integer(ABS(term->coefficient)), *channels = formula_integer(1);
            FieldSet fields = 0;
            EACH_ATOM (number, term) {
                const Atom *atom = atom_at(atoms, *number);
                if (atom_moves(atom)) continue;
                fields |= atom->makeup.fields;
                if (atom->makeup.fields & field_bit(field))
                    bytes = formula_multiply(bytes, formula_replace(atom->formula, formula_field(field), sample));
                else if (atom->makeup.fields & sketch_having(sketch, PURPOSE_CHANNELS))
                    channels = formula_multiply(channels, atom->formula);
            }
            int64_t value;
            if (address->pointer != pointer || !(fields & field_bit(field)) || !formula_is_integer(bytes, &value) ||
                value < SAMPLE_STRIDE || value >= least_bytes)
                continue;
            least_bytes = value;
            least = formula_multiply(formula_integer(value / SAMPLE_STRIDE), channels);
        }
    return least;
}

// `size_t pitch` is what cudaMallocPitch gives, in bytes, so that taking it for elements shows as the mistake it is.
const Formula *stride_unit(const KernelSketch *sketch, uint32_t field)
{
    const Parameter *stride = &sketch->kernel->fields[field];
    const Formula *unit = observed_unit(sketch, field, stride_owner(sketch, field));
    return !unit || name_says_bytes(stride->name, stride->size) ? formula_integer(1) : unit;
}

static uint32_t buffer_of_stride(const Draft *draft, uint32_t field)
{
    uint32_t owner = stride_owner(draft->sketch, field);
    return owner == NO_FIELD ? NO_BUFFER : draft->launch.passed[owner];
}

static bool steps_over_rows(const KernelSketch *sketch, uint32_t field)
{
    Purpose along = sketch->along[field];
    return along != PURPOSE_DEPTH && along != PURPOSE_CHANNELS && along != PURPOSE_FEW;
}

const Formula *stride_formula(const Draft *draft, uint32_t field)
{
    const KernelSketch *sketch = draft->sketch;
    uint32_t buffer = buffer_of_stride(draft, field);
    if (buffer == NO_BUFFER) return formula_integer(1);
    if (sketch->innermost & field_bit(field)) return formula_integer(1);
    const Formula *bytes = draft_member(draft, buffer, "pitch");
    if (!steps_over_rows(sketch, field)) bytes = formula_multiply(bytes, draft_member(draft, buffer, "h"));
    if (sketch->along[field] == PURPOSE_DEPTH && draft->launch.buffers[buffer].has_planes)
        bytes = formula_multiply(bytes, draft_member(draft, buffer, "c"));
    const Formula *unit = stride_unit(sketch, field);
    EACH_FIELD (channels, sketch_having(sketch, PURPOSE_CHANNELS))
        unit = formula_replace(unit, formula_field(channels), draft->measures.channels);
    return formula_divide(bytes, unit);
}

// The strides that stand for a buffer's pitch.
static FieldSet row_strides(const Draft *draft)
{
    FieldSet strides = 0;
    EACH_FIELD (field, sketch_having(draft->sketch, PURPOSE_STRIDE) & ~draft->sketch->innermost)
        if (steps_over_rows(draft->sketch, field) && buffer_of_stride(draft, field) != NO_BUFFER)
            strides |= field_bit(field);
    return strides;
}

static uint32_t buffers_of_stride(const Draft *draft, uint32_t field)
{
    uint32_t buffers = 1U << buffer_of_stride(draft, field);
    EACH_FIELD (pointer, draft->sketch->rows_of[field])
        if (draft->launch.passed[pointer] != NO_BUFFER) buffers |= 1U << draft->launch.passed[pointer];
    return buffers;
}

static bool is_pitch(const Draft *draft, uint32_t field)
{
    const Formula *number = draft->launch.numbers[field];
    return draft->given->has_arguments ||
           (number && formula_uses(number, draft_member(draft, buffer_of_stride(draft, field), "pitch")));
}

uint32_t pitched_buffers(const Draft *draft)
{
    uint32_t buffers = 0;
    EACH_FIELD (field, row_strides(draft))
        if (is_pitch(draft, field)) buffers |= buffers_of_stride(draft, field);
    return buffers;
}

uint64_t trial_row_step(const Draft *draft, const Launch *trial, uint32_t buffer)
{
    uint32_t pointer = draft->launch.buffers[buffer].pointer;
    EACH_FIELD (field, row_strides(draft)) {
        if (!(draft->sketch->rows_of[field] & field_bit(pointer))) continue;
        int64_t unit = draft_value(draft, trial, observed_unit(draft->sketch, field, pointer));
        return (uint64_t)MAX(launch_field_value(trial, field) * unit, 0);
    }
    return 0;
}

static int64_t row_bytes(const Draft *draft, uint32_t index)
{
    const InferredBuffer *buffer = &draft->launch.buffers[index];
    return draft_value(draft, NULL, buffer->size[0]) * inferred_pixel_step(buffer);
}

// Rows are padded to a multiple of 512 bytes, which a unit must divide; and buffers that share a pitch must get the
// same.
static bool can_pad(const Draft *draft, uint32_t field)
{
    int64_t unit;
    if (!formula_is_integer(stride_unit(draft->sketch, field), &unit) || unit & (unit - 1)) return false;
    uint32_t owner = buffer_of_stride(draft, field), others = buffers_of_stride(draft, field);
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++)
        if (others >> i & 1 && row_bytes(draft, i) != row_bytes(draft, owner)) return false;
    return true;
}

// A kernel may be passed a stride that it has no use for, with a buffer that the host has packed.
static bool is_packed_by_host(const Draft *draft, uint32_t field)
{
    const HostField *host = draft_host_field(draft, stride_owner(draft->sketch, field));
    return !(draft->sketch->forms.read & field_bit(field)) && host->bytes && !host->pitched &&
           !formula_uses(host->bytes, formula_field(field));
}

void pad_buffers(Draft *draft)
{
    uint32_t padded = 0, packed = 0;
    uint32_t ignored = 0; // their own pitch goes unused, and must differ from the one that they are given instead
    EACH_FIELD (field, row_strides(draft) & ~draft->sketch->forms.read) ignored |= 1U << buffer_of_stride(draft, field);
    EACH_FIELD (field, row_strides(draft)) {
        uint32_t buffers = buffers_of_stride(draft, field),
                 misled = draft->sketch->forms.read & field_bit(field) ? buffers & ignored : 0;
        *(is_pitch(draft, field) && can_pad(draft, field) && !misled && !is_packed_by_host(draft, field) ? &padded
                                                                                                         : &packed) |=
            buffers & ~misled;
    }
    for (uint32_t i = 0; i < draft->launch.buffer_count; i++) {
        draft->launch.buffers[i].trial_pitch = 0;
        draft->launch.buffers[i].is_padded = !draft->given->has_arguments && (padded & ~packed) >> i & 1;
    }
}
