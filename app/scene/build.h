// From a request to a scene.
#pragma once

#include "app/scene/cache.h"
#include "app/scene/scene.h"
