#include "app/report/wording_banks.h"

const Wording bank_wordings[] = {
    {"bank-conflict", .summary = "bank conflicts make this access to {variable} cost {times} times its ideal",
     .message = "A warp wants {first} and {second} at once. They lie in the same bank of shared memory, so they are "
                "served in turn. This line's conflicts take {excess} of the kernel's {all} wavefronts.",
     .fix = "{padding?Pad the rows of {variable}: make its last extent {padded} in place of {row}.|Let neighbouring "
            "threads use neighbouring cells, or step from thread to thread by an odd number of 4-byte words.}"},
    {0},
};
