#include "app/options/option_table.h"

#include <math.h>
#include <string.h>

#include "app/options/named_lists.h"
#include "app/options/spelling.h"
#include "cuda/base/span.h"
#include "cuda/diagnose/diagnosis.h"
#include "cuda/launch/element.h"
#include "cuda/launch/expression.h"

const CommandInfo command_table[COMMAND_COUNT] = {
    [COMMAND_VIEW] = {"view", "[IMAGE] [KERNEL]", "open the viewer; also what runs with no command"},
    [COMMAND_RENDER] = {"render", "[IMAGE] [KERNEL] -o FILE.png", "draw the viewer's frame, with no display"},
    [COMMAND_CHECK] = {"check", "[IMAGE] [KERNEL]", "trace one launch and name its mistakes"},
    [COMMAND_RUN] = {"run", "PROGRAM.cu...|./PROGRAM|SCRIPT.py [-- ARGUMENTS]", "trace each launch of a program"},
    [COMMAND_SWEEP] = {"sweep", "[IMAGE] [KERNEL]", "compare block shapes, best first"},
    [COMMAND_LIST] = {"list", "[FOLDER]", "name the built-in kernels and the lessons"},
    [COMMAND_HELP] = {"help", "[COMMAND]", "show the options"},
    [COMMAND_VERSION] = {"version", "", "show the version and the back ends found"},
    [COMMAND_TIMING_PROCESS] = {TIMING_PROCESS_COMMAND, NULL, NULL},
};

static bool set_switch(const char *text, void *field, Error *error)
{
    (void)text;
    (void)error;
    *(bool *)field = true;
    return true;
}

static bool set_text(const char *text, void *field, Error *error)
{
    *(const char **)field = text;
    return *text || FAIL(error, "it is empty");
}

static bool set_any_text(const char *text, void *field, Error *error)
{
    return set_text(text, field, error) || !*text;
}

// No expression holds a '='. A kernel may have no parameters.
static bool set_arguments(const char *text, void *field, Error *error)
{
    Request *request = field;
    if (!strchr(text, '=')) return set_any_text(text, (void *)&request->arguments, error);
    return parse_named_arguments(text, &request->named_arguments, error);
}

static bool add_word(const char *text, void *field, Error *error)
{
    Words *words = field;
    if (words->count == LIMIT_REPEATS) return FAIL(error, "it is past the limit of %d uses", LIMIT_REPEATS);
    return set_text(text, (void *)&words->items[words->count++], error);
}

static bool add_assignment(const char *text, void *field, Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) return FAIL(error, "expected a name, '=' and a value");
    return add_word(text, field, error);
}

// A name that promises another kind of file would give one that nothing opens.
static bool set_array_path(const char *text, void *field, Error *error)
{
    if (path_is_picture(text))
        return FAIL(
            error,
            "it writes a NumPy array, so name it .npy. For a picture: gridlens render --no-panel --keys 1 -o FILE.png");
    return set_text(text, field, error);
}

static bool add_save(const char *text, void *field, Error *error)
{
    const char *path;
    return add_assignment(text, field, error) && set_array_path(text, (void *)&path, error);
}

static bool set_frame_path(const char *text, void *field, Error *error)
{
    if (path_is_picture(text) && !path_is_png(text)) return FAIL(error, "it writes a PNG, so name it .png");
    return set_text(text, field, error);
}

static bool set_count(const char *text, void *field, Error *error)
{
    return parse_whole(text, 1, INT64_MAX, field, error);
}

static bool read_real(const char *text, double least, double most, double *real, Error *error)
{
    Number number;
    if (!expression_evaluate(text, NULL, &number, error) || !(number.real >= least && number.real <= most))
        return FAIL(error, "expected a number from %g to %g", least, most);
    *real = number.real;
    return true;
}

static bool set_tolerance(const char *text, void *field, Error *error)
{
    ((Request *)field)->has_tolerance = true;
    return read_real(text, 0, INFINITY, &((Request *)field)->tolerance, error);
}

static bool set_zoom(const char *text, void *field, Error *error)
{
    return read_real(text, 1e-9, 1e4, field, error);
}

static bool set_time(const char *text, void *field, Error *error)
{
    double seconds = 0;
    if (!read_real(text, 0, 1e9, &seconds, error)) return false;
    *(float *)field = (float)seconds;
    return true;
}

static bool set_center(const char *text, void *field, Error *error)
{
    Options *options = field;
    ExpressionList list;
    options->has_center = true;
    if (!expression_split_vector(text, &list, error) || list.count != 2) return FAIL(error, "expected X,Y");
    return read_real(list.items[0], -1e12, 1e12, &options->center_x, error) &&
           read_real(list.items[1], -1e12, 1e12, &options->center_y, error);
}

