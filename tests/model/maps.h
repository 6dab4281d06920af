/* Arrays that broadcast to the input: random ones, and what a result must say of them. */
#ifndef TESTS_MAPS_H
#define TESTS_MAPS_H

#include "model/placement.h"
#include "model/result.h"

VXP_BEGIN_DECLS

#define MOST_MAPS (VXP_MAP_SAMPLES + VXP_MAX_SAMPLES)

/* Maps by their numbers, for options to point into. One that is not there has type 0. */
typedef struct map_set {
    vxp_array of[MOST_MAPS];
    vxp_named_array samples[VXP_MAX_SAMPLES];
} map_set;

typedef struct drawn_maps {
    map_set packed, views;
    placement placed[MOST_MAPS];
} drawn_maps;

/* Copies the views that the options have. */
void copy_maps(const vxp_find_options *options, map_set *maps);

/* Points the options at the set's maps. */
void use_maps(const map_set *maps, vxp_find_options *options);

/* A new packed array that broadcasts to the input, and most often has its shape. */
vxp_array draw_broadcast(generator *random, vxp_type type, const vxp_array *input);

/* Gives the options some packed maps. The thresholds lie among the response's values. */
void draw_maps(generator *random, const vxp_array *response, vxp_find_options *options,
               drawn_maps *drawn);
void release_maps(drawn_maps *drawn);

/* The index in an array of the element that serves an index of the input. */
int64_t broadcast_index(const vxp_array *array, const vxp_array *input, int64_t index);

/* Whether the columns of the labels and samples, and the counts, fit a result's own peaks. */
bool expect_map_columns(const char *what, const result *found, const vxp_array *input,
                        const vxp_find_options *options);

VXP_END_DECLS

#endif
