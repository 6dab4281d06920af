/* The best k on the CPU, where a thread takes a segment at a time. shared/top.h has the method. */
#include "cpu/engine.h"
#include "cpu/top/best.h"
#include "os/float_mode.h"

static vxp_top_kernel *const kernels[VXP_ISA_COUNT] = {VXP_ISA_TABLE(vxp_top_tile)};

static void search_segment(vxp_engine *engine, const vxp_top_job *job, int64_t item,
                           int64_t segment, int64_t segments, vxp_ranked *heap)
{
    vxp_top_kernel *kernel = kernels[vxp_cpu_engine_of(engine)->isa];
    for (int64_t place = 0; place < job->k; place++)
        heap[place] = vxp_no_peak(job);
    for (int64_t turn = segment; turn < job->tiles && !vxp_is_cancelled(engine); turn += segments)
        kernel(job, item, vxp_top_tile_start(job, turn), heap);
}

/* The heaps of the item's other segments follow the first. */
static void write_item(const vxp_top_job *job, int64_t item, int64_t segments, vxp_ranked *heap)
{
    for (int64_t i = job->k; i < segments * job->k; i++)
        if (vxp_outranks(heap[i], heap[0]))
            vxp_replace_weakest(heap, job->k, heap[i]);
    const vxp_float_mode threads = vxp_float_mode_enter();
    for (int64_t place = job->k - 1; place >= 0; place--) {
        const int64_t index = heap[0].index;
        vxp_write_top_place(job, item, place, index != vxp_no_peak(job).index ? index : -1);
        vxp_replace_weakest(heap, place, heap[place]);
    }
    vxp_float_mode_leave(&threads);
}

vxp_status vxp_cpu_top_peaks(vxp_engine *engine, const vxp_top_job *job)
{
    const int64_t item_bytes = job->item_voxels * job->maps.inputs.response.keys.size;
    const int threads = vxp_threads_for(engine, job->items * item_bytes);
    /* Each segment starts with no peaks to beat, so items are split only to share them evenly. */
    const int64_t even =
        job->items < 4 * (int64_t)threads ? threads / vxp_gcd(threads, job->items) : 1;
    const int64_t segments = vxp_max(vxp_min(even, job->tiles), 1);
    /* Threads would slow each other if their heaps shared a cache line. */
    const int64_t room = job->k + VXP_CACHE_LINE / (int64_t)sizeof(vxp_ranked);
    void *scratch = NULL;
    VXP_TRY(vxp_cpu_reserve(engine, VXP_CPU_SCRATCH_WORK,
                            threads * room + (segments > 1 ? job->items * segments * job->k : 0),
                            sizeof(vxp_ranked), &scratch));
    vxp_ranked *lists = (vxp_ranked *)scratch + threads * room;
#pragma omp parallel num_threads(threads)
    {
        vxp_ranked *heap = (vxp_ranked *)scratch + vxp_thread_number() * room;
#pragma omp for schedule(guided)
        for (int64_t task = 0; task < job->items * segments; task++) {
            search_segment(engine, job, task / segments, task % segments, segments, heap);
            if (segments == 1)
                write_item(job, task, 1, heap);
            else
                memcpy(lists + task * job->k, heap, (size_t)job->k * sizeof *heap);
        }
#pragma omp for nowait
        for (int64_t item = 0; item < (segments > 1 ? job->items : 0); item++)
            write_item(job, item, segments, lists + item * segments * job->k);
    }
    return vxp_check_cancel(engine);
}
