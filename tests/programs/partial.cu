// Launches that leave part or all of a buffer with its old values. A line that ends in a comment must get that finding,
// and no other line may get any. Each case has its own copy of a kernel, since only a few of a kernel's launches are
// tried with a larger grid.
enum { W = 100, H = 70, N = W * H, BYTES = N * sizeof(float) };

#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)

template <int> __global__ void scale(const float *in, float *out, int width, int height, int left = 0, int top = 0)
{
    int x = left + X, y = top + Y;
    if (x < width && y < height) out[y * width + x] = 2 * in[y * width + x];
}

template <int> __global__ void interior(const float *in, float *out, int width, int height)
{
    int at = Y * width + X;
    if (X > 0 && Y > 0 && X < width - 1 && Y < height - 1) out[at] = in[at - 1] + in[at + 1];
}

template <int> __global__ void region(float *out, int pitch, int width, int height)
{
    if (X < width && Y < height) out[Y * pitch + X] = 1;
}

template <int> __global__ void line(float *data, int count, int first = 0)
{
    if (first + X < count) data[first + X] += 1;
}

__global__ void search(const float *in, float *found)
{
    if (X < N && in[X] > 5) *found = 1;
}

static float host[N];

static float *cleared()
{
    float *device;
    cudaMalloc(&device, BYTES), cudaMemset(device, 0, BYTES);
    return device;
}

static void back(const float *device)
{
    cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost);
}

// clang-format off
static void short_grids(float *in, dim3 block, dim3 up, dim3 down)
{
    float *a;
    scale<1><<<down, block>>>(in, a = cleared(), W, H), back(a); // error unwritten
    a = cleared(), scale<2><<<down, block>>>(a, a, W, H), back(a); // error unwritten
    scale<3><<<dim3(up.y, up.x), block>>>(in, a = cleared(), W, H), back(a); // error unwritten
    scale<4><<<down, block>>>(in, a = cleared(), W, H); // error unwritten
    scale<0><<<up, block>>>(a, cleared(), W, H);
    scale<11><<<dim3(2, 4), dim3(40, 20)>>>(in, a = cleared(), W, H), back(a); // error unwritten
    interior<1><<<down, block>>>(in, a = cleared(), W, H), back(a); // error unwritten
    a = cleared(), region<1><<<dim3(3, 2), block>>>(a + 5 * W + 5, W, 60, 40), back(a); // error unwritten
    line<1><<<1, 256>>>(a = cleared(), N), back(a); // error unwritten
    cudaMallocManaged(&a, BYTES), line<2><<<N / 256, 256>>>(a, N), cudaFree(a); // error unwritten
}

static void parts(float *in, dim3 block, dim3 up, dim3 down)
{
    float *a;
    scale<5><<<dim3(2, 2), block>>>(in, a = cleared(), W, H), back(a); // warning unwritten
    scale<6><<<dim3(up.x + 1, 3), block>>>(in, a = cleared(), W, H), back(a); // warning unwritten
    scale<10><<<dim3(10, 6), dim3(10, 10)>>>(in, a = cleared(), W, H), back(a); // warning unwritten
    scale<7><<<1, block>>>(in, a = cleared(), W, H, 80, 50), back(a); // warning unwritten
    interior<2><<<up, block>>>(in, a = cleared(), W, H), back(a); // warning unwritten
    interior<3><<<up, block>>>(in, a = cleared(), W, H), scale<0><<<up, block>>>(a, cleared(), W, H);
    a = cleared(), region<2><<<dim3(4, 3), block>>>(a + 5 * W + 5, W, 60, 40), back(a);

    scale<8><<<down, block>>>(in, a = cleared(), W, H), back(a);
    scale<8><<<dim3(1, down.y), block>>>(in, a, W, H, 96, 0), scale<8><<<dim3(up.x, 1), block>>>(in, a, W, H, 0, 64);
    back(a), a = cleared();
    for (int first = 0; first < N; first += 2048) line<3><<<8, 256>>>(a, N, first), scale<0><<<up, block>>>(a, in, W, H);
    back(a);
}

static void rejections(float *in, dim3 block, dim3 up)
{
    const dim3 huge(64, 64);
    float *a = cleared();
    scale<0><<<2, huge>>>(in, a, W, H), cudaGetLastError(), back(a); // error rejected-launch
    a = cleared(), scale<0><<<up, block>>>(a, a, W, H);
    scale<0><<<2, huge>>>(a, a, W, H), back(a), cudaGetLastError(); // error rejected-launch
    scale<0><<<2, huge>>>(in, a = cleared(), W, H), cudaGetLastError(); // error rejected-launch
    scale<0><<<up, block>>>(a, cleared(), W, H);

    scale<0><<<2, huge>>>(in, a = cleared(), W, H); // note rejected-launch
    if (cudaGetLastError()) scale<9><<<up, block>>>(in, a, W, H), back(a);
    scale<0><<<2, huge>>>(in, a, W, H); // note rejected-launch
    if (cudaGetLastError()) scale<9><<<up, block>>>(in, a, W, H), back(a);
    scale<9><<<2, huge>>>(in, a, W, H), cudaGetLastError(), back(a); // note rejected-launch
    line<0><<<0, 256>>>(a, 0), cudaGetLastError(), back(a); // note rejected-launch
    scale<0><<<2, huge>>>(in, a, W, H); // note rejected-launch
    if (cudaGetLastError()) cudaMemcpy(a, host, BYTES, cudaMemcpyHostToDevice), back(a);

    a = cleared();
    search<<<1, N>>>(in, a); // note rejected-launch
    if (cudaGetLastError()) search<<<28, 256>>>(in, a), back(a);
    float *b = cleared();
    for (int threads = 1024; threads <= 2048; threads *= 2) {
        scale<0><<<dim3(1, H), threads>>>(in, a, W, H), cudaGetLastError(); // note rejected-launch
        line<0><<<7, threads>>>(b, N), cudaGetLastError(); // note rejected-launch
    }
    back(a), back(b);
}

static void host_stands_in()
{
    float *a;
    cudaMallocManaged(&a, BYTES), line<4><<<1, N>>>(a, N), cudaGetLastError(), cudaFree(a); // error rejected-launch
    cudaMallocManaged(&a, BYTES), line<4><<<1, N>>>(a, N); // note rejected-launch
    if (cudaGetLastError()) for (int i = 0; i < N; i++) a[i] += 1;
    cudaFree(a);
    cudaMallocManaged(&a, BYTES), line<4><<<N / 256, 256>>>(a, N), cudaDeviceSynchronize(); // warning unwritten
    for (int i = N / 256 * 256; i < N; i++) a[i] += 1;
    cudaFree(a);
}
// clang-format on

int main()
{
    const dim3 block(16, 16), up((W + 15) / 16, (H + 15) / 16), down(W / 16, H / 16);
    short_grids(cleared(), block, up, down);
    parts(cleared(), block, up, down);
    rejections(cleared(), block, up);
    host_stands_in();
}
