// The instructions are read once, in the order of the text, and each register holds the polynomial last written to it.
// At a loop's head, a register that the loop changes gains an unknown. At its end the unknown turns out to be the
// loop's turn times a step, or nothing, and is replaced in all that the loop has made.
#include "cuda/infer/index_forms.h"

#include "cuda/infer/symbolic.h"
#include "cuda/ir/address.h"
#include "cuda/ir/dataflow.h"

enum { MOST_READ_INSTRUCTIONS = 1 << 15, MOST_ADDRESSES = 2048, MOST_CARRIED = 64, DEEPEST_LOOP = 16 };

typedef struct {
    uint32_t start, end;                             // its first instruction, and the last branch back to that
    uint32_t first_atom, first_address, first_limit; // that it made
    uint32_t carried_count;
    struct {
        uint32_t reg, atom;
        Polynomial *at_head;
    } carried[MOST_CARRIED];
} OpenLoop;

typedef struct {
    IndexForms forms;
    const Kernel *kernel;
    BlockSideFields block_sides;
    Polynomial **registers;
    GHashTable *locals; // by address: arguments of calls, and variables of a debug build
    Makeup in_tables;   // of all that has been stored in local arrays and in variables that have initial values
    OpenLoop loops[DEEPEST_LOOP];
    uint32_t depth;
} FormReader;

static Makeup with_makeup_of(const FormReader *reader, Makeup makeup, const Polynomial *more)
{
    Makeup own = polynomial_makeup(reader->forms.atoms, more);
    return (Makeup){makeup.fields | own.fields, makeup.moves | own.moves};
}

static Polynomial value_of(FormReader *reader, const Operand *operand, PtxType type)
{
    if (operand->kind == OPERAND_REGISTER && reader->registers[operand->index])
        return *reader->registers[operand->index];
    if (operand->kind == OPERAND_SPECIAL && operand->index <= SPECIAL_NCTAID_Z)
        return polynomial_atom(atom_of_special(operand->index));
    if (operand->kind == OPERAND_NONE) return (Polynomial){0};
    if (operand->kind == OPERAND_IMMEDIATE) {
        if (type_is_float(operand->type)) return symbolic_unknown(&reader->forms, (Makeup){0});
        return polynomial_constant(type_bits(type) == 32 ? (int32_t)operand->bits : (int64_t)operand->bits);
    }
    Makeup makeup = {.moves = operand->items ? 0 : MOVES_WITH_THREAD};
    for (uint32_t i = 0; operand->items && i < operand->index; i++) {
        const Polynomial *item =
            operand->items[i].kind == OPERAND_REGISTER ? reader->registers[operand->items[i].index] : NULL;
        if (item) makeup = with_makeup_of(reader, makeup, item);
    }
    return symbolic_unknown(&reader->forms, makeup);
}

static void assign(FormReader *reader, const Operand *target, const Polynomial *value)
{
    if (target->kind != OPERAND_REGISTER) return;
    Polynomial **held = &reader->registers[target->index];
    if (!*held) *held = g_new(Polynomial, 1);
    **held = *value;
}

static void read_computation(FormReader *reader, const Instruction *at)
{
    Polynomial sources[SYMBOLIC_SOURCES] = {0};
    Makeup all = {0};
    for (uint32_t i = 1; i < at->operand_count; i++) {
        bool is_wide_sum = i == 3 && instruction_has_modifier(at, MOD_WIDE);
        Polynomial source = value_of(reader, &at->operands[i], is_wide_sum ? TYPE_S64 : at->type);
        Makeup own = polynomial_makeup(reader->forms.atoms, &source);
        all = (Makeup){all.fields | own.fields, all.moves | own.moves};
        if (at->opcode == OPCODE_TEXEL && i > 1 && geometry_axes(at->texel.geometry) > 1)
            reader->forms.texel_moves[i - 2] |= own.moves;
        if (i <= SYMBOLIC_SOURCES) sources[i - 1] = source;
    }
    bool is_plain = at->role == ROLE_COMPUTE && at->operands->kind != OPERAND_VECTOR;
    Polynomial result =
        is_plain ? symbolic_compute(&reader->forms, at, sources, all) : symbolic_unknown(&reader->forms, all);
    if (at->opcode == OPCODE_TEXEL) polynomial_add(&result, &sources[0], 1); // it lies somewhere behind its handle
    for (uint32_t i = 0; i < operand_item_count(at->operands); i++)
        assign(reader, operand_item(at->operands, i), &result);
}

