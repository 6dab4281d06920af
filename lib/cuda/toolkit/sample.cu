/* Textures, and samples and patches from them or from plain memory.
 *
 * Texture units only fetch. Their own interpolation has 8-bit weights, and they mirror only with
 * normalised coordinates, so the rules that the CPU uses do both. */
#include "cuda/bulk.cuh"

#include <voxpeak/cuda/texture.cuh>

namespace vxp::gpu
{
namespace
{

constexpr int threads = 256;

__global__ void __launch_bounds__(threads)
    check_coordinates(const vxp_positions positions, unsigned long long *first_unusable)
{
    const int64_t number = global_id();
    if (number < positions.count * positions.axes &&
        !vxp_coordinate_is_usable(vxp_coordinate(&positions, number)))
        atomicMin(first_unusable, static_cast<unsigned long long>(number));
}

__device__ __forceinline__ uint64_t read_texture(const vxp_source *source, vxp_int3 voxel)
{
    const vxp_texture_view &view = source->view;
    switch (view.type) {
    case VXP_U8:
        return fetch_inside<uint8_t>(view, voxel);
    case VXP_I8:
        return uint8_t(fetch_inside<int8_t>(view, voxel));
    case VXP_I16:
        return uint16_t(fetch_inside<int16_t>(view, voxel));
    case VXP_U32:
        return fetch_inside<uint32_t>(view, voxel);
    case VXP_I32:
        return uint32_t(fetch_inside<int32_t>(view, voxel));
    case VXP_F32:
        return vxp_float_to_bits(fetch_inside<float>(view, voxel));
    default:
        return fetch_inside<uint16_t>(view, voxel);
    }
}

template <bool Textured>
__global__ void __launch_bounds__(threads) sample_elements(const vxp_sampling job)
{
    const int64_t index = global_id();
    const int64_t patch_voxels = vxp_voxel_count(job.patch);
    if (index >= job.positions.count * patch_voxels)
        return;
    const int size = vxp_format_of(job.output_type).size;
    vxp_store_bits(job.output + index * size, size,
                   vxp_sample_element(&job, Textured ? read_texture : vxp_read_memory,
                                      vxp_anchors_of(&job, index / patch_voxels),
                                      vxp_voxel_of(job.patch, index % patch_voxels)));
}

vxp_status check_side(Engine &engine, const vxp_texture_view &view, char axis, int64_t side,
                      cudaDeviceAttr limit)
{
    int most = 0;
    VXP_TRY(engine.check(cudaDeviceGetAttribute(&most, limit, engine.device),
                         "reading the GPU's texture limits"));
    if (side > most)
        return VXP_FAIL(engine.error, VXP_ERROR_LIMIT,
                        "source has %lld elements along %c, but this GPU's %d-D textures have at "
                        "most %d; vxp_array_sample() and vxp_array_extract() take any size",
                        static_cast<long long>(side), axis, view.axes, most);
    return VXP_OK;
}

vxp_status check_shape(Engine &engine, const vxp_texture_view &view)
{
    if (view.axes == 2) {
        VXP_TRY(check_side(engine, view, 'y', view.shape.y, cudaDevAttrMaxTexture2DHeight));
        return check_side(engine, view, 'x', view.shape.x, cudaDevAttrMaxTexture2DWidth);
    }
    VXP_TRY(check_side(engine, view, 'z', view.shape.z, cudaDevAttrMaxTexture3DDepth));
    VXP_TRY(check_side(engine, view, 'y', view.shape.y, cudaDevAttrMaxTexture3DHeight));
    return check_side(engine, view, 'x', view.shape.x, cudaDevAttrMaxTexture3DWidth);
}

cudaChannelFormatDesc channel_of(vxp_type type)
{
    const vxp_format format = vxp_format_of(type);
    cudaChannelFormatKind kind = cudaChannelFormatKindUnsigned;
    if (type == VXP_F32)
        kind = cudaChannelFormatKindFloat;
    else if (format.mantissa_bits == 0 && format.is_signed)
        kind = cudaChannelFormatKindSigned;
    return cudaCreateChannelDesc(8 * format.size, 0, 0, 0, kind);
}

} // namespace

vxp_status find_unusable(Engine &engine, const vxp_positions *positions, int64_t *number)
{
    const int64_t count = positions->count * positions->axes;
    unsigned long long *first = nullptr;
    VXP_TRY(engine.reserve(Scratch::Work, 1, &first));
    VXP_TRY(engine.set(first, 0x7f, sizeof *first));
    check_coordinates<<<grid_of_threads(count, threads), threads, 0, engine.queue()>>>(*positions,
                                                                                       first);
    VXP_TRY(engine.launched("checking positions"));
    return engine.download(first, sizeof *number, number);
}

vxp_status sample(Engine &engine, const vxp_sampling *job)
{
    const int64_t count = job->positions.count * vxp_voxel_count(job->patch);
    const auto kernel =
        job->source.data == nullptr ? sample_elements<true> : sample_elements<false>;
    kernel<<<grid_of_threads(count, threads), threads, 0, engine.queue()>>>(*job);
    return engine.launched("sampling");
}

/* A CUDA array asks nothing of the source's alignment or pitch, and is what 3 axes need anyway. */
vxp_status allocate_texels(Engine &engine, const vxp_texture_view *view, vxp_texels *texels)
{
    VXP_TRY(check_shape(engine, *view));
    const cudaChannelFormatDesc channel = channel_of(view->type);
    const cudaExtent extent = {size_t(view->shape.x), size_t(view->shape.y),
                               view->axes == 3 ? size_t(view->shape.z) : 0};
    cudaArray_t array = nullptr;
    VXP_TRY(engine.check(cudaMalloc3DArray(&array, &channel, extent), "allocating a texture"));
    *texels = {array, 0, engine.backend, engine.device};

    cudaResourceDesc resource;
    memset(&resource, 0, sizeof resource); /* braces would clear only the union's first member */
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc reading = {};
    for (cudaTextureAddressMode &mode : reading.addressMode)
        mode = cudaAddressModeClamp;
    reading.filterMode = cudaFilterModePoint;
    reading.readMode = cudaReadModeElementType;
    cudaTextureObject_t handle = 0;
    VXP_TRY(engine.check(cudaCreateTextureObject(&handle, &resource, &reading, nullptr),
                         "creating a texture"));
    texels->handle = handle;
    return VXP_OK;
}

vxp_status write_texels(Engine &engine, const vxp_texture_view *view, const void *elements,
                        const vxp_texels *texels)
{
    cudaMemcpy3DParms copy = {};
    copy.extent = {size_t(view->shape.x), size_t(view->shape.y), size_t(view->shape.z)};
    copy.srcPtr = {const_cast<void *>(elements), copy.extent.width * vxp_format_of(view->type).size,
                   copy.extent.width, copy.extent.height};
    copy.dstArray = static_cast<cudaArray_t>(texels->storage);
    copy.kind = cudaMemcpyDeviceToDevice;
    return engine.check(cudaMemcpy3DAsync(&copy, engine.queue()), "filling a texture");
}

} // namespace vxp::gpu
