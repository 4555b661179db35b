// What PTX text becomes: instructions, variables and source lines.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/ptx.h"

static void list_operand(GString *listing, Operand operand)
{
    g_string_append_printf(listing, "%s", operand.negated ? "!" : "");
    if (operand.kind == OPERAND_NONE) g_string_append_printf(listing, "_");
    if (operand.kind == OPERAND_REGISTER) g_string_append_printf(listing, "r%u", operand.index);
    if (operand.kind == OPERAND_SPECIAL) g_string_append_printf(listing, "%s", special_names[operand.index]);
    if (operand.kind == OPERAND_IMMEDIATE && operand.type == TYPE_S64)
        g_string_append_printf(listing, "%" PRId64, (int64_t)operand.bits);
    if (operand.kind == OPERAND_IMMEDIATE && operand.type != TYPE_S64)
        g_string_append_printf(listing, "%s:%" PRIx64, ptx_types[operand.type].name, operand.bits);
    for (uint32_t i = 0; operand.items && i < operand.index; i++) {
        g_string_append_printf(listing, "%s", !i ? "" : operand.kind == OPERAND_PAIR ? "|" : ",");
        list_operand(listing, operand.items[i]);
    }
}

static void list_address(GString *listing, const Kernel *kernel, const Instruction *access)
{
    if (access->base.kind == OPERAND_REGISTER)
        g_string_append_printf(listing, " [r%u%+" PRId64 "]", access->base.index, (int64_t)access->offset);
    for (uint32_t i = 0; access->base.kind == OPERAND_NONE && i < kernel->variable_count; i++) {
        const Variable *variable = &kernel->variables[i];
        if (access->offset - variable->address < variable->size && variable->space == access->space)
            g_string_append_printf(listing, " [%s+%" PRIu64 "]", variable->name, access->offset - variable->address);
    }
}

static Kernel *lowered(const char *before, const char *body)
{
    char ptx[4096];
    g_auto(Error) error = {0};
    snprintf(ptx, sizeof ptx,
             PTX_HEADER "%s\n.entry k(.param .u32 n, .param .u64 q) {\n"
                        ".reg .b32 %%r<20>; .reg .b64 %%d<9>; .reg .pred p; .reg .b16 h;\n%s\n}",
             before, body);
    Kernel *kernel = kernel_of_text(ptx, NULL, "k", &error);
    assert_succeeds(kernel, &error);
    return kernel;
}

static void assert_lowers(const char *before, const char *body, const char *expected)
{
    Kernel *kernel = lowered(before, body);
    GString *listing = g_string_new(NULL);
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const Instruction *instruction = &kernel->instructions[i];
        g_string_append_printf(listing, "%s", i ? "; " : "");
        if (instruction->guard.kind != OPERAND_NONE)
            g_string_append_printf(listing, "@%sr%u ", instruction->guard.negated ? "!" : "", instruction->guard.index);
        g_string_append_printf(listing, "%s", instruction->spelling);
        for (uint32_t j = 0; j < instruction->operand_count; j++) {
            g_string_append_printf(listing, " ");
            list_operand(listing, instruction->operands[j]);
        }
        if (instruction_is_access(instruction)) list_address(listing, kernel, instruction);
        if (instruction->role == ROLE_BRANCH) g_string_append_printf(listing, " %u", instruction->target);
    }
    assert_string_equal(listing->str, expected);
    g_string_free(listing, TRUE);
    kernel_release(kernel);
}

static void numbers_only_the_registers_in_use(void **state)
{
    (void)state;
    assert_lowers("", "add.s32 %r19, %r7, %r19; { .reg .b32 %r7; mov.b32 %r7, %r19; } neg.s32 %r7, %r7;",
                  "add.s32 r0 r1 r0; mov.b32 r2 r0; neg.s32 r1 r1; exit");
    assert_lowers("", ".reg .v2 .f32 v; ld.global.v2.f32 v, [%d0]; neg.f32 v.x, v.y; mov.v2.f32 v, {v.y, v.x};",
                  "ld.global.v2.f32 r0,r1 [r2+0]; neg.f32 r0 r1; mov.f32 r3 r1; mov.f32 r4 r0; mov.f32 r0 r3; mov.f32 "
                  "r1 r4; exit");
}

