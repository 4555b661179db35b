#include "app/report/host_wording.h"

const Wording host_wordings[] = {
    // Shared parts.
    {"host-origin", .message = " on line {origin_line}{origin_file? of {origin_file}}"},
    {"host-allocation", .message = "{allocation?`{allocation}`{origin_line? (allocated{@host-origin})}"
                                   "|the memory allocated{origin_line?{@host-origin}| for it}}"},
    {"host-side", .message = "{source?source|destination}"},
    {"host-on-device", .message = "which is on the device: only kernels and CUDA's calls can follow it."},

    // How a pointer is used. The statement that follows says what is wrong with it.
    {"host-use-by-call", .summary = "{call} is given"},
    {"host-use-by-copy", .summary = "the {@host-side} of {call} is"},
    {"host-use-as-argument", .summary = "{kernel} is given, {within?within|as} {parameter?`{parameter}`|an argument},"},
    {"host-use-by-load", .summary = "{kernel} finds in device memory"},
    {"host-use-by-crash", .summary = "the host crashes on"},

    // Pointers.
    {"host-freed", .summary = "a pointer that has been freed",
     .message = "It points into {@host-allocation}, which {reset?went with the cudaDeviceReset|was freed}"
                "{pool? earlier|{freed_line? on line {freed_line}{freed_file? of {freed_file}}}}.",
     .fix = "{reset?Reset the device|Free it once,} after the last use of the pointer."},
    {"host-not-a-device-pointer", .summary = "{hosts?a host pointer|a pointer to nothing}"},
    {"host-points-at-symbol",
     .message = "In host code, the name of a __device__ or __constant__ variable is not its address on the device.",
     .fix = "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or get the pointer from cudaGetSymbolAddress."},
    {"host-points-at-host",
     .message = "It points to the host's own memory (an array, a variable, malloc or new), not the device's.",
     .fix = "Pass the pointer that cudaMalloc gave, not the host's copy or the pointer's own address, and move the "
            "data with cudaMemcpy."},
    {"host-points-nowhere", .message = "It is {null?null|no address at all}, so no allocation has set it.",
     .fix = "Call cudaMalloc(&pointer, bytes) first, and check what it returns."},
    {"host-shallow-copy",
     .fix = "Copying a struct or an array of pointers does not copy what they point to: give each of those its own "
            "cudaMalloc and cudaMemcpy."},
    {"host-follows-device-pointer", .summary = "the host uses a device pointer as its own, and crashes",
     .message = "It points into memory from cudaMalloc, {@host-on-device}",
     .fix = "Copy to or from a host array with cudaMemcpy and use that, or allocate with cudaMallocManaged. Release "
            "device memory with cudaFree."},
    {"host-follows-into-allocation", .message = "It points into {@host-allocation}, {@host-on-device}"},

    // Allocating and freeing.
    {"host-result-on-device", .summary = "{call} is told to put its result in device memory",
     .message = "It runs on the host, which cannot write there.",
     .fix = "Allocate into a host variable, and copy that pointer to the device with cudaMemcpy."},
    {"host-small-allocation", .summary = "`{buffer}` is too small for {kernel}",
     .message = "The launch is for {elements} elements of {element_bytes#byte}, which is {needed} bytes, but "
                "{@host-allocation} has {size}.",
     .fix = "{counted_elements?Allocations and copies count bytes, not elements: multiply by {script?the item "
            "size|sizeof(*{buffer})}."
            "|Allocate enough for all of them, or pass the size that was allocated.}"},
    {"host-bad-free", .summary = "{call} is given a pointer that it cannot free"},
    {"host-free-of-unknown",
     .fix = "Free memory with the call that matches its allocation: free for malloc, cudaFree for cudaMalloc, "
            "cudaFreeHost for cudaMallocHost."},
    {"host-free-of-known", .message = "It points {at_start?to|past the start of} {@host-allocation}.",
     .fix = "{variable?A variable is never freed.|Give {pinned?cudaFreeHost|{registered?cudaHostUnregister|cudaFree}} "
            "the very pointer that the allocation returned.}"},

    // Copies and sets.
    {"host-copy-overrun", .summary = "{call} runs past the end of its {@host-side}",
     .message = "It covers {extent} bytes, but {@host-allocation} has {size}{offset?, and {room} from that pointer on}"
                ". CUDA refuses the whole call.",
     .fix = "Give the allocation and this call the same size, in bytes."},
    {"host-elements-for-bytes",
     .fix = "That is 1 byte for every {ratio}, as if elements were taken for bytes: allocate count * sizeof(element)."},
    {"host-not-device-memory", .summary = "the {@host-side} of {call} is not device memory"},
    {"host-not-own-memory", .summary = "the {@host-side} of {call} is not all the program's own memory",
     .message = "The host pointer is {null?null|not set, or its array is smaller than the copy}.",
     .fix = "Give it a host array of at least {extent} bytes."},
    {"host-wrong-direction", .summary = "{call} is given the wrong direction",
     .message = "It says cudaMemcpy{said_from_device?Device|Host}To{said_to_device?Device|Host}, but the destination "
                "is on the {to_device?device|host} and the source on the {from_device?device|host}. "
                "{refused?CUDA refuses the call.|CUDA promises nothing then, though it usually copies all the same.}",
     .fix = "The destination comes first: put the pointers in that order, or say "
            "cudaMemcpy{from_device?Device|Host}To{to_device?Device|Host}."},
    {"host-narrow-pitch", .summary = "{call} has rows that are wider than its {@host-side}'s pitch",
     .message = "The width is {width} bytes and the pitch {pitch}. CUDA refuses the call.",
     .fix = "Each pitch follows its own pointer and counts bytes: a packed array's is width * sizeof(element)."},
    {"host-pitch-ignored", .summary = "{call} takes its pitched {@host-side} for a packed one",
     .message = "The rows of {@host-allocation} are {width} bytes long but {pitch} apart, so this covers padding in "
                "place of the later rows.",
     .fix = "Use cudaMemcpy2D or cudaMemset2D, with the pitch that cudaMallocPitch gave."},
    {"host-no-symbol", .summary = "{call} is given no symbol", .message = "CUDA refuses the call.",
     .fix = "Pass the __device__ or __constant__ variable itself, with no & and no quotes. For a pointer, use "
            "cudaMemcpy."},
    {"host-symbol-direction", .summary = "{call} is given the wrong direction", .message = "CUDA refuses the call.",
     .fix = "Leave the direction out: its default is right for a host array."},

    {"host-copies-unset", .summary = "{call} copies back {all?what|bytes that} nothing wrote",
     .message = "No launch{script? or copy|, copy or cudaMemset} has written {all?any|{unset}} of these {size} bytes "
                "of {@host-allocation}.",
     .fix = "{all?Copy from the buffer that the last kernel writes, after its launch|Copy back only what has been "
            "written}."},

    // Order.
    {"host-early-touch",
     .summary = "the host {host_writes?writes|reads} what {maker} {reads?reads|writes}, without waiting for it",
     .message =
         "It was queued{queued_line? on line {queued_line}{queued_file? of {queued_file}}} and {reads?reads|writes} "
         "{@host-allocation}. On a GPU it may not have run yet, so {reads?it gets the new value|"
         "{host_writes?it overwrites the host's value|the host gets the old value}}.",
     .fix = "{script?Synchronize the device before this line, or|Call cudaDeviceSynchronize() before this line, or "
            "cudaStreamSynchronize() on} the stream that it is in."},

    // Between allocations that share a buffer.
    {"outside-part", .summary = "a thread {load?loads|stores} outside an allocation",
     .message = "The first is {thread}. It reaches {size?byte {offset} of one that has {size#byte}|memory that "
                "is not allocated, or has been freed}.",
     .fix = "Check the index against the length of that allocation."},

    {"host-heap-rule",
     .summary =
         "{kernel} {load?loads|{atomic?makes an atomic|stores}} {in_part?where the program has forbidden it|outside "
         "the parts of a heap that are in use}",
     .message =
         "The first is {thread}{line?, on line {line}}. It reaches byte {offset} of the allocation behind `{buffer}`, "
         "{in_part?where nvtxMemPermissionsAssign does not allow that|which is in an NVTX heap but in none of its "
         "regions}.",
     .fix =
         "{in_part?Pass another buffer, or grant that access first|Check the index against the size of the region, and "
         "that the region is still registered}."},

    // Regions of interest.
    {"region-missed",
     .summary = "{overruns?threads store outside their|the launch falls short of its} region of `{buffer}`",
     .message = "The launch is given {width}x{height} pixels of `{buffer}`, from ({left},{top}) on, but it writes "
                "{columns_reached}x{rows_reached}."},
    {"region-unguarded", .message = "The rest lands on the picture around the region.",
     .fix = "Store only where x < {width} and y < {height}."},

    // Launches.
    {"host-rejected-launch", .summary = "{kernel} is never run"},
    {"host-rejection-reason", .message = "{reason}.",
     .fix = "{script?The grid counts blocks, and the block counts threads|The order is <<<blocks, threads in a "
            "block>>>}."},
    {"block-rejected", .summary = "a GPU refuses to run {kernel} in blocks of {block}"},
    {"too-many-registers",
     .message =
         "Compiled for sm_{target}, each thread needs {registers} registers. A multiprocessor has 65,536, which is "
         "enough for {most} such threads, and this block has {threads}.",
     .fix = "Use blocks of at most {most} threads, or declare the kernel with "
            "{python?launch_bounds={threads}|__launch_bounds__({threads})}."},
    {"host-rejection-unnoticed", .summary = ", and the program does not check for the error",
     .fix = "Check cudaGetLastError() after each launch: cudaDeviceSynchronize() does not report this."},
    {"host-rejection-ignored", .summary = ", yet the program goes on to use its results",
     .message = "The program is given the error's code, but {line?line {line} then reads|it then uses} "
                "{buffer?`{buffer}`|the output}, which still has its old values."},

    // Crashes.
    {"host-signal", .summary = "the program is ended by signal {signal} ({description})"},
    {"host-sigsegv",
     .message = "It used memory that is not its own, or ran out of stack, as a large local array makes it do."},
    {"host-sigabrt",
     .message = "It stopped itself: a failed assert, an uncaught exception, or damage that malloc or free noticed."},
    {"host-sigfpe", .message = "It divided an integer by zero."},
    {"host-sigkill", .message = "The system may have run out of memory."},
    {0},
};
