/* The Gaussian fit on a GPU. Its rule is in shared/fit.h.
 *
 * A block is one warp, which steps until its slowest spot has settled and then makes way. A spot's
 * box stays in shared memory through all steps, so the image is read once. In an image a thread
 * takes a spot, and no work is done twice. A volume's box would leave room for too few threads, so
 * there half a warp shares each spot, plane by plane. Boxes too large for that go to global memory.
 */
#include "cuda/engine.cuh"
#include "shared/fit_peaks.h"

namespace vxp::gpu
{
namespace
{

constexpr int team_size = 16;
constexpr size_t most_shared_bytes = 48 << 10; /* that every GPU gives a block unasked */
constexpr int64_t most_global_bytes = 64 << 20;

/* Up to this, a thread for each spot would leave the GPU waiting on a few long fits. */
constexpr int64_t most_peaks_for_teams = 2048;

/* Spots have their scratch `stride` floats apart: in `global`, or in shared memory if that is null.
 * Where that is `Known` to be so, the compiler can use shared memory's own instructions. */
template <int Axes, int Team, bool Known>
__global__ void __launch_bounds__(warp_size)
    fit_peaks(const vxp_fitting job, int64_t first, int stride, float *global)
{
    extern __shared__ float shared[];
    const int spot = lane_id() / Team;
    /* A list ends with its weakest spots, which take the most steps. They start first, so that the
     * GPU is not left waiting for a few of them. */
    const int64_t number = int64_t(gridDim.x - 1 - blockIdx.x) * (warp_size / Team) + spot;
    float *scratch = Known || global == nullptr ? shared + spot * stride : global + number * stride;
    vxp_fit_lanes(&job, Axes, {lane_id() % Team, Team}, first + number, scratch);
}

/* An odd multiple of the team's size, since rows and planes are odd lengths apart: then the threads
 * of a warp read from different banks. */
int stride_of(const vxp_fitting &job, int team)
{
    return (int(vxp_divide_up(vxp_fit_layout_of(&job, team).size, team)) | 1) * team;
}

size_t block_bytes(const vxp_fitting &job, int team)
{
    return sizeof(float) * stride_of(job, team) * (warp_size / team);
}

template <int Axes, int Team, bool Known>
vxp_status launch(Engine &engine, const vxp_fitting &job)
{
    constexpr int block_spots = warp_size / Team;
    const size_t bytes = block_bytes(job, Team);
    const int64_t blocks = vxp_divide_up(job.peaks.count, block_spots);
    int64_t at_once = INT32_MAX;
    float *global = nullptr;
    if (bytes > most_shared_bytes) {
        at_once = vxp_min(blocks, vxp_divide_up(most_global_bytes, int64_t(bytes)));
        VXP_TRY(engine.reserve(Scratch::Work, at_once * int64_t(bytes / sizeof(float)), &global));
    }
    for (int64_t block = 0; block < blocks; block += at_once)
        fit_peaks<Axes, Team, Known>
            <<<unsigned(vxp_min(at_once, blocks - block)), warp_size, global == nullptr ? bytes : 0,
               engine.queue()>>>(job, block * block_spots, stride_of(job, Team), global);
    return engine.launched("fitting Gaussians");
}

} // namespace

vxp_status fit(Engine &engine, const vxp_peak_job *peak_job)
{
    const vxp_fitting job = vxp_fitting_of(peak_job);
    if (job.axis_count <= 1)
        return launch<1, 1, false>(engine, job);
    if (job.axis_count == 3)
        return block_bytes(job, team_size) <= most_shared_bytes
                   ? launch<3, team_size, true>(engine, job)
                   : launch<3, team_size, false>(engine, job);
    return block_bytes(job, 1) <= most_shared_bytes && job.peaks.count > most_peaks_for_teams
               ? launch<2, 1, true>(engine, job)
               : launch<2, team_size, false>(engine, job);
}

} // namespace vxp::gpu
