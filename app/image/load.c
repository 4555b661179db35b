#include "app/image/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/image/npy.h"
#include "app/image/picture.h"
#include "app/image/pnm.h"

#define MAGIC(offset, text) offset, sizeof(text) - 1, text
#define TO_PNG "convert it to PNG or JPEG"

static const struct {
    size_t offset, length;
    const char *magic;
    ImageReader *read;
    const char *name, *advice; // where there is no reader
} formats[] = {
    {MAGIC(0, NPY_SIGNATURE), .read = npy_read},
    {MAGIC(0, "P5"), .read = pnm_read},
    {MAGIC(0, "P6"), .read = pnm_read},
    {MAGIC(8, "WEBP"), NULL, "WebP", TO_PNG},
    {MAGIC(4, "ftypavi"), NULL, "AVIF", TO_PNG},
    {MAGIC(4, "ftyphe"), NULL, "HEIC", TO_PNG},
    {MAGIC(4, "ftypmif1"), NULL, "HEIC or AVIF", TO_PNG},
    {MAGIC(4, "ftyp"), NULL, "MP4, QuickTime or a relative", "export one frame as PNG"},
    {MAGIC(0, "II*\0"), NULL, "TIFF", "convert it to PNG, or to .npy for floats"},
    {MAGIC(0, "MM\0*"), NULL, "TIFF", "convert it to PNG, or to .npy for floats"},
    {MAGIC(0, "II+\0"), NULL, "BigTIFF", "convert it to PNG, or to .npy for floats"},
    {MAGIC(0, "v/1\x01"), NULL, "OpenEXR", "convert it to Radiance .hdr or to .npy"},
    {MAGIC(0, "PF\n"), NULL, "PFM", "convert it to Radiance .hdr or to .npy"},
    {MAGIC(0, "Pf\n"), NULL, "PFM", "convert it to Radiance .hdr or to .npy"},
    {MAGIC(0, "\xff\x0a"), NULL, "JPEG XL", TO_PNG},
    {MAGIC(4, "JXL "), NULL, "JPEG XL", TO_PNG},
    {MAGIC(4, "jP  "), NULL, "JPEG 2000", TO_PNG},
    {MAGIC(0, "qoif"), NULL, "QOI", TO_PNG},
    {MAGIC(0, "DDS "), NULL, "DDS", TO_PNG},
    {MAGIC(128, "DICM"), NULL, "DICOM", "convert it to 16-bit PNG or to .npy"},
    {MAGIC(0, "%PDF"), NULL, "PDF", "export a page as PNG"},
    {MAGIC(0, "<svg"), NULL, "SVG", "export it as PNG"},
    {MAGIC(0, "<?xml"), NULL, "SVG or other XML", "export it as PNG"},
    {MAGIC(0, "P1"), NULL, "a plain-text PBM", TO_PNG},
    {MAGIC(0, "P2"), NULL, "a plain-text PGM", "convert it to PNG or binary PGM"},
    {MAGIC(0, "P3"), NULL, "a plain-text PPM", "convert it to PNG or binary PPM"},
    {MAGIC(0, "P4"), NULL, "PBM", TO_PNG},
    {MAGIC(0, "P7"), NULL, "PAM", TO_PNG},
    {MAGIC(0, "PK\x03\x04"), NULL, "a zip archive, as .npz and .pt files are", "save one array with numpy.save"},
    {MAGIC(0, "version https://git-lfs"), NULL, "a Git LFS pointer", "fetch the file itself with `git lfs pull`"},
};

static bool read_any(FILE *file, Image *image, Error *error)
{
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) return FAIL(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    char start[132];
    size_t length = fread(start, 1, sizeof start, file);
    if (!length) return FAIL(error, "it is empty");
    rewind(file);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].offset + formats[i].length > length) continue;
        if (memcmp(start + formats[i].offset, formats[i].magic, formats[i].length) != 0) continue;
        if (formats[i].read) return formats[i].read(file, (uint64_t)status.st_size, image, error);
        return FAIL(error, "it is %s, which gridlens does not read: %s", formats[i].name, formats[i].advice);
    }
    return picture_read(file, (uint64_t)status.st_size, image, error);
}

bool image_load(const char *path, Image *image, Error *error)
{
    *image = (Image){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // opening a pipe must not wait for its writer
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    bool loaded = read_any(file, image, error);
    if (file)
        fclose(file);
    else if (descriptor >= 0)
        close(descriptor);
    if (!loaded) image_release(image);
    return loaded || FAIL(error, "cannot read %s: %s", path, error->text);
}
