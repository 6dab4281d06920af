#include "search/stored.h"

#include "search/candidates.h"
#include "search/run.h"

static vxp_status look_up_columns(vxp_worker *cpu, const vxp_table *table, vxp_table *result)
{
    const vxp_list_view stored = vxp_list_view_of(&table->list);
    const vxp_list_view listed = vxp_list_view_of(&result->list);
    VXP_TRY(vxp_clear_candidates(cpu, listed.count));
    for (int64_t at = 0; at < listed.count; at++)
        vxp_list_append(
            &cpu->candidates, listed.indices[at],
            (uint64_t)vxp_count_below(stored.indices, stored.count, listed.indices[at]));
    return vxp_table_gather(cpu->engine, table, cpu->candidates.values.data, listed.count, false,
                            result);
}

vxp_status vxp_select_stored(vxp_plan *plan, const vxp_table *stored)
{
    vxp_worker *cpu = plan->worker;
    const vxp_list_view list = vxp_list_view_of(&stored->list);
    VXP_TRY(vxp_clear_candidates(cpu, list.count));
    for (int64_t at = 0; at < list.count; at++)
        vxp_list_append(&cpu->candidates, list.indices[at], list.values[at]);
    cpu->candidates.in_index_order = stored->column_count > 0;
    plan->stored = stored;
    VXP_TRY(vxp_run_steps(plan, VXP_STAGE_LIST, VXP_STAGE_LIST));
    return stored->column_count > 0 ? look_up_columns(cpu, stored, plan->result) : VXP_OK;
}