static bool set_probe(const char *text, void *field, Error *error)
{
    Options *options = field;
    options->has_probe = true;
    return parse_pixel(text, &options->probe, error);
}

static bool set_window(const char *text, void *field, Error *error)
{
    Options *options = field;
    Dim3 size;
    if (!parse_size(text, &size, error) || size.z)
        return FAIL(error, "expected a width and a height, such as 1280x800");
    options->window_width = size.x;
    options->window_height = size.y;
    return true;
}

static bool set_size(const char *text, void *field, Error *error)
{
    Request *request = field;
    Dim3 size;
    if (!parse_size(text, &size, error)) return false;
    request->width = size.x;
    request->height = size.y;
    request->depth = size.z;
    return true;
}

static bool set_format(const char *text, void *field, Error *error)
{
    Request *request = field;
    request->has_format = true;
    return parse_buffer_format(text, &request->type, &request->channels, &request->video, error);
}

static bool set_pitch(const char *text, void *field, Error *error)
{
    return parse_pitch(text, field, error);
}

static bool set_block(const char *text, void *field, Error *error)
{
    return parse_dim3(text, field, error);
}

static bool set_layout(const char *text, void *field, Error *error)
{
    Request *request = field;
    size_t index;
    if (!parse_name(text, "layout", NAMES(layout_names, LAYOUT_COUNT), &index, error)) return false;
    request->has_layout = true;
    request->layout = (Layout)index;
    return true;
}

static bool set_mapping(const char *text, void *field, Error *error)
{
    Request *request = field;
    size_t index;
    if (!parse_name(text, "mapping", NAMES(mapping_names, MAPPING_COUNT), &index, error)) return false;
    request->has_mapping = true;
    request->mapping = (Mapping)index;
    return true;
}

static bool set_stride(const char *text, void *field, Error *error)
{
    Request *request = field;
    size_t index;
    if (!parse_name(text, "stride", NAMES(stride_names, STRIDE_COUNT), &index, error)) return false;
    request->has_stride = true;
    request->stride = (StrideSource)index;
    return true;
}

static bool set_guard(const char *text, void *field, Error *error)
{
    static const char *const names[] = {"on", "off"};
    Request *request = field;
    size_t index;
    if (!parse_name(text, "setting", NAMES(names, COUNT_OF(names)), &index, error)) return false;
    request->has_guard = true;
    request->unguarded = index;
    return true;
}

static bool set_backend(const char *text, void *field, Error *error)
{
    static const char *const names[] = {[BACKEND_AUTO] = "auto", [BACKEND_GPU] = "gpu", [BACKEND_CPU] = "cpu"};
    size_t index;
    if (!parse_name(text, "back end", NAMES(names, COUNT_OF(names)), &index, error)) return false;
    *(BackendChoice *)field = (BackendChoice)index;
    return true;
}

// As nvcc spells it. A suffix, as in sm_90a, only adds instructions that cannot be traced.
static bool set_architecture(const char *text, void *field, Error *error)
{
    if (strcmp(text, "native") == 0) return true;
    if (!g_regex_match_simple("^(sm|compute)_([5-9]|1[0-9])[0-9][af]?\\z", text, 0, 0))
        return FAIL(error, "expected an architecture such as sm_75, sm_86 or sm_120");
    *(uint32_t *)field = (uint32_t)g_ascii_strtoull(strchr(text, '_') + 1, NULL, 10);
    return true;
}

static bool set_standard(const char *text, void *field, Error *error)
{
    static const char *const names[] = {"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"};
    size_t index;
    if (!parse_name(text, "standard", NAMES(names, COUNT_OF(names)), &index, error)) return false;
    *(const char **)field = names[index];
    return true;
}

static bool add_allowed(const char *text, void *field, Error *error)
{
    return parse_allowances(text, field, error);
}

enum {
    CHECK = 1 << COMMAND_CHECK,
    RUN = 1 << COMMAND_RUN,
    SWEEP = 1 << COMMAND_SWEEP,
    VIEWS = 1 << COMMAND_VIEW | 1 << COMMAND_RENDER,
    LAUNCHES = VIEWS | CHECK | SWEEP,
    ANYWHERE = IN_FILE - 1,
};

#define AT(member) offsetof(Options, member)
#define WHOLE 0

