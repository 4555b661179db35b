#include "app/image/orientation.h"

#include <libexif/exif-data.h>
#include <string.h>

#include "cuda/base/util.h"

enum { UPRIGHT = 1, BLOCK_CAPACITY = 1 << 16, JPEG_APP1 = 0xe1, JPEG_START_OF_SCAN = 0xda };

static const char exif_prefix[6] = "Exif\0";

// Both give the block's size, prefix included, or 0.
static size_t jpeg_block(FILE *file, uint8_t *block)
{
    uint8_t segment[4];
    while (fread(segment, sizeof segment, 1, file) == 1 && segment[0] == 0xff && segment[1] != JPEG_START_OF_SCAN) {
        size_t length = exif_get_short(segment + 2, EXIF_BYTE_ORDER_MOTOROLA);
        if (length < 2 || fread(block, 1, length - 2, file) != length - 2) break;
        if (segment[1] == JPEG_APP1 && length > 8 && memcmp(block, exif_prefix, sizeof exif_prefix) == 0)
            return length - 2;
    }
    return 0;
}

static size_t png_block(FILE *file, uint8_t *block)
{
    enum { CHECKSUM_BYTES = 4, REST_OF_SIGNATURE = 6 };
    uint8_t chunk[8];
    for (off_t skip = REST_OF_SIGNATURE; fseeko(file, skip, SEEK_CUR) == 0 && fread(chunk, sizeof chunk, 1, file);) {
        size_t length = exif_get_long(chunk, EXIF_BYTE_ORDER_MOTOROLA), prefix = sizeof exif_prefix;
        if (memcmp(chunk + 4, "eXIf", 4) == 0) {
            memcpy(block, exif_prefix, prefix);
            return prefix + fread(block + prefix, 1, MIN(length, BLOCK_CAPACITY - prefix), file);
        }
        skip = (off_t)length + CHECKSUM_BYTES;
    }
    return 0;
}

int orientation_read(FILE *file)
{
    uint8_t block[BLOCK_CAPACITY];
    int first = getc(file), second = getc(file);
    size_t size = first == 0xff ? jpeg_block(file, block) : first == 0x89 && second == 'P' ? png_block(file, block) : 0;
    ExifData *data = size ? exif_data_new_from_data(block, (unsigned)size) : NULL;
    if (!data) return UPRIGHT;
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    bool usable = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2;
    int orientation = usable ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : UPRIGHT;
    exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : UPRIGHT;
}
