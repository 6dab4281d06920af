/* The steps on a worker's list of candidates that its back end carries out. */
#ifndef VXP_SEARCH_CANDIDATES_H
#define VXP_SEARCH_CANDIDATES_H

#include "table/table.h"

/* Empties the candidates, and gives them room. */
vxp_status vxp_clear_candidates(vxp_worker *worker, int64_t capacity);

/* Frees them, and the list that sorts and picks them. */
void vxp_release_candidates(vxp_worker *worker);

/* Writes the candidates to `sorted`, a list in any state, and leaves them as rubbish. */
vxp_status vxp_sort_candidates_into(vxp_worker *worker, const vxp_volume *volume, vxp_order order,
                                    vxp_list *sorted);

vxp_status vxp_sort_candidates(vxp_worker *worker, const vxp_volume *volume, vxp_order order);

/* Makes the candidates these peaks, in index order, each with its place in `peaks` as its value. */
vxp_status vxp_sort_places(vxp_worker *cpu, const vxp_volume *volume, vxp_list_view peaks);

/* Puts a table in host memory in index order. It overwrites the worker's candidates. */
vxp_status vxp_sort_table(vxp_worker *cpu, const vxp_volume *volume, vxp_table *table);

/* Keeps those that the job picks, in no order. It need not name the peaks. */
vxp_status vxp_pick_candidates(vxp_worker *worker, vxp_picking job);

/* Makes a list in host memory the candidates, and the reverse. The source is left as rubbish. */
vxp_status vxp_send_candidates(vxp_worker *worker, vxp_list *on_host);
vxp_status vxp_fetch_candidates(vxp_worker *worker, vxp_worker *cpu, vxp_list *on_host);

#endif
