#include "cuda/capture/api/serve_faults.h"

#include <signal.h>
#include <string.h>

#include "cuda/capture/device/crashes.h"
#include "cuda/capture/device/device.h"
#include "cuda/capture/device/pending.h"
#include "cuda/capture/device/rejections.h"

cudaError_t serve_peek_at_last_error(CudaRuntime *runtime, const uint64_t *words)
{
    (void)words;
    if (runtime->last_error != cudaSuccess) device_notice_rejections(runtime->device);
    return runtime->last_error;
}

cudaError_t serve_get_last_error(CudaRuntime *runtime, const uint64_t *words)
{
    cudaError_t last = serve_peek_at_last_error(runtime, words);
    runtime->last_error = cudaSuccess;
    return last;
}

// Where to put the text; the code; whether its name is wanted. The real runtime knows these without a driver.
cudaError_t serve_describe_error(CudaRuntime *runtime, const uint64_t *words)
{
    const char *text = (words[2] ? cudaGetErrorName : cudaGetErrorString)((cudaError_t)words[1]);
    return give(runtime, words[0], text, strnlen(text, DESCRIPTION_BYTES - 1));
}

// The signal's code and address, where the registers are and their size, and the signal.
cudaError_t serve_crash(CudaRuntime *runtime, const uint64_t *words)
{
    CrashReport crash = {.signal = (int)words[4],
                         .is_fault = (int)words[0] > 0,
                         .has_address = (int)words[0] != SI_KERNEL,
                         .address = words[1]};
    host_read(runtime->host, words[2], crash.registers, MIN(words[3], sizeof crash.registers));
    device_report_crash(runtime->device, &crash);
    return cudaSuccess;
}

// The address and the size; TouchTrait bits; where to put a TouchAnswer.
cudaError_t serve_touch(CudaRuntime *runtime, const uint64_t *words)
{
    static const TouchAnswer answers[] = {
        [TOUCH_UNGUARDED] = ANSWER_UNGUARDED, [TOUCH_ALLOWED] = ANSWER_GO_ON, [TOUCH_ALLOWED_ONCE] = ANSWER_STEP};
    HostTouch touch = {words[0], MIN(words[1], UINT64_MAX - words[0]), words[2] & TOUCH_READS, words[2] & TOUCH_WRITES,
                       words[2] & TOUCH_CAN_STEP};
    GIVE(runtime, words[3], int, (int)answers[pending_judge_touch(runtime->device, &touch)]);
    return cudaSuccess;
}

// What the stand-in cannot do, in words, and their length.
cudaError_t serve_refusal(CudaRuntime *runtime, const uint64_t *words)
{
    g_autofree char *feature = read_text(runtime, words[0], words[1]);
    return code_of(device_refuse(runtime->device, feature));
}

// The path of a file whose code has gone past the stand-in runtime, and its length.
cudaError_t serve_foreign_code(CudaRuntime *runtime, const uint64_t *words)
{
    g_autofree char *path = read_text(runtime, words[0], words[1]);
    g_autofree char *reason = runtime->code.explain_foreign(runtime->code.context, path);
    return code_of(device_give_up(runtime->device, reason));
}
