#include "app/report/wording_premises.h"

const Wording premise_wordings[] = {
    // A built-in kernel.
    {"switch-stride", .fix = "Step rows by the pitch: press s until it says so, or give --stride pitch."},
    {"switch-guard", .fix = "Turn the guard, if (x >= w || y >= h) return, back on: press g, or give --guard on."},
    {"switch-mapping", .fix = "Let threadIdx.x walk along memory: press x or m, or give another --mapping."},

    // A kernel alone.
    {"rests-on-numbers", .message = "This may come only from the arguments that gridlens made up for the kernel.",
     .fix = "Give the real ones with --args NAME=VALUE, or use gridlens run, to learn whether it is a mistake."},
    {"rests-on-shapes", .message = "This may come only from the sizes that gridlens gave the buffers.",
     .fix = "Give the real ones with --buffer NAME:WxH, or use gridlens run."},
    {"shapes-undecided", .summary = "the trial that finds the buffers' sizes did not finish",
     .message = "The kernel loops for too long, so each buffer was taken to be a plain picture, and that fits badly.",
     .fix = "Give --size, and the size of each buffer with --buffer NAME:WxH."},
    {"rests-on-data",
     .message = "The index comes from data, so this may come only from what the buffers were filled with.",
     .fix = "Give real contents with --buffer NAME:fill=FILE.npy{buffer? and the size of `{buffer}`}, or use gridlens "
            "run, "
            "to learn whether it is a mistake."},
    {"holes-keep-values",
     .message = "The unwritten elements keep the values that they had, which may be what you meant."},
    {"assumed-block",
     .fix = "The block of {block} was only assumed: if the kernel is written for another, give --block. Otherwise:"},
    {"assumed-channels", .fix = "Or `{buffer}` is not {format}, which was only assumed: --fit finds the channels, and "
                                "--buffer {buffer}:{other} or --format {other} sets them."},
    {"block-outgrown", .summary = "the file's block grows with the picture, until a GPU refuses it",
     .message =
         "Its grid stays the same at every size. At {size} the block would be {block}, and CUDA allows 1,024 threads.",
     .fix = "The grid comes first, as in <<<grid, block>>>: look whether the two are swapped."},
    {"misallocated",
     .message = "The file gives `{buffer}` room for {pitched?{rows} rows of }{row#pixel}, too few for the size that it "
                "passes.",
     .fix = "{pitched?cudaMallocPitch takes the width in bytes, and then the height"
            "|Allocations count bytes, not elements: multiply by sizeof(*{buffer})}."},
    {"no-dynamic-shared", .fix = "This launch has no dynamic shared memory: --shared BYTES gives it some."},

    // A whole program.
    {"unwritten-by-any-launch", .summary = "no launch writes {count#element} of `{buffer}`",
     .message = "The first is element {first}, and this launch is the last to store to `{buffer}`.",
     .fix = "Make the launches cover all that is read back, or read back only what they write."},
    {"holes-keep-host-values",
     .message = "The unwritten elements keep what the host put there, which may be what you meant."},
    {"holes-undefined", .message = "{all?The|Some of the} unwritten elements were never given a value, yet "
                                   "{by_launch?{line?the launch on line {line}|a later launch} reads them|{line?line "
                                   "{line} copies them|they are copied} back}."},
    {"holes-keep-earlier-values",
     .message = "The unwritten elements keep what an earlier launch put there, which hides the gap."},
    {"holes-of-short-grid",
     .message = "The kernel's own guard would let more blocks write there. The elements keep what {stale?an earlier "
                "launch|the host} put there{line?, and {by_launch?the launch on line {line} takes that as its "
                "input|line {line} copies that back}}."},
    {"unset-left-by-launch",
     .message = "They are elements that {kernel}{line?, launched on line {line},} left unwritten in `{buffer}`.",
     .fix = "Make that launch write all that this one reads, or read only what it writes."},
    {"unset-since-allocation",
     .message =
         "No copy{script?|, cudaMemset} or launch has written {wholly?any of|that part of} `{buffer}`{line?, which was "
         "allocated on line {line}}.",
     .fix = "{script?Make it from an array of zeros or of your data. One that is made empty holds leftovers|Upload it "
            "with cudaMemcpy, or clear it with cudaMemset, before this launch. Both count bytes, not elements}."},
    {"not-device-memory", .message = "The pointer that they follow is not to live device memory."},
    {"no-cause-for-volume", .message = "The launch is three-dimensional, and no cause is named for a volume."},
    {"allocation-too-small", .message = "The allocation is too small for this launch."},
    {"assumed-shape",
     .message = "This assumes that `{buffer}` is {size}; if not, say so with --buffer {buffer}:WxH{deep?xD}."},
    {0},
};