// Takes the pointer, or the variable's address, out of the offset.
static void find_target(const FormReader *reader, AddressForm *address)
{
    const Kernel *kernel = reader->kernel;
    EACH_TERM (term, &address->offset) {
        const Atom *atom = atom_at(reader->forms.atoms, term->atoms[0]);
        if (term->atoms[1] || atom->kind != ATOM_FIELD || !kernel->fields[atom->index].pointer) continue;
        address->pointer = atom->index;
        polynomial_add_term(&address->offset, (Monomial){-term->coefficient, {term->atoms[0]}});
        return;
    }
    address->variable = small_variable_at(kernel, (uint32_t)polynomial_constant_term(&address->offset));
    if (!address->variable) return;
    polynomial_add_term(&address->offset, (Monomial){.coefficient = -(int64_t)address->variable->address});
}

static uint32_t atom_for_field(const FormReader *reader, uint32_t field)
{
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (reader->block_sides.along[axis] & field_bit(field)) return atom_of_special(SPECIAL_NTID_X + axis);
    return atom_of_field(field);
}

static Polynomial loaded_field(FormReader *reader, uint64_t offset, uint64_t size)
{
    Makeup makeup = {0};
    for (uint32_t i = 0; i < MIN(reader->kernel->field_count, MOST_FOLLOWED_FIELDS); i++) {
        const Parameter *field = &reader->kernel->fields[i];
        if (field->offset >= offset + size || offset >= field->offset + field->size) continue;
        reader->forms.read |= field_bit(i);
        if (field->offset == offset && field->size >= size) return polynomial_atom(atom_for_field(reader, i));
        makeup.fields |= field_bit(i);
    }
    return symbolic_unknown(&reader->forms, makeup);
}

static void *local_key(const AddressForm *address, uint64_t offset)
{
    return GSIZE_TO_POINTER(address->variable->address + offset); // NOLINT(performance-no-int-to-ptr): only a key
}

// Its contents are the kernel's own, as a table of offsets or that of sinf() is, and not data that was made up.
static bool is_own_table(const FormReader *reader, const AddressForm *address)
{
    const Kernel *kernel = reader->kernel;
    if (address->variable) return address->variable->space == SPACE_LOCAL || address->variable->initial_size;
    if (address->instruction->space != SPACE_GLOBAL) return address->instruction->space == SPACE_LOCAL;
    // Made from no pointer argument, it is in one of the __device__ variables.
    Makeup makeup = polynomial_makeup(reader->forms.atoms, &address->offset);
    bool is_own = address->pointer == NO_FIELD && !(makeup.moves & MOVES_WITH_DATA);
    EACH_FIELD (field, makeup.fields) is_own &= !kernel->fields[field].pointer;
    for (const Variable *at = kernel->variables; is_own && at < kernel->variables + kernel->variable_count; at++)
        is_own = at->space != SPACE_GLOBAL || at->initial_size;
    return is_own;
}

static Makeup loaded_makeup(const FormReader *reader, const AddressForm *address)
{
    return is_own_table(reader, address) ? with_makeup_of(reader, reader->in_tables, &address->offset)
                                         : (Makeup){field_bit(address->pointer), MOVES_WITH_DATA};
}

static void move_item(FormReader *reader, const AddressForm *address, uint32_t item)
{
    const Instruction *at = address->instruction;
    const Operand *operand = operand_item(at->operands, item);
    int64_t start;
    bool is_fixed = address->variable && polynomial_is_constant(&address->offset, &start);
    uint64_t size = ptx_types[at->type].size, offset = is_fixed ? (uint64_t)start + item * size : 0;
    bool is_local = is_fixed && address->variable->space == SPACE_LOCAL;
    if (at->role == ROLE_STORE) {
        if (!is_own_table(reader, address)) return;
        Polynomial value = value_of(reader, operand, at->type);
        reader->in_tables = with_makeup_of(reader, reader->in_tables, &value);
        if (is_local) g_hash_table_insert(reader->locals, local_key(address, offset), g_memdup2(&value, sizeof value));
        return;
    }
    const Polynomial *stored = is_local ? g_hash_table_lookup(reader->locals, local_key(address, offset)) : NULL;
    Polynomial value = stored ? *stored
                       : is_fixed && address->variable->space == SPACE_PARAM
                           ? loaded_field(reader, offset, size)
                           : symbolic_unknown(&reader->forms, loaded_makeup(reader, address));
    assign(reader, operand, &value);
}

