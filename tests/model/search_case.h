/* Random searches: an input, and every option. */
#ifndef TESTS_SEARCH_CASE_H
#define TESTS_SEARCH_CASE_H

#include "model/maps.h"

VXP_BEGIN_DECLS

/* What a test asks of its cases. Whatever is left 0 is drawn. */
typedef struct recipe {
    int64_t least_voxels, most_voxels;
    vxp_type type;
    int axes; /* with `shape` and `batch`, in place of the number of voxels */
    int64_t shape[4];
    bool batch;
    bool dense; /* only the options that vxp_local_max3() has */
    bool masked;
    bool with_maps; /* thresholds, labels and samples, and masks that broadcast */
    bool intricate; /* every case, not half of them, may have the options in further_options.h */
    void (*adjust)(generator *random, vxp_find_options *options); /* has the last word on these */
} recipe;

typedef struct search_case {
    vxp_array input, mask, footprint; /* packed, on the host */
    vxp_find_options options;         /* for the reference, with the arrays above */
    placement placed_input, placed_mask, placed_footprint;
    drawn_maps maps;
    vxp_find_options placed_options; /* for the library, with placed_input.view */
} search_case;

/* Fills in and describes a case, which points into itself and so must stay where it is. */
void draw_search_case(generator *random, const recipe *wanted, search_case *drawn);
void release_search_case(search_case *drawn);

vxp_type draw_type(generator *random);

/* Sides whose product is near `voxels`: often 1, or at or beside a multiple of a tile's side. */
void draw_shape(generator *random, int64_t voxels, int axes, int64_t *shape);

VXP_END_DECLS

#endif
