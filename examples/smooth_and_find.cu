/* A kernel of one's own smooths an image, with a texture, a tile and a constant. The search then
 * reads its output where it lies, on the same stream.
 *
 *   nvcc -std=c++17 smooth_and_find.cu $(pkg-config --cflags --libs voxpeak) */
#include <stdio.h>
#include <stdlib.h>

#include <voxpeak/cuda/constant.cuh>
#include <voxpeak/cuda/texture.cuh>
#include <voxpeak/voxpeak.h>

constexpr int height = 48, width = 70;
constexpr int side = 16; /* of a block */
constexpr int no_gpu = 77;

__constant__ float weights[3][3];

__global__ void smooth(vxp_texture_view image, float *output)
{
    __shared__ uint16_t tile[side + 2][side + 2];
    const int top = blockIdx.y * side, left = blockIdx.x * side;
    vxp::load_tile(&tile[0][0], {1, side + 2, side + 2}, image, {0, top - 1, left - 1});
    __syncthreads();

    float sum = 0;
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++)
            sum += weights[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
    const int y = top + threadIdx.y, x = left + threadIdx.x;
    if (y < image.shape.y && x < image.shape.x)
        output[y * image.shape.x + x] = sum;
}

static void check(vxp_status status, const char *message)
{
    if (status != VXP_OK) {
        fprintf(stderr, "%s\n", message);
        exit(status == VXP_ERROR_UNAVAILABLE ? no_gpu : EXIT_FAILURE);
    }
}

static void check(const vxp_context *context, vxp_status status)
{
    check(status, vxp_context_error(context));
}

static void check(const vxp::result &result)
{
    check(result.status, result.message);
}

int main()
{
    static uint16_t pixels[height][width];
    pixels[15][16] = 800;
    pixels[40][60] = 400;

    vxp_context *context = nullptr;
    cudaStream_t stream = nullptr;
    check(nullptr, vxp_context_create("cuda", &context));
    check(vxp::result_of(cudaStreamCreate(&stream), "creating a stream"));
    check(context, vxp_context_set_stream(context, 0, stream));

    const vxp_array image = vxp_array_2d(pixels, VXP_U16, height, width);
    vxp_array smoothed = vxp_array_2d(nullptr, VXP_F32, height, width);
    vxp_texture *texture = nullptr;
    check(context, vxp_texture_create(context, &image, VXP_EDGE_MIRROR, 0, &texture));
    check(context, vxp_array_allocate(context, &smoothed, VXP_MEMORY_DEVICE, &smoothed));

    const float binomial[3][3] = {
        {0.0625F, 0.125F, 0.0625F}, {0.125F, 0.25F, 0.125F}, {0.0625F, 0.125F, 0.0625F}};
    check(vxp::upload_constant_async(weights, binomial, stream));
    const dim3 grid(vxp_divide_up(width, side), vxp_divide_up(height, side));
    smooth<<<grid, dim3(side, side), 0, stream>>>(vxp_texture_view_of(texture),
                                                  static_cast<float *>(smoothed.data));
    check(vxp::result_of(cudaGetLastError(), "smoothing"));

    vxp_peaks *peaks = nullptr;
    check(context, vxp_find_peaks(context, &smoothed, nullptr, &peaks));
    printf("smoothed:");
    for (int64_t i = 0; i < vxp_peaks_count(peaks); i++) {
        vxp_peak peak;
        check(context, vxp_peaks_read(context, peaks, i, 1, &peak));
        printf(" %g at (%g, %g)", peak.value, peak.position.y, peak.position.x);
    }
    printf("\n");

    vxp_peaks_destroy(peaks);
    vxp_array_release(&smoothed);
    vxp_texture_destroy(texture);
    vxp_context_destroy(context);
    check(vxp::result_of(cudaStreamDestroy(stream), "destroying the stream"));
    return EXIT_SUCCESS;
}
