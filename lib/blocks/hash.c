#include "blocks/hash.h"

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

uint64_t vxp_fingerprint(const vxp_block_state *state)
{
    const vxp_request *whole = &state->whole;
    const vxp_find_options *options = &whole->options;
    const vxp_neighbours *window = &state->window.neighbours;
    const vxp_double3 sigma = whole->filter.sigma;
    const int64_t integers[] = {whole->input.type, whole->items,         state->masked,
                                options->filter,   options->minima != 0, options->ties,
                                options->top,      options->refine,      options->order};
    const double reals[] = {sigma.z,
                            sigma.y,
                            sigma.x,
                            options->spacing.z,
                            options->spacing.y,
                            options->spacing.x,
                            options->threshold,
                            options->threshold_remainder,
                            options->relative,
                            options->snr,
                            options->min_distance,
                            options->norm};
    uint64_t hash = mix_sizes(mix_sizes(SEED, whole->shape), options->border);
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++)
        hash = vxp_mix(hash, integers[i]);
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++)
        hash = vxp_mix(hash, vxp_double_to_bits(reals[i]));
    for (int64_t i = 0; i < window->offset_count; i++)
        hash = mix_sizes(hash, vxp_neighbour_offset(window, i));
    return mix_sizes(mix_sizes(hash, window->box), window->extends);
}
