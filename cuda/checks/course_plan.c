// A value is the same in every block unless it comes from blockIdx or from memory. Those that come from blockIdx alone
// are noted where they steer a thread, or place an access in shared or local memory.
//
// A branch on loaded data is let be if its two ways meet again with nothing of the course between them. What is written
// on the way then counts as loaded data too, so the search is repeated until it finds no more such branches.
#include "cuda/checks/course_plan.h"

#include "cuda/ir/address.h"
#include "cuda/ir/dataflow.h"
#include "cuda/ir/detour.h"

enum { FROM_BLOCK = 1, FROM_DATA = 2, FROM_OWN_MEMORY = 4, VARIES = FROM_BLOCK | FROM_DATA };
enum { MOST_BRANCH_WORK = 1 << 26 }; // instructions, over all the detours that are looked for

typedef struct {
    const Kernel *kernel;
    FlowSolver solver;
    uint8_t *aside; // by instruction: it runs or not as the data says
    uint64_t work;
} CourseSearch;

static Space space_at(const Kernel *kernel, uint64_t address)
{
    const Variable *variable = small_variable_at(kernel, address);
    return variable ? variable->space : SPACE_GLOBAL;
}

static bool is_own_memory(Space space)
{
    return space == SPACE_SHARED || space == SPACE_LOCAL;
}

// SPACE_GENERIC where only the run can tell.
static Space space_of(const Kernel *kernel, const Instruction *access)
{
    uint64_t address;
    bool fixed = access->space == SPACE_GENERIC && dataflow_fixed_address(kernel, access, &address);
    return fixed ? space_at(kernel, address) : access->space;
}

static FlowFact of_leaf(const FlowSolver *solver, const Operand *leaf)
{
    if (leaf->kind == OPERAND_IMMEDIATE)
        return (FlowFact){.bits = is_own_memory(space_at(solver->kernel, leaf->bits)) ? FROM_OWN_MEMORY : 0};
    if (leaf->index == SPECIAL_CLOCK) return (FlowFact){.bits = FROM_DATA};
    return (FlowFact){.bits = leaf->index >= SPECIAL_CTAID_X && leaf->index <= SPECIAL_CTAID_Z ? FROM_BLOCK : 0};
}

static FlowFact of_result(const FlowSolver *solver, const Instruction *at, uint32_t item)
{
    (void)item;
    const CourseSearch *search = solver->problem.context;
    uint64_t bits = flow_sources(solver, at, UINT32_MAX).bits | (flow_fact(solver, &at->base).bits & VARIES);
    bool loaded = instruction_is_access(at) && space_of(solver->kernel, at) <= SPACE_SHARED;
    bool carried = at->opcode == OPCODE_ADDC || at->opcode == OPCODE_SUBC || at->opcode == OPCODE_MADC;
    if (loaded || carried || search->aside[at - solver->kernel->instructions]) bits |= FROM_DATA;
    return (FlowFact){.bits = bits};
}

static bool may_be_local(const Instruction *access)
{
    return access->space == SPACE_LOCAL || access->space == SPACE_GENERIC;
}

static bool is_part_of_course(const CourseSearch *search, const Instruction *at)
{
    if (!instruction_is_access(at)) return at->role == ROLE_BARRIER || at->role == ROLE_WARP;
    Space space = space_of(search->kernel, at);
    return space == SPACE_GENERIC ? flow_fact(&search->solver, &at->base).bits & (FROM_OWN_MEMORY | FROM_DATA)
                                  : is_own_memory(space);
}

// Lanes run their lowest instruction first, so they go on together only from a join that lies past all of the detour.
static bool set_aside(CourseSearch *search, uint32_t index)
{
    const Kernel *kernel = search->kernel;
    search->aside[index] = true;
    if (!instruction_redirects(&kernel->instructions[index])) return true;
    search->work += kernel->instruction_count;
    Detour *detour = detour_find(kernel, index);
    bool rejoins = detour->instructions->len > 0;
    for (guint i = 0; i < detour->instructions->len; i++) {
        uint32_t inside = g_array_index(detour->instructions, uint32_t, i);
        search->aside[inside] = true;
        rejoins &= inside < detour->join;
    }
    detour_free(detour);
    return rejoins && search->work < MOST_BRANCH_WORK;
}

static bool find_asides(CourseSearch *search)
{
    const Kernel *kernel = search->kernel;
    for (bool again = true; again;) {
        again = false;
        if (!flow_solve(&search->solver)) return false;
        for (uint32_t i = 0; i < kernel->instruction_count; i++) {
            const Instruction *at = &kernel->instructions[i];
            if (at->polls) return false;
            if (search->aside[i] || !(flow_fact(&search->solver, &at->guard).bits & FROM_DATA)) continue;
            if (!set_aside(search, i)) return false;
            again = true;
        }
    }
    return true;
}

// False for one that comes from data.
static bool note(const CourseSearch *search, const Operand *operand, CoursePlan *plan)
{
    uint64_t bits = flow_fact(&search->solver, operand).bits;
    if (operand->kind != OPERAND_REGISTER || !(bits & VARIES)) return true;
    plan->noted[operand->index] = plan->notes_any = true;
    return !(bits & FROM_DATA);
}

// bar.sync a{, b}; bar.arrive a, b; bar.red d, a{, b}, p
static bool note_operands(const CourseSearch *search, const Instruction *at, CoursePlan *plan)
{
    if (instruction_is_access(at)) return note(search, &at->base, plan);
    if (at->role == ROLE_WARP) return note(search, &at->operands[at->operand_count - 1], plan);
    uint32_t reduces = instruction_has_modifier(at, MOD_RED);
    for (uint32_t i = reduces; i < at->operand_count - reduces; i++)
        if (!note(search, &at->operands[i], plan)) return false;
    return true;
}

static bool fill_plan(const CourseSearch *search, CoursePlan *plan)
{
    const Kernel *kernel = search->kernel;
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *at = &kernel->instructions[i];
        if (is_part_of_course(search, at) && (search->aside[i] || !note_operands(search, at, plan))) return false;
        if (!search->aside[i]) note(search, &at->guard, plan);
        plan->reads_steer |= search->aside[i] && at->role == ROLE_BRANCH;
    }
    for (uint32_t i = 0; i < kernel->register_count; i++)
        plan->varying[i] = search->solver.registers[i].bits & VARIES && !plan->noted[i];
    return true;
}

CoursePlan *course_plan_make(const Kernel *kernel)
{
    CourseSearch search = {.kernel = kernel, .aside = g_new0(uint8_t, kernel->instruction_count)};
    search.solver = flow_start(kernel, (FlowProblem){NULL, of_leaf, of_result, may_be_local, &search});
    CoursePlan *plan = g_new0(CoursePlan, 1);
    plan->noted = g_new0(uint8_t, kernel->register_count + 1);
    plan->varying = g_new0(uint8_t, kernel->register_count + 1);
    bool made = find_asides(&search) && fill_plan(&search, plan);
    flow_clear(&search.solver);
    g_free(search.aside);
    if (made) return plan;
    course_plan_free(plan);
    return NULL;
}

void course_plan_free(CoursePlan *plan)
{
    if (!plan) return;
    g_free(plan->noted);
    g_free(plan->varying);
    g_free(plan);
}
