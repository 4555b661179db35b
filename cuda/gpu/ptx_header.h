// The .version and .target with which a PTX module starts.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t version; // 90 for 9.0
    uint32_t target;  // 75 for sm_75
    const char *rest; // what follows the target's name in the text
} PtxHeader;

// False where the text lacks either.
bool ptx_header_read(const char *ptx, PtxHeader *header);

// The two directives, with no newline after the second. To g_free().
char *ptx_header_text(uint32_t version, uint32_t target);
