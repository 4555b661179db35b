#include "cuda/mend/size_names.h"

#include <math.h>

#include "cuda/base/intern.h"
#include "cuda/launch/pointer_fields.h"
#include "cuda/mend/model_reading.h"

enum { MOST_SINGLES = 32 };

static NamedSize *name_at(const GArray *names, guint index)
{
    return &g_array_index(names, NamedSize, index);
}

static void add_if_size(Model *model, ModelPoint point, NamedSize name, GArray *names)
{
    ModelValue value = model_value_at(model, name.node, point);
    name.value = value.sum.constant;
    if (value_is_fixed(&value) && !value.is_real && name.value >= 2) g_array_append_val(names, name);
}

static void add_single(Model *model, ModelPoint point, const char *text, bool of_launch, GArray *names)
{
    for (guint i = 0; i < names->len; i++)
        if (g_str_equal(name_at(names, i)->node->text, text)) return;
    const Syntax *node = syntax_make(&model->pool, SYNTAX_NAME, text, NULL);
    add_if_size(model, point, (NamedSize){node, 0, 1, name_meaning(text), .of_launch = of_launch}, names);
}

bool suits_a_buffer(const Launch *launch, double value)
{
    for (const Buffer *buffer = launch->buffers; buffer < launch->buffers + launch->buffer_count; buffer++) {
        const Shape *shape = &buffer->shape;
        const double units[] = {1, element_size(shape->type), (double)shape->strides.x};
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            double bytes = value * units[i];
            if (bytes == (double)shape_line_bytes(shape) ||
                (fmod(bytes, (double)shape_pitch(shape)) == 0 && bytes <= (double)shape_bytes(shape) &&
                 (fmod((double)shape_bytes(shape), bytes) == 0 || 2 * (double)shape_bytes(shape) == 3 * bytes)))
                return true;
        }
    }
    return false;
}

// Each of the names from `first` on, times a single one or a usual number of channels.
static void add_products(Model *model, GArray *names, guint singles, guint first)
{
    for (guint i = first, end = names->len; i < end; i++)
        for (guint k = first ? 0 : i; k < singles + 3; k++) {
            NamedSize a = *name_at(names, i),
                      b = k < singles ? *name_at(names, k) : (NamedSize){.value = k - singles + 2};
            if (a.of_launch || b.of_launch || !suits_a_buffer(model->launch, a.value * b.value)) continue;
            const Syntax *node =
                syntax_binary(&model->pool, a.node, "*", b.node ? b.node : syntax_number(&model->pool, b.value));
            bool repeats = b.node == a.node || b.node == a.node->parts[0] || b.node == a.node->parts[1];
            NamedSize product = {node,
                                 a.value * b.value,
                                 a.names + 1 + repeats,
                                 b.node ? MEANS_NOTHING : a.meaning,
                                 MAX(a.distance, b.distance),
                                 false};
            g_array_append_val(names, product);
        }
}

static void add_quotients(Model *model, ModelPoint point, const char *pointee, GArray *names, guint singles)
{
    SyntaxPool *pool = &model->pool;
    for (guint i = 0; i < singles; i++) {
        NamedSize whole = *name_at(names, i);
        const Syntax *two = syntax_number(pool, 2),
                     *more = syntax_binary(pool, whole.node, "+", syntax_number(pool, 1));
        const Syntax *nodes[] = {
            pointee ? syntax_binary(pool, whole.node, "/", syntax_make(pool, SYNTAX_SIZEOF, pointee, NULL)) : NULL,
            syntax_binary(pool, whole.node, "/", two), syntax_binary(pool, more, "/", two)};
        for (uint32_t k = !pointee || whole.meaning != MEANS_PITCH; k < COUNT_OF(nodes) && !whole.of_launch; k++) {
            guint count = names->len;
            add_if_size(model, point, (NamedSize){nodes[k], 0, 2 + k, whole.meaning, whole.distance, false}, names);
            if (names->len > count && !suits_a_buffer(model->launch, name_at(names, count)->value))
                g_array_set_size(names, count);
        }
    }
}

