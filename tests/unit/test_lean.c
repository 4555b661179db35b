// Leaving out the headers' unused declarations changes neither the PTX nor what nvcc rejects.
#include <glib/gstdio.h>
#include <stdlib.h>
#include <utime.h>

#include "cuda/compile/lean.h"
#include "cuda/compile/pieces.h"
#include "tests/support/ptx.h"

#define KERNEL(body) "__global__ void k(int *o, float *f) { " body " }\n"

static char *folder; // holds the sources and the cache
static const CompileOptions plain;
static LeanOutcome outcome; // of the last lean compile
static char *messages;      // of the last compile

// The PTX without the debug strings, in which nvcc names the file that it was given. NULL if it does not compile.
static char *compile_text(const char *text, const CompileOptions *options, bool lean)
{
    g_auto(Error) error = {0};
    g_autofree char *path = g_build_filename(folder, "k.cu", NULL);
    Blob *source = blob_of_text(text);
    Workspace *workspace = workspace_create(options, &error);
    assert_succeeds(workspace, &error);
    const char *copy = workspace_add_source(workspace, path, source, "cu", &error);
    const char *flags[] = {"-lineinfo", "-w", "--expt-relaxed-constexpr", NULL}, *none[] = {NULL};
    const char *whole[] = {"-ptx", "-o", "output", NULL};
    if (lean)
        outcome = lean_compile(&(CompileJob){path, options, .text = source}, workspace, copy, flags, none, &error);
    bool made = lean ? outcome == LEAN_COMPILED
                     : workspace_nvcc_lists(workspace, copy, (const char *const *[]){flags, whole, NULL}, &error);
    g_free(messages);
    messages = g_strdup(workspace_log(workspace));
    Blob *ptx = made ? workspace_read(workspace, "output", &error) : NULL;
    char *code = ptx ? g_strdup((const char *)ptx->data) : NULL, *strings = code ? strstr(code, ".section") : NULL;
    if (strings) *strings = '\0';
    blob_release(ptx);
    blob_release(source);
    workspace_destroy(workspace);
    return code;
}

static void assert_same_ptx(const char *text, const CompileOptions *options)
{
    g_autofree char *lean = compile_text(text, options, true), *whole = compile_text(text, options, false);
    assert_non_null(lean);
    assert_non_null(whole);
    assert_string_equal(lean, whole);
}

static void a_kernel_compiles_to_the_same_ptx(void **state)
{
    (void)state;
    assert_same_ptx("#include <cfloat>\n#include <stdint.h>\n"
                    "#ifndef M_PI\n#define M_PI 3\n#endif\n"
                    "__global__ void k(uint8_t *o, float *f, cudaTextureObject_t t) {\n"
                    "    int index = threadIdx.x, y1 = *o % STEP;\n"
                    "    __shared__ float tile[32];\n"
                    "    tile[index] = tex2D<float>(t, index, y1) * M_PI + FLT_MAX;\n"
                    "    __syncthreads();\n"
                    "    for (int i : {1, 2}) f[i] = fmin(tile[threadIdx.x - i], 1) + pow(f[i], y1) + sqrt(y1);\n"
                    "    assert(!isnan(*f));\n"
                    "    printf(\"%p\", new uint[min(y1, 3)]);\n"
                    "}\n",
                    &(CompileOptions){.definitions = (const char *[]){"STEP=7"}, .definition_count = 1});
}

static void a_program_compiles_to_the_same_ptx(void **state)
{
    (void)state;
    assert_same_ptx("#include <array>\n#include <cuda_fp16.h>\n#include <vector>\nusing namespace std;\n"
                    "template <class T> __global__ void k(T *o, short *s) {\n"
                    "    array<T, 2> a = {o[0], o[1]};\n"
                    "    o[2] = a[0] * a[1];\n"
                    "    s[0] = sizeof(max(s[1], s[2]));\n"
                    "}\n"
                    "int main() { vector<half> v(3); v.push_back(1); k<<<1, 1>>>(v.data(), 0); }\n",
                    &plain);
}

