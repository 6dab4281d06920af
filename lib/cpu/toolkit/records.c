/* Records from layout to layout, and peaks as records. Threads take spans that cross no group of
 * either side, so that within a span each field of a layout in columns is one run
 * (kernels/records.c). */
#include "cpu/bulk.h"
#include "os/float_mode.h"

#define READ_AHEAD 6144 /* bytes */

static int64_t records_ahead(const vxp_rearrangement *job)
{
    if (job->from.layout == VXP_LAYOUT_SOA)
        return VXP_GROUP;
    return vxp_round_up(vxp_divide_up(READ_AHEAD, job->record_size), VXP_GROUP);
}

static vxp_record_plan plan_records(const vxp_rearrangement *job)
{
    vxp_record_plan plan = {
        .job = job, .unit = 1, .streaming = job->count * job->record_size >= VXP_STREAM_BYTES};
    for (int field = 0; field < job->field_count; field++) {
        plan.size_at[job->fields[field].offset] = (uint8_t)job->fields[field].size;
        plan.unit = (int)vxp_max(plan.unit, job->fields[field].size);
    }
    /* Six or eight bytes would leave most of a square empty, but as pairs they need none. */
    if (plan.unit == 1 && (job->record_size == 6 || job->record_size == 8))
        plan.unit = 2;
    plan.width = job->record_size / plan.unit;
    plan.ahead = records_ahead(job);
    return plan;
}

vxp_status vxp_cpu_rearrange(vxp_engine *engine, const vxp_rearrangement *job)
{
    vxp_span_rearranger *rearrange = vxp_cpu_bulk_kernels(engine)->rearrange_span;
    const vxp_record_plan plan = plan_records(job);
    const int64_t lead = job->to.index % VXP_GROUP;
#pragma omp parallel num_threads(vxp_threads_for(engine, job->count * job->record_size))
    {
#pragma omp for schedule(static) nowait
        for (int64_t start = -lead; start < job->count; start += VXP_GROUP) {
            const int64_t first = vxp_max(start, 0);
            const int64_t end = vxp_min(start + VXP_GROUP, job->count);
            const int64_t next_group = first + VXP_GROUP - (job->from.index + first) % VXP_GROUP;
            const int64_t cut =
                job->from.layout == VXP_LAYOUT_GROUPS ? vxp_min(next_group, end) : end;
            rearrange(&plan, first, cut - first);
            if (cut < end)
                rearrange(&plan, cut, end - cut);
        }
        vxp_end_streaming();
    }
    return VXP_OK;
}

vxp_status vxp_cpu_export_peaks(vxp_engine *engine, const vxp_export *job)
{
#pragma omp parallel num_threads(vxp_threads_for(engine, (int64_t)sizeof(vxp_peak) * job->count))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < job->count; i++)
            vxp_export_peak(job, i);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