// clang-format off
const Option option_table[] = {
    {"kernel", "NAME", 0, LAUNCHES, set_text, AT(request.builtin), "a built-in kernel (default invert)", "Choosing a kernel"},
    {"lesson", "NAME", 0, LAUNCHES, set_text, AT(request.lesson), "a lesson, with its mistake", NULL},
    {"fixed", NULL, 0, LAUNCHES, set_switch, AT(request.lesson_fixed), "the lesson's fix instead", NULL},
    {"entry", "NAME", 0, LAUNCHES | IN_FILE, set_text, AT(request.entry), "which __global__ function of the file", NULL},
    {"include", "DIR", 'I', LAUNCHES | RUN, add_word, AT(request.include_folders), "where the compiler looks for headers", NULL},
    {"define", "NAME[=V]", 'D', LAUNCHES | RUN | IN_FILE, add_word, AT(request.definitions), "a macro for the compiler", NULL},
    {"arch", "sm_NN", 0, LAUNCHES | RUN | IN_FILE, set_architecture, AT(request.target.architecture), "the GPU to compile for (default: the one in use, else sm_75)", NULL},
    {"std", "c++NN", 0, LAUNCHES | RUN | IN_FILE, set_standard, AT(request.target.standard), "the C++ standard (default: nvcc's)", NULL},

    {"size", "WxH[xD]", 0, LAUNCHES | IN_FILE, set_size, AT(request), "the size of `in` and `out`, with D slices (default: the image's)", "Describing a launch"},
    {"format", "TYPE[xN]", 0, LAUNCHES | IN_FILE, set_format, AT(request), "u8 i8 u16 i16 u32 i32 f16 f32 f64, with N channels; nv12, i420", NULL},
    {"layout", "rows|cols|planes", 0, LAUNCHES | IN_FILE, set_layout, AT(request), "[y][x][c], [c][x][y] or [c][y][x]", NULL},
    {"pitch", "BYTES|auto|none", 0, LAUNCHES | IN_FILE, set_pitch, AT(request.pitch), "bytes from one row to the next; auto rounds up to 512", NULL},
    {"buffer", "NAME[:SPEC]...", 0, LAUNCHES | RUN | IN_FILE, add_word, AT(request.buffers), "change or add a buffer, as in gain:f32:64x1:fill=0.5", NULL},
    {"constant", "NAME=FILL", 0, LAUNCHES | IN_FILE, add_assignment, AT(request.constants), "contents of a __constant__ or __device__ array", NULL},
    {"expect", "FILE", 0, LAUNCHES | IN_FILE, set_text, AT(request.expect_path), "a picture, .npy or KERNEL.cu[:ENTRY] that the output should equal", NULL},
    {"tolerance", "N", 0, LAUNCHES | IN_FILE, set_tolerance, AT(request), "how far an element may be from that (default 0)", NULL},
    {"block", "X[,Y[,Z]]", 0, LAUNCHES | IN_FILE, set_block, AT(request.block), "threads in a block (default 16,16)", NULL},
    {"grid", "X[,Y[,Z]]", 0, LAUNCHES | IN_FILE, set_text, AT(request.grid), "blocks (default (w+bx-1)/bx,(h+by-1)/by)", NULL},
    {"args", "A,B,...", 0, LAUNCHES | IN_FILE, set_arguments, AT(request), "buffers and expressions in order, or only some as NAME=VALUE", NULL},
    {"shared", "BYTES", 0, LAUNCHES | IN_FILE, set_text, AT(request.shared), "dynamic shared memory (default 0)", NULL},
    {"fit", NULL, 0, LAUNCHES, set_switch, AT(request.fit), "ignore the file's own launch, and find one that suits the kernel", NULL},

    {"mapping", "NAME", 0, LAUNCHES, set_mapping, AT(request), "how threads map to pixels (default xy); see `list`", "Built-in kernels"},
    {"guard", "on|off", 0, LAUNCHES, set_guard, AT(request), "the test for threads past the edge", NULL},
    {"stride", "pitch|width|grid", 0, LAUNCHES, set_stride, AT(request), "what the index multiplies y by", NULL},
    {"time", "SECONDS", 0, LAUNCHES, set_time, AT(request.seconds), "the moment that an animated kernel draws", NULL},

    {"backend", "auto|gpu|cpu", 0, ANYWHERE, set_backend, AT(backend), "auto starts on the CPU, and moves long work to a GPU", "Tracing and reporting"},
    {"max-steps", "N", 0, LAUNCHES | RUN, set_count, AT(request.step_limit), "steps after which a loop counts as endless", NULL},
    {"allow", "KIND[:BUFFER]", 0, LAUNCHES | RUN, add_allowed, AT(allowed), "report that kind of finding only as a note", NULL},
    {"probe", "X,Y[,Z]", 0, VIEWS | CHECK | RUN, set_probe, WHOLE, "pin a pixel, or list its writers", NULL},
    {"json", NULL, 0, CHECK | RUN | SWEEP, set_switch, AT(json), "report as JSON", NULL},
    {"patch", NULL, 0, CHECK, set_switch, AT(patch), "print only the fix that was tried, for patch -p1", NULL},
    {"no-trials", NULL, 0, VIEWS | CHECK | RUN, set_switch, AT(no_trials), "try no fixes, which saves compiling them", NULL},
    {"awkward", NULL, 0, CHECK, set_switch, AT(awkward), "also try sizes that expose mistakes, and fail on any", NULL},
    {"save", "NAME=FILE.npy", 0, CHECK, add_save, AT(saves), "write a buffer as (h, w, c), or (d, h, w, c)", NULL},
    {"save-owners", "FILE.npy", 0, CHECK, set_array_path, AT(save_owners_path), "write which thread wrote each element of the output", NULL},

    {"output", "FILE.png", 'o', 1 << COMMAND_RENDER | RUN, set_frame_path, AT(output_path), "where the frame goes", "Drawing"},
    {"window", "WxH", 0, VIEWS | RUN, set_window, WHOLE, "the frame's size", NULL},
    {"keys", "\"b m 2\"", 0, VIEWS | RUN, set_any_text, AT(keys), "keys to press first", NULL},
    {"zoom", "N", 0, VIEWS | RUN, set_zoom, AT(zoom), "screen pixels to an image pixel", NULL},
    {"center", "X,Y", 0, VIEWS | RUN, set_center, WHOLE, "the pixel to put in the middle", NULL},
    {"plain", NULL, 0, VIEWS, set_switch, AT(plain), "open a lesson in the usual view, and not in its own", NULL},
    {"no-panel", NULL, 0, VIEWS | RUN, set_switch, AT(no_panel), "draw only the picture", NULL},

    {"check", NULL, 0, RUN, set_switch, AT(check), "report instead of opening the viewer", "Whole programs"},
    {"build", "COMMAND", 0, RUN, set_text, AT(build_command), "build ./PROGRAM first, with the flags that gridlens needs", NULL},
    {"launch", "N", 0, RUN, set_count, AT(launch_number), "the launch to show, from 1", NULL},
    {"stop-after", "N", 0, RUN, set_count, AT(last_launch), "end the program after N launches, as for a render loop", NULL},
    {"library-path", "DIR", 'L', RUN, add_word, AT(library_folders), "where the linker looks for libraries", NULL},
    {"library", "NAME", 'l', RUN, add_word, AT(libraries), "a library to link", NULL},

    {"help", NULL, 'h', ANYWHERE, set_switch, AT(wants_help), "show this", "About gridlens"},
    {"version", NULL, 'V', ANYWHERE, set_switch, AT(wants_version), "show the version and the back ends found", NULL},
};
// clang-format on

