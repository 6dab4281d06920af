/* One piece of work on records, written with the accessors and by hand, for the CPU and the GPU. */
#ifndef BENCH_UPDATE_H
#define BENCH_UPDATE_H

#include <voxpeak/cursor.h>

VXP_BEGIN_DECLS

typedef struct particle {
    double x;
    float weight;
    uint16_t label;
    uint8_t channel, flags;
} particle;

VXP_INLINE float weight_of(double x, uint16_t label)
{
    return (float)x + (float)label;
}

VXP_INLINE void update_with_accessors(vxp_layout layout, char *data, int64_t count, int64_t i)
{
    const vxp_cursor all = vxp_cursor_of(data, layout, count);
    VXP_AT(all, i, particle, weight) =
        weight_of(VXP_AT(all, i, particle, x), VXP_AT(all, i, particle, label));
}

typedef struct particle_group {
    double x[128];
    float weight[128];
    uint16_t label[128];
    uint8_t channel[128], flags[128];
} particle_group;

/* `count` is a multiple of 128. */
VXP_INLINE void update_by_hand(vxp_layout layout, char *data, int64_t count, int64_t i)
{
    if (layout == VXP_LAYOUT_AOS) {
        particle *one = (particle *)data + i;
        one->weight = weight_of(one->x, one->label);
    } else if (layout == VXP_LAYOUT_SOA) {
        ((float *)(data + 8 * count))[i] =
            weight_of(((double *)data)[i], ((uint16_t *)(data + 12 * count))[i]);
    } else {
        particle_group *group = (particle_group *)data + (i >> 7);
        group->weight[i & 127] = weight_of(group->x[i & 127], group->label[i & 127]);
    }
}

/* These wait for the GPU, and return whether all went well. */
#if defined(HAVE_CUDA) || defined(__CUDACC__)
bool update_on_gpu(bool by_hand, vxp_layout layout, char *data, int64_t count);
bool copy_on_gpu(const void *source, size_t size, void *destination);
#else
#define update_on_gpu(...) false
#define copy_on_gpu(...) false
#endif

VXP_END_DECLS

#endif
