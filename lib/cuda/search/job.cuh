/* A search as kernels see it, and the methods that carry one out. */
#ifndef VXP_CUDA_SEARCH_JOB_CUH
#define VXP_CUDA_SEARCH_JOB_CUH

#include "cuda/engine.cuh"
#include "cuda/kind.cuh"
#include "cuda/segments.cuh"
#include "cuda/unravel.cuh"
#include "shared/plateau.h"

namespace vxp::gpu
{

/* What the kernels tell the host. */
struct Counters {
    unsigned long long peaks;       /* found, even if the list had no room for them */
    unsigned long long passed_over; /* found, and too weak for the top */
    unsigned long long open_cells;  /* that the cell method has queued for a closer look */
    int64_t kept;                   /* in the top hint's result, or -1 if that is not made */
    int crowded;                    /* the sparse method gave up, and its peaks do not count */
    bool in_index_order;
    int flood_gave_up;       /* this and the next three are of flooding */
    unsigned long long tied; /* that the slide has left to it, even if there was no room for them */
    unsigned long long stayed;
    unsigned long long plateaus;
};

struct Job {
    vxp_volume volume;
    vxp_int3 radius;
    vxp_ties ties;
    int64_t top; /* as in vxp_top_hint */
    Unravel sites;
    Segments segments;
    uint64_t lowest_threshold_key;
    const uint64_t *threshold_keys; /* for each item, or null if they all have that one */

    /* Peaks go to the two columns, or else to `dense`. */
    Counters *counters;
    int64_t *indices;
    uint64_t *values;
    int64_t capacity;
    char *dense;

    __device__ uint64_t threshold_key(int64_t item) const
    {
        return threshold_keys != nullptr ? threshold_keys[item] : lowest_threshold_key;
    }

    /* The first of `count` places in the list. */
    __device__ int64_t claim(unsigned count) const
    {
        return dense != nullptr ? 0
                                : int64_t(atomicAdd(&counters->peaks, (unsigned long long)count));
    }

    __device__ int64_t index_of(int64_t item, vxp_int3 voxel) const
    {
        return item * vxp_voxel_count(volume.shape) + vxp_index_of(volume.shape, voxel);
    }

    template <int Size>
    __device__ void put(int64_t place, int64_t item, vxp_int3 voxel) const
    {
        put<Size>(place, index_of(item, voxel), vxp_voxel_bits(&volume, Size, item, voxel));
    }

    template <int Size>
    __device__ void put(int64_t place, int64_t index, uint64_t bits) const
    {
        if (dense != nullptr) {
            vxp_store_bits(dense + index * Size, Size, bits);
        } else if (place < capacity) {
            indices[place] = index;
            values[place] = bits;
        }
    }
};

/* Where flooding puts the peaks that stay, and their plateaus. All are null if there is none. */
struct Flood {
    int64_t *indices;
    uint64_t *values;
    vxp_plateau *plateaus;
    int64_t room; /* for those */
};

/* Each method starts by clearing the counters. */

/* Small windows, where few voxels are above the threshold. Otherwise it sets Counters::crowded. */
bool suits_sparse(const Job &job);
vxp_status search_sparse(Engine &engine, const Job &job);

/* Small radii, on any data. */
bool suits_slide(const Job &job);
vxp_status slide(Engine &engine, const Job &job);
/* The same with flooding, where the window holds just the voxels that touch. The job's own list
 * gets the peaks that stay. */
vxp_status slide_and_flood(Engine &engine, const Job &job, const Flood &flood);

/* Middling windows that lie in a plane, on any data. */
bool suits_bands(const Job &job);
vxp_status search_bands(Engine &engine, const Job &job);

/* Any search. */
vxp_status search_cells(Engine &engine, const Job &job);

/* Gives a key for each item that its top all reach, or null where looking would not pay. */
vxp_status find_top_cutoffs(Engine &engine, const Job &job, const uint64_t **cutoffs);

/* The first is for a job that has its list, and the second follows a method. */
vxp_status prepare_flood(Engine &engine, const Job &job, const vxp_flooding &flooding,
                         Flood &flood);
vxp_status flood_plateaus(Engine &engine, const Job &job, const Flood &flood);

/* Follows a method, floods, and waits for its counters. `items_rise` is true of the method's list.
 */
vxp_status finish_search(Engine &engine, const Job &job, const Flood &flood, bool items_rise,
                         vxp_top_hint *top_hint, Counters &counters);

} // namespace vxp::gpu

#endif
