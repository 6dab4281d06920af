/* The CUDA back end's state, and its functions. */
#ifndef VXP_CUDA_ENGINE_CUH
#define VXP_CUDA_ENGINE_CUH

#include "cuda/threads.cuh"
#include "shared/buffer.h"

namespace vxp::gpu
{

/* No contents last from call to call, but for the flag. */
enum class Scratch {
    Counters,
    ThresholdKeys,
    Cutoffs,
    PeakBitmap,
    Work,
    Taps,
    Voxels,
    Fields,
    Holes,
    Flag,
    Count
};

struct Engine : vxp_engine {
    int multiprocessors;
    cudaStream_t own_stream;
    void *mailbox;         /* pinned, so that small results come back quickly */
    cudaEvent_t delivered; /* for waiting on the mailbox alone, while later kernels run */
    int64_t last_room;     /* that the last search needed in its list */
    bool is_flag_down;     /* a filter's flag for holes, in Scratch::Flag */
    vxp_buffer scratch[int(Scratch::Count)];

    static constexpr size_t mailbox_size = 4096;

    cudaStream_t queue() const { return stream != nullptr ? cudaStream_t(stream) : own_stream; }

    vxp_status check(cudaError_t result, const char *doing) const
    {
        if (result != cudaSuccess)
            (void)cudaGetLastError(); /* or the next launch would report it again */
        return status_of(result, doing, error->text, sizeof error->text);
    }

    /* Follows every launch. */
    vxp_status launched(const char *doing) const { return check(cudaGetLastError(), doing); }

    template <class T>
    vxp_status reserve(Scratch slot, int64_t count, T **data)
    {
        VXP_TRY(vxp_buffer_reserve(this, &scratch[int(slot)], count, sizeof(T)));
        *data = static_cast<T *>(scratch[int(slot)].data);
        return VXP_OK;
    }

    /* Queues setting `size` bytes of device memory to `byte`. */
    vxp_status set(void *data, int byte, size_t size) const
    {
        return check(cudaMemsetAsync(data, byte, size, queue()), "clearing device memory");
    }

    /* CUB's calls first say how much scratch they need, and work when they are given it. */
    template <class Call>
    vxp_status call_cub(const char *doing, Call call)
    {
        size_t size = 0;
        char *work = nullptr;
        VXP_TRY(check(call(work, size), doing));
        VXP_TRY(reserve(Scratch::Work, int64_t(size), &work));
        return check(call(work, size), doing);
    }

    /* Copies from device to host, once queued work is done. */
    vxp_status download(const void *source, size_t size, void *destination);
};

/* The table's functions. The engine's device is current while they run. */
vxp_status finish(Engine &engine);
vxp_status transfer(Engine &engine, const void *source, size_t size, void *destination);
vxp_status map(Engine &engine, const vxp_mapping *mapping, const vxp_walk *walk);
vxp_status rearrange(Engine &engine, const vxp_rearrangement *job);
vxp_status export_peaks(Engine &engine, const vxp_export *job);
vxp_status find_unusable(Engine &engine, const vxp_positions *positions, int64_t *number);
vxp_status sample(Engine &engine, const vxp_sampling *job);
vxp_status allocate_texels(Engine &engine, const vxp_texture_view *view, vxp_texels *texels);
vxp_status write_texels(Engine &engine, const vxp_texture_view *view, const void *elements,
                        const vxp_texels *texels);
vxp_status copy(Engine &engine, const vxp_walk *walk);
vxp_status filter(Engine &engine, const vxp_filtering *job, float *response);
vxp_status resample(Engine &engine, const vxp_resampling *job, bool *has_holes);
vxp_status mend_holes(Engine &engine, const vxp_mending *job);
vxp_status extremes(Engine &engine, const vxp_volume *volume, vxp_key_range within,
                    vxp_key_range *extremes);
vxp_status survey_padding(Engine &engine, const vxp_padding_survey *job, vxp_padding *sums,
                          bool *has_sums);
vxp_status blank_out(Engine &engine, const vxp_blanking *job);
vxp_status measure_tiles(Engine &engine, const vxp_tile_survey *job, vxp_noise_tile *tiles);
vxp_status settle_noise(Engine &engine, const vxp_noise_settling *job, vxp_threshold *thresholds);
vxp_status collect(Engine &engine, const vxp_search *search, vxp_list *list);
vxp_status collect_reaching(Engine &engine, const vxp_cutoffs *job, vxp_list *list,
                            vxp_cutoff_counts *counts);
vxp_status mark(Engine &engine, const vxp_search *search, bool clear, void *dense);
vxp_status sort(Engine &engine, const vxp_ordering *ordering, vxp_list *from, vxp_list *to);
vxp_status top_peaks(Engine &engine, const vxp_top_job *job);
vxp_status pick(Engine &engine, const vxp_picking *job, vxp_list *list);
vxp_status cutoffs(Engine &engine, const vxp_thinning *job, uint64_t *buckets, uint64_t *cutoffs);
vxp_status count_equals(Engine &engine, const vxp_touching *job, uint8_t *counts);
vxp_status merge(Engine &engine, const vxp_merging *job);
vxp_status join_basins(Engine &engine, const vxp_basins *job);
vxp_status keep_apart(Engine &engine, const vxp_rounds *job, int64_t *sum);
vxp_status lower_cutoffs(Engine &engine, const vxp_cutoffs *job, int64_t *sum);
vxp_status list_marked(Engine &engine, const vxp_marked *job, int64_t *count);
vxp_status describe(Engine &engine, vxp_rule rule, const vxp_peak_job *job);
vxp_status count_admitted(Engine &engine, const vxp_volume *volume, uint64_t *counts);
vxp_status select_median_mad(Engine &engine, const vxp_selection *job, vxp_median_mad *median_mads);
vxp_status median_mad(Engine &engine, const vxp_median_mad_job *job, vxp_median_mad *median_mads);

/* describe(), for VXP_RULE_FIT. */
vxp_status fit(Engine &engine, const vxp_peak_job *peak_job);

/* The second half of cutoffs(), for buckets that are filled. */
vxp_status rank_buckets(Engine &engine, const vxp_thinning &job, const uint64_t *buckets,
                        uint64_t *cutoffs);

} // namespace vxp::gpu

#endif
