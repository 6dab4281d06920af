#include "search/plateau.h"

/* Keeps sums of coordinates, and the products in distance_of(), within 64 bits. */
#define MOST_MEMBERS_TIMES_SIDE (INT64_C(1) << 60)

/* A squared distance, give or take a constant, as whole - part / members: exactly. */
typedef struct distance {
    int64_t whole, part;
} distance;

typedef struct group {
    int64_t members;
    vxp_int3 sum;
    bool leaks;      /* it touches an equal voxel that is no peak */
    int64_t nearest; /* the member nearest to the mean so far, as a place in the list */
    distance least;
} group;

/* Until they are numbered, an entry is the place of an earlier member of the same group. */
static int64_t first_member(int64_t *group_of, int64_t peak)
{
    while (group_of[peak] != peak)
        peak = group_of[peak] = group_of[group_of[peak]];
    return peak;
}

static void join(int64_t *group_of, int64_t a, int64_t b)
{
    a = first_member(group_of, a);
    b = first_member(group_of, b);
    group_of[vxp_max(a, b)] = vxp_min(a, b);
}

/* Joins a peak to the equal ones before it whose indices lie in first..last. Those only rise from
 * peak to peak, so `cursor` goes through the list once. */
static void join_run(const vxp_plateaus *job, int64_t *group_of, int64_t peak, int64_t first,
                     int64_t last, int64_t *cursor)
{
    const int64_t *indices = job->peaks->indices.data;
    const uint64_t *values = job->peaks->values.data;
    while (indices[*cursor] < first)
        ++*cursor;
    uint8_t *restrict equals = job->equals;
    int touching = 0;
    for (int64_t other = *cursor; other < peak && indices[other] <= last; other++) {
        const bool is_equal =
            values[other] == values[peak] ||
            vxp_key(&job->volume.keys, values[other]) == vxp_key(&job->volume.keys, values[peak]);
        /* An equal one is alone only if two blocks disagree about the voxels that they share. */
        if (!is_equal || group_of[other] == VXP_ALONE)
            continue;
        touching++;
        equals[other]--;
        if (group_of[other] != group_of[peak])
            join(group_of, peak, other);
    }
    equals[peak] = (uint8_t)(equals[peak] - touching);
}

static void join_touching(const vxp_plateaus *job, int64_t *group_of)
{
    static const vxp_int3 rows[] = {{-1, -1, 0}, {-1, 0, 0}, {-1, 1, 0}, {0, -1, 0}, {0, 0, 0}};
    enum {
        ROW_COUNT = sizeof rows / sizeof *rows
    };
    const int64_t *indices = job->peaks->indices.data;
    const vxp_int3 shape = job->volume.shape;
    int64_t cursors[ROW_COUNT] = {0};
    for (int64_t peak = 0; peak < job->peaks->count; peak++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
        group_of[peak] = job->equals[peak] != 0 ? peak : VXP_ALONE;
        if (group_of[peak] == VXP_ALONE)
            continue;
        const vxp_int3 at = vxp_site_of(&job->volume, indices[peak]).voxel;
        const vxp_box near = vxp_window(at, job->extends, shape);
        for (int row = 0; row < ROW_COUNT; row++) {
            if (!vxp_box_contains(near, vxp_int3_of(at.z + rows[row].z, at.y + rows[row].y, at.x)))
                continue;
            const int64_t start = indices[peak] + vxp_index_of(shape, rows[row]) - at.x;
            join_run(job, group_of, peak, start + near.first.x, start + near.last.x, &cursors[row]);
        }
    }
}

/* Makes each entry its group's number, and returns how many there are. */
static int64_t number_groups(int64_t *group_of, int64_t count)
{
    int64_t groups = 0;
    for (int64_t peak = 0; peak < count; peak++)
        if (group_of[peak] != VXP_ALONE)
            group_of[peak] = group_of[peak] == peak ? groups++ : group_of[group_of[peak]];
    return groups;
}

static vxp_int3 voxel_of_peak(const vxp_plateaus *job, int64_t peak)
{
    return vxp_site_of(&job->volume, ((const int64_t *)job->peaks->indices.data)[peak]).voxel;
}

