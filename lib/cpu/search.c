/* The two forms of the search, and the choice of a method. */
#include "cpu/engine.h"
#include "cpu/team.h"

#define MAX_SLIDE_RADII 10 /* summed over the axes, which is what sliding costs */
#define CLEAR_BYTES (INT64_C(1) << 20)

/* Cells must hold enough voxels to repay their upkeep, and to keep their table small. */
static bool has_small_window(const vxp_search *search)
{
    const vxp_int3 radius = search->radius;
    return radius.z + radius.y + radius.x <= MAX_SLIDE_RADII ||
           (radius.z + 1) * (radius.y + 1) * (radius.x + 1) <= VXP_SLIDE_MAX_RADIUS + 1;
}

static vxp_status find_peaks(const vxp_search *search, vxp_outlet *outlet)
{
    vxp_engine *engine = outlet->engine;
    const vxp_team team = {engine, search, vxp_cpu_kernels(engine, search->volume.keys.size),
                           outlet, vxp_cpu_threads_for(engine, vxp_volume_bytes(&search->volume))};
    const vxp_status status =
        has_small_window(search) ? vxp_cpu_search_tiles(&team) : vxp_cpu_search_cells(&team);
    (void)pthread_rwlock_destroy(&outlet->lock);
    return status;
}

vxp_status vxp_cpu_collect(vxp_engine *engine, const vxp_search *search, vxp_list *list)
{
    vxp_outlet outlet = vxp_outlet_of(engine, NULL, search->volume.keys.size);
    VXP_TRY(find_peaks(search, &outlet));
    return vxp_outlet_gather(&outlet, has_small_window(search), list);
}

static void clear_bytes(vxp_engine *engine, char *data, int64_t bytes)
{
    const int threads = vxp_cpu_threads_for(engine, bytes);
    (void)threads; /* without OpenMP */
#pragma omp parallel for num_threads(threads)
    for (int64_t first = 0; first < bytes; first += CLEAR_BYTES)
        memset(data + first, 0, (size_t)vxp_min(CLEAR_BYTES, bytes - first));
}

vxp_status vxp_cpu_mark(vxp_engine *engine, const vxp_search *search, bool clear, void *dense)
{
    if (clear)
        clear_bytes(engine, dense, vxp_volume_bytes(&search->volume));
    vxp_outlet outlet = vxp_outlet_of(engine, dense, search->volume.keys.size);
    return find_peaks(search, &outlet);
}
