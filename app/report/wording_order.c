#include "app/report/wording_order.h"

const Wording order_wordings[] = {
    // Accesses that are not ordered.
    {"declared", .message = "{shared?__shared__|__device__} `{variable}`"},
    {"raced-variable", .summary = "{@declared} is read while another thread writes it"},
    {"contested-variable", .summary = "{@declared} has cells that several threads write"},
    {"unordered-pair", .message = "At line {line}, {thread} {load?reads|writes} {cell}. At line {other_line}, {other} "
                                  "writes it{load?| too}, and either may come first."},
    {"one-warp", .message = "The two are in one warp, but that does not put them in order{volatile?, and nor does "
                            "volatile: since Volta a warp's threads need not run in step}."},
    {"same-value", .message = "They all store the same value, so it does not matter which comes last.",
     .fix = "Nothing needs to change while that holds."},
    {"pile-up", .summary = "many threads loop over the same elements of `{buffer}`",
     .message = "Both {rival} and {thread} store to {element}, and their loops go on like that for {stores} stores or "
                "more. With {threads} threads at it, the launch was stopped early.",
     .fix = "A kernel's body is the inside of a CPU's loop: take the loops over the image out, and compute x and y "
            "from blockIdx, blockDim and threadIdx. A loop that stays must start at the thread's own index and step by "
            "the number of threads. To trace the launch to its end, pass --max-steps {steps}."},
    {"repeated-walk", .summary = "every thread loops over the same elements of `{input}`",
     .message = "Both {thread} and {rival} read the same elements and {adds?add|store} the same values to `{buffer}`, "
                "since nothing in the loop depends on threadIdx.{adds? So each element is counted once for every "
                "thread.} With {threads} threads at it, the launch was stopped early.",
     .fix = "A kernel's body is the inside of a CPU's loop: take the loops over the image out, compute x and y from "
            "blockIdx, blockDim and threadIdx, and let each thread add its own pixel with atomicAdd(). To trace the "
            "launch to its end, pass --max-steps {steps}."},
    {"one-writer-each", .fix = "Give each cell to one thread: check that its index uses every threadIdx that the block "
                               "has. If the values are meant to combine, use an atomic such as atomicAdd."},
    {"blocks-are-not-ordered",
     .fix = "A barrier orders only the threads of one block. Split the work into two launches, or have the first "
            "thread call __threadfence() and then signal with an atomic."},

    // A check that gave up.
    {"sought", .message = "{sought=race?races in {shared?shared|global} memory}{sought=uninitialised?unset values}"
                          "{sought=wrapped?reads past the end of a line}{sought=overflow?numbers that do not fit}"
                          "{sought=not-finite?NaNs and infinities}{sought=zero-divisor?division by zero}"},
    {"undecided", .summary = "the check for {@sought} did not finish",
     .message = "Following this launch to its end would take too long, or needs all its blocks to run at once. No "
                "such mistake was found in the part that was followed.",
     .fix = "Check the kernel with a smaller launch, or with less unrolling."},

    // missing-barrier
    {"by-all", .message = "where every thread reaches it"},
    {"barrier-between", .fix = "Put {barrier} between line {first} and line {second}, {@by-all}."},
    {"barrier-in-loop",
     .fix = "Put {barrier} after line {first}, before the loop comes back to line {second}, {@by-all}."},
    {"barrier-within-line", .fix = "Split line {first}: read into a local variable, then write, with {barrier} "
                                   "between the two and after them, {@by-all}."},
    {"barrier-between-branches",
     .fix = "Lines {first} and {second} are in different branches. Let one finish first, with {barrier} between them, "
            "{@by-all}."},
    {"syncwarp-is-enough", .fix = "Between the threads of one warp, __syncwarp() is enough."},

    // bad-sync
    {"not-in-own-mask", .summary = "a thread is missing from its own mask",
     .message = "The first is {thread}. It is lane {lane}, and makes this warp-wide call with the mask {mask}, which "
                "lacks that bit. What the call then does is undefined.",
     .fix = "Let only the lanes in the mask make the call: take the mask from __ballot_sync() with the very condition "
            "that leads here."},
    {"different-barriers", .summary = "threads of a block meet at different barriers",
     .message = "While {other} waits at line {other_line}, {thread} waits at {same_line?another pass or call of that "
                "line|line {line}}. A GPU may hang there, or let either go on too soon.",
     .fix = "Move __syncthreads() out of the branch or loop that only some threads take, so that all reach the same "
            "one."},
    {"barrier-skipped", .summary = "some threads of a warp skip a barrier",
     .message = "While {other} waits at line {line}, {thread} of the same warp skips that barrier and goes on to the "
                "code after it. A GPU may hang there, or let either go on too soon.",
     .fix = "Move __syncthreads() out of the branch or loop that only some threads take, so that all reach it."},
    {0},
};
