#include "app/report/wording_values.h"

const Wording values_wordings[] = {
    {"wrapped", .summary = "neighbour reads of `{buffer}` wrap into the {before?previous|next} {@line}",
     .message = "At the {before?start|end} of a {@line}, {thread} steps {before?back past the first|on past the last} "
                "pixel and loads {element}. That is inside the buffer, but it is {place}, at the opposite edge of the "
                "image. So results along the edge are wrong, first at {changed} of `{result}`.",
     .fix = "Test or clamp the neighbour's {columns?y|x} by itself, before forming the index: min(max({columns?y + "
            "dy|x + dx}, 0), {@length} - 1). A test of the whole index only catches the first and last {@line}."},

    {"outside-axis", .summary = "threads {load?load|store} outside axis {axis} of `{array}`",
     .message = "In {thread}, index {index} is out of bounds for axis {axis} with size {length}. Numba does not check "
                "that, so the thread {load?reads|writes} {named?{place}|another element} instead.",
     .fix = "Test each index against the length of its own axis: this one against {array}.shape[{axis}]."},

    {"partly-unread", .summary = "{unread} of the {pixels#pixel} of `{buffer}` are never read",
     .message =
         "`{buffer}` is as large as `{output}` and is read once for each of its pixels, but many threads read the "
         "same pixels. {lacking?Its index lacks {lacking}, which the index of `{output}` has|Its index takes shorter "
         "steps than that of `{output}`}. The first that no thread reads is {first}.",
     .fix =
         "{lacking?Add the offset that depends on {lacking} to this index too|Step from one {@line} of `{buffer}` to "
         "the next by its whole length}. If only a part is meant to be read, give `{buffer}` that size, or pass "
         "--allow unread."},
    {"same-in-every-block", .summary = "all {blocks#block} read the same elements of `{buffer}`",
     .message = "Each block stores one result, but blockIdx plays no part in working it out. So all results are equal.",
     .fix = "Add the block's offset to the index of `{buffer}`, as in blockIdx.x * blockDim.x + threadIdx.x."},
    {"wholly-unread", .summary = "`{buffer}` is never read",
     .message = "The kernel is given `{buffer}`, which is as large as `{output}`, and no result depends on it. If the "
                "source does load it, the compiler has dropped the load, because its value is overwritten or unused.",
     .fix = "Follow the values of `{buffer}` to the result: look for another name in its place, or for two arrays that "
            "share an address. If it is not needed, remove the parameter or its name."},

    {"overflow", .summary = "{count#element} of `{buffer}` {count=1?is|are} given a number that does not fit",
     .message = "An element of `{buffer}` holds {low} to {high}, and keeps only the low bits of any other number. The "
                "first is {first}, where {number} becomes {kept}.",
     .fix = "Clamp the number before storing it, as in min(max(value, {low}), {high}), or scale it to that range. If "
            "it is meant to wrap, mask it in the same line, or pass --allow overflow."},
    {"sum-overflow", .summary = "{count#element} of `{buffer}` come{count=1?s} from a sum that does not fit its 8 bits",
     .message = "The sum is kept in an unsigned char, which holds {low} to {high} and starts again after that. The "
                "first is {first}, where {number} becomes {kept}.",
     .fix = "Keep the sum in an int. If it is meant to wrap, mask it with & 255, or pass --allow overflow."},

    {"not-finite",
     .summary = "{count#element} of `{buffer}` {count=1?is|are} {nans?NaN{infinities? or infinite}|infinite}",
     .message = "The inputs are all finite. In {thread}, this line {operation=division?divides by zero, or by nearly "
                "that|{operation=root?takes a root of a negative number, or divides by the root of "
                "zero|{operation=conversion?converts a number that is too large for its new type|gives a result that "
                "is too large or has no value, as the logarithm of zero does}}}. The first such element is {first}.",
     .fix = "{operation=division?Test the divisor first, or add a small constant to it|Keep the operands in range, "
            "with a test or with fmaxf and fminf}. If such values are meant, pass --allow not-finite."},
    {"zero-divisor", .summary = "an integer is divided by zero",
     .message = "In {thread}, the divisor of a / or % on this line is 0. C++ leaves the result undefined, and a GPU "
                "does not stop: it goes on with a meaningless number.",
     .fix = "Test the divisor first, as in n ? sum / n : 0. If the result is never used then, pass --allow "
            "zero-divisor."},
    {0},
};
