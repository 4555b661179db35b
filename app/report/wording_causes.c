#include "app/report/wording_causes.h"

const Wording cause_wordings[] = {
    // After any cause.
    {"second-mistake", .summary = "a second mistake leads to that too"},
    {"regrouped-block", .message = "Here a block counts as {width}x{height} threads: its x is threadIdx.x % {width} "
                                   "and its y is threadIdx.x / {width}."},

    // The edits of cuda/mend/propose_index.c.
    {"write-instead", .fix = "On line {line}, write `{now}` for `{old}`."},
    {"index-misfits", .message = "`{buffer}` is {width}x{height} with {channels#channel}, and {at_edges?nothing keeps "
                                 "its index within those edges|its index does not step through it that way}."},
    {"add-return", .fix = "Before line {line}, add `if ({now}) return;`."},
    {"add-declaration", .fix = "Before line {line}, add `{now}`."},
    {"add-test", .fix = "Run line {line} only `if ({now})`."},
    {"and-likewise", .fix = "The patch changes {places#more place} too."},

    // narrow-index
    {"narrow-index",
     .message = "The index into `{buffer}` is held in 16 bits, so it wraps after {limit}. It has to reach {largest}.",
     .fix = "Hold the index in an int or a size_t, not in a short."},

    // No cause: an odd size was halved.
    {"odd-sides", .message = "{odd_width?column{odd_height? and row}|row}"},
    {"half-rounded-down",
     .message =
         "`{whole}` is {width}x{height}, and `{half}` is half of that, rounded down. An odd size has no half, so the "
         "last {@odd-sides} of `{whole}` {odd_width?{odd_height?have|has}|has} no place in `{half}`.",
     .fix = "Round the halves up, both where `{half}` is allocated and in its index: add 1 before dividing by 2."},
    {"half-rounded-up",
     .message =
         "`{whole}` is {width}x{height}, and `{half}` is half of that, rounded up. An odd size has no half, so the "
         "last {@odd-sides} of `{half}` would need one more than `{whole}` has.",
     .fix =
         "Where the second pixel of a pair lies outside `{whole}`, read the first again; or round the size of `{half}` "
         "down."},

    // No cause, and no fault.
    {"reshaped", .summary = "the kernel takes `{buffer}` to have {lines#{columns?row|column}}, where it has {length}",
     .message =
         "`{buffer}` has {lines#{@line}} of {length#pixel}, but the index steps by {lines} from one {@line} to the "
         "next, so the kernel sees {length#{@line}} of {lines}. That works here: both ways number the same "
         "pixels, each is written once, and a thread reads only the pixel with its own number. It would go "
         "wrong as soon as a thread used its coordinates or a neighbour.",
     .fix = "To make the kernel's {@line}s the real ones, give it {length} as the {@length} and {lines} as the "
            "{@line-count}, and swap the grid's two extents to match."},

    // grid-too-small
    {"grid-for-block",
     .message = "The kernel is written for blocks of {grid} threads, but the launch is {grid} blocks of {block} "
                "threads: the grid and the block have changed places.",
     .fix = "{script?Swap the two: the grid counts blocks, and the block counts threads|Launch as <<<grid, block>>>: "
            "the number of blocks first, then the threads in a block}."},
    {"reaches-too-few-elements",
     .message = "The launch, {@launch}, reaches only {reached} of the {elements#element} of `{buffer}`."},
    {"reaches-too-few-lines", .message = "The launch, {@launch}, reaches only {positions?{along} of the "
                                         "{positions#{in_pixels?{columns?row|column}|position}}}{lines?{positions? and "
                                         "}{across} of the {lines#{@line}}} of `{buffer}`."},
    {"grid-rounded-down", .message = "The number of blocks was rounded down.",
     .fix = "Round the number of blocks up along each axis: add one less than the block's size before dividing by it."},
    {"launch-lacks-dimension",
     .fix = "Give the block or the grid a {axis} extent, as in {script?|dim3}(a, b{axis=z?, c}). Plain numbers "
            "{script?a and b|in <<<a, b>>>} mean a blocks of b threads in one line."},
    {"one-block-only",
     .message = "Along {axis} the kernel uses only threadIdx, so it reaches no further than one block.",
     .fix = "Add blockIdx.{axis} * blockDim.{axis} to threadIdx.{axis} and launch enough blocks, or let each thread "
            "loop on in steps of blockDim.{axis}."},
    {"too-few-blocks", .message = "More blocks along {axis} would do the rest.",
     .fix = "Work out the grid along each axis from all that it must cover, divided by what one block covers along "
            "that same axis and rounded up."},

    // halo-overrun
    {"halo",
     .message = "Threads at the border use neighbours that `{buffer}` does not have: {thread} {@accesses} "
                "{element}, {in_padding?in the padding beside the image|{before?before the buffer's start|past the "
                "buffer's end}}. A test of the thread's own pixel does not cover the ones around it.",
     .fix = "Clamp each neighbour's column and row to the image, from 0 to the last, or skip the neighbours that fall "
            "outside."},
    {"shared-halo",
     .message =
         "Threads at a block's border read neighbours that the shared tile `{tile}` does not hold: {thread} loads "
         "from {before?before its start|past its end}.",
     .fix = "Make the tile larger by the stencil's radius on each side, load that border (the apron) too, and add the "
            "radius to "
            "each index into it."},

    // in-place-neighbours
    {"read-in-place",
     .message = "Threads read `{buffer}` while others overwrite it: {thread} writes {written} but also reads {read}. "
                "Whether a thread gets its neighbour's old value or the new one is luck.",
     .fix = "Read from one buffer and write to another; to repeat the step, swap the two and launch again. "
            "__syncthreads() orders only the threads of one block."},
    {"swapped-twice",
     .message = "Threads update two places each in `{buffer}`, and other threads update the same ones: {thread} has "
                "{first} and {second}. Two threads that swap one pair undo each other's work.",
     .fix = "Let only one thread of each pair do the swap, such as the one with the lower index, or write to a second "
            "buffer."},

    // missing-guard
    {"flat-overrun", .message = "`{buffer}` has {size}, but the index runs on {beyond} past its end."},
    {"overrun",
     .message = "`{buffer}` is {width}x{height}, but threads {load?load|store}{along? {@overrun-along}{across?, and "
                "{@overrun-across}}| {across?{@overrun-across}|past its edge}}."},
    {"overrun-along", .message = "up to {in_pixels?{along#pixel}|{beyond}} past the end of a {@line}, {padded?in its "
                                 "padding|at the start of the next}"},
    {"overrun-across", .message = "up to {across#{@line}} past the last {@line}"},
    {"guard-misses-last-pixel",
     .message = "Each thread takes several pixels, and the test must cover the last of them."},
    {"guard-off-by-one", .message = "That is one too many, as with <= where < belongs."},
    {"guard-misses-load", .message = "The store stays inside, but no test covers this load."},
    {"guard-needs-both-edges", .message = "Only threads that are past both edges are stopped, as when {python?`or` and "
                                          "`and`|\\|\\| and &&} are mixed up."},
    {"guard-of-flat-index", .message = "A test of the flat index, or of one axis, does not stop them."},
    {"guard-of-other-axis", .message = "The test covers only the other axis."},
    {"whole-blocks-outside", .message = "Whole blocks lie past the edge, so the launch may be sized for something "
                                        "else, and no test of this buffer's size stops them."},
    {"no-guard", .message = "Only whole blocks are launched, and nothing stops the threads that hang over the edge."},
    {"past-the-edges",
     .message = "{width?column is {width} or more{height?, or whose }}{height?row is {height} or more}"},
    {"guard-by-return", .fix = "Before line {line}, return from each thread whose {@past-the-edges}."},
    {"guard-tighten", .fix = "Change the test so that it stops each access whose {@past-the-edges}."},
    {"guard-flat-index",
     .fix = "Before line {line}, test that the index is less than {limit}, and skip the access where it is not."},
    {"guard-access", .fix = "Before line {line}, skip each access whose {@past-the-edges}."},
    {"slices-overrun",
     .message = "`{buffer}` has {depth#slice}, but threads {load?load|store} up to {beyond#slice} past the last.",
     .fix =
         "Before line {line}, test that the slice's number is less than {depth}, and skip the access where it is not."},
    {"guard-z-too", .fix = "Blocks can hang over in z too, so test that as well."},
    {"barrier-outside-guard", .fix = "Keep __syncthreads() outside the test."},

    // pitch-ignored. One of the five after the first ends its sentence.
    {"step-beside-pitch",
     .message = "The {@line}s of `{buffer}` lie {pitch} bytes apart (the pitch), but the index steps by {step} bytes"},
    {"step-without-padding",
     .message = ". That comes from the {@length}, and leaves out the padding after each {@line}."},
    {"pitch-multiplied", .message = ", {factor} times as far. The pitch counts bytes, and was added to a pointer that "
                                    "counts {bytes}-byte values."},
    {"pitch-divided", .message = ". That is the pitch in the wrong unit, {factor} times too small."},
    {"pitch-rounded",
     .message = ". The pitch is no whole number of {bytes}-byte pixels, so dividing by that size loses some."},
    {"pitch-of-another", .message = ". That is the pitch of `{other}`, and each buffer has its own."},
    {"taken-as-packed", .message = "The index runs through `{buffer}` as if its {@line}s were packed, but they lie "
                                   "{pitch} bytes apart (the pitch): {data} of data, then {padding} of padding."},
    {"neighbours-taken-as-packed",
     .message = "A thread finds its own {@line} of `{buffer}` by the pitch, {pitch} bytes, but steps to the next "
                "{planes?plane|{@line}} as if {@line}s were only {data} bytes apart."},
    {"use-pitch", .fix = "{is_given?|The kernel is not told the pitch, so pass that as an argument. }Find each "
                         "{@line} in bytes: cast `{buffer}` to char *, add the {@line}'s number times the buffer's own "
                         "pitch, and cast back. Then index within the {@line}."},

    // swapped-axes
    {"warps-across-lines", .summary = "warps {load?load|store to} `{buffer}` across its {@line}s",
     .message = "Neighbouring threads of a warp differ in {index}, which moves the index of `{buffer}` by {step}, to "
                "another {@line}. One {load?load|store} then touches {sectors#sector} of 32 bytes, where along a "
                "{@line} it would touch {if_along}."},
    {"widen-blocks",
     .fix = "Make blocks at least 32 threads wide in x, such as 32x8, with threadIdx.x running along a {@line}."},
    {"transpose-through-shared",
     .fix = "Other accesses do run along their lines, as in a transpose, so swapping x and y would only move the cost. "
            "Pass a tile through shared memory, so that both sides run along lines."},
    {"turn-tile",
     .fix = "Let threadIdx.x % {width} give the place within a {@line}, and threadIdx.x / {width} pick the {@line}."},
    {"warp-for-each-line",
     .fix = "Give each {@line} to a warp or a block instead of one thread, with threadIdx.x running along it."},
    {"turn-split", .fix = "Split the thread's number the other way: i % {@length} is the place within a {@line}, and i "
                          "/ {@length} picks the {@line}."},
    {"turn-flat-launch", .fix = "Let threadIdx.x give the place within a {@line}, and blockIdx.x or a loop pick the "
                                "{@line}. Size the block and the grid to match."},
    {"turn-launch", .fix = "Let threadIdx.x and blockIdx.x give the place within a {@line}, and threadIdx.y and "
                           "blockIdx.y pick the {@line}. Swap the grid's two extents to match."},

    // swapped-extents
    {"extents", .message = "`{buffer}` is {width} wide and {height} high"},
    {"split-swapped", .message = "The thread's number is split with % {modulus} and / {divisor}, but {@extents}.",
     .fix = "Use the same extent for both: i % {right} and i / {right}."},
    {"along", .message = "{along?{along}|the loop}"},
    {"across", .message = "{across?{across}|the loop}"},
    {"guard-stops", .message = "{@extents}, but the kernel stops {stops_along?{@along}, which runs along a {@line}, at "
                               "{lines}|{@across}, which picks the {@line}, at {length}}"},
    {"wrong-way-round", .message = "It has the width and the height the wrong way round."},
    {"sizes-swapped", .message = "{@guard-stops}, and takes {@line}s to be {lines} pixels long. {@wrong-way-round}",
     .fix = "Swap the two size arguments in the call, so that the kernel's {@length} is {length}."},
    {"guard-swapped", .message = "{@guard-stops}. {@wrong-way-round}",
     .fix = "Test {@along} against the {@length} ({length}) and {@across} against the {@line-count} ({lines}). If the "
            "test is as you meant it, swap the two in the index."},
    {"guard-of-the-source",
     .message = "{@extents}, but its store is tested against {height} wide and {width} high. That is the test for the "
                "load of `{source}`, and a transpose turns the extents round.",
     .fix = "Give the store a test of its own: its column must be less than {width}, and its row less than {height}."},
    {"grid-swapped",
     .message = "{@extents}, but the launch has threads for {launched_lines#{@line}} of {launched_length}: its width "
                "and height have changed places.",
     .fix =
         "Size the launch's {along?{along}|loop} from the {@length} ({length}) and its {across?{across}|loop} from "
         "the {@line-count} ({lines}). A {script?grid or a block|dim3} is (x, y), where a shape is (rows, columns)."},
    {"load-transposed",
     .message = "`{buffer}` has {line_count#{@line}} of {pixels#pixel}, but this load goes over {pixels#{@line}} of "
                "{lines}: the two coordinates have changed places.",
     .fix = "Multiply the coordinate that stays below the {@line-count} ({lines}) by the {@length}, and add the other. "
            "If a transpose is meant, the result's width and height must be swapped too."},

    // unused-dimension. A list of the indexes starts the message.
    {"indexes-unused",
     .message = "{count=1?is|are} not used in the index of `{buffer}`, though the launch is {@launch}. So up to "
                "{copies#thread} write the same element{untouched?, and {untouched} of the {elements#element} "
                "{untouched=1?is|are} never touched}."},
    {"always-zero",
     .message = "The kernel uses {thread?threadIdx.{axis}{block? and }}{block?blockIdx.{axis}}, but the launch has no "
                "{axis} dimension, so {thread?{block?both are|threadIdx.{axis} is}|blockIdx.{axis} is} 0 in every "
                "thread."},
    {"use-every-axis", .fix = "Build the index from {python?cuda.grid(), with a coordinate|blockIdx.{axis} * "
                              "blockDim.{axis} + threadIdx.{axis}, and likewise} "
                              "for each axis that the launch has; or launch only along the axes that the kernel uses."},
    {"drop-or-use-index", .fix = "Launch with {extent} = 1, or use {index} in the index. If the threads share one "
                                 "result, let only the one with {index} == 0 write it."},

    // wrong-block-stride
    {"step-and-origin",
     .message = "{step}{origin?, which is {origin}|{step=1?, as if blockIdx were added and not multiplied}}"},
    {"block-step",
     .message =
         "From one block to the next, {axis?{axis}|the coordinate} steps by {@step-and-origin}, but a block covers "
         "{covered}. So blocks {overlap?overlap and fall short of the far edge|leave gaps between them}."},
    {"flat-block-step", .message = "From one block to the next, the thread's number steps by {@step-and-origin}, but a "
                                   "block has {threads} threads. So blocks {overlap?overlap|leave gaps between them}."},
    {"block-step-below-thread-step",
     .message = "From one block to the next, the index of `{buffer}` moves by only {block_step}, while each step of "
                "{thread} moves it by {thread_step}. So blocks overlap or leave gaps."},
    {"indexes-multiplied", .message = "{block} is multiplied by {thread}, so the first block's threads share one place "
                                      "in `{buffer}`, and later blocks spread ever wider."},
    {"blocks-step-by-grid",
     .message =
         "From one block to the next the index steps by {extent}, which is {step}, but a block has {threads} threads."},
    {"blocks-far-apart", .message = "Only blocks with {block} = 0 write to `{buffer}`. The next already start past its "
                                    "edge, so blocks step by far more than their size, {threads}."},
    {"coordinate", .fix = "Compute the coordinate as {block} * {extent} + {thread}."},
    {"tile-coordinate",
     .fix = "Compute the coordinate as {block} * {is_x?{width} + threadIdx.x %|{height} + threadIdx.x /} {width}."},
    {"multiply-afterwards", .fix = "Only then multiply it by the pixels that a thread takes."},
    {"or-resize-blocks", .fix = "Or, if the kernel is written for that size, launch with {extent} = {step}."},
    {"start-at-storing-threads",
     .fix = "Start each block at {block} * {covered}: the threads that store, not all that load the tile."},
    {"start-at-all-covered", .fix = "Start each block at {block} * {covered}, all that one block covers. If a loop is "
                                    "to carry threads across the whole image, step it by {blocks} * {threads}."},
    {"block-number",
     .message = "In the block's number, {outer} is multiplied by {outer_extent} ({factor}), but each of its values has "
                "{blocks#block}.",
     .fix = "Number the blocks as {outer} * {inner_extent} + {inner}."},
    {"block-size-lacks-y",
     .message = "From one block to the next, the index of `{buffer}` steps by blockDim.x ({step}), but a block has "
                "{block} threads. So blocks overlap.",
     .fix = "Multiply the block's number by blockDim.x * blockDim.y."},
    {"loop-step",
     .message =
         "A loop over `{buffer}` steps {axis} by {step}, but the launch has {threads} threads along that axis. So "
         "{overlap?threads repeat each other's work|each turn leaves a gap}.",
     .fix = "Step the loop by gridDim.{axis} * blockDim.{axis}."},

    // wrong-channel-stride
    {"too-many-channels",
     .message = "Each thread {@accesses} {channels} elements in a row, but a pixel of `{buffer}` has {pixel}. The rest "
                "belong to the next pixel.",
     .fix = "Loop over this buffer's own channels, or give it {channels} and multiply the pixel's number by that."},
    {"pixel-step",
     .message = "From one pixel to the next the index of `{buffer}` steps by {step}, but its pixels are {pixel} "
                "apart{channels? ({channels#channel})}. So {squeezed?the work is squeezed into the start of the buffer "
                "or of each line|the index runs ahead of the pixels and past the end}."},
    {"cast-before-adding", .fix = "The index is added to a pointer that counts smaller values. Cast it to this "
                                  "buffer's {bytes}-byte type first, and then add the column."},
    {"index-by-channels",
     .fix = "Multiply the pixel's number by {channels} before adding the channel, or use a pointer type of {bytes} "
            "bytes. If the buffer should have another number of channels, change its format."},
    {"index-without-channels", .fix =
                                   "Give `{buffer}` an index of its own, with no factor for channels or bytes, and a "
                                   "pointer type of {bytes#byte}."},

    // wrong-plane-stride. One of the six after the first follows it.
    {"plane-step",
     .message =
         "{axis?With each step of {axis}|From one plane to the next}, the index of `{buffer}` moves by {step}. But "
         "`{buffer}` holds {planes} {inner=1?planes of|images of {inner} planes, each of} {lines#{@line}}, which "
         "lie {due} apart. So they {overlap?overlap|leave gaps between them}.",
     .fix = "Multiply {axis?{axis}|the plane's number} by the size of a whole {inner=1?plane|image}, {due}."},
    {"step-of-one-plane", .message = "The step is that of one plane, without the number of planes."},
    {"step-lacks-padding", .message = "The step leaves out the padding after each {@line}."},
    {"step-lacks-channels", .message = "The step leaves out the channels."},
    {"step-of-a-square", .message = "The step is one side times itself, where the width times the height belongs."},
    {"step-of-one-line", .message = "The step is that of one {@line}."},
    {"step-from-nowhere", .message = ""},
    {"plane-start",
     .message =
         "This plane of `{buffer}` is taken to start at byte {start}, after {lines#{@line}} of {data} bytes. But "
         "{@line}s lie {pitch} bytes apart (the pitch), so it starts at byte {due}.",
     .fix = "Find the plane's start from the pitch: {lines} times {pitch} bytes."},

    // wrong-row-stride
    {"line-step", .message = "From one {@line} to the next the index of `{buffer}` steps by {step}"},
    {"but-lines-are",
     .message =
         "but its {@line}s are {pitch} {padded?apart|long}. So each {@line} starts further from where it should."},
    {"stride-from-line-count", .message = "{@line-step}, which comes from the {@line-count}, {@but-lines-are}"},
    {"stride-without-channels",
     .message = "{@line-step}, which comes from the {@length} without the channels, {@but-lines-are}"},
    {"stride-from-launch-width", .message = "{@line-step}, which comes from gridDim.x * blockDim.x, {@but-lines-are}"},
    {"stride-from-another", .message = "{@line-step}, which comes from a {@line} of `{other}`, {@but-lines-are}"},
    {"stride-from-half", .message = "{@line-step}, which is half of an odd width rounded down, {@but-lines-are}"},
    {"stride-from-block", .message = "{@line-step}, which comes from blockDim.x, {@but-lines-are}"},
    {"stride-from-grid", .message = "{@line-step}, which comes from gridDim.x, {@but-lines-are}"},
    {"stride-from-nowhere", .message = "{@line-step}, {@but-lines-are}"},
    {"use-own-stride",
     .fix = "Multiply {axis?{axis}|the {@line}'s number} by this buffer's own {pitch?pitch ({pitch} bytes)|{@length} "
            "({length}){channels?, and by its {channels} channels where the pointer counts elements}}. If the index is "
            "as you meant it, the buffer was made the wrong size."},
    {0},
};
