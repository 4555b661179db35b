// The expression for each size, count and pitch among a kernel's parameters.
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "app/scene/binder.h"
#include "cuda/base/text.h"
#include "cuda/ir/kernel_info.h"

// w, h and c are of --size and --format, so a picture that has its own goes by its name.
static void measure_picture(Binder *binder)
{
    const Request *request = &binder->plan->request;
    bool reads = binder->input != NONE;
    const BufferSpec *spec = &binder->plan->specs[reads ? BUFFER_IN : BUFFER_OUT];
    binder->w = !*spec->size ? "w" : reads ? "in.w" : "out.w";
    binder->h = !*spec->size ? "h" : reads ? "in.h" : "out.h";
    binder->c = !spec->channels ? "c" : reads ? "in.c" : "out.c";
    snprintf(binder->pixels, sizeof binder->pixels, "%s*%s", binder->w, binder->h);

    // A count is of what the pointer points to, which may be an element, a pixel or neither.
    int first = reads ? binder->input : binder->output;
    const Parameter *pointer = first == NONE ? &(Parameter){0} : &binder->kernel->parameters[first];
    uint32_t pointee = pointer->count * ptx_types[pointer->scalar].size;
    uint32_t element = element_size(spec->channels ? spec->type : request->type);
    uint32_t channels = spec->channels ? spec->channels : request->has_format ? request->channels : 0;
    bool of_pixels = !pointee || (channels ? pointee == element * channels : pointer_tells_channels(pointer));
    snprintf(binder->count, sizeof binder->count, "%s", binder->pixels);
    if (!of_pixels) text_append(binder->count, sizeof binder->count, "*%s", binder->c);
    if (!of_pixels && channels && pointee != element)
        text_append(binder->count, sizeof binder->count, "*%u/%u", element, pointee);
}

// Which buffer a pitch is of: the one that its name says, or else the pointer that it follows.
static const char *owner_of_pitch(const Binder *binder, uint32_t index)
{
    const Parameter *parameters = binder->kernel->parameters;
    if (name_has(parameters[index].name, OUTPUT_WORDS) || binder->input == NONE) return "out";
    if (name_has(parameters[index].name, "input src source")) return "in";
    if (index && parameters[index - 1].pointer && *binder->values[index - 1]) return binder->values[index - 1];
    return name_has(parameters[index].name, INPUT_WORDS " " COLOUR_WORDS) ? "in" : "out";
}

// `size_t pitch` is what cudaMallocPitch gives, in bytes, so that taking it for elements shows as the mistake it is.
static void bind_pitch(Binder *binder, uint32_t index)
{
    const Parameter *parameter = &binder->kernel->parameters[index];
    bool is_pitch = name_has(parameter->name, "pitch"),
         in_elements = name_has(parameter->name, "elements elems pixels");
    bool in_bytes =
        name_has(parameter->name, "bytes byte rowbytes") || (is_pitch && parameter->size == 8 && !in_elements);
    uint32_t unit = in_bytes ? 1 : parameter_unit(binder->kernel, index);
    if (!unit && !is_pitch) return;
    char owner[NAME_CAPACITY];
    snprintf(owner, sizeof owner, "%s", owner_of_pitch(binder, index));
    snprintf(binder->values[index], sizeof binder->values[index], unit > 1 ? "%s.pitch/%u" : "%s.pitch", owner, unit);
    plan_assume(binder->plan, "%s is the pitch of %s, in %s: --args sets it%s", parameter->name, owner,
                unit > 1 ? "elements" : "bytes", binder->plan->request.pitch ? "" : ", and --pitch auto pads the rows");
}

static const char *value_of_number(Binder *binder, const char *name, Meaning meaning)
{
    bool of_output = name_has(name, OUTPUT_WORDS), sized = has(binder, MEANS_WIDTH) && has(binder, MEANS_HEIGHT);
    bool out_has_size = *binder->plan->specs[BUFFER_OUT].size;
    if (of_output && meaning == MEANS_WIDTH && !out_has_size)
        plan_assume(binder->plan, "%s is the width of out: --buffer out:WxH sets its size", name);
    switch (meaning) {
    case MEANS_WIDTH: return of_output ? "out.w" : binder->w;
    case MEANS_HEIGHT: return of_output ? "out.h" : binder->h;
    case MEANS_CHANNELS: return of_output ? "out.c" : binder->c;
    case MEANS_BINS: return out_has_size ? "out.w" : "256";
    case MEANS_MATRIX_SIDE:
        return !binder->plan->traits.is_square || sized ? ""
               : tolower((unsigned char)*name) == 'm'   ? binder->h
                                                        : binder->w;
    case MEANS_COUNT:
        if (sized && !name_has(name, "total numel elements elems pixels npixels")) return ""; // a window's size, say
        if (binder->plan->traits.is_square && name_has(name, "n size")) return binder->w;
        return name_has(name, "pixels npixels") || has(binder, MEANS_CHANNELS) ? binder->pixels : binder->count;
    default: return "";
    }
}

void bind_numbers(Binder *binder)
{
    measure_picture(binder);
    for (uint32_t i = 0; i < binder->kernel->parameter_count; i++) {
        const char *name = binder->kernel->parameters[i].name;
        char value[sizeof binder->values[i]];
        if (binder->meanings[i] == MEANS_PITCH) bind_pitch(binder, i);
        if (*binder->values[i]) continue;
        if (binder->meanings[i] == MEANS_FILTER_SIDE && binder->filter != NONE)
            snprintf(value, sizeof value, "%s.%c", binder->values[binder->filter],
                     name_has(name, "height h kh rows row") ? 'h' : 'w');
        else
            snprintf(value, sizeof value, "%s", value_of_number(binder, name, binder->meanings[i]));
        memcpy(binder->values[i], value, sizeof value);
    }
}
