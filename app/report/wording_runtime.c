#include "app/report/wording_runtime.h"

const Wording runtime_wordings[] = {
    // Arrays and boxes.
    {"host-no-array", .summary = "{call} is given no CUDA array",
     .message = "What it takes for one is {null?null|something else}. CUDA refuses the call.",
     .fix = "Pass what cudaMallocArray or cudaMalloc3DArray gave, and check what those return: an array has 1, 2 or 4 "
            "channels of at most 32 bits."},
    {"host-free-of-array", .message = "It is a CUDA array: {@host-allocation}.", .fix = "Free it with cudaFreeArray."},
    {"host-array-as-pointer", .summary = "the {@host-side} of {call} is a CUDA array",
     .message = "An array is not a pointer to its elements.",
     .fix = "Use {source?cudaMemcpy2DFromArray|cudaMemcpy2DToArray} or cudaMemcpy3D."},
    {"host-array-overrun", .summary = "{call} runs past the edge of its {@host-side} array",
     .message = "It reaches {bytes#byte} along a row, {rows#row} and {slices#slice}, but {@host-allocation} has "
                "{array_bytes}, {array_rows} and {array_slices}. CUDA refuses the whole call.",
     .fix = "An array's width counts elements when it is allocated and in cudaMemcpy3D, and bytes in the 2D copies."},
    {"host-short-slices", .summary = "{call} has slices that are taller than its {@host-side}'s",
     .message = "It reaches {rows#row} of a slice, and the pointer's ysize is {slice_rows}. CUDA refuses the call.",
     .fix = "The order is make_cudaPitchedPtr(pointer, pitch in bytes, width, height)."},

    // What is shared with OpenGL.
    {"host-unmapped", .summary = "{user} uses an OpenGL {image?image|buffer} that is not mapped",
     .message =
         "It was unmapped{unmapped_line? on line {unmapped_line}{unmapped_file? of {unmapped_file}}}, and is OpenGL's "
         "again. CUDA promises nothing then, though it may seem to work.",
     .fix = "In each frame: map it, ask for its {image?array|pointer}, do the work, and only then unmap it."},
    {"host-mapping-state",
     .summary = "{call} is given a resource that is {registered?{mapped?already|not} mapped|not registered}",
     .message = "CUDA refuses the call.",
     .fix = "{registered?Map and unmap it in turn, and ask for its pointer or array between the two|Register it first, "
            "with the OpenGL context current, "
            "and check what that returns}."},
    {"host-mapping-kind", .summary = "{call} is given {image?an image|a buffer}", .message = "CUDA refuses the call.",
     .fix = "Use {image?cudaGraphicsSubResourceGetMappedArray|cudaGraphicsResourceGetMappedPointer}."},
    {"host-free-of-graphics", .message = "It points into an OpenGL buffer.",
     .fix = "Unmap the resource, unregister it, and delete the buffer with glDeleteBuffers."},

    // The device heap.
    {"outside-heap-block",
     .summary = "a thread {load?loads|stores} {freed?through a pointer that has been freed|outside a block of the "
                "device heap}",
     .message = "The first is {thread}.{freed?|{found? It reaches byte {offset} of a block that has {size#byte}.}}",
     .fix = "{freed?Free or delete a block only after its last use, by any thread.|Check the index against the size "
            "that was given to new or malloc. malloc counts bytes.}"},
    {"bad-heap-free",
     .summary = "a thread frees {again?a block for the second time|what is no block of the device heap}",
     .message = "The first is {thread}.",
     .fix = "{again?Let one thread free each block, once.|Give free or delete the very pointer that malloc or new gave "
            "in a kernel. Memory from cudaMalloc is freed by the host.}"},
    {"heap-exhausted", .summary = "the device heap runs out, and {refusals#request} get{refusals=1?s} a null pointer",
     .message = "It has {limit} bytes for all threads together, and what a launch does not free stays allocated.",
     .fix = "Free what is no longer needed, or call cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes) before the "
            "first launch."},
    {"host-points-at-heap", .message = "It points into the device heap, which only kernels can use or free.",
     .fix = "Have a kernel copy the data into memory from cudaMalloc, and free the block."},

    {"copy-not-ended", .summary = "`{variable}` is {load?read|written} before the asynchronous copy into it has ended",
     .message = "The copy starts on line {copy_line}. {waited?The thread that made it has waited for it, but no "
                "barrier has since told|Nothing has waited for it, so it may land after} "
                "{thread}{waited?| gets here}.",
     .fix =
         "{waited?Put a __syncthreads() after the wait: a wait covers only the thread's own copies.|Wait for the copy "
         "first: with __pipeline_commit() and __pipeline_wait_prior(0), with cooperative_groups::wait(), or on its "
         "pipeline or barrier. __syncthreads() alone does not wait for it.}"},

    {"host-shared-opt-in",
     .fix = "{possible?Opt in first: cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)."
            "|On sm_{architecture} a block can opt in to {most} bytes at most. Use less, or check for a newer GPU with "
            "--arch sm_80 or --arch sm_90.}"},
    {0},
};
