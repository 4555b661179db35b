// A kernel in CUDA C++ gets only an array's address, and must assume its type and its layout. The type is in its
// declaration. The layout shows in the steps between its threads, and in where its accesses fall.
#include "cuda/capture/device/view_checks.h"

#include "cuda/base/intern.h"
#include "cuda/capture/device/state.h"
#include "cuda/checks/replay.h"
#include "cuda/infer/strides.h"

typedef struct {
    Device *device;
    const MemoryBinding *binding;
    const Launch *launch;
    GArray *findings;
} ViewCase;

static Finding *begin(ViewCase *at, FindingKind kind, Severity severity, const char *buffer)
{
    Finding finding = {kind, severity, .buffer = intern_text(buffer), .source = at->launch->kernel->head};
    g_array_append_val(at->findings, finding);
    return &g_array_index(at->findings, Finding, at->findings->len - 1);
}

// As Python prints it.
static const char *tuple_text(const int64_t *numbers, uint32_t count)
{
    g_autoptr(GString) text = g_string_new("(");
    for (uint32_t i = 0; i < count; i++) g_string_append_printf(text, "%s%lld", i ? ", " : "", (long long)numbers[i]);
    return intern_printf("%s%s)", text->str, count == 1 ? "," : "");
}

static const char *dtype_name(PtxType type)
{
    return intern_printf("%s%u",
                         type_is_float(type)    ? "float"
                         : type_is_signed(type) ? "int"
                                                : "uint",
                         type_bits(type));
}

static const Parameter *parameter_of(const ViewCase *at, const ScriptArgument *said)
{
    const Kernel *kernel = at->launch->kernel;
    return (uint32_t)said->parameter < kernel->parameter_count ? &kernel->parameters[said->parameter] : NULL;
}

static const char *name_of(const ViewCase *at, const ArrayView *view)
{
    const Parameter *parameter = parameter_of(at, view->said);
    return parameter && *parameter->name ? parameter->name : at->launch->buffers[view->buffer].name;
}

#define FACTS_ARRAY(at, view)                                                                                          \
    fact_name("array", name_of(at, view)), fact_name("shape", tuple_text((view)->said->extents, (view)->said->rank)),  \
        fact_name("strides", tuple_text((view)->said->strides, (view)->said->rank))

static bool is_touched(const ViewCase *at, uint32_t buffer)
{
    const uint32_t *touched = at->binding->record->trace.tally.touched;
    return (touched[ACCESS_LOAD] | touched[ACCESS_STORE] | touched[ACCESS_ATOMIC]) >> buffer & 1;
}

// Bytes may stand for anything, and narrow integers are often moved in wider words. Integers of a float's size may be
// meant for its bits.
static Severity weigh_types(PtxType given, PtxType declared, bool is_number)
{
    bool known = declared >= TYPE_U8 && declared <= TYPE_F64 && given;
    if (!known || (!is_number && (type_bits(given) == 8 || type_bits(declared) == 8))) return SEVERITY_COUNT;
    if (type_is_float(declared) && type_bits(declared) > 16)
        return given == declared || (!is_number && type_bits(given) == 16 && type_is_float(given)) ? SEVERITY_COUNT
                                                                                                   : SEVERITY_ERROR;
    if (type_is_float(declared) || type_bits(given) == 16) return SEVERITY_COUNT;
    if (!is_number && type_bits(given) > type_bits(declared)) return SEVERITY_ERROR;
    return !type_is_float(given) ? SEVERITY_COUNT : is_number ? SEVERITY_ERROR : SEVERITY_WARNING;
}

static void judge_type(ViewCase *at, const ScriptArgument *said, const ArrayView *view)
{
    const Parameter *parameter = parameter_of(at, said);
    if (!parameter || parameter->pointer != (view != NULL) || parameter->texel.kind) return;
    if (view ? !is_touched(at, view->buffer) : parameter->count != 1 || said->kind == 'c') return;
    PtxType given = argument_scalar(said);
    Severity severity = weigh_types(given, parameter->scalar, !view);
    uint64_t bits = 0;
    if (!view) memcpy(&bits, at->launch->arguments + parameter->offset, MIN(parameter->size, sizeof bits));
    bool is_zero_anyway = !view && !bits && !type_is_float(given);
    if (severity == SEVERITY_COUNT || is_zero_anyway) return;
    Finding *finding = begin(at, KIND_BAD_ARGUMENT, severity, view ? at->launch->buffers[view->buffer].name : "");
    finding_add(finding, PART_ALL, "script-wrong-type", fact_name("parameter", parameter->name),
                fact_number("number", !view), fact_name("given", dtype_name(given)),
                fact_name("declared", parameter->type_name), fact_name("wanted", dtype_name(parameter->scalar)));
}