static void reads_every_kind_of_constant(void **state)
{
    (void)state;
    assert_lowers("", "x 0x1F, 017, 0b101, 7U, -1, (1<<4)+2*3, WARP_SZ, ~0 & 6, -7/2;",
                  "x 31 15 5 7 -1 22 32 6 -3; exit");
    assert_lowers("", "x 0f3F800000, -0F3F800000, 0d4000000000000000, 1.5, -2e0, .5;",
                  "x f32:3f800000 f32:bf800000 f64:4000000000000000 f64:3ff8000000000000 f64:c000000000000000 "
                  "f64:3fe0000000000000; exit");
}

static void leaves_special_registers_only_in_moves(void **state)
{
    (void)state;
    assert_lowers("",
                  "mov.u32 %r0, %tid.y; cvt.u64.u32 %d0, %ctaid.x; mov.u16 h, %ntid.x; mov.u64 %d0, %clock64; mov.u32 "
                  "%r0, %smid;",
                  "mov.u32 r0 %tid.y; mov.u32 r2 %ctaid.x; cvt.u64.u32 r1 r2; mov.u32 r4 %ntid.x; cvt.u16.u32 r3 r4; "
                  "mov.u64 r1 %clock; mov.u32 r0 0; exit");
}

static void simplifies_accesses(void **state)
{
    (void)state;
    assert_lowers(
        ".shared .u32 s[4];",
        "ld.param.u64 %d0, [q]; cvta.to.global.u64 %d1, %d0; prefetch.global.L2 [%d1]; "
        "@!p st.global.L2::cache_hint.b32 [%d1+-4], { %r0 }, %d0; red.shared::cta.add.u32 [s+8], 1; "
        "cvta.shared.u64 %d0, %r0; atom.cas.b32 %r0, [%d0], 1, 2; ld.shared.v2.u32 {_, %r0}, [s[2]];",
        "ld.param.u64 r0 [parameters+8]; mov.u64 r1 r0; @!r2 st.global.b32 r3 [r1-4]; red.shared.add.u32 _ 1 [s+8]; "
        "cvt.u64.u32 r0 r3; atom.cas.b32 r3 1 2 [r0+0]; ld.shared.v2.u32 _,r3 [s+8]; exit");
    Kernel *kernel = lowered("", "ld.acquire.gpu.u32 %r0, [%d0]; st.volatile.global.v4.u8 [%d0], {h, h, h, 0};");
    const Instruction *load = &kernel->instructions[0], *store = &kernel->instructions[1];
    assert_true(load->role == ROLE_LOAD && load->ordered && load->space == SPACE_GENERIC && load->size == 4);
    assert_true(store->role == ROLE_STORE && !store->ordered && store->type == TYPE_U8 && store->size == 4);
    kernel_release(kernel);
}

static void resolves_labels_by_scope(void **state)
{
    (void)state;
    assert_lowers("", "L: x; { @p bra L; y; L: @p bra END; } bra.uni L; ret; END:",
                  "x; @r0 bra 3; y; @r0 bra 6; bra 0; exit; exit");
    assert_lowers("", "T: .branchtargets A, B; brx.idx %r0, T; A: x; B: ret;",
                  "setp.eq.u32 r1 r0 0; @r1 bra 5; setp.eq.u32 r2 r0 1; @r2 bra 6; trap; x; exit");
}

static void prices_a_loop_by_its_length(void **state)
{
    (void)state;
    Kernel *kernel = lowered("", "@p bra L; x; L: x; ld.u32 %r0, [%d0]; @p bra L; W: bar.sync 0; atom.exch.b32 %r0, "
                                 "[%d0], 1; red.add.u32 [%d0], 1; bra W;");
    assert_int_equal(kernel->instructions[0].steps, 0);
    assert_int_equal(kernel->instructions[4].steps, 1 + 8 + 1);
    assert_int_equal(kernel->instructions[8].steps, 128 + 128 + 8 + 1);
    kernel_release(kernel);
}

