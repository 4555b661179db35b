#include "app/report/wording_unset.h"

const Wording unset_wordings[] = {
    {"unset-read",
     .summary = "unset values of {unnamed?a local array|{space=shared?__shared__ }`{name}`} {times_zero?may }reach "
                "{@unset-target}",
     .message = "{@unset-reader} reads {cell}, which nothing has set."},
    {"unset-variable", .summary = "the value of an unset variable {times_zero?may reach|reaches} {@unset-target}",
     .message = "{@unset-reader} uses a variable that it has not set."},
    {"optimised-away", .message = "The optimiser assumes that this never happens, so the kernel may seem to work. It "
                                  "was found in a compile with -G."},
    {"past-row",
     .summary = "a subscript runs {before?before the start|past the end} of a row of {shared?__shared__ }`{name}`",
     .message = "The first is {thread}, which {load?loads|stores} {cell}. That subscript must be from 0 to {last}, so "
                "the access lands in {before?an earlier|a later} row.",
     .fix = "Keep each subscript within its own dimension. For a tile with an apron, make each side longer by twice "
            "the radius, and add the radius to the thread's index."},
    {"unset-heap", .summary = "unset values from the device heap {times_zero?may }reach {@unset-target}",
     .message = "{@unset-reader} reads memory from malloc or new that nothing has set."},
    {"unset-reader", .message = "{line?On line {line}|First}, {thread}"},
    {"unset-target", .message = "{target?`{target}`|global memory}"},
    {"unset-user", .message = "{line?On line {line}|Then} {handed_on?{thread}|it}"},
    {"unset-written", .message = "{@unset-user} writes a value that depends on it to {@unset-target}."},
    {"unset-in-address", .message = "{@unset-user} uses the value to decide where to write."},
    {"unset-in-branch", .message = "{@unset-user} branches on the value, which decides what it writes."},
    {"unset-times-zero",
     .message = "It is multiplied by zero on the way, which hides any leftover but a NaN or an infinity."},
    {"unset-cells",
     .message = "That block reads {count} unset {in_bytes?bytes|{shared?cells|elements}}, from {first} to {last}."},
    {"unset-blocks", .message = "It happens in {wrong} of {partly?the first |the }{examined#block}{partly?, and the "
                                "rest were not followed}."},
    {"unset-reach", .message = "{count#element} of `{target}` depend{count=1?s} on unset memory."},

    // The causes.
    {"return-before-load",
     .message = "{absent#thread} of that block return{absent=1?s} before the barrier, without filling `{name}`.",
     .fix =
         "Let every thread load its cells of `{name}`, clamping the index or storing 0 past the edge, and return only "
         "after __syncthreads()."},
    {"fill-the-tile", .fix = "Load every cell of `{name}` that is read, including the border around the block (the "
                             "apron), and in blocks at the image's edge too. "
                             "Store 0 or the nearest value where there is nothing to load."},
    {"clear-shared", .fix = "Shared memory does not start as zeros. Set every cell of `{name}` first, and call "
                            "__syncthreads() before using it."},
    {"clear-local", .fix = "A local {name?array|variable} does not start as {name?zeros|zero}. {python?Set it "
                           "first|Give it an initialiser}, or use "
                           "{name?only the cells that the thread has set|it only in threads that have set it}."},
    {"clear-heap", .fix = "Memory from malloc or new does not start as zeros. Set it before reading it."},
    {"clear-buffer", .fix = "Device memory does not start as zeros. Fill all of `{name}` before this launch, "
                            "{script?from an array or by a kernel|with cudaMemcpy, cudaMemset or a kernel}."},
    {0},
};