const size_t option_count = COUNT_OF(option_table);
_Static_assert(COUNT_OF(option_table) <= OPTION_CAPACITY, "options_parse() keeps a bit for each option");

const Option *option_find(const char *word, Error *error)
{
    size_t dashes = strspn(word, "-");
    enum { LONGEST_COMPARED = 63 }; // a long word is allowed many slips, and would be near to every name
    g_autofree char *name = g_strndup(word + dashes, MIN(strcspn(word + dashes, "="), LONGEST_COMPARED));
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        // "-layout" is a slip for "--layout", not the library "ayout". But nvcc's own options keep its spelling.
        if (strcmp(name, option->name) == 0 && dashes == 1) dashes = span_among(span_of(name), "arch std", ' ') ? 2 : 0;
        if (strcmp(name, option->name) == 0 && dashes == 2) return option;
    }
    for (const Option *option = option_table; dashes == 1 && option < option_table + option_count; option++)
        if (option->letter && option->letter == word[1] && (option->value || !word[2])) return option;
    const char *nearest = nearest_name(name, NAMES(option_table, option_count));
    if (nearest)
        error_set(error, "there is no option '%.*s'. Did you mean --%s?", (int)strcspn(word, "="), word, nearest);
    else
        error_set(error, "there is no option '%s'. `gridlens --help` lists them", word);
    return NULL;
}

bool option_apply(const Option *option, const char *value, Options *options, Error *error)
{
    if (option->value && !value) return FAIL(error, "--%s needs a value: %s", option->name, option->value);
    if (!option->value && value) return FAIL(error, "--%s takes no value", option->name);
    return option->set(value, (char *)options + option->field, error) ||
           FAIL(error, "--%s '%.200s': %s", option->name, value, error->text);
}
