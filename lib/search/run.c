#include "search/run.h"

#include "runtime/move.h"
#include "search/candidates.h"
#include "search/column_names.h"

static unsigned reads_of(const vxp_search_step *step)
{
    return step->reads | (step->map != 0 ? 1U << step->map : 0);
}

/* The kind of one of a step's columns, or NULL past the last. */
static const vxp_column_kind *written_by(const vxp_request *request, const vxp_search_step *step,
                                         int number)
{
    if (step->map != 0 && step->stage == VXP_STAGE_COLUMNS && number == 0)
        return &request->map_columns[step->map - VXP_FIRST_MAP];
    return number < VXP_MOST_RULE_COLUMNS ? step->writes[number] : NULL;
}

vxp_status vxp_test_candidates(vxp_plan *plan, const vxp_search_step *test, vxp_array *passes)
{
    vxp_worker *worker = plan->worker;
    VXP_TRY(vxp_stage_inputs(plan, reads_of(test)));
    const vxp_array like = vxp_array_1d(NULL, VXP_U8, worker->candidates.count);
    VXP_TRY(vxp_scratch_array(worker, VXP_SCRATCH_PASSES, &like, passes));
    vxp_peak_job job = vxp_peak_job_of(plan, test->map, &worker->candidates);
    job.columns[0] = passes->data;
    return worker->engine->backend->describe(worker->engine, test->rule, &job);
}

static vxp_status drop_failing(vxp_plan *plan, const vxp_search_step *test)
{
    if (plan->worker->candidates.count == 0)
        return VXP_OK;
    vxp_array passes;
    VXP_TRY(vxp_test_candidates(plan, test, &passes));
    return vxp_pick_candidates(plan->worker, (vxp_picking){.rule = VXP_PICK_PASSING,
                                                           .volume = plan->inputs.response,
                                                           .passes = passes.data});
}

static vxp_status add_columns(vxp_engine *engine, const vxp_request *request,
                              const vxp_search_step *step, vxp_table *table)
{
    for (int i = 0; written_by(request, step, i) != NULL; i++)
        VXP_TRY(vxp_table_add(engine, table, written_by(request, step, i)));
    return VXP_OK;
}

vxp_status vxp_add_step_columns(vxp_engine *engine, const vxp_request *request, vxp_table *table)
{
    VXP_EACH_STEP (step, request)
        VXP_TRY(add_columns(engine, request, step, table));
    return VXP_OK;
}

static int columns_named(const vxp_request *request, const char *name)
{
    int count = 0;
    VXP_EACH_STEP (step, request)
        for (int i = 0; written_by(request, step, i) != NULL; i++) {
            const vxp_column_kind *kind = written_by(request, step, i);
            for (int axis = 0; axis < vxp_column_width(kind); axis++)
                count += !kind->is_internal && strcmp(kind->names[axis], name) == 0;
        }
    return count;
}

vxp_status vxp_check_columns(vxp_context *context, const vxp_request *request)
{
    for (int i = 0; i < request->options.sample_count; i++)
        if (columns_named(request, request->options.samples[i].name) > 1)
            return vxp_refuse_taken_name(context, request->options.samples[i].name);
    return VXP_OK;
}

static vxp_status write_columns(vxp_plan *plan, const vxp_search_step *step)
{
    vxp_engine *engine = plan->worker->engine;
    vxp_table *result = plan->result;
    if (plan->is_whole && step->is_idle != NULL && step->is_idle(plan))
        return VXP_OK;
    VXP_TRY(add_columns(engine, plan->request, step, result));
    if (result->list.count == 0)
        return VXP_OK;
    vxp_peak_job job = vxp_peak_job_of(plan, step->map, &result->list);
    for (int i = 0; i < VXP_MOST_RULE_COLUMNS; i++)
        job.columns[i] = vxp_table_column(result, written_by(plan->request, step, i));
    return engine->backend->describe(engine, step->rule, &job);
}

vxp_status vxp_run_step(vxp_plan *plan, const vxp_search_step *step)
{
    VXP_TRY(vxp_stage_inputs(plan, reads_of(step)));
    if (step->run != NULL)
        VXP_TRY(step->run(plan));
    if (step->stage == VXP_STAGE_TEST)
        return drop_failing(plan, step);
    return step->run == NULL ? write_columns(plan, step) : VXP_OK;
}

vxp_status vxp_run_steps(vxp_plan *plan, vxp_stage first, vxp_stage last)
{
    VXP_EACH_STEP (step, plan->request) {
        if (step->stage < first || step->stage > last)
            continue;
        const int64_t before = plan->worker->candidates.count;
        VXP_TRY(vxp_run_step(plan, step));
        if (step->drops && step->counter != VXP_UNCOUNTED)
            plan->dropped[step->counter] += before - plan->worker->candidates.count;
    }
    return VXP_OK;
}

bool vxp_has_stage(const vxp_request *request, vxp_stage stage)
{
    VXP_EACH_STEP (step, request)
        if (step->stage == stage)
            return true;
    return false;
}

bool vxp_has_thread_scratch(const vxp_request *request)
{
    VXP_EACH_STEP (step, request)
        if (step->has_thread_scratch)
            return true;
    return false;
}

bool vxp_drops_before_top(const vxp_request *request, vxp_stage first)
{
    VXP_EACH_STEP (step, request)
        if (step->stage >= first && step->drops)
            return step->counter != VXP_STEP_TOP;
    return false;
}

unsigned vxp_steps_read(const vxp_request *request, vxp_stage first)
{
    unsigned reads = 0;
    VXP_EACH_STEP (step, request)
        reads |= step->stage >= first ? reads_of(step) : 0;
    return reads;
}

int64_t vxp_steps_scratch(const vxp_request *request, vxp_stage first, vxp_stage last)
{
    int64_t bytes = 0;
    VXP_EACH_STEP (step, request)
        bytes += step->stage >= first && step->stage <= last ? step->scratch : 0;
    return bytes;
}

/* Makes a halo at least `inner` and `reach` together, as far as the whole goes. */
static void widen(vxp_sides *halo, vxp_sides inner, vxp_int3 reach, const vxp_region *whole)
{
    const int64_t along[VXP_REGION_AXES] = {0, reach.z, reach.y, reach.x};
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        const int64_t room = vxp_max(whole->end[axis] - 1, 0) - inner.on[axis];
        halo->on[axis] = vxp_max(halo->on[axis], inner.on[axis] + vxp_min(along[axis], room));
    }
}

vxp_halos vxp_halos_of(const vxp_request *request, const vxp_neighbours *window)
{
    const vxp_region *whole = &request->arrays.region;
    const vxp_sides none = {{0}};
    vxp_halos halos = {none, none, none, none, none};
    VXP_EACH_STEP (step, request) {
        const vxp_int3 reach = step->reach != NULL ? step->reach(request, window) : vxp_int3_all(0);
        const vxp_sides inner = (step->reads & VXP_READS(RESPONSE)) != 0 ? halos.response : none;
        if (step->stage == VXP_STAGE_IMAGE)
            widen(&halos.response, none, reach, whole);
        if (step->stage <= VXP_STAGE_ITEM)
            widen(&halos.statistics, inner, reach, whole);
        if (step->stage >= VXP_STAGE_WINDOW)
            widen(&halos.peaks, none, reach, whole);
        if (step->stage >= VXP_STAGE_ITEM)
            widen(&halos.searched, none, reach, whole);
        widen(&halos.all, inner, reach, whole);
    }
    return halos;
}