// One that is packed in C's order, and has the same shape.
static const ArrayView *plain_twin(const ViewCase *at, const ArrayView *view)
{
    for (guint i = 0; i < at->binding->views->len; i++) {
        const ArrayView *other = &g_array_index(at->binding->views, ArrayView, i);
        if (other->said->traits & ARGUMENT_POINTER && !other->permuted && is_touched(at, other->buffer) &&
            other->said->rank == view->said->rank &&
            memcmp(other->said->extents, view->said->extents, view->said->rank * sizeof(int64_t)) == 0)
            return other;
    }
    return NULL;
}

// An array in another order does no harm to a kernel that knows, or that treats each element by itself, as long as all
// of its arrays have that order.
static void judge_permuted(ViewCase *at, const ArrayView *view, const AccessStrides *strides)
{
    const ScriptArgument *said = view->said;
    uint32_t first = 0;
    while (said->extents[first] == 1 || !said->strides[first]) first++;
    uint64_t own = view->axes[0].stride, assumed = view->packed_bytes / (uint64_t)said->extents[first];
    bool knows = access_strides_have(strides, own, ANY_STRIDE);
    const ArrayView *twin = plain_twin(at, view);
    if (knows ? own != assumed || !twin : !twin && !access_strides_have(strides, assumed, THREAD_STRIDES)) return;
    Finding *finding = begin(at, KIND_BAD_ARGUMENT, twin && !knows ? SEVERITY_ERROR : SEVERITY_WARNING,
                             at->launch->buffers[view->buffer].name);
    finding_add(finding, PART_ALL, "script-permuted", FACTS_ARRAY(at, view), fact_number("doubtful", knows),
                fact_name("twin", twin ? name_of(at, twin) : ""));
}

static bool judge_layout(ViewCase *at, const ArrayView *view)
{
    AccessStrides strides[LIMIT_BUFFERS] = {0};
    if (!access_strides_observe(at->binding->record, at->device->options.cancel, strides, at->device->error))
        return false;
    judge_permuted(at, view, &strides[view->buffer]);
    return true;
}

// What one instruction reaches in a view's buffer.
typedef struct {
    int64_t lowest, end;
    bool ran, strays;
    uint32_t thread; // the first that strays, and where
    uint64_t offset;
} ViewReach;

typedef struct {
    const ArrayView *view;
    const GArray *others; // views whose bytes are allowed too; or NULL
    ViewReach *reaches;   // by instruction
} ViewWatch;

static bool is_allowed(const ViewWatch *watch, uint64_t offset)
{
    if (view_holds(watch->view, offset)) return true;
    for (guint i = 0; watch->others && i < watch->others->len; i++) {
        const ArrayView *other = &g_array_index(watch->others, ArrayView, i);
        if (other->buffer == watch->view->buffer && !(other->said->traits & ARGUMENT_BASE) && view_holds(other, offset))
            return true;
    }
    return false;
}

static bool hear(const Event *event)
{
    const ViewWatch *watch = event->launch_state;
    if (event->kind != EVENT_ACCESS) return true;
    ViewReach *reach = &watch->reaches[event->instruction];
    EACH_EVENT_LANE (lane, event) {
        uint64_t offset = event_offset(event, lane);
        reach->lowest = reach->ran ? MIN(reach->lowest, (int64_t)offset) : (int64_t)offset;
        reach->end = MAX(reach->end, (int64_t)(offset + event->size));
        reach->ran = true;
        if (reach->strays || event_fault(event, lane) != FAULT_NONE || is_allowed(watch, offset)) continue;
        reach->strays = true;
        reach->thread = event->first_thread + lane;
        reach->offset = offset;
    }
    return true;
}

