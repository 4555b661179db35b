// Binary PGM and PPM. stb_image swaps their 16-bit samples' bytes and ignores the level that stands for white.
#pragma once

#include "app/image/reader.h"

ImageReader pnm_read;
