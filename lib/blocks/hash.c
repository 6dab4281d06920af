#include "blocks/hash.h"

#include "search/options.h"

#define SEED UINT64_C(0x6b616570786f76)

/* Each voxel has a weight that is a product over the axes, of differences that telescope. */
vxp_coverage vxp_coverage_of(const vxp_region *region)
{
    vxp_coverage coverage = {(uint64_t)vxp_region_count(region), 1};
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        coverage.hash *=
            vxp_mix(SEED + axis, region->end[axis]) - vxp_mix(SEED + axis, region->first[axis]);
    return coverage;
}

static uint64_t mix_sizes(uint64_t hash, vxp_int3 sizes)
{
    return vxp_mix(vxp_mix(vxp_mix(hash, sizes.z), sizes.y), sizes.x);
}

static uint64_t mix_map(uint64_t hash, const vxp_request *whole, int input)
{
    if (!vxp_has_input(&whole->arrays, input))
        return hash;
    const vxp_column_kind *kind = &whole->map_columns[input - VXP_FIRST_MAP];
    for (const char *letter = kind->names[0]; *letter != '\0'; letter++)
        hash = vxp_mix(hash, (unsigned char)*letter);
    const vxp_region own = vxp_own_region(whole, input, &whole->arrays.region);
    return vxp_mix(vxp_mix(hash, kind->type), vxp_coverage_of(&own).hash);
}

uint64_t vxp_fingerprint(const vxp_block_state *state)
{
    const vxp_request *whole = &state->whole;
    const vxp_neighbours *window = &state->window.neighbours;
    uint64_t hash = vxp_mix(vxp_mix(SEED, whole->input.type), whole->input.axes);
    hash = vxp_hash_options(mix_sizes(vxp_mix(hash, whole->items), whole->shape), &whole->options);
    for (int input = VXP_FIRST_MAP; input < VXP_GIVEN_INPUTS; input++)
        hash = mix_map(hash, whole, input);
    for (int64_t i = 0; i < window->offset_count; i++)
        hash = mix_sizes(hash, vxp_neighbour_offset(window, i));
    return mix_sizes(mix_sizes(hash, window->box), window->extends);
}