static vxp_status sum_members(vxp_error *error, const vxp_plateaus *job, const int64_t *group_of,
                              group *groups)
{
    const vxp_int3 shape = job->volume.shape;
    const int64_t most = MOST_MEMBERS_TIMES_SIDE / vxp_max(shape.z, vxp_max(shape.y, shape.x));
    for (int64_t peak = 0; peak < job->peaks->count; peak++) {
        if (group_of[peak] == VXP_ALONE)
            continue;
        group *own = &groups[group_of[peak]];
        if (++own->members > most)
            return VXP_FAIL(error, VXP_ERROR_LIMIT,
                            "ties is center, and a plateau has more than %lld voxels, the limit "
                            "for an array of this shape",
                            (long long)most);
        const vxp_int3 at = voxel_of_peak(job, peak);
        own->sum = vxp_int3_of(own->sum.z + at.z, own->sum.y + at.y, own->sum.x + at.x);
        own->leaks |= job->equals[peak] != 0;
        own->least.whole = INT64_MAX;
    }
    return VXP_OK;
}

/* With the mean q + r / n and d = at - q, the squared distance is d.d - 2 d.r / n + a constant. */
static distance distance_of(const group *own, vxp_int3 at)
{
    const int64_t n = own->members;
    const vxp_int3 sum = own->sum;
    const vxp_int3 d = {at.z - sum.z / n, at.y - sum.y / n, at.x - sum.x / n};
    const int64_t pull = 2 * (d.z * (sum.z % n) + d.y * (sum.y % n) + d.x * (sum.x % n));
    const int64_t whole_pull = pull / n - (pull % n < 0);
    return (distance){d.z * d.z + d.y * d.y + d.x * d.x - whole_pull, pull - whole_pull * n};
}

static void find_nearest(const vxp_plateaus *job, const int64_t *group_of, group *groups)
{
    for (int64_t peak = 0; peak < job->peaks->count; peak++) {
        if (group_of[peak] == VXP_ALONE || groups[group_of[peak]].leaks)
            continue;
        group *own = &groups[group_of[peak]];
        const distance far = distance_of(own, voxel_of_peak(job, peak));
        if (far.whole < own->least.whole ||
            (far.whole == own->least.whole && far.part > own->least.part)) {
            own->least = far;
            own->nearest = peak;
        }
    }
}

static void keep_nearest(const vxp_plateaus *job, const int64_t *group_of, const group *groups,
                         vxp_int3 shape, vxp_table *merged)
{
    vxp_double3 *means = vxp_table_column(merged, &vxp_position_column);
    int64_t *indices = job->peaks->indices.data;
    uint64_t *values = job->peaks->values.data;
    int64_t kept = 0;
    for (int64_t peak = 0; peak < job->peaks->count; peak++) {
        if (group_of[peak] != VXP_ALONE) {
            const group *own = &groups[group_of[peak]];
            if (own->leaks || own->nearest != peak)
                continue;
            const double n = (double)own->members;
            means[merged->list.count] =
                vxp_unsqueeze(vxp_double3_of((double)own->sum.z / n, (double)own->sum.y / n,
                                             (double)own->sum.x / n),
                              shape);
            vxp_list_append(&merged->list, indices[peak], values[peak]);
        }
        indices[kept] = indices[peak];
        values[kept++] = values[peak];
    }
    job->peaks->count = kept;
}

vxp_status vxp_join_plateaus(vxp_worker *cpu, const vxp_plateaus *job, vxp_groups *groups)
{
    vxp_buffer *group_of = &cpu->scratch[VXP_SCRATCH_GROUP_OF];
    VXP_TRY(vxp_buffer_reserve(cpu->engine, group_of, job->peaks->count, sizeof(int64_t)));
    join_touching(job, group_of->data);
    *groups = (vxp_groups){group_of->data, number_groups(group_of->data, job->peaks->count)};
    return VXP_OK;
}

vxp_status vxp_merge_plateaus(vxp_worker *cpu, const vxp_plateaus *job, vxp_int3 shape)
{
    vxp_table *merged = &cpu->merged;
    vxp_buffer *scratch = cpu->scratch;
    vxp_groups joined;
    VXP_TRY(vxp_join_plateaus(cpu, job, &joined));
    const int64_t *group_of = joined.group_of;
    const int64_t group_count = joined.count;
    vxp_table_clear(merged);
    if (group_count == 0)
        return VXP_OK;

    VXP_TRY(
        vxp_buffer_reserve(cpu->engine, &scratch[VXP_SCRATCH_GROUPS], group_count, sizeof(group)));
    VXP_TRY(vxp_table_add(cpu->engine, merged, &vxp_position_column));
    VXP_TRY(vxp_table_reserve(cpu->engine, merged, group_count));
    group *groups =
        memset(scratch[VXP_SCRATCH_GROUPS].data, 0, (size_t)group_count * sizeof(group));
    VXP_TRY(sum_members(cpu->engine->error, job, group_of, groups));
    find_nearest(job, group_of, groups);
    keep_nearest(job, group_of, groups, shape, merged);
    return VXP_OK;
}