static void read_access(FormReader *reader, const Instruction *at)
{
    AddressForm address = {at, NO_FIELD, .offset = value_of(reader, &at->base, TYPE_S64)};
    polynomial_add_term(&address.offset, (Monomial){.coefficient = (int64_t)at->offset});
    find_target(reader, &address);
    for (uint32_t i = 0; i < operand_item_count(at->operands); i++) move_item(reader, &address, i);
    Space space = address.variable ? address.variable->space : SPACE_GLOBAL;
    if (space != SPACE_PARAM && space != SPACE_LOCAL && reader->forms.addresses->len < MOST_ADDRESSES)
        g_array_append_val(reader->forms.addresses, address);
}

static void carry(FormReader *reader, OpenLoop *loop, const Operand *target)
{
    Polynomial *value = target->kind == OPERAND_REGISTER ? reader->registers[target->index] : NULL;
    if (!value || loop->carried_count == MOST_CARRIED || type_is_float(reader->kernel->registers[target->index]))
        return;
    for (uint32_t i = 0; i < loop->carried_count; i++)
        if (loop->carried[i].reg == target->index) return;
    uint32_t atom = atoms_add(reader->forms.atoms, (Atom){ATOM_OPAQUE, .makeup.moves = MOVES_WITH_TURN});
    if (!polynomial_add_term(value, (Monomial){1, {atom}})) return;
    loop->carried[loop->carried_count].reg = target->index;
    loop->carried[loop->carried_count].atom = atom;
    loop->carried[loop->carried_count++].at_head = g_memdup2(value, sizeof *value);
}

static void open_loop(FormReader *reader, uint32_t start, uint32_t end)
{
    if (reader->depth == DEEPEST_LOOP) return;
    const IndexForms *forms = &reader->forms;
    OpenLoop *loop = &reader->loops[reader->depth++];
    *loop = (OpenLoop){start, end, forms->atoms->len, forms->addresses->len, forms->limits->len, .carried_count = 0};
    for (uint32_t i = start; i <= end; i++) {
        const Operand *result = instruction_result(&reader->kernel->instructions[i]);
        if (result) carry(reader, loop, result);
    }
}

static void replace_in_loop(FormReader *reader, const OpenLoop *loop, uint32_t atom, const Polynomial *by)
{
    IndexForms *forms = &reader->forms;
    for (uint32_t i = loop->first_address; i < forms->addresses->len; i++)
        polynomial_substitute(&g_array_index(forms->addresses, AddressForm, i).offset, atom, by);
    for (uint32_t i = loop->first_limit; i < forms->limits->len; i++)
        polynomial_substitute(&g_array_index(forms->limits, LimitForm, i).moving, atom, by);
    for (uint32_t i = loop->first_atom; i < forms->atoms->len; i++)
        if (atom_at(forms->atoms, i)->dividend) polynomial_substitute(atom_at(forms->atoms, i)->dividend, atom, by);
    for (uint32_t i = loop->start; i <= loop->end; i++) {
        const Operand *result = instruction_result(&reader->kernel->instructions[i]);
        if (result && result->kind == OPERAND_REGISTER && reader->registers[result->index])
            polynomial_substitute(reader->registers[result->index], atom, by);
    }
}

static void close_loop(FormReader *reader)
{
    OpenLoop *loop = &reader->loops[--reader->depth];
    GArray *atoms = reader->forms.atoms;
    const Polynomial turn = polynomial_atom(atoms_add(atoms, (Atom){ATOM_TURN, .makeup.moves = MOVES_WITH_TURN}));
    Polynomial *gains = g_new0(Polynomial, loop->carried_count + 1);
    uint64_t known = 0;
    for (uint32_t i = 0; i < loop->carried_count; i++) {
        Polynomial step = *reader->registers[loop->carried[i].reg];
        if (polynomial_add(&step, loop->carried[i].at_head, -1) && !polynomial_makeup(atoms, &step).moves &&
            polynomial_add_product(&gains[i], &step, &turn, 1))
            known |= UINT64_C(1) << i;
        g_free(loop->carried[i].at_head);
    }
    for (uint32_t i = 0; i < loop->carried_count; i++)
        if (known >> i & 1) replace_in_loop(reader, loop, loop->carried[i].atom, &gains[i]);
    g_free(gains);
}

