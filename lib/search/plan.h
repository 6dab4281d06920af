/* What the steps work on: one region of a request, the whole or a part, on one worker. */
#ifndef VXP_SEARCH_PLAN_H
#define VXP_SEARCH_PLAN_H

#include "runtime/view.h"
#include "search/threshold.h"
#include "search/window.h"
#include "shared/plateau.h"
#include "table/peaks.h"

/* Three scales of a search for blobs are at hand at a time, and take turns in the slots. */
#define VXP_RESPONSES 3

/* A box of the noise's tiles, in each item of a plan. */
typedef struct vxp_noise_tiles {
    const vxp_worker *worker; /* that measured them; NULL for none */
    vxp_box box;
    int64_t count; /* for an item */
    const vxp_noise_tile *on_worker;
} vxp_noise_tiles;

/* The steps hand on their peaks as the worker's candidates, and at last as `result`. */
typedef struct vxp_plan {
    vxp_context *context;
    vxp_worker *worker;
    const vxp_request *request; /* of the whole */
    vxp_arrays arrays;
    vxp_region core;       /* all of their region, unless the driver takes a halo off */
    vxp_region responding; /* likewise, what a filter gives a response for */
    vxp_scratch slots;     /* the first of those for inputs that have to be copied */
    unsigned staged;       /* the inputs that are in `inputs` */
    vxp_inputs inputs;

    /* The driver sets these, for the steps that need them. */
    vxp_search_window window;
    vxp_threshold *thresholds;     /* for each item of the region */
    vxp_table *result;             /* in any state, and scratch until the peaks are put in order */
    vxp_value_range *image_ranges; /* to add to, where the precision is checked later; or NULL */
    bool is_whole;           /* and so not one of several tiles, which need the same columns */
    vxp_list_limit limit;    /* of the candidates; past it, the steps go on with none */
    int64_t most_scratch;    /* bytes for basins, past which that limit is passed too; or 0 */
    bool only_top_follows;   /* so that the search for candidates may be told of it */
    vxp_label_set *labels;   /* which gets those that occur */
    vxp_table *hidden;       /* which gets the blobs that others hide, if they may be wanted */
    const vxp_table *stored; /* in place of voxels: the candidates' columns, by rising index */

    /* Of each response, as vxp_filter_for_plan() left them. */
    vxp_segments segments[VXP_RESPONSES];

    bool is_unpadded; /* as is known of all items at once, which spares asking each */

    /* From the stage of maps. */
    vxp_noise_tiles tiles;
    vxp_noise_map noise;

    bool has_top;          /* already, from an earlier step */
    bool has_result;       /* already, from the search for candidates */
    bool is_merged;        /* likewise */
    vxp_plateau *plateaus; /* those that have a peak, in the worker's scratch memory */
    int64_t plateau_count;
    int64_t wanted_scratch; /* for basins, once they are counted */
    int64_t dropped[VXP_STEP_COUNT];
} vxp_plan;

/* `arrays` may lack inputs that no step will read. All work on a plan needs the default
 * floating-point mode. */
void vxp_plan_open(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                   const vxp_arrays *arrays, vxp_plan *plan);

/* The same for a part of some arrays. Copies that a plan for all of them has made stay as they are.
 */
void vxp_plan_open_part(vxp_context *context, vxp_worker *worker, const vxp_request *request,
                        const vxp_arrays *outer, const vxp_region *part, vxp_plan *plan);

/* The same for a part of a plan, whose maps it shares. */
void vxp_plan_open_within(const vxp_plan *outer, const vxp_region *part, vxp_plan *plan);

vxp_status vxp_plan_window(vxp_plan *plan);

/* Makes `array` its response, in the scratch memory of one of the VXP_RESPONSES. Scales come in
 * their order, from 0. */
vxp_status vxp_filter_for_plan(vxp_plan *plan, const vxp_checked_filter *filter, int scale,
                               vxp_array *array);

/* Brings a set of inputs to the worker, as far as the plan has them. */
vxp_status vxp_stage_inputs(vxp_plan *plan, unsigned reads);

/* A map that has been staged, as rules read it. */
vxp_map vxp_map_of(const vxp_plan *plan, vxp_input input);

/* A rule's job for some peaks, less its columns. `map` is the one that it reads, or 0. */
vxp_peak_job vxp_peak_job_of(const vxp_plan *plan, vxp_input map, const vxp_list *peaks);

/* The staged thresholds or labels, as a volume in which each axis that repeats them has length 1.
 */
vxp_volume vxp_volume_of_map(const vxp_plan *plan, vxp_input input, bool minima);

/* The request's volume of the response, for any shape and with neither voxels nor mask. */
vxp_volume vxp_volume_of(const vxp_request *request, const vxp_region *region);

/* Gives a list what a plan for the whole knows, in `worker`'s name. The list takes over the
 * thresholds. */
void vxp_report_outcome(const vxp_plan *plan, const vxp_worker *worker, vxp_threshold **thresholds,
                        vxp_peaks *peaks);

static inline bool vxp_plan_is_empty(const vxp_plan *plan)
{
    return vxp_view_count(&plan->request->input) == 0;
}

#endif
