// One shared access for each line of standard input, in a launch of its own: "load" or "store", the size, and an offset
// for each lane, or -1 for one that takes no part. Run it under ncu with the metric that docs/checks.md names.
#include <cstdio>
struct Lanes {
    int offsets[32];
};

template <typename Value> __global__ void load(Lanes lanes, Value *out, int never)
{
    extern __shared__ __align__(16) char pool[];
    int offset = lanes.offsets[threadIdx.x];
    if (offset >= 0) out[threadIdx.x] = *(Value *)(pool + offset);
}

template <typename Value> __global__ void store(Lanes lanes, Value *out, int never)
{
    extern __shared__ __align__(16) char pool[];
    int offset = lanes.offsets[threadIdx.x];
    if (offset >= 0) *(Value *)(pool + offset) = out[threadIdx.x];
    __syncthreads();
    if (never) *(char *)out = pool[never];
}

template <typename Value> void launch(bool loading, Lanes lanes, void *out)
{
    (loading ? load<Value> : store<Value>)<<<1, 32, 8192>>>(lanes, (Value *)out, 0);
}

int main()
{
    void *out;
    cudaMalloc(&out, 32 * 16);
    char kind[8];
    for (int size; scanf("%7s %d", kind, &size) == 2;) {
        Lanes lanes;
        for (int &offset : lanes.offsets)
            if (scanf("%d", &offset) != 1) return 1;
        auto run = size == 1 ? launch<char> : size == 2 ? launch<short> : size == 4 ? launch<int>
                 : size == 8 ? launch<int2> : launch<int4>;
        run(*kind == 'l', lanes, out);
    }
    return cudaDeviceSynchronize();
}
