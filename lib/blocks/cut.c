#include "blocks/cut.h"

/* The least thickness of a piece, in halos, while there is a choice. A compressed plane may be
 * decoded again for each band, so reading accepts thin pieces for the sake of few bands. */
#define SEARCHED_HALOS INT64_C(16)
#define BANDS_HALOS INT64_C(4)
#define PLANES_HALOS INT64_C(2)

bool vxp_is_grain(vxp_sides sides)
{
    return sides.on[1] > 1 || sides.on[2] > 1 || sides.on[3] > 1;
}

static int64_t side_with_halo(const vxp_cut *cut, vxp_sides halo, const vxp_region *bounds,
                              int axis)
{
    return vxp_min(cut->sides.on[axis] + 2 * halo.on[axis],
                   bounds->end[axis] - bounds->first[axis]);
}

int64_t vxp_cut_voxels(const vxp_cut *cut, vxp_sides halo, const vxp_region *bounds)
{
    int64_t voxels = 1;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        voxels *= side_with_halo(cut, halo, bounds, axis);
    return voxels;
}

/* Shortens the first `axes` axes in turn until a piece fits, none to less than `halves` half-halos.
 */
static vxp_cut shorten(const vxp_region *region, vxp_sides halo, const vxp_region *bounds,
                       int64_t most, int axes, int64_t halves, vxp_sides grain)
{
    vxp_cut cut = {.region = *region, .sides = vxp_region_sides(region)};
    for (int axis = 0; axis < axes && vxp_cut_voxels(&cut, halo, bounds) > most; axis++) {
        const int64_t across =
            vxp_cut_voxels(&cut, halo, bounds) / side_with_halo(&cut, halo, bounds, axis);
        const int64_t least = vxp_max(vxp_max(halves * halo.on[axis] / 2, grain.on[axis]), 1);
        const int64_t length = cut.sides.on[axis];
        cut.sides.on[axis] = vxp_min(vxp_max(most / across - 2 * halo.on[axis], least), length);
    }
    return cut;
}

/* Cuts all axes, and accepts ever shorter pieces until one fits. */
static vxp_cut cut_down(const vxp_region *region, vxp_sides halo, const vxp_region *bounds,
                        int64_t most, int64_t halves)
{
    vxp_cut cut = shorten(region, halo, bounds, most, VXP_REGION_AXES, halves, (vxp_sides){0});
    while (halves > 1 && vxp_cut_voxels(&cut, halo, bounds) > most) {
        halves /= 2;
        cut = shorten(region, halo, bounds, most, VXP_REGION_AXES, halves, (vxp_sides){0});
    }
    return cut;
}

vxp_cut vxp_cut_for_searching(const vxp_region *region, vxp_sides halo, const vxp_region *bounds,
                              int64_t most)
{
    return cut_down(region, halo, bounds, most, 2 * SEARCHED_HALOS);
}

vxp_cut vxp_cut_to_grain(const vxp_region *whole, vxp_sides halo, vxp_sides grain, int64_t most)
{
    return shorten(whole, halo, whole, most, VXP_REGION_AXES, 2 * SEARCHED_HALOS, grain);
}

vxp_cut vxp_cut_to_multiples(const vxp_region *whole, vxp_sides halo, vxp_sides grain,
                             int64_t halos, int64_t most)
{
    const vxp_sides lengths = vxp_region_sides(whole);
    vxp_sides least;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++) {
        const int64_t side = vxp_max(vxp_min(grain.on[axis], lengths.on[axis]), 1);
        grain.on[axis] = side;
        least.on[axis] = vxp_max(vxp_divide_up(halos * halo.on[axis], side), 1) * side;
    }
    vxp_cut cut = shorten(whole, halo, whole, most, VXP_REGION_AXES, 0, least);
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        if (cut.sides.on[axis] < lengths.on[axis])
            cut.sides.on[axis] -= cut.sides.on[axis] % grain.on[axis];
    return cut;
}

vxp_cut vxp_cut_for_reading(const vxp_region *whole, vxp_sides halo, int64_t most)
{
    const vxp_cut planes = shorten(whole, halo, whole, most, 2, 2 * PLANES_HALOS, (vxp_sides){0});
    return vxp_cut_voxels(&planes, halo, whole) <= most
               ? planes
               : cut_down(whole, halo, whole, most, 2 * BANDS_HALOS);
}

static int64_t pieces_along(const vxp_cut *cut, int axis)
{
    return vxp_divide_up(cut->region.end[axis] - cut->region.first[axis], cut->sides.on[axis]);
}

double vxp_cut_overlap(const vxp_cut *cut, vxp_sides halo)
{
    const vxp_sides sides = vxp_region_sides(&cut->region);
    double overlap = 1;
    for (int axis = 0; axis < VXP_REGION_AXES; axis++)
        overlap *= 1 + 2 * (double)halo.on[axis] * (double)(pieces_along(cut, axis) - 1) /
                           (double)sides.on[axis];
    return overlap;
}

bool vxp_cut_keeps_items_whole(const vxp_cut *cut)
{
    return vxp_cut_count(cut) == pieces_along(cut, 0);
}

int64_t vxp_cut_count(const vxp_cut *cut)
{
    return pieces_along(cut, 0) * pieces_along(cut, 1) * pieces_along(cut, 2) *
           pieces_along(cut, 3);
}

vxp_region vxp_cut_piece(const vxp_cut *cut, int64_t number)
{
    vxp_region piece;
    for (int turn = 1; turn <= VXP_REGION_AXES; turn++) {
        const int axis = turn % VXP_REGION_AXES;
        const int64_t side = cut->sides.on[axis];
        const int64_t first = cut->region.first[axis] + number % pieces_along(cut, axis) * side;
        piece.first[axis] = vxp_max(first - cut->shift.on[axis], cut->region.first[axis]);
        piece.end[axis] = first + side < cut->region.end[axis] ? first + side - cut->shift.on[axis]
                                                               : cut->region.end[axis];
        number /= pieces_along(cut, axis);
    }
    return piece;
}
