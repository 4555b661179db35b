#include "app/report/wording_fixes.h"

const Wording fix_wordings[] = {
    // What came of the trials.
    {"patch-tried",
     .fix = "Traced with the patch below, {errors_left?only the mismatch is left|{of_errors?this launch has no "
            "error|the warning is gone}}{passed?, and {passed} other {of_program?launch{passed=1?|es} of the "
            "kernel|size{passed=1?|s}} {passed=1?has|have} {of_errors?none either|no error}}.{failing? At "
            "{failing} other {of_program?launch{failing=1?|es}|size{failing=1?|s}} there are still errors, as there "
            "were before.}"},
    {"tried-on-a-square", .fix = "This picture is square. For any other, the test of the row needs the height."},
    {"advice-untried", .fix = "gridlens has not tested this advice{tried?, and has no patch: {@none-mends}|.}"},
    {"trials-failed", .fix = "gridlens found no fix: {@none-mends}"},
    {"none-mends", .message = "{tried=1?the one edit that it tried did not work|none of the {tried} edits that it "
                              "tried worked}."},

    {"mended-too", .fix = "The same patch fixes this too."},

    // Barriers.
    {"add-barrier",
     .fix = "{ends_turn?End each turn of the loop with {barrier}, so that no thread starts the next while another "
            "is still using `{variable}`|Call {barrier} between the two accesses to `{variable}`, where every "
            "thread reaches it}."},
    {"barrier-each-step",
     .fix = "Call {barrier} after each step that updates `{variable}`. Threads of one warp need a barrier too."},
    {"read-then-write", .fix = "Let every thread read `{variable}` first, and write it only after {barrier}."},
    {"hoist-barrier", .fix = "Move __syncthreads() out of the {loop?loop|branch}, so that every thread reaches it."},

    // Values.
    {"make-atomic", .fix = "Update it with {function}, which reads and writes in one step."},
    {"start-from-zero", .fix = "Set `{variable}` to zero before adding to it{shared?: shared memory does not start as "
                               "zeros}."},
    {"memset-first", .fix = "Clear `{buffer}` with cudaMemset: device memory does not start as zeros."},
    {"return-after-barrier", .fix =
                                 "Let the threads past the edge help to fill the tile, and return only after the last "
                                 "__syncthreads()."},
    {"zeros-past-edge", .fix = "Store 0 in `{variable}` where there is nothing to load."},
    {"load-apron",
     .fix = "Load the border of `{variable}` too (the apron), by stepping the block over the whole tile."},

    {"finish-the-tail", .fix = "Where too few elements are left for a whole vector, do them one at a time."},

    // The launch.
    {"round-grid-up", .fix = "Round the grid up, so that a last, partly filled block covers the rest."},
    {"swap-grid-sides", .fix = "Swap the grid's two sides: the first is the one that blockIdx.x runs along."},
    {"swap-axes",
     .fix = "Swap x and y in the kernel and in the grid, so that threadIdx.x runs along a line in memory."},
    {"cover-output", .fix = "Give the grid enough blocks along each side to cover the output."},
    {"one-block-of-rows", .fix = "Launch one block with two dimensions, so that threadIdx.y counts the rows."},
    {0},
};
