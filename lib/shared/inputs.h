/* What the steps of a search may read, and where that lies in the whole array. */
#ifndef VXP_SHARED_INPUTS_H
#define VXP_SHARED_INPUTS_H

#include "shared/list.h"
#include "shared/squeeze.h"

/* The caller gives those before the response. */
typedef enum vxp_input {
    VXP_INPUT_IMAGE,
    VXP_INPUT_MASK,
    VXP_INPUT_THRESHOLDS, /* this and the next two are the maps, in their public order */
    VXP_INPUT_LABELS,
    VXP_INPUT_SAMPLES,
    VXP_INPUT_RESPONSE =
        VXP_INPUT_SAMPLES + VXP_MAX_SAMPLES, /* with no filter, the image stands in for it */
    VXP_INPUT_SMALLER, /* this and the next are the responses of the scales on either side */
    VXP_INPUT_LARGER,
    VXP_INPUT_PRESENT, /* the mask less the blank voxels, if there are any; read with the mask */
    VXP_INPUT_COUNT
} vxp_input;

#define VXP_GIVEN_INPUTS VXP_INPUT_RESPONSE
#define VXP_FIRST_MAP VXP_INPUT_THRESHOLDS
#define VXP_MOST_MAPS (VXP_GIVEN_INPUTS - VXP_FIRST_MAP)

/* A set of inputs has a bit for each. */
#define VXP_READS(input) (1U << VXP_INPUT_##input)

/* A box of the whole array, or all of it. Nothing here is squeezed. */
typedef struct vxp_placement {
    int64_t first_item;
    vxp_int3 origin, shape;
    vxp_int3 whole; /* the shape of an item */
} vxp_placement;

/* In a back end's memory. A volume has voxels, or the mask, only once a step reads them. */
typedef struct vxp_inputs {
    vxp_volume image, response;
    vxp_type image_type;
    vxp_rows admitted; /* the caller's own mask, whereas the volumes' leaves out blanks too */
    vxp_rows smaller, larger; /* like the response's voxels; NULL where there is no such scale */
    vxp_placement place;
} vxp_inputs;

/* A box of an item of this shape, in the axes that back ends see. */
VXP_INLINE vxp_box vxp_squeeze_box(vxp_box box, vxp_int3 shape)
{
    const vxp_box squeezed = {vxp_squeeze(box.first, shape, 0), vxp_squeeze(box.last, shape, 0)};
    return squeezed;
}

/* Where an index of the box points in it. */
VXP_INLINE vxp_site vxp_site_in_box(const vxp_placement *place, int64_t index)
{
    const int64_t voxels = vxp_voxel_count(place->shape);
    const int64_t item = index < voxels ? 0 : index / voxels;
    const vxp_site site = {item, vxp_voxel_of(place->shape, index - item * voxels)};
    return site;
}

/* The same in the whole. */
VXP_INLINE vxp_site vxp_site_in_whole(const vxp_placement *place, int64_t index)
{
    const vxp_site own = vxp_site_in_box(place, index);
    const vxp_int3 at = own.voxel;
    const vxp_site site = {
        place->first_item + own.item,
        {place->origin.z + at.z, place->origin.y + at.y, place->origin.x + at.x}};
    return site;
}

VXP_INLINE int64_t vxp_index_of_site(const vxp_placement *place, vxp_site in_whole)
{
    return in_whole.item * vxp_voxel_count(place->whole) +
           vxp_index_of(place->whole, in_whole.voxel);
}

VXP_INLINE int64_t vxp_index_in_whole(const vxp_placement *place, int64_t index)
{
    return vxp_index_of_site(place, vxp_site_in_whole(place, index));
}

#endif
