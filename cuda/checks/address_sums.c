// An address is unfolded back through its additions, and its multiplications by numbers that the launch fixes. Whatever
// cannot be unfolded, such as a loop's counter, a quotient or a loaded value, stays as an unknown. Sums are taken not
// to overflow, so they are fit to choose what to watch, and not to prove a mistake.
#include "cuda/checks/address_sums.h"

#include <string.h>

#include "cuda/checks/launch_memo.h"
#include "cuda/launch/textures.h"

enum { DEEPEST_UNFOLDING = 64, MOST_STORES_COMPARED = 64 };

typedef struct {
    const Launch *launch;
    LinearSum **known; // by register
    Texture textures[LIMIT_TEXTURES];
    uint32_t texture_count;
} Unfolder;

static LinearSum sum_of_unknown(uint32_t unknown)
{
    return (LinearSum){.count = 1, .terms = {{unknown, 1}}};
}

static int64_t multiply_add(int64_t a, int64_t b, int64_t c)
{
    return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)c);
}

// False where the terms are too many.
static bool add_scaled(LinearSum *sum, const LinearSum *more, int64_t factor)
{
    sum->start = multiply_add(more->start, factor, sum->start);
    for (const AddressTerm *term = more->terms; term < more->terms + more->count; term++) {
        uint32_t at = 0;
        while (at < sum->count && sum->terms[at].unknown != term->unknown) at++;
        if (at == SUM_MOST_TERMS) return false;
        if (at == sum->count) sum->terms[sum->count++] = (AddressTerm){term->unknown, 0};
        sum->terms[at].step = multiply_add(term->step, factor, sum->terms[at].step);
        if (!sum->terms[at].step) sum->terms[at] = sum->terms[--sum->count];
    }
    return true;
}

static LinearSum sum_of_special(const Launch *launch, Special special)
{
    const uint32_t extents[] = {launch->block.x, launch->block.y, launch->block.z,
                                launch->grid.x,  launch->grid.y,  launch->grid.z};
    if (special > SPECIAL_NCTAID_Z) return sum_of_unknown(special);
    uint32_t extent = extents[special / 6 * 3 + special % 3];
    if (special % 6 >= 3) return (LinearSum){.start = extent};
    return extent == 1 ? (LinearSum){0} : sum_of_unknown(special);
}

static PtxType signed_type(PtxType type)
{
    return type_bits(type) == 64 ? TYPE_S64 : type_bits(type) == 32 ? TYPE_S32 : TYPE_S16;
}

static bool read_argument(const Launch *launch, const Instruction *load, uint32_t reg, LinearSum *sum)
{
    const Kernel *kernel = launch->kernel;
    uint64_t address, size = ptx_types[load->type].size;
    uint32_t item = 0;
    if (load->space != SPACE_PARAM || !dataflow_fixed_address(kernel, load, &address)) return false;
    while (operand_item(load->operands, item)->index != reg) item++;
    uint64_t offset = address + item * size - kernel->variables[0].address, bits = 0;
    if (offset >= kernel->parameter_bytes || size > kernel->parameter_bytes - offset) return false;
    memcpy(&bits, launch->arguments + offset, size);
    sum->start = size == 4 ? (int32_t)bits : (int64_t)bits;
    return true;
}

static LinearSum unfold(Unfolder *unfolder, const Operand *operand, PtxType type, int depth);

static bool unfold_instruction(Unfolder *unfolder, const Instruction *at, int depth, LinearSum *sum)
{
    PtxType type = at->opcode == OPCODE_CVT ? at->source_type : at->type;
    if (type < TYPE_B8 || type > TYPE_S64 || type_is_float(at->type) || at->operands[0].items) return false;
    if (at->operand_count < 2 || at->operand_count > 4 || instruction_has_modifier(at, MOD_HI)) return false;
    LinearSum sources[3] = {0};
    for (uint32_t i = 1; i < at->operand_count; i++) {
        if (at->operands[i].items) return false;
        sources[i - 1] = unfold(unfolder, &at->operands[i], type, depth + 1);
    }
    const LinearSum *a = &sources[0], *b = &sources[1];
    switch (at->opcode) {
    case OPCODE_MOV:
    case OPCODE_CVT: return add_scaled(sum, a, 1);
    case OPCODE_NEG: return add_scaled(sum, a, -1);
    case OPCODE_NOT: return add_scaled(sum, a, -1) && add_scaled(sum, &(LinearSum){.start = 1}, -1);
    case OPCODE_ADD: return add_scaled(sum, a, 1) && add_scaled(sum, b, 1);
    case OPCODE_SUB: return add_scaled(sum, a, 1) && add_scaled(sum, b, -1);
    case OPCODE_OR: // how compilers add a channel's number to a multiple of 4
        return !b->count && (uint64_t)b->start < 16 && add_scaled(sum, a, 1) && add_scaled(sum, b, 1);
    case OPCODE_SHL: return !b->count && (uint64_t)b->start < 32 && add_scaled(sum, a, INT64_C(1) << b->start);
    case OPCODE_MUL:
    case OPCODE_MAD:
        if (a->count && b->count) return false;
        return add_scaled(sum, b->count ? b : a, b->count ? a->start : b->start) && add_scaled(sum, &sources[2], 1);
    default: return false;
    }
}

