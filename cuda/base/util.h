// Small helpers for C and CUDA alike.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Marks logic that both the C compiler and nvcc read.
#ifdef __CUDACC__
#define PORTABLE static __device__ __forceinline__
#else
#define PORTABLE static inline
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN // GLib has the same two
#define MIN(a, b) (((a) < (b)) ? (a) : (b))
#define MAX(a, b) (((a) > (b)) ? (a) : (b))
#endif

PORTABLE uint64_t divide_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step;
}

PORTABLE uint64_t round_up(uint64_t value, uint64_t step)
{
    return divide_up(value, step) * step;
}
