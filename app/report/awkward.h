// What `check --awkward` found, as text and as JSON.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "app/scene/awkward.h"

void awkward_print(const AwkwardReport *report, FILE *stream);
json_t *awkward_json(const AwkwardReport *report); // for the report's key "awkward"