static void read_instructions(FormReader *reader)
{
    const Kernel *kernel = reader->kernel;
    uint32_t count = MIN(kernel->instruction_count, MOST_READ_INSTRUCTIONS), *loop_ends = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if (kernel->instructions[i].role == ROLE_BRANCH && kernel->instructions[i].target < i)
            loop_ends[kernel->instructions[i].target] = i;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *at = &kernel->instructions[i];
        if (loop_ends[i]) open_loop(reader, i, loop_ends[i]);
        if (instruction_is_access(at))
            read_access(reader, at);
        else if (instruction_result(at))
            read_computation(reader, at);
        while (reader->depth && reader->loops[reader->depth - 1].end <= i) close_loop(reader);
    }
    g_free(loop_ends);
}

uint32_t index_runner(const GArray *atoms, const Polynomial *moving)
{
    static const int ranks[] = {[ATOM_BLOCK] = 6, [ATOM_REMAINDER] = 4, [ATOM_QUOTIENT] = 4,
                                [ATOM_TURN] = 3,  [ATOM_OPAQUE] = 2,    [ATOM_THREAD] = 1};
    uint32_t best = 0;
    int best_rank = 0;
    EACH_TERM (term, moving)
        EACH_ATOM (number, term) {
            const Atom *atom = atom_at(atoms, *number);
            int rank = ranks[atom->kind];
            if (atom->kind != ATOM_BLOCK && atom->makeup.moves & MOVES_WITH_ANY_BLOCK)
                rank = 5;
            else if (rank == 4 && !(atom->makeup.moves & MOVES_WITH_TURN))
                rank = 1; // a thread's place in a tile
            if (rank < best_rank || (rank == best_rank && *number > best)) continue;
            best = *number;
            best_rank = rank;
        }
    return best_rank ? best : 0;
}

// Until now `moving` has held the difference of the two sides.
static void divide_limit(const GArray *atoms, LimitForm *limit)
{
    const Polynomial moving = polynomial_part(atoms, &limit->moving, true),
                     rest = polynomial_part(atoms, &limit->moving, false),
                     step = polynomial_coefficient(&moving, index_runner(atoms, &moving));
    int64_t sign = step.count && step.terms[0].coefficient < 0 ? -1 : 1;
    *limit = (LimitForm){0};
    polynomial_add(&limit->moving, &moving, sign);
    polynomial_add(&limit->bound, &rest, -sign);
    polynomial_add_term(&limit->bound, (Monomial){.coefficient = sign < 0}); // x > b is the opposite of x < b + 1
}

IndexForms index_forms_find(const Kernel *kernel, BlockSideFields block_sides)
{
    FormReader *reader = g_new0(FormReader, 1);
    reader->forms = (IndexForms){kernel, atoms_new(kernel), g_array_new(FALSE, FALSE, sizeof(AddressForm)),
                                 g_array_new(FALSE, FALSE, sizeof(LimitForm)),
                                 .ratios = g_array_new(FALSE, FALSE, sizeof(FieldSet))};
    reader->kernel = kernel;
    reader->block_sides = block_sides;
    reader->registers = g_new0(Polynomial *, kernel->register_count + 1);
    reader->locals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    read_instructions(reader);

    IndexForms forms = reader->forms;
    for (uint32_t i = 0; i < forms.limits->len; i++)
        divide_limit(forms.atoms, &g_array_index(forms.limits, LimitForm, i));
    for (uint32_t i = 0; i < kernel->register_count; i++) g_free(reader->registers[i]);
    g_free(reader->registers);
    g_hash_table_unref(reader->locals);
    g_free(reader);
    return forms;
}

void index_forms_release(IndexForms *forms)
{
    GArray *arrays[] = {forms->atoms, forms->addresses, forms->limits, forms->ratios};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (arrays[i]) g_array_unref(arrays[i]);
    *forms = (IndexForms){0};
}