// A float that is an integer plus a constant, as in x + 0.5f. The constant is left out.
static bool unfold_coordinate(Unfolder *unfolder, const Operand *coordinate, int depth, LinearSum *sum)
{
    const Kernel *kernel = unfolder->launch->kernel;
    uint64_t bits;
    if (dataflow_constant(kernel, coordinate, TYPE_B32, &bits)) return true;
    const Instruction *writer = dataflow_writer(kernel, coordinate);
    if (writer && writer->opcode == OPCODE_ADD && writer->operands[2].kind == OPERAND_IMMEDIATE)
        writer = dataflow_writer(kernel, &writer->operands[1]);
    if (!writer || writer->opcode != OPCODE_CVT || !type_is_integer(writer->source_type)) return false;
    *sum = unfold(unfolder, &writer->operands[1], writer->source_type, depth + 1);
    return true;
}

// Where the texel lies, if it is inside.
static bool unfold_texel(Unfolder *unfolder, const Instruction *at, int depth, LinearSum *sum)
{
    LinearSum handle = unfold(unfolder, &at->operands[1], TYPE_B64, depth + 1);
    bool of_surface = texel_is_of_surface(at->texel), whole = of_surface || at->texel.kind == TEXEL_INDEX;
    const Texture *texture =
        texture_find(unfolder->textures, unfolder->texture_count, (uint64_t)handle.start, of_surface);
    if (handle.count || !texture || (!whole && texture->sampling.normalised)) return false;
    const uint64_t steps[] = {of_surface ? 1 : texture_texel_bytes(texture), texture->pitch,
                              texture->pitch * texture->extents[1]};
    sum->start = (int64_t)texture->address;
    for (uint32_t axis = 0; axis < TEXEL_AXES; axis++) {
        LinearSum along = {0};
        if (whole || (axis == 2 && geometry_has_layers(at->texel.geometry)))
            along = unfold(unfolder, &at->operands[2 + axis], TYPE_S32, depth + 1);
        else if (!unfold_coordinate(unfolder, &at->operands[2 + axis], depth, &along))
            return false;
        if (!add_scaled(sum, &along, (int64_t)steps[axis])) return false;
    }
    return true;
}

static LinearSum unfold(Unfolder *unfolder, const Operand *operand, PtxType type, int depth)
{
    const Launch *launch = unfolder->launch;
    uint64_t bits;
    if (operand->kind == OPERAND_SPECIAL) return sum_of_special(launch, operand->index);
    if (dataflow_constant(launch->kernel, operand, signed_type(type), &bits))
        return (LinearSum){.start = (int64_t)bits};
    uint32_t reg = operand->index;
    if (unfolder->known[reg]) return *unfolder->known[reg];
    const Instruction *writer = dataflow_writer(launch->kernel, operand);
    LinearSum sum = {0};
    bool unfolded = false;
    unfolder->known[reg] = g_new(LinearSum, 1);
    *unfolder->known[reg] = sum_of_unknown(SPECIAL_COUNT + reg);
    if (writer && writer->guard.kind == OPERAND_NONE && depth < DEEPEST_UNFOLDING) {
        if (writer->role == ROLE_LOAD) unfolded = read_argument(launch, writer, reg, &sum);
        if (writer->role == ROLE_COMPUTE)
            unfolded =
                (writer->opcode == OPCODE_TEXEL ? unfold_texel : unfold_instruction)(unfolder, writer, depth, &sum);
    }
    if (unfolded) *unfolder->known[reg] = sum;
    return *unfolder->known[reg];
}

static void unfolder_start(Unfolder *unfolder, const Launch *launch)
{
    unfolder->launch = launch;
    unfolder->known = g_new0(LinearSum *, launch->kernel->register_count + 1);
    unfolder->texture_count = launch_list_textures(launch, unfolder->textures);
}

static void unfolder_release(Unfolder *unfolder)
{
    for (uint32_t i = 0; i < unfolder->launch->kernel->register_count; i++) g_free(unfolder->known[i]);
    g_free(unfolder->known);
}

