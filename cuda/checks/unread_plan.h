// Which inputs of the output's size a launch may leave unread by mistake, going by its instructions.
#pragma once

#include "cuda/launch/launch.h"

typedef struct {
    uint32_t ignored; // a bit for each buffer that is passed as an input, and that no instruction uses
    uint32_t cramped; // and for each that is read a pixel a thread, but with shorter steps than the output is written
    struct {
        uint32_t output;  // the buffer of its size
        uint32_t load;    // an instruction that reads it so
        uint32_t lacking; // an index that this lacks and the store has, as a Special; else SPECIAL_COUNT
    } inputs[LIMIT_BUFFERS];
} UnreadPlan;

// False where there are none.
bool unread_plan_make(const Launch *launch, UnreadPlan *plan);
