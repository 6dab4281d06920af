/* The threads that share a search, and the scratch that each has to itself. */
#ifndef VXP_CPU_SEARCH_TEAM_H
#define VXP_CPU_SEARCH_TEAM_H

#include "cpu/search/kernels.h"

typedef struct vxp_team {
    vxp_engine *engine;
    const vxp_search *search;
    const vxp_kernels *kernels;
    vxp_search_output *output;
    int threads;
} vxp_team;

/* The scratch that each thread can have, for all of it to stay small beside the input. */
static inline int64_t vxp_team_spare_bytes(const vxp_team *team)
{
    return vxp_volume_bytes(&team->search->volume) / team->threads / 8;
}

typedef void vxp_tile_work(const void *plan, const vxp_tile *tile, void *scratch,
                           vxp_thread_buffer *buffer);

/* Does `work` on every tile of the items that can have peaks. */
vxp_status vxp_team_run(const vxp_team *team, const vxp_tiling *tiling, int64_t scratch_bytes,
                        vxp_tile_work *work, const void *plan);

/* The two ways to search, for small windows and for large ones. */
bool vxp_cpu_suits_tiles(const vxp_team *team);
vxp_status vxp_cpu_search_tiles(const vxp_team *team);
vxp_status vxp_cpu_search_cells(const vxp_team *team);

#endif
