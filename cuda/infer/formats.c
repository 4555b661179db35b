#include "cuda/infer/formats.h"

#include "cuda/infer/pointee.h"

enum { MOST_CHANNELS = 4 };

// The first choice keeps the picture's channels; the rest pair a count for what is read with one for what is written.
// A kernel that has uchar4* for one picture would not have unsigned char* for another of four channels, so
// `beside_vectors` a plain pointer means one.
static uint32_t channels_behind(const GivenLaunch *given, InferredLaunch *inferred, const Parameter *pointer,
                                bool beside_vectors)
{
    static const uint32_t counts[] = {1, 3, 4};
    const size_t each = COUNT_OF(counts),
                 choice = candidate_choose(&inferred->candidate, VARY_CHANNELS, 1 + each * each);
    bool of_numbers = given->fit.stage != FIT_OFF && inferred->traits.of_numbers;
    if (!choice) return beside_vectors || of_numbers ? 1 : given->picture.channels;
    if (pointer->stored) return counts[(choice - 1) % each];
    return inferred->traits.follows_image ? given->picture.channels : counts[(choice - 1) / each];
}

static ElementFormat format_behind(const GivenLaunch *given, InferredLaunch *inferred, const Parameter *pointer,
                                   bool has_vectors)
{
    Pointee pointee = parameter_pointee(pointer);
    if (pointee_tells_channels(pointee)) return (ElementFormat){pointee.type, MIN(pointee.elements, MOST_CHANNELS)};
    if (pointee.elements) return (ElementFormat){pointee.type, channels_behind(given, inferred, pointer, has_vectors)};
    ElementType type = candidate_choose(&inferred->candidate, VARY_TYPE, 2) ? ELEMENT_F32 : given->picture.type;
    return (ElementFormat){type, channels_behind(given, inferred, pointer, false)};
}

static bool tells_channels(const InferredBuffer *buffer)
{
    return pointee_tells_channels(parameter_pointee(buffer->pointer));
}

void infer_formats(const GivenLaunch *given, InferredLaunch *inferred)
{
    InferredBuffer *buffers = inferred->buffers;
    bool has_vectors = tells_channels(&buffers[BUFFER_IN]) || tells_channels(&buffers[BUFFER_OUT]);
    uint32_t main_picture = buffers[BUFFER_IN].pointer ? BUFFER_IN : BUFFER_OUT;
    for (uint32_t i = 0; i < inferred->buffer_count; i++) {
        if (!buffers[i].pointer) continue;
        ElementFormat format = format_behind(given, inferred, buffers[i].pointer, has_vectors);
        if (i == main_picture) inferred->format = format;
        if (buffers[i].format.channels) continue;
        buffers[i].format = format;
        inferred->assumed_channels |= i <= BUFFER_OUT && !tells_channels(&buffers[i]);
    }
}