// srcPitch and dstPitch are often equal, and yet only one is right.
static uint32_t distance_of(const char *name, const char *buffer)
{
    g_autofree char *own = g_ascii_strdown(name, -1), *other = g_ascii_strdown(buffer, -1);
    bool reads = name_has(buffer, INPUT_WORDS), writes = name_has(buffer, OUTPUT_WORDS);
    if (strlen(other) > 1 ? strstr(own, other) != NULL : name_has(name, other)) return 0;
    if (reads == writes || name_has(name, INPUT_WORDS) == name_has(name, OUTPUT_WORDS)) return 1;
    return name_has(name, INPUT_WORDS) == reads ? 0 : 2;
}

GArray *size_names_at(Model *model, ModelPoint point, uint32_t buffer)
{
    GArray *names = g_array_new(FALSE, FALSE, sizeof(NamedSize));
    g_autoptr(GPtrArray) in_scope = g_ptr_array_new();
    for (uint32_t at = point.bindings; at; at = model_binding(model, at)->previous)
        g_ptr_array_insert(in_scope, 0, (void *)model_binding(model, at)->name);
    g_ptr_array_extend(in_scope, model->definitions.constants, NULL, NULL);
    for (guint i = 0; i < in_scope->len && names->len < MOST_SINGLES; i++)
        if (*(const char *)in_scope->pdata[i]) add_single(model, point, in_scope->pdata[i], false, names);
    guint singles = names->len;
    for (guint i = 0; i < singles; i++)
        name_at(names, i)->distance = distance_of(name_at(names, i)->node->text, model->launch->buffers[buffer].name);
    add_products(model, names, singles, 0);
    if (names->len > singles) add_products(model, names, singles, singles);
    add_quotients(model, point, model_pointee(model, buffer, false), names, singles);
    for (LaunchIndex thread = 0; thread <= THREAD_Z; thread++) {
        const Syntax *threads = syntax_make(&model->pool, SYNTAX_NAME, extent_names[thread], NULL);
        const Syntax *blocks = syntax_make(&model->pool, SYNTAX_NAME, extent_names[thread + BLOCK_X], NULL);
        add_single(model, point, threads->text, true, names);
        add_single(model, point, blocks->text, true, names);
        add_if_size(model, point,
                    (NamedSize){syntax_binary(&model->pool, blocks, "*", threads), .names = 2, .of_launch = true},
                    names);
    }
    return names;
}

const NamedSize *size_names_find(const GArray *names, double value, Meaning meaning)
{
    const NamedSize *best = NULL;
    uint32_t least = UINT32_MAX;
    for (guint i = 0; i < names->len; i++) {
        const NamedSize *name = name_at(names, i);
        bool may_mean_it = name->meaning == MEANS_NOTHING || (name->meaning == MEANS_PITCH && meaning == MEANS_WIDTH);
        uint32_t cost = 9 * name->names + (name->meaning == meaning ? 0 : may_mean_it ? 3 : 6) + name->distance;
        if (name->value != value || name->of_launch || cost >= least) continue;
        best = name;
        least = cost;
    }
    return best;
}

const char *model_pointee(const Model *model, uint32_t buffer, bool with_const)
{
    const Launch *launch = model->launch;
    const Kernel *kernel = launch->kernel;
    for (const Parameter *field = kernel->fields; field < kernel->fields + kernel->field_count; field++) {
        uint64_t address = launch_field_bits(launch, field);
        if (!field->pointer || launch_buffer_at(launch, address) != buffer || !strchr(field->type_name, '*')) continue;
        const char *type =
            field->type_name + (!with_const && starts_with(field->type_name, "const ") ? strlen("const ") : 0);
        g_autofree char *pointee = g_strndup(type, strcspn(type, "*"));
        return intern_text(g_strchomp(pointee));
    }
    return NULL;
}