static void inlines_calls(void **state)
{
    (void)state;
    assert_lowers(".func (.param .b32 r) f(.param .b32 a) { .reg .b32 t; .reg .pred c; ld.param.u32 t, [a]; @c ret; "
                  "st.param.b32 [r], t; ret; }",
                  "{ .param .b32 a; .param .b32 r; st.param.b32 [a], 5; @p call (r), f, (a); ld.param.b32 %r0, [r]; }",
                  "mov.b32 r4 5; @!r0 bra 5; mov.u32 r1 r4; @r2 bra 5; mov.b32 r5 r1; mov.b32 r3 r5; exit");
    assert_lowers(
        ".func f(.param .align 4 .b8 a[8]) { .reg .b32 t; ld.param.u32 t, [a+4]; }",
        "{ .param .align 4 .b8 a[8]; st.param.v2.b32 [a], {1, 2}; call f, (a); } { .param .align 4 .b8 b[8]; call f, "
        "(b); }",
        "st.local.v2.b32 1,2 [call frame+0]; ld.local.u32 r0 [call frame+4]; ld.local.u32 r1 [call frame+4]; exit");
    assert_lowers(
        ".func (.reg .b32 r) f(.reg .b32 a) { neg.s32 r, a; ret; } .func (.reg .b32 r) g(.reg .b32 a); .alias g, f;",
        "call (%r0), g, (3);", "mov.b32 r2 3; neg.s32 r1 r2; mov.b32 r0 r1; exit");
}

static void turns_runtime_calls_into_roles(void **state)
{
    (void)state;
    Kernel *kernel = lowered(
        ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b); .extern .func __assertfail();",
        "call (%r0), vprintf, (%d0, 0); call __assertfail, (); bar.sync 0; shfl.sync.up.b32 %r0|p, %r0, 1, 0, -1; "
        "bar.warp.sync -1; barrier.red.or.aligned.pred p, 1, !p; brkpt;");
    const Role roles[] = {ROLE_COMPUTE, ROLE_COMPUTE, ROLE_PRINT,   ROLE_COMPUTE, ROLE_ASSERT, ROLE_BARRIER,
                          ROLE_WARP,    ROLE_WARP,    ROLE_BARRIER, ROLE_TRAP,    ROLE_EXIT};
    assert_int_equal(kernel->instruction_count, COUNT_OF(roles));
    for (size_t i = 0; i < COUNT_OF(roles); i++) assert_int_equal(kernel->instructions[i].role, roles[i]);
    kernel_release(kernel);
}

static const Variable *variable_named(const Kernel *kernel, const char *name)
{
    uint32_t i = 0;
    while (i + 1 < kernel->variable_count && strcmp(kernel->variables[i].name, name) != 0) i++;
    assert_string_equal(kernel->variables[i].name, name);
    return &kernel->variables[i];
}

static void assert_starts_as(const Kernel *kernel, const char *name, uint64_t size, const void *bytes, size_t count)
{
    const Variable *variable = variable_named(kernel, name);
    assert_int_equal(variable->size, size);
    assert_int_equal(variable->initial_size, count);
    assert_memory_equal(variable->initial, bytes, count);
}

static void reads_initializers(void **state)
{
    (void)state;
    Kernel *kernel = lowered(".global .u64 p = generic(_ZN1a4gridE)+4; .const .f32 w[] = {1, 0.5, 0f40000000};"
                             ".global .attribute(.managed) .s16 _ZN1a4gridE[3][2] = {{-1}, {2, 3}};"
                             ".global .u8 packed[9] = {0xFF(w), 0xFF0000(generic(w)+65536)};",
                             "");
    uint64_t pointer = window_address(FIRST_GLOBAL_WINDOW + 1) + 4;
    assert_starts_as(kernel, "p", 8, &pointer, 8);
    assert_starts_as(kernel, "w", 12, (float[]){1, 0.5F, 2}, 12);
    assert_starts_as(kernel, "grid", 12, (int16_t[]){-1, 0, 2, 3}, 8);
    assert_starts_as(kernel, "packed", 9, (uint8_t[]){0, (uint8_t)((small_window_address(2) >> 16) + 1)}, 2);
    assert_int_equal(kernel->constant_bytes, 12);
    kernel_release(kernel);
}

static void lays_out_the_variables_that_are_reached(void **state)
{
    (void)state;
    Kernel *kernel =
        lowered(".shared .b8 unused[999]; .extern .shared .align 4 .b8 one[]; .extern .shared .align 8 .b8 two[];"
                ".func f() { .local .align 8 .b8 own[24]; }",
                ".shared .b8 a[3]; .shared .align 8 .b8 b[10]; mov.u32 %r0, one; mov.u32 %r0, two+4; call f; call f;");
    assert_int_equal(kernel->variable_count, 5);
    assert_int_equal(kernel->small_variable_count, 5);
    for (uint32_t i = 0; i < 5; i++) assert_int_equal(kernel->variables[i].address, small_window_address(i + 1));
    assert_int_equal(variable_named(kernel, "b")->place, PLACE_ALIGNMENT);
    assert_int_equal(kernel->shared_bytes, 18);
    assert_int_equal(kernel->local_bytes, 24);
    assert_int_equal(kernel->parameter_bytes, 16);
    const Variable *dynamic = variable_named(kernel, "one");
    assert_true(dynamic->dynamic && dynamic->place == 32);
    assert_int_equal(kernel->instructions[1].operands[1].bits, dynamic->address + 4);
    kernel_release(kernel);
}

