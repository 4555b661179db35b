#include "parts.h"

__global__ void ramp(int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i * STEP;
}

int main(int count, char **words)
{
    int *out, values[100], n = count_of(words[1]);
    cudaMalloc(&out, n * sizeof *out);
    for (int i = 1; i < count; i++) ramp<<<4, 32>>>(out, count_of(words[i]));
    cudaMemcpy(values, out, n * sizeof *out, cudaMemcpyDeviceToHost);
    return total(values, n) % 100;
}
