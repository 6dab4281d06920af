/* A tile's part in the best k. Vectors find the voxels that would displace a peak and that stand in
 * their row, and only those are looked at one by one. */
#include "cpu/simd/isa.h"
#include "cpu/top/best.h"

#define STRETCH 256 /* voxels that are screened at once */

/* What screening says of a voxel. */
enum {
    STRONG = 1,     /* it may displace a peak */
    OVER_LEFT = 2,  /* the voxel of the index before does not beat it */
    OVER_RIGHT = 4, /* nor does that of the next */
    BOTH_SIDES = OVER_LEFT | OVER_RIGHT
};

/* Writes those flags, unless no key reaches `least`. Keys of 32 bits fill twice the lanes. */
#define DEFINE_SCREEN(name, word, key_of)                                                          \
    ALWAYS_INLINE bool name(vxp_key_rule rule, int size, const char *elements, int64_t count,      \
                            word least, uint8_t *flags)                                            \
    {                                                                                              \
        word keys[1 + STRETCH + 1];                                                                \
        word highest = 0;                                                                          \
        _Pragma("omp simd reduction(max : highest)") for (int64_t i = 0; i < count; i++)           \
        {                                                                                          \
            const word key = key_of(&rule, size, (word)vxp_load_bits(elements + i * size, size));  \
            keys[1 + i] = key;                                                                     \
            highest = key > highest ? key : highest;                                               \
        }                                                                                          \
        if (highest < least)                                                                       \
            return false;                                                                          \
        keys[0] = keys[1 + count] = 0;                                                             \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) flags[i] =                         \
            (uint8_t)((keys[1 + i] >= least ? STRONG : 0) |                                        \
                      (keys[1 + i] >= keys[i] ? OVER_LEFT : 0) |                                   \
                      (keys[1 + i] > keys[2 + i] ? OVER_RIGHT : 0));                               \
        flags[count - 1] |= OVER_RIGHT;                                                            \
        return true;                                                                               \
    }
DEFINE_SCREEN(screen32, uint32_t, vxp_key32)
DEFINE_SCREEN(screen64, uint64_t, vxp_key64)

ALWAYS_INLINE bool screen(vxp_key_rule rule, int size, const char *elements, int64_t count,
                          uint64_t least, uint8_t *flags)
{
    rule.weakest_pass = false;
    return size == 8 ? screen64(rule, size, elements, count, least, flags)
                     : screen32(rule, size, elements, count, (uint32_t)least, flags);
}

/* Voxels that follow each other across the end of a row are no neighbours. */
static void part_rows(const vxp_top_job *job, int64_t first, int64_t count, uint8_t *flags)
{
    if (job->maps.window.box.x == 0) {
        for (int64_t i = 0; i < count; i++)
            flags[i] |= BOTH_SIDES;
        return;
    }
    const int64_t width = job->maps.inputs.response.shape.x;
    for (int64_t start = width - first % width; start < count; start += width) {
        flags[start - 1] |= OVER_RIGHT;
        flags[start] |= OVER_LEFT;
    }
}

ALWAYS_INLINE void offer(const vxp_top_job *job, int size, const char *item, int64_t index,
                         vxp_ranked *heap)
{
    const vxp_volume *maps = &job->maps.inputs.response;
    const char *element = item + index * size;
    const vxp_ranked peak = {vxp_sized_key(&maps->keys, size, vxp_load_bits(element, size)), index};
    if (!vxp_outranks(peak, heap[0]))
        return;
    const uint32_t width = (uint32_t)maps->shape.x, height = (uint32_t)maps->shape.y;
    const uint32_t row = (uint32_t)index / width;
    const vxp_top_voxel voxel = {element, peak.key,
                                 (int32_t)(row / height % (uint32_t)maps->shape.z),
                                 (int32_t)(row % height), (int32_t)((uint32_t)index % width)};
    const vxp_turns alone = {0, 1};
    for (int32_t reach = 1; reach / 2 < vxp_top_longest_radius(job); reach *= 2)
        if (vxp_is_beaten_within(job, size, voxel, reach, alone, alone))
            return;
    vxp_replace_weakest(heap, job->k, peak);
}

ALWAYS_INLINE void search_tile(const vxp_top_job *job, int size, int64_t item_number, int64_t first,
                               vxp_ranked *heap)
{
    const vxp_key_rule rule = job->maps.inputs.response.keys;
    const char *item = vxp_top_item(job, size, item_number);
    const int64_t end = vxp_min(first + VXP_TOP_TILE, job->item_voxels);
    for (; first < end; first += STRETCH) {
        const int64_t count = vxp_min(STRETCH, end - first);
        const char *elements = item + first * size;
        const uint64_t least = vxp_least_key_after(size, heap[0].key, heap[0].index < first);
        uint8_t flags[STRETCH];
        /* A loop is vectorised only if each of its choices is made outside it. */
        if (!(rule.infinity == 0
                  ? screen((vxp_key_rule){.flip = rule.flip}, size, elements, count, least, flags)
                  : screen(rule, size, elements, count, least, flags)))
            continue;
        part_rows(job, first, count, flags);
        for (const uint8_t *at = flags;
             (at = memchr(at, STRONG | BOTH_SIDES, (size_t)(flags + count - at))) != NULL; at++)
            offer(job, size, item, first + (at - flags), heap);
    }
}

void JOIN(vxp_top_tile_, ISA_NAME, )(const vxp_top_job *job, int64_t item, int64_t first,
                                     vxp_ranked *heap)
{
    switch (job->maps.inputs.response.keys.size) {
    case 1:
        search_tile(job, 1, item, first, heap);
        break;
    case 2:
        search_tile(job, 2, item, first, heap);
        break;
    case 4:
        search_tile(job, 4, item, first, heap);
        break;
    default:
        search_tile(job, 8, item, first, heap);
    }
}
