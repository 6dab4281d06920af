/* Records from layout to layout, and peaks as records. */
#include "cpu/bulk.h"
#include "cpu/float_mode.h"

#define READ_AHEAD (2 * VXP_GROUP)

static char *field_address(const vxp_rearrangement *job, vxp_cursor cursor, int64_t i, int field)
{
    return vxp_cursor_address(cursor, i, job->record_size, job->fields[field].offset,
                              job->fields[field].size);
}

static int64_t field_stride(const vxp_rearrangement *job, vxp_cursor cursor, int field)
{
    return cursor.layout == VXP_LAYOUT_AOS ? job->record_size : job->fields[field].size;
}

/* Asks for one field's share of the source, READ_AHEAD records on. */
static void read_ahead(const vxp_rearrangement *job, int field, int64_t first)
{
    const int64_t size = job->fields[field].size;
    if (job->from.layout == VXP_LAYOUT_SOA)
        vxp_prefetch_bytes(field_address(job, job->from, first, field), READ_AHEAD * size,
                           VXP_GROUP * size);
    else
        vxp_prefetch_bytes(job->from.data,
                           (job->from.index + first + READ_AHEAD) * job->record_size +
                               VXP_GROUP * job->fields[field].offset,
                           VXP_GROUP * size);
}

/* Copies one field of the records from `first` to before `end`, which meet at most two groups. */
static void gather_field(const vxp_rearrangement *job, int field, int64_t first, int64_t end,
                         char *to, int64_t to_stride)
{
    read_ahead(job, field, first);
    while (first < end) {
        const int64_t in_group = VXP_GROUP - (job->from.index + first) % VXP_GROUP;
        const int64_t count =
            job->from.layout == VXP_LAYOUT_GROUPS ? vxp_min(end - first, in_group) : end - first;
        vxp_copy_strided(to, to_stride, field_address(job, job->from, first, field),
                         field_stride(job, job->from, field), count, job->fields[field].size);
        to += count * to_stride;
        first += count;
    }
}

/* Each of these two writes records that lie in one group of the destination. */
static void write_structs(const vxp_rearrangement *job, int64_t first, int64_t end, char *buffer)
{
    char *structs = field_address(job, job->to, first, 0);
    for (int field = 0; field < job->field_count; field++)
        gather_field(job, field, first, end,
                     (buffer != NULL ? buffer : structs) + job->fields[field].offset,
                     job->record_size);
    if (buffer != NULL)
        vxp_stream_bytes(structs, buffer, (end - first) * job->record_size);
}

static void write_columns(const vxp_rearrangement *job, int64_t first, int64_t end, char *buffer)
{
    for (int field = 0; field < job->field_count; field++) {
        char *column = field_address(job, job->to, first, field);
        const int size = job->fields[field].size;
        gather_field(job, field, first, end, buffer != NULL ? buffer : column, size);
        if (buffer != NULL)
            vxp_stream_bytes(column, buffer, (end - first) * size);
    }
}

vxp_status vxp_cpu_rearrange(vxp_engine *engine, const vxp_rearrangement *job)
{
    const int64_t bytes = job->count * job->record_size;
    const int64_t lead = job->to.index % VXP_GROUP;
#pragma omp parallel num_threads(vxp_cpu_threads_for(engine, bytes))
    {
        _Alignas(64) char storage[VXP_GROUP * VXP_MAX_RECORD_SIZE];
        char *buffer = bytes >= VXP_STREAM_BYTES ? memset(storage, 0, sizeof storage) : NULL;
#pragma omp for schedule(static) nowait
        for (int64_t start = -lead; start < job->count; start += VXP_GROUP) {
            const int64_t end = vxp_min(start + VXP_GROUP, job->count);
            if (job->to.layout == VXP_LAYOUT_AOS)
                write_structs(job, vxp_max(start, 0), end, buffer);
            else
                write_columns(job, vxp_max(start, 0), end, buffer);
        }
        vxp_end_streaming();
    }
    return VXP_OK;
}

vxp_status vxp_cpu_export_peaks(vxp_engine *engine, const vxp_export *job)
{
#pragma omp parallel num_threads(vxp_cpu_threads_for(engine, job->count *(int64_t)sizeof(vxp_peak)))
    {
        const vxp_float_mode callers = vxp_float_mode_enter();
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < job->count; i++)
            vxp_export_peak(job, i);
        vxp_float_mode_leave(&callers);
    }
    return VXP_OK;
}
