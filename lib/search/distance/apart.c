#include "search/distance/apart.h"

#include "os/threads.h"
#include "search/candidates.h"
#include "search/distance/ball.h"
#include "search/distance/rounds.h"
#include "search/distance/serial.h"

/* Rounds do several times the work of the serial way, which takes this many threads to repay. */
#define LEAST_THREADS 12
#define CANDIDATE_BYTES 256 /* that a thread could read in the time that it spends on one */

vxp_distance vxp_distance_of(const vxp_plan *plan)
{
    const vxp_request *request = plan->request;
    const vxp_find_options *options = &request->options;
    return (vxp_distance){
        request->shape, plan->inputs.response.items,
        vxp_ball_of(request->shape, options->spacing, options->min_distance, options->norm),
        options->top_per_label == INT64_MAX ? options->top : INT64_MAX};
}

/* In blocks, the memory limit has room for the serial way alone. */
static bool suits_rounds(const vxp_plan *plan)
{
    const vxp_worker *worker = plan->worker;
    return worker != plan->context->cpu ||
           (plan->is_whole &&
            vxp_threads_for(worker->engine, worker->candidates.count * CANDIDATE_BYTES) >=
                LEAST_THREADS);
}

vxp_status vxp_keep_apart(const vxp_plan *plan, const vxp_distance *distance, int64_t *too_near)
{
    vxp_context *context = plan->context;
    vxp_worker *worker = plan->worker;
    *too_near = 0;
    if (worker->candidates.count == 0)
        return VXP_OK;
    VXP_TRY(vxp_sort_candidates(worker, &plan->inputs.response, VXP_ORDER_VALUE));
    if (suits_rounds(plan) && vxp_fits_rounds(distance, worker->candidates.count))
        return vxp_keep_apart_in_rounds(context, worker, distance, too_near);
    vxp_list *sorted = &context->cpu->candidates;
    if (worker != context->cpu)
        VXP_TRY(vxp_fetch_candidates(worker, context->cpu, sorted));
    VXP_TRY(vxp_keep_apart_serially(context->cpu, distance, vxp_list_view_of(sorted),
                                    &context->on_host, too_near));
    return vxp_send_candidates(worker, &context->on_host);
}
