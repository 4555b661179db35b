#include "app/report/wording_banks.h"

const Wording bank_wordings[] = {
    {"bank-conflict",
     .summary = "bank conflicts make this access to `{variable}` take {times} times as many passes as it needs",
     .message =
         "A warp wants {first} and {second} at once. They lie in the same bank of shared memory, which serves "
         "one word in each pass (wavefront). The kernel makes {all} such passes, and this line's conflicts waste "
         "{excess} of them.",
     .fix =
         "{padding?Pad the rows of `{variable}`: make its last dimension {padded} in place of {row}.|Let neighbouring "
         "threads use neighbouring cells, or step from thread to thread by an odd number of 4-byte words.}"},
    {0},
};
