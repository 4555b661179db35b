// The formats that stb_image decodes.
#pragma once

#include "app/image/reader.h"

ImageReader picture_read;
