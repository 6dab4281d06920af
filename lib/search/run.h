/* Running steps on a plan, and what follows from the steps that apply. */
#ifndef VXP_SEARCH_RUN_H
#define VXP_SEARCH_RUN_H

#include "search/steps.h"

/* Runs one, and leaves it to the caller to count what it drops. */
vxp_status vxp_run_step(vxp_plan *plan, const vxp_search_step *step);

/* Runs those of the stages from `first` to `last`. */
vxp_status vxp_run_steps(vxp_plan *plan, vxp_stage first, vxp_stage last);

/* Puts the worker's candidates, of which there are some, to a test. `passes` gets a uint8_t for
 * each, in the worker's scratch memory. */
vxp_status vxp_test_candidates(vxp_plan *plan, const vxp_search_step *test, vxp_array *passes);

/* Gives a table the columns that the steps write. */
vxp_status vxp_add_step_columns(vxp_engine *engine, const vxp_request *request, vxp_table *table);

/* That no sample has the name of another of those columns. */
vxp_status vxp_check_columns(vxp_context *context, const vxp_request *request);

bool vxp_has_stage(const vxp_request *request, vxp_stage stage);
bool vxp_has_thread_scratch(const vxp_request *request);

/* Whether a step drops peaks from stage `first` on, before `top` has its turn. */
bool vxp_drops_before_top(const vxp_request *request, vxp_stage first);

/* The inputs that the steps read, from stage `first` on. */
unsigned vxp_steps_read(const vxp_request *request, vxp_stage first);

/* The scratch that those of the stages from `first` to `last` need, for each candidate. */
int64_t vxp_steps_scratch(const vxp_request *request, vxp_stage first, vxp_stage last);

/* The voxels that are needed on each side of a part of the whole. */
typedef struct vxp_halos {
    vxp_sides response;   /* for the response to be right in it */
    vxp_sides statistics; /* for its statistics to be */
    vxp_sides peaks;      /* of all inputs, for its peaks to be, once its maps are made */
    vxp_sides searched;   /* of all inputs, for its statistics, maps and peaks to be */
    vxp_sides all;        /* of the given inputs, for all of that */
} vxp_halos;

vxp_halos vxp_halos_of(const vxp_request *request, const vxp_neighbours *window);

#endif
