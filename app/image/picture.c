#include "app/image/picture.h"

#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

#include "app/image/elements.h"
#include "app/image/orientation.h"
#include "cuda/base/limits.h"
#include "cuda/base/text.h"

enum {
    BEST_PIXELS_A_BYTE = 10000, // no format packs tighter: a blank 1-bit PNG reaches 8,256
    FILLER_READS = 64,
};

// Most of stb's decoders make up pixels where a file ends early, so its reads are watched.
typedef struct {
    FILE *file;
    const char *read_ahead; // stb's own buffer, which it may ask to have filled with more than there is
    uint64_t overruns;
} WatchedFile;

static int stream_read(void *context, char *bytes, int wanted)
{
    WatchedFile *stream = context;
    if (!stream->read_ahead) stream->read_ahead = bytes;
    int got = (int)fread(bytes, 1, (size_t)wanted, stream->file);
    if (got == wanted || (got && bytes == stream->read_ahead)) return got;
    // Past the end stb would read zeros, on which its Radiance decoder spins for ever. These finish its widest row.
    if (++stream->overruns > FILLER_READS) return 0;
    memset(bytes, 0xff, (size_t)wanted);
    return wanted;
}

static void stream_skip(void *context, int count)
{
    fseeko(((WatchedFile *)context)->file, count, SEEK_CUR);
}

static int stream_ended(void *context)
{
    FILE *file = ((WatchedFile *)context)->file;
    return ungetc(getc(file), file) == EOF;
}

static bool explain_failure(Error *error)
{
    static const struct {
        const char *reason, *text;
    } explanations[] = {
        {"outofmem", "out of memory: close other programs or scale it down"},
        {"too large", "it is too large to decode: scale it down, or save it as .npy"},
        {"BMP RLE", "it is a run-length BMP, which gridlens does not read: convert it to PNG"},
        {"BMP JPEG/PNG", "it is a JPEG or PNG wrapped in a BMP, which gridlens does not read: convert it to PNG"},
        {"only 8-bit", "it is a 12-bit JPEG, which gridlens does not read: convert it to 16-bit PNG"},
        {"unknown image type", "it is not a PNG, JPEG, BMP, TGA, GIF, PSD, HDR, PIC, PGM, PPM or .npy file, or its "
                               "header is damaged"},
    };
    const char *reason = stbi_failure_reason();
    for (size_t i = 0; reason && i < COUNT_OF(explanations); i++)
        if (strcmp(reason, explanations[i].reason) == 0) return FAIL(error, "%s", explanations[i].text);
    return FAIL(error, "it is damaged, or a rare variant of its format (%s): export it again as PNG",
                reason && *reason ? reason : "no detail");
}

// A header that cannot be read passes, since decoding then tells more of why.
static bool size_is_sound(FILE *file, uint64_t size, ElementType type, Error *error)
{
    int width, height, channels;
    if (!stbi_info_from_file(file, &width, &height, &channels)) return true;
    uint64_t pixels = (uint64_t)llabs((long long)width * height); // a BMP that starts at the top has a negative height
    if (pixels > LIMIT_PICTURE_BYTES / ((uint64_t)channels * element_size(type)))
        return FAIL(
            error, "its %dx%lld pixels are past the limit of %s bytes for a picture: scale it down, or save it as .npy",
            width, llabs(height), grouped(LIMIT_PICTURE_BYTES).text);
    return pixels / BEST_PIXELS_A_BYTE <= size || FAIL_CUT_SHORT(error);
}

static void *decode(WatchedFile *stream, ElementType type, Shape *shape)
{
    static const stbi_io_callbacks callbacks = {stream_read, stream_skip, stream_ended};
    stbi_convert_iphone_png_to_rgb(true);
    stbi_set_unpremultiply_on_load(true);
    int width = 0, height = 0, channels = 0;
    void *pixels;
    if (type == ELEMENT_F32)
        pixels = stbi_loadf_from_callbacks(&callbacks, stream, &width, &height, &channels, 0);
    else if (type == ELEMENT_U16)
        pixels = stbi_load_16_from_callbacks(&callbacks, stream, &width, &height, &channels, 0);
    else
        pixels = stbi_load_from_callbacks(&callbacks, stream, &width, &height, &channels, 0);
    *shape = shape_packed(type, LAYOUT_ROWS, (uint32_t)width, (uint32_t)height, (uint32_t)channels);
    return pixels;
}

static bool turn_upright(const void *pixels, Shape stored, int orientation, Image *image, Error *error)
{
    // Which of the stored axes run backwards, and whether they then change places.
    static const struct {
        bool x_backwards, y_backwards, transposed;
    } turns[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 1, 1}, {1, 0, 1}};

    Elements from = elements_of(&stored, pixels);
    Shape shape = stored;
    if (turns[orientation - 1].x_backwards) {
        from.origin += (stored.width - 1) * from.x_step;
        from.x_step *= -1;
    }
    if (turns[orientation - 1].y_backwards) {
        from.origin += (stored.height - 1) * from.y_step;
        from.y_step *= -1;
    }
    if (turns[orientation - 1].transposed) {
        from = (Elements){from.origin, from.y_step, from.x_step, from.channel_step};
        shape = shape_packed(stored.type, LAYOUT_ROWS, stored.height, stored.width, stored.channels);
    }
    if (!image_create(shape, false, image, error)) return false;
    elements_copy(from, &shape, image->pixels->data);
    return true;
}

bool picture_read(FILE *file, uint64_t size, Image *image, Error *error)
{
    int orientation = orientation_read(file);
    rewind(file);
    ElementType type = stbi_is_hdr_from_file(file)      ? ELEMENT_F32
                       : stbi_is_16_bit_from_file(file) ? ELEMENT_U16
                                                        : ELEMENT_U8;
    if (!size_is_sound(file, size, type, error)) return false;
    WatchedFile stream = {.file = file};
    Shape shape;
    void *pixels = decode(&stream, type, &shape);
    bool loaded = stream.overruns ? FAIL_CUT_SHORT(error)
                  : pixels        ? turn_upright(pixels, shape, orientation, image, error)
                                  : explain_failure(error);
    stbi_image_free(pixels);
    return loaded;
}
