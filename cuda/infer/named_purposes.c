#include "cuda/infer/named_purposes.h"

#include <string.h>

#include "cuda/infer/names.h"

#define WINDOW_WORDS FILTER_WORDS " window win pool patch template box"
#define PART_WORDS WINDOW_WORDS " tile block blocks cell grid shared smem thread threads"

// The first row that fits wins. A name needs a word from each list.
static const struct {
    Purpose purpose;
    const char *words, *more_words;
} rules[] = {
    {PURPOSE_RADIUS, "radius rad halo apron", NULL},
    {PURPOSE_RADIUS, "half", "width height size w h " WINDOW_WORDS},
    {PURPOSE_PAD, "pad padding border", NULL},
    {PURPOSE_STEP, "dilation factor scale", NULL},
    {PURPOSE_OFFSET, "offset off start begin left top origin shift anchor min position pos", NULL},
    {PURPOSE_OFFSET, "s first", "row col"},
    {PURPOSE_UNKNOWN, "e last", "row col"}, // which may be the last or the one past it
    {PURPOSE_APRON_SIDE, "shared smem", "width height w h dim side"},
    {PURPOSE_FILTER_SIDE, WINDOW_WORDS, "size width height w h dim side len length rows cols"},
    {PURPOSE_FILTER_SIDE, "rows", "cols"}, // one number for both, beside the picture's own
    {PURPOSE_DEPTH, "depth batch batches batchsize slices frames nz images", NULL},
    {PURPOSE_DEPTH, "z", "n num size dim"},
    {PURPOSE_CHANNELS, "channels channel", NULL},
};

bool names_output(const Kernel *kernel, uint32_t field)
{
    uint32_t sibling = sibling_pointer(kernel, field);
    return sibling != NO_FIELD ? kernel->fields[sibling].stored : name_has(kernel->fields[field].name, OUTPUT_WORDS);
}

static Purpose purpose_of_meaning(Meaning meaning)
{
    switch (meaning) {
    case MEANS_WIDTH: return PURPOSE_WIDTH;
    case MEANS_HEIGHT: return PURPOSE_HEIGHT;
    case MEANS_CHANNELS: return PURPOSE_CHANNELS;
    case MEANS_PITCH: return PURPOSE_STRIDE;
    case MEANS_FILTER_SIDE: return PURPOSE_FILTER_SIDE;
    case MEANS_BINS: return PURPOSE_BINS;
    default: return PURPOSE_NONE; // n, size and k are used for everything
    }
}

// sw beside sh, or cropW beside cropH.
static Purpose purpose_by_twin(const Kernel *kernel, const char *name)
{
    size_t stem = strlen(name) - 1;
    char last = g_ascii_tolower(name[stem]);
    for (uint32_t i = 0; i < kernel->field_count && (last == 'w' || last == 'h'); i++) {
        const char *other = kernel->fields[i].name;
        if (strlen(other) == stem + 1 && strncmp(name, other, stem) == 0 &&
            g_ascii_tolower(other[stem]) == 'w' + 'h' - last)
            return last == 'w' ? PURPOSE_WIDTH : PURPOSE_HEIGHT;
    }
    return PURPOSE_NONE;
}

// x0 beside x1, or y1 beside y2.
static bool is_first_corner(const Kernel *kernel, const char *name)
{
    size_t stem = strlen(name) - 1;
    if (!stem || !g_ascii_isdigit(name[stem]) || !strchr("xyzXYZ", name[stem - 1])) return false;
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        const char *other = kernel->fields[i].name;
        if (strlen(other) == stem + 1 && strncmp(name, other, stem) == 0 && other[stem] == name[stem] + 1) return true;
    }
    return false;
}

Purpose named_purpose(const Kernel *kernel, uint32_t field)
{
    const char *name = kernel->fields[field].name, *member = strrchr(name, '.');
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (name_has(name, rules[i].words) && (!rules[i].more_words || name_has(name, rules[i].more_words)) &&
            !name_has(name, "max"))
            return rules[i].purpose;
    Purpose purpose = purpose_of_meaning(name_meaning(name));
    if (!purpose && member) purpose = purpose_of_meaning(name_meaning(member + 1));
    if (purpose || name_has(name, PART_WORDS)) return purpose;
    if (name_has(name, "stride strides step linesize")) return PURPOSE_STRIDE;
    if (name_has(name, "width cols")) return PURPOSE_WIDTH;
    if (name_has(name, "height rows")) return PURPOSE_HEIGHT;
    if (!*name) return PURPOSE_NONE;
    return is_first_corner(kernel, name) ? PURPOSE_OFFSET : purpose_by_twin(kernel, name);
}
