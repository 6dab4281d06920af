/* What the manual's fragments of C and CUDA take as given. tests/python/manual.py makes a program
 * of them, which calls begin_page() before a page's fragments and end_page() after them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <voxpeak/voxpeak.h>

#define NO_GPU 77
#define BANDS 4

static const int64_t nz = 12, ny = 70, nx = 80, top = 0, left = 64;
static int64_t pitch, n;
static vxp_context *context;
static vxp_find_options options = VXP_FIND_OPTIONS_INIT;
static vxp_status status;
static vxp_peaks *peaks;
static vxp_array volume, green, dark;
static uint16_t *pixels;
static void *floats, *room, *spots, *file;

static int read_voxels(void *from, const int64_t *origin, const int64_t *shape, void *data)
{
    const uint16_t *first = (const uint16_t *)from + (origin[0] * ny + origin[1]) * nx + origin[2];
    for (int64_t z = 0; z < shape[0]; z++)
        for (int64_t y = 0; y < shape[1]; y++)
            memcpy((uint16_t *)data + (z * shape[1] + y) * shape[2], first + (z * ny + y) * nx,
                   (size_t)shape[2] * sizeof *first);
    return 0;
}

static int show_progress(void *user, double fraction)
{
    return user != file || fraction > 1;
}

/* The whole volume is more than any halo. */
static vxp_block load_band(int64_t band, int64_t halo)
{
    const vxp_block block = {volume, NULL, {0}, {band * nz / BANDS}, {nz / BANDS, ny, nx},
                             NULL,   {0}};
    (void)halo;
    return block;
}

#ifdef __CUDACC__
#include <algorithm>
#include <vector>

#include <voxpeak/cuda/bytes.cuh>
#include <voxpeak/cuda/constant.cuh>
#include <voxpeak/cuda/march.cuh>
#include <voxpeak/cuda/texture.cuh>

static const dim3 grid(3, 9, 3);
static const int64_t count = 2048;
static const std::vector<float> vector(5);
static bool on_gpu;
static cudaStream_t stream;
static vxp_texture *snapshot;
static float *data, *moments, *rises;
static char *header;
static void *grouped;
static uint16_t *out;

__global__ void kernel(float *, int64_t) {}

/* A failure shows in end_page(), or in the kernel that gets the pointer. */
template <class T>
static void allocate_zeros(T **pointer)
{
    cudaMalloc(pointer, 1 << 20);
    cudaMemset(*pointer, 0, 1 << 20);
}

static void begin_gpu()
{
    on_gpu = strcmp(vxp_peaks_backend(peaks), "cpu") != 0;
    if (!on_gpu)
        return;
    for (float **array : {&data, &moments, &rises})
        allocate_zeros(array);
    allocate_zeros(&header);
    allocate_zeros(&grouped);
    allocate_zeros(&out);
    cudaStreamCreate(&stream);
    const vxp_array image = vxp_array_2d(pixels, VXP_U16, ny, nx);
    vxp_texture_create(context, &image, VXP_EDGE_MIRROR, 0, &snapshot);
}

static void end_gpu()
{
    if (on_gpu && (cudaDeviceSynchronize() != cudaSuccess || cudaPeekAtLastError() != cudaSuccess))
        fputs(cudaGetErrorString(cudaGetLastError()), stderr);
}
#else
static void begin_gpu(void) {}
static void end_gpu(void) {}
#endif

static void begin_page(void)
{
    if (vxp_context_create(NULL, &context) != VXP_OK) {
        fputs(vxp_context_error(NULL), stderr);
        exit(NO_GPU);
    }
    const size_t voxels = (size_t)(nz * ny * nx);
    file = pixels = (uint16_t *)calloc(voxels, sizeof *pixels);
    floats = calloc(voxels, sizeof(float));
    room = calloc(voxels, sizeof(double));
    spots = malloc(voxels);
    for (size_t i = 0; i < voxels; i++) {
        pixels[i] = i % 9973 == 5000 ? 900 : 100 + i % 7;
        ((uint8_t *)spots)[i] = i % 61;
    }
    pitch = nx * (int64_t)sizeof(float);
    green = volume = vxp_array_3d(pixels, VXP_U16, nz, ny, nx);
    dark = vxp_array_2d(floats, VXP_F32, ny, nx);
    options.threshold = 300;
    vxp_find_peaks(context, &volume, &options, &peaks);
    n = vxp_peaks_count(peaks);
    begin_gpu();
}

/* The fragments check no status, but the context keeps the cause of any failure. Whatever is
 * written to standard error fails the test. */
static int end_page(void)
{
    end_gpu();
    fputs(vxp_context_error(context), stderr);
    return n > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