static void traces_lines_back_to_the_users_code(void **state)
{
    (void)state;
    Kernel *kernel =
        lowered(".file 1 \"/usr/include/math.h\" .file 2 \"/src/\\303\\251.cu\", 1, 2 .file 3 \"/src\" \"own.cuh\"\n"
                ".func library() { .loc 1 700 0\n x; }",
                ".loc 2 5 0\n x; .loc 2 6 1\n"
                ".loc 3 40 1, function_name L, inlined_at 2 6 1\n x;"
                ".loc 1 800 1, function_name L+4, inlined_at 3 40 1\n .loc 2 7 1\n x;"
                ".loc 1 900 1, function_name L, inlined_at 1 800 1\n x;"
                ".loc 2 8 1\n call library; .loc 2 0 3\n x;");
    const SourceLine expected[] = {{0, 5}, {1, 40}, {0, 7}, {1, 40}, {0, 8}, {0, 8}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_memory_equal(&kernel->instructions[i].source, &expected[i], sizeof *expected);
    assert_int_equal(kernel->file_count, 2);
    assert_string_equal(kernel->files[0], "/src/é.cu");
    assert_string_equal(kernel->files[1], "/src/own.cuh");
    kernel_release(kernel);
}

static void uses_its_own_lines_without_line_information(void **state)
{
    (void)state;
    g_auto(Error) error = {0};
    Kernel *kernel =
        kernel_of_text("\xef\xbb\xbf" PTX_HEADER
                       ".func f() { /* {\r\n */ } // {\r\n.entry k .maxntid 8, 4 .reqntid 32\r\n{\r\n\ttrap;\r\n}",
                       NULL, NULL, &error);
    assert_succeeds(kernel, &error);
    assert_string_equal(kernel->files[0], "test.ptx");
    assert_int_equal(kernel->instructions[0].source.line, 8);
    assert_true(kernel->ptx_version == 80 && kernel->target == 75 && kernel->max_threads == 32);
    assert_memory_equal(kernel->required_block, ((uint32_t[]){32, 1, 1}), sizeof kernel->required_block);
    kernel_release(kernel);
}

static void tells_which_loops_may_wait_for_another_thread(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        bool polls;
        uint32_t steps;
    } loops[] = {
        {"ld.global.u32 %r0, [64];", false, 9},
        {"red.add.u32 [64], 1;", false, 9},
        {"atom.add.u32 %r0, [64], 1;", false, 9},
        {"atom.add.u32 %r0, [64], 1; add.u32 %r0, %r0, 1;", true, 10},
        {"ld.volatile.u32 %r0, [64];", true, 129},
        {"ld.global.cv.u32 %r0, [64];", true, 129},
        {"ld.acquire.gpu.u32 %r0, [64];", true, 129},
        {"bar.warp.sync -1;", false, 9},
        {"membar.gl;", true, 129},
        {"nanosleep.u32 5;", true, 129},
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        char body[256];
        (void)snprintf(body, sizeof body, "membar.gl; again: %s bra again;", loops[i].body);
        Kernel *kernel = lowered("", body);
        assert_int_equal(kernel->instructions[kernel->instruction_count - 2].polls, loops[i].polls);
        assert_int_equal(kernel->instructions[kernel->instruction_count - 2].steps, loops[i].steps);
        kernel_release(kernel);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_only_the_registers_in_use),
        cmocka_unit_test(reads_every_kind_of_constant),
        cmocka_unit_test(leaves_special_registers_only_in_moves),
        cmocka_unit_test(simplifies_accesses),
        cmocka_unit_test(resolves_labels_by_scope),
        cmocka_unit_test(prices_a_loop_by_its_length),
        cmocka_unit_test(tells_which_loops_may_wait_for_another_thread),
        cmocka_unit_test(inlines_calls),
        cmocka_unit_test(turns_runtime_calls_into_roles),
        cmocka_unit_test(reads_initializers),
        cmocka_unit_test(lays_out_the_variables_that_are_reached),
        cmocka_unit_test(traces_lines_back_to_the_users_code),
        cmocka_unit_test(uses_its_own_lines_without_line_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