static void what_nvcc_rejects_does_not_pass(void **state)
{
    (void)state;
    static const char *const rejected[] = {
        "__constant__ float gamma;\n" KERNEL("*f = gamma;"),
        "__device__ int FP_NAN;\n",
        "typedef int ushort;\n",
        "struct div_t {};\n",
        "#include <stdint.h>\nint uint8_t;\n",
        KERNEL("int EOF = 1; *o = EOF;"),
        KERNEL("*o = rand();"),
        KERNEL("uint8_t x = 1;"),
        "const float table[2] = {1, 2};\n" KERNEL("*f = table[*o];"),
        KERNEL("") "int main() { k<<<1, 1>>>(0); }\n",
        "int main() { cudaMemcpy(0, 0); }\n",
        "using namespace std;\n__device__ int pair;\n" KERNEL("*o = pair;"),
        "#define int_fast8_t 1\n#include <stdint.h>\n",
    };
    for (size_t i = 0; i < COUNT_OF(rejected); i++) {
        g_autofree char *ptx = compile_text(rejected[i], &plain, true);
        if (ptx) fail_msg("this passed:\n%s", rejected[i]);
    }
    CompileOptions breaking = {.definitions = (const char *[]){"quot=1"}, .definition_count = 1};
    assert_null(compile_text(KERNEL(""), &breaking, true));
}

static void only_slips_are_believed_and_read_as_nvccs_own(void **state)
{
    (void)state;
    static const char *const slips[] = {KERNEL("*o = 1"), KERNEL("*o = width * y;")};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        assert_null(compile_text(slips[i], &plain, false));
        g_autofree char *whole = g_strdup(messages);
        assert_null(compile_text(slips[i], &plain, true));
        assert_int_equal(outcome, LEAN_REJECTED);
        assert_string_equal(messages, whole);
    }
    static const char *const others[] = {KERNEL("*o = min(1);"), KERNEL("*o = true_type::value;"),
                                         KERNEL("*o = sizeof(dim3::w);")};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_null(compile_text(others[i], &plain, true));
        if (outcome != LEAN_UNSURE) fail_msg("this was believed:\n%s", messages);
    }
}

static void a_changed_prelude_is_read_again(void **state)
{
    (void)state;
    g_autofree char *header = g_build_filename(folder, "value.h", NULL);
    g_autofree char *flag = g_strconcat("--pre-include=", header, NULL);
    g_setenv("NVCC_APPEND_FLAGS", flag, TRUE);
    for (int value = 41; value <= 42; value++) {
        g_autofree char *text = g_strdup_printf("#ifndef VALUE\n#define VALUE %d\n#endif\n", value);
        assert_true(g_file_set_contents(header, text, -1, NULL));
        g_utime(header, &(struct utimbuf){value, value});
        g_autofree char *ptx = compile_text(KERNEL("*o = VALUE;"), &plain, true);
        g_autofree char *operand = g_strdup_printf(", %d;", value);
        assert_non_null(ptx);
        assert_contains(ptx, operand);
    }
    g_unsetenv("NVCC_APPEND_FLAGS");
}

static void only_what_the_file_leads_to_is_kept(void **state)
{
    (void)state;
    g_autoptr(GString) pieces = g_string_new(NULL);
    pieces_cut("# 1 \"/usr/include/a.h\" 1 3\n"
               "typedef int Used, *Spare; typedef int Unused;\n"
               "enum { LOW, HIGH = 1 << 2 };\n"
               "struct Box { Used f(); }; Used Box::f() { return HIGH; }\n"
               "bool operator==(Box, Box);\n"
               "template <int N> struct Odd : Base<N < 5> {};\n"
               "namespace n { int size(int); }\n"
               "# 3 \"/k.cu\" 2\n"
               "Box size;\n",
               (PieceOrigin){.own_path = "/k.cu"}, pieces);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GString) code = pieces_join_needed(pieces->str, false, others);
    const char *kept[] = {"typedef int Used", "HIGH = 1", "Box::f", "operator==", "# 3 \"/k.cu\"\nBox size;"};
    const char *dropped[] = {"Unused", "Odd", "size(int)"};
    for (size_t i = 0; i < COUNT_OF(kept); i++) assert_contains(code->str, kept[i]);
    for (size_t i = 0; i < COUNT_OF(dropped); i++) assert_null(strstr(code->str, dropped[i]));
}

int main(void)
{
    folder = g_dir_make_tmp("gridlens-test-XXXXXX", NULL);
    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_compiles_to_the_same_ptx),
        cmocka_unit_test(a_program_compiles_to_the_same_ptx),
        cmocka_unit_test(what_nvcc_rejects_does_not_pass),
        cmocka_unit_test(a_changed_prelude_is_read_again),
        cmocka_unit_test(only_what_the_file_leads_to_is_kept),
        cmocka_unit_test(only_slips_are_believed_and_read_as_nvccs_own),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    g_spawn_sync(NULL, (char *[]){"rm", "-r", folder, NULL}, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                 NULL);
    return failures;
}
