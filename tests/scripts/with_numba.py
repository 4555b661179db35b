"""Right and wrong uses of Numba. test_python.py says how the comments are read."""

import math

import numpy as np
from numba import cuda, float32, vectorize

GRID, BLOCK = (3, 2), (16, 16)
picture = np.arange(20 * 40, dtype=np.float32).reshape(20, 40)


@cuda.jit(device=True)
def fetch(image, y, x):
    return image[y, x]  # <fetch>


@cuda.jit(cache=True)
def shift(out, image, by):
    x, y = cuda.grid(2)
    if y < out.shape[0] and x < out.shape[1]:
        out[y, x] = math.sqrt(fetch(image, y, x + by))


@cuda.jit
def mirror_tiles(out, image, waits):
    tile = cuda.shared.array((4, 8), float32)
    x, y = cuda.grid(2)
    tile[cuda.threadIdx.y, cuda.threadIdx.x] = image[y, x]  # <tile>
    if waits:
        cuda.syncthreads()
    out[y, x] = tile[cuda.threadIdx.y, 7 - cuda.threadIdx.x]  # <tile>


@cuda.jit
def swap_channels(out, image):
    x, y = cuda.grid(2)
    if y < out.shape[0] and x < out.shape[1]:
        for c in range(3):
            out[y, x, c] = image[y, x, 2 - c]


@vectorize(["float32(float32)"], target="cuda")
def doubled(value):
    return 2 * value


@cuda.jit
def count(counts):
    cuda.atomic.add(counts, cuda.threadIdx.x % 5, 1)


@cuda.jit
def gather(out, image, rows, columns):
    x, y = cuda.grid(2)
    if y < out.shape[0] and x < out.shape[1]:
        out[y, x] = image[rows[y]][x + columns] + image[..., -1][y]  # <gather>


@cuda.jit
def sum_neighbours(out, image):
    x, y = cuda.grid(2)
    total = float32(0)
    for row in range(image.shape[0]):
        if x + 1 < image.shape[1]:  # the compiler tests this index before the loop, and so before its guard
            total += image[row, x + 1]
    if y < out.shape[0] and x < out.shape[1]:
        out[y, x] = total


@cuda.jit
def pad_tile(out, image, shift):
    tile = cuda.shared.array((5, 8), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    tile[y, x] = image[y, x + 36]  # <pad> It reads ahead, into the next row.
    cuda.syncthreads()
    if y < 4:
        out[y, x] = tile[y, x % 4 + shift]  # <pad>


@cuda.jit
def count_in_row(counts):
    cuda.atomic.add(counts, (0, cuda.threadIdx.x), 1)  # <row>


count[1, 32](cuda.to_device(np.zeros(5, np.int32)))  # has: counts=5x1x1:i32

image, out = cuda.to_device(picture), cuda.device_array_like(picture)
shift[GRID, BLOCK](out, image, 0)  # has: out=40x20x1:f32 image=40x20x1:f32
assert np.array_equal(out.copy_to_host(), np.sqrt(picture))

# Numba follows strides, so views are right as long as each index is within them.
shift[(2, 1), BLOCK](out[2:10, 4:30], image[2:10, 4:30], 0)
shift[(2, 2), BLOCK](out[:, ::2], image[:, 1::2], 0)  # has: out=40x20x1:f32
assert np.array_equal(out.copy_to_host()[:, ::2], np.sqrt(picture[:, 1::2]))
shift[(2, 1), BLOCK](out[2:10, 4:30], image[2:10, 4:30], 1)  # finds: error:out-of-bounds@fetch

# Each index must be within its own axis, counted from either end.
first_rows = cuda.to_device(np.full(20, 3))
gather[GRID, BLOCK](out, image, first_rows, -40)
assert np.array_equal(out.copy_to_host(), picture[3] + picture[:, -1:])
gather[GRID, BLOCK](out, image, first_rows, 1)  # finds: error:out-of-bounds:image@gather
gather[GRID, BLOCK](out, image, first_rows, -41)  # finds: error:out-of-bounds:image@gather
sum_neighbours[GRID, BLOCK](out, image)
corner = cuda.device_array((4, 8), np.float32)
pad_tile[1, (8, 5)](corner, image, 0)
pad_tile[1, (8, 5)](corner, image, 1)  # finds: error:out-of-bounds:image@pad
pad_tile[1, (8, 5)](corner, image, 8)  # finds: error:out-of-bounds:tile@pad
count_in_row[1, 8](corner)
count_in_row[1, 9](corner)  # finds: error:out-of-bounds:counts@row

mirror_tiles[(5, 5), (8, 4)](out, image, True)
assert np.array_equal(out.copy_to_host(), picture.reshape(20, 5, 8)[:, :, ::-1].reshape(20, 40))
mirror_tiles[(5, 5), (8, 4)](out, image, False)  # finds: error:race:tile@tile

colour = np.arange(20 * 40 * 3).astype(np.uint8).reshape(20, 40, 3)
swapped = np.zeros_like(colour)
swap_channels[GRID, BLOCK](swapped, colour)  # has: out=40x20x3:u8
assert np.array_equal(swapped, colour[:, :, ::-1])

assert np.array_equal(doubled(picture), 2 * picture)
assert cuda.reduce(lambda a, b: a + b)(picture.ravel()) == picture.sum()

managed = cuda.managed_array((20, 40), np.float32)
shift[GRID, BLOCK](managed, image, 0)
early = managed[3, 3]  # finds: error:missing-sync
cuda.synchronize()
cuda.close()
print("done")