LinearSum linear_sum_of(const Launch *launch, const Operand *operand, PtxType type)
{
    Unfolder unfolder;
    unfolder_start(&unfolder, launch);
    LinearSum sum = unfold(&unfolder, operand, type, 0);
    unfolder_release(&unfolder);
    return sum;
}

uint32_t parameter_buffers(const Launch *launch, const Parameter *parameter)
{
    uint32_t buffers = 0;
    for (uint32_t at = 0; at + sizeof(uint64_t) <= parameter->size; at += sizeof(uint64_t)) {
        uint64_t address;
        memcpy(&address, launch->arguments + parameter->offset + at, sizeof address);
        uint32_t buffer = launch_buffer_at(launch, address);
        if (buffer != NO_BUFFER) buffers |= 1U << buffer;
    }
    return buffers;
}

static uint32_t buffers_of_origins(const Launch *launch, uint64_t origins)
{
    uint32_t buffers = 0;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++)
        if (origins & ORIGIN_PARAMETER(i)) buffers |= parameter_buffers(launch, &launch->kernel->parameters[i]);
    return buffers;
}

static GArray *find_sums(const Launch *launch)
{
    const Kernel *kernel = launch->kernel;
    GArray *sums = g_array_sized_new(FALSE, FALSE, sizeof(AddressSum), 16);
    uint64_t *origins = origins_find(kernel);
    Unfolder unfolder;
    unfolder_start(&unfolder, launch);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        if (!instruction_is_access(at) || at->space > SPACE_GLOBAL || at->base.kind != OPERAND_REGISTER) continue;
        AddressSum access = {.instruction = i, .role = at->role, .origins = origins[at->base.index]};
        access.sum = unfold(&unfolder, &at->base, TYPE_S64, 0);
        uint64_t address = (uint64_t)access.sum.start + at->offset;
        access.buffer = launch_buffer_at(launch, address);
        access.sum.start = window_offset(address);
        access.buffers = access.buffer == NO_BUFFER ? buffers_of_origins(launch, access.origins) : 1U << access.buffer;
        if (access.buffers) g_array_append_val(sums, access);
    }
    unfolder_release(&unfolder);
    g_free(origins);
    return sums;
}

GArray *address_sums_find(const Launch *launch)
{
    static GPrivate latest = LAUNCH_MEMO_INIT;
    return launch_memo_get(&latest, launch, find_sums);
}

int64_t address_sum_step(const AddressSum *access, uint32_t unknown)
{
    for (uint32_t i = 0; i < access->sum.count; i++)
        if (access->sum.terms[i].unknown == unknown) return access->sum.terms[i].step;
    return 0;
}

static bool is_same_move(const Shape *a, int64_t in_a, const Shape *b, int64_t in_b)
{
    int64_t pitch_a = (int64_t)shape_pitch(a), pitch_b = (int64_t)shape_pitch(b);
    if (in_a % pitch_a == 0 && in_b % pitch_b == 0) return in_a / pitch_a == in_b / pitch_b;
    return (uint64_t)in_a * shape_pixel_step(b) == (uint64_t)in_b * shape_pixel_step(a);
}

bool address_sums_step_alike(const Launch *launch, const AddressSum *a, const AddressSum *b)
{
    if (a->buffer == NO_BUFFER || b->buffer == NO_BUFFER || a->sum.count != b->sum.count) return false;
    const Shape *of_a = &launch->buffers[a->buffer].shape, *of_b = &launch->buffers[b->buffer].shape;
    for (const AddressTerm *term = a->sum.terms; term < a->sum.terms + a->sum.count; term++)
        if (!is_same_move(of_a, term->step, of_b, address_sum_step(b, term->unknown))) return false;
    return true;
}

static int64_t first_column(const Launch *launch, const AddressSum *access)
{
    const Shape *shape = &launch->buffers[access->buffer].shape;
    int64_t pitch = (int64_t)shape_pitch(shape);
    return (access->sum.start % pitch + pitch) % pitch / (int64_t)shape_pixel_step(shape);
}

bool address_sum_follows_a_store(const Launch *launch, const GArray *sums, const AddressSum *load)
{
    uint32_t compared = 0;
    for (const AddressSum *store = sums_begin(sums); store < sums_end(sums); store++) {
        if (store->role != ROLE_STORE) continue;
        if (address_sums_step_alike(launch, load, store) && first_column(launch, load) == first_column(launch, store))
            return true;
        if (++compared == MOST_STORES_COMPARED) break;
    }
    return false;
}