// From the pointer to about where a packed array would end. A kernel that knows the strides goes on, or starts before.
static bool reaches_as_if_packed(const ArrayView *view, const ViewReach *reach)
{
    int64_t start = (int64_t)view->start, packed = (int64_t)view->packed_bytes,
            near = packed / 8 + view->said->item_bytes;
    int64_t spare = view->reversed ? near : MIN(near, (int64_t)(view->span - view->packed_bytes) / 2);
    return reach->lowest >= start && reach->lowest <= start + near && reach->end >= start + packed - near &&
           reach->end <= start + packed + spare;
}

// The launch runs again on the CPU executor, since no back end's table follows a view's gaps.
static bool judge_reach(ViewCase *at, const ArrayView *view, bool confined)
{
    const Record *record = at->binding->record;
    const Kernel *kernel = at->launch->kernel;
    g_autofree ViewReach *reaches = g_new0(ViewReach, kernel->instruction_count);
    ViewWatch watch = {view, confined ? at->binding->views : NULL, reaches};
    Replay replay = {.hear = hear, .events.buffers = 1U << view->buffer, .state = &watch, .in_order = true};
    if (!replay_once(at->launch, &record->trace, at->device->options.cancel, &replay, at->device->error)) return false;
    const Buffer *buffer = &at->launch->buffers[view->buffer];
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        const ViewReach *reach = &reaches[i];
        if (confined ? !reach->strays
                     : !reach->ran || !(reach->strays || view->reversed) || !reaches_as_if_packed(view, reach))
            continue;
        Finding *finding = begin(at, confined ? KIND_OUT_OF_BOUNDS : KIND_BAD_ARGUMENT, SEVERITY_ERROR, buffer->name);
        finding->source = kernel->instructions[i].source;
        finding->located = reach->strays && shape_position(&buffer->shape, (int64_t)reach->offset, &finding->pixel);
        if (confined)
            finding_add(finding, PART_ALL, "script-outside-view", FACTS_ARRAY(at, view),
                        fact_number("load", kernel->instructions[i].role == ROLE_LOAD),
                        fact_thread("thread", at->launch, reach->thread));
        else
            finding_add(finding, PART_ALL, "script-not-packed", FACTS_ARRAY(at, view));
        break;
    }
    return true;
}

static bool judge_view(ViewCase *at, const ArrayView *view, uint32_t *confined_buffers)
{
    uint32_t traits = view->said->traits;
    if (traits & ARGUMENT_BASE) return true;
    if (traits & ARGUMENT_POINTER) judge_type(at, view->said, view);
    if (!is_touched(at, view->buffer) || !trace_is_complete(&at->binding->record->trace)) return true;
    if (traits & ARGUMENT_POINTER && (view_has_gaps(view) || view->reversed)) return judge_reach(at, view, false);
    if (traits & ARGUMENT_POINTER && view->permuted && !judge_layout(at, view)) return false;
    if (at->launch->kernel->language == LANGUAGE_PYTHON) return true; // check_axes.c has judged each index
    bool is_partial = view->packed_bytes < at->binding->outlines[view->buffer].size;
    if (!is_partial || !(traits & (ARGUMENT_STRIDED | ARGUMENT_OWNS_MEMORY)) || *confined_buffers >> view->buffer & 1)
        return true;
    *confined_buffers |= 1U << view->buffer;
    return judge_reach(at, view, true);
}

bool view_checks_judge_launch(Device *device, const MemoryBinding *binding)
{
    Record *record = binding->record;
    if (!binding->described.count || record->launch.kernel->of_library) return true;
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    ViewCase at = {device, binding, &record->launch, findings};
    for (const ScriptArgument *said = binding->described.items;
         said < binding->described.items + binding->described.count; said++)
        if (said->traits & ARGUMENT_NUMBER) judge_type(&at, said, NULL);
    uint32_t confined_buffers = 0;
    for (guint i = 0; i < binding->views->len; i++)
        if (!judge_view(&at, &g_array_index(binding->views, ArrayView, i), &confined_buffers)) return false;
    if (!findings->len) return true;
    if (record->trace.findings)
        g_array_append_vals(findings, record_raised(record, 0), (guint)record_raised_count(record));
    Blob *all = blob_copy_of(findings->data, findings->len * sizeof(Finding), device->error);
    if (!all) return false;
    blob_release(record->trace.findings);
    record->trace.findings = all;
    return true;
}
