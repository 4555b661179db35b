#include "app/scene/assumptions.h"

#include "cuda/base/text.h"
#include "cuda/launch/element.h"

static const char *variable_name(const Plan *plan, const Assumption *assumption)
{
    return plan->launch->kernel->variables[assumption->variable].name;
}

static char *word_channels(const Plan *plan)
{
    const Shape *out = &plan->launch->buffers[BUFFER_OUT].shape;
    const char *other = out->channels > 1 ? "" : "x3";
    return g_strdup_printf(
        "a pixel has %u channel%s, which a plain pointer does not show: --fit finds them, --format %s%s sets "
        "them for every buffer, and --buffer out:%s%s for one",
        out->channels, plural(out->channels), element_names[plan->base.type], other, element_names[out->type], other);
}

static char *word_numbers(const Plan *plan, FieldSet fields)
{
    const Kernel *kernel = plan->launch->kernel;
    GString *text = g_string_new(NULL);
    EACH_FIELD (field, fields)
        g_string_append_printf(text, "%s%s=%s", text->len ? ", " : "", kernel->fields[field].name,
                               formula_text(plan->inferred->numbers[field]));
    bool is_one = field_set_size(fields) == 1;
    g_string_append_printf(text, ", which %s only a guess: --args %s=VALUE sets %s", is_one ? "is" : "are",
                           kernel->fields[field_set_first(fields)].name, is_one ? "it" : "one");
    return g_string_free(text, FALSE);
}

static char *word_sampling(const Buffer *buffer)
{
    static const char *const edges[] = {[ADDRESS_CLAMP] = "is clamped",
                                        [ADDRESS_BORDER] = "has a border of zeros",
                                        [ADDRESS_WRAP] = "wraps",
                                        [ADDRESS_MIRROR] = "is mirrored"};
    const Sampling *sampling = &buffer->sampling;
    return g_strdup_printf(
        "the texture `%s` has %s filtering and coordinates %s, and %s: --buffer %s:%s:%s sets other modes",
        buffer->name, sampling->linear ? "linear" : "point", sampling->normalised ? "from 0 to 1" : "in texels",
        edges[sampling->address_modes[0]], buffer->name, sampling->linear ? "point" : "linear",
        sampling->address_modes[0] == ADDRESS_BORDER ? "clamp" : "border");
}

static char *word_assumption(const Plan *plan, const Assumption *it)
{
    const Buffer *buffer = &plan->launch->buffers[it->buffer];
    const char *name = buffer->name;
    switch (it->kind) {
    case ASSUMED_GREY:
        return g_strdup_printf(
            "the picture is turned to grey, since the kernel reads one value of `%s` for each pixel: "
            "give --format %sx3 if it is meant for colour",
            name, element_names[buffer->shape.type]);
    case ASSUMED_CHANNELS: return word_channels(plan);
    case ASSUMED_SMALLER_SIZE:
        return g_strdup_printf(
            "the size is %s, to save time: --size %s checks the file's own", size_name(&plan->base).text,
            size_name(&(Shape){.width = it->from.width, .height = it->from.height, .depth = it->from.depth}).text);
    case ASSUMED_OTHER_GRID:
        return g_strdup_printf("the grid is one that suits the kernel, since the file's own %s: --grid sets it",
                               plan->host_launch->grid[0] ? "may not hold for this size and block"
                                                          : "cannot be worked out");
    case ASSUMED_NUMBERS: return word_numbers(plan, it->fields);
    case ASSUMED_BLOCK:
        return g_strdup_printf("blocks are %s; the kernel %s, and may need another shape: --block sets it",
                               size_name(&(Shape){.width = plan->launch->block.x,
                                                  .height = plan->launch->block.y,
                                                  .depth = plan->launch->block.z})
                                   .text,
                               plan->launch->kernel->shared_bytes ? "has shared tiles" : "never reads blockDim");
    case ASSUMED_PADDING:
        return g_strdup_printf("the rows of `%s` are padded, as by cudaMallocPitch: --pitch none packs them", name);
    case ASSUMED_ALLOCATION:
        return g_strdup_printf("`%s` has as many bytes as the host code allocates: --buffer %s:WxH changes that", name,
                               name);
    case ASSUMED_BOX_FILTER:
        return g_strdup_printf(
            "`%s` is a %s box filter: --buffer %s:WxH:fill=A,B,... gives it another size and weights", name,
            size_name(&buffer->shape).text, name);
    case ASSUMED_COPY_OF_IMAGE:
        return g_strdup_printf("`%s` is filled from the picture too: --buffer %s:fill=... changes that", name, name);
    case ASSUMED_SAMPLING: return word_sampling(buffer);
    case ASSUMED_ALL_SHARED_MEMORY:
        return g_strdup(
            "the launch has as much dynamic shared memory as CUDA allows: --shared BYTES checks your amount");
    case ASSUMED_NO_SHARED_MEMORY:
        return g_strdup_printf("extern __shared__ `%s` has no bytes: --shared BYTES, such as 'bx*by*4', gives it some",
                               variable_name(plan, it));
    case ASSUMED_ZERO_CONSTANT:
        return g_strdup_printf("__constant__ `%s` is all zeros: --constant %s=A,B,... fills it",
                               variable_name(plan, it), variable_name(plan, it));
    case ASSUMED_EVEN_CONSTANT:
        return g_strdup_printf("__constant__ `%s` holds equal weights: --constant %s=A,B,... fills it",
                               variable_name(plan, it), variable_name(plan, it));
    case ASSUMED_BY_COMPILER: return g_strdup(it->text);
    case ASSUMED_RESIZED_ARRAY:
        return g_strdup_printf(
            "%s is resized from %s to %s: --size or --buffer NAME:WxH keeps it as it is", it->text,
            size_name(&(Shape){.width = it->from.width, .height = it->from.height, .depth = it->from.depth}).text,
            size_name(&(Shape){.width = it->to.width, .height = it->to.height, .depth = it->to.depth}).text);
    case ASSUMED_NO_EXPECTATION:
        return g_strdup_printf("the file's --expect is left out, since it is for %ux%u", it->from.width,
                               it->from.height);
    }
    g_assert_not_reached();
}

char *plan_word_assumptions(const Plan *plan)
{
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < plan->assumptions->len; i++) {
        char *line = word_assumption(plan, &g_array_index(plan->assumptions, Assumption, i));
        g_string_append_printf(lines, "%s\n", line);
        g_free(line);
    }
    return g_string_free(lines, FALSE);
}
