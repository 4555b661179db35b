// A right program that keeps addresses between launches. Its locals get the kernel compiled again with -G, which adds
// tables and functions of its own.
#include <cstdio>

struct Shape {
    __device__ virtual float at(int x) const = 0;
};

struct Tint {
    __device__ virtual float red() const = 0;
    __device__ virtual float green() const = 0;
    __device__ virtual float blue() const = 0;
};

namespace {
struct Ramp : Shape {
    __device__ float at(int x) const { return 2 * x; }
};

struct Grey : Tint {
    __device__ float red() const { return 1; }
    __device__ float green() const { return 2; }
    __device__ float blue() const { return 3; }
};
} // namespace

typedef float (*Reader)(const float *);
__device__ float same(float x) { return x; }
__device__ float fifth(const float *taps) { return taps[4]; }
__device__ float first(const float *taps) { return same(taps[0]); }
__device__ float sixth(const float *taps) { return taps[5]; }

struct Scene {
    Shape *shape;
    Tint *tint;
    Reader readers[3];
    float *table;
};

__global__ void make(Scene *scene)
{
    *scene = {new Ramp, new Grey, {fifth, first, sixth}, new float[256]};
    for (int i = 0; i < 256; i++) scene->table[i] = i;
}

__global__ void draw(Scene scene, float *out)
{
    float taps[1];
    taps[0] = scene.table[threadIdx.x];
    out[threadIdx.x] = scene.readers[1](taps) + scene.tint->blue() * scene.shape->at(threadIdx.x);
}

__global__ void clear(Scene scene)
{
    free(scene.shape);
    free(scene.tint);
    delete[] scene.table;
}

int main()
{
    Scene *made, scene;
    float *out, host[256];
    cudaMalloc(&made, sizeof scene);
    cudaMalloc(&out, sizeof host);
    make<<<1, 1>>>(made);
    cudaMemcpy(&scene, made, sizeof scene, cudaMemcpyDeviceToHost);
    draw<<<1, 256>>>(scene, out);
    clear<<<1, 1>>>(scene);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(made);
    cudaFree(out);
    int wrong = 0;
    for (int i = 0; i < 256; i++) wrong += host[i] != 7 * i;
    printf("%d wrong\n", wrong);
}
