/* The steps of a search, as data. Both drivers run them, and all else that depends on which steps
 * there are is a loop over them: halos, the memory budget, and what may be dropped early. */
#ifndef VXP_SEARCH_STEPS_H
#define VXP_SEARCH_STEPS_H

#include "search/plan.h"

/* What a step needs to see. Steps come in this order. */
typedef enum vxp_stage {
    VXP_STAGE_INPUT,   /* statistics of an item's image, which blocks take in their first round */
    VXP_STAGE_IMAGE,   /* voxels, from which it makes another input */
    VXP_STAGE_ITEM,    /* statistics of a whole item, which blocks take in rounds of their own */
    VXP_STAGE_MAP,     /* voxels, from which it makes a map that the tiles of a block share */
    VXP_STAGE_WINDOW,  /* voxels, in which it finds the candidates */
    VXP_STAGE_PLATEAU, /* all the candidates that touch, which blocks join as they come */
    VXP_STAGE_TEST,    /* one peak and the voxels near it: a rule that may drop the peak */
    VXP_STAGE_WHOLE,   /* all of an item's voxels and candidates, so that no block may cut one */
    VXP_STAGE_LIST,    /* the whole list, and no voxels */
    VXP_STAGE_COLUMNS  /* one peak and the voxels near it: a rule that writes columns */
} vxp_stage;

/* The counter of a test whose peaks were never candidates, as far as a result tells. */
#define VXP_UNCOUNTED ((vxp_step)VXP_STEP_COUNT)

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, and order helps */
typedef struct vxp_search_step {
    vxp_stage stage;
    bool (*applies)(const vxp_request *request); /* NULL for always */
    unsigned reads;                              /* a set of inputs */
    /* A map that it reads too, and applies only with; or 0. In the stage of columns, the step
     * writes the map's own. */
    vxp_input map;
    /* How many voxels it reads on each side of a voxel or a peak; NULL for none. */
    vxp_int3 (*reach)(const vxp_request *request, const vxp_neighbours *window);
    int64_t scratch;         /* bytes for each candidate */
    bool has_thread_scratch; /* on the CPU, of up to VXP_FILTER_EIGHTHS of the memory limit */

    bool drops;
    vxp_step counter; /* of the peaks that it drops */

    /* A step has one of these two. A test may have both, and then `run` prepares for its rule. */
    vxp_status (*run)(vxp_plan *plan);
    vxp_rule rule;
    const vxp_column_kind *writes[VXP_MOST_RULE_COLUMNS];
    /* Whether a whole array's result can do without the rule and its columns; NULL for never. */
    bool (*is_idle)(const vxp_plan *plan);
} vxp_search_step;

/* The first step that applies after `step`, or after none for NULL. NULL follows the last. */
const vxp_search_step *vxp_next_step(const vxp_request *request, const vxp_search_step *step);

/* Whether whole items may be spared the listing of every candidate, as shared/cutoffs.h says. */
bool vxp_may_use_cutoffs(const vxp_request *request);

/* Whether a step that needs the whole list has dropped a peak, by a search's counters. */
bool vxp_list_steps_dropped(const int64_t *dropped);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `step` */
#define VXP_EACH_STEP(step, request)                                                               \
    for (const vxp_search_step *step = NULL; ((step) = vxp_next_step(request, step)) != NULL;)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
