/* An item's threshold. */
#ifndef VXP_SHARED_THRESHOLD_H
#define VXP_SHARED_THRESHOLD_H

#include <voxpeak/base.h>

/* As keys, so that kernels compare exactly in the voxels' own type. */
typedef struct vxp_threshold_key {
    uint64_t key;        /* peaks have a higher one */
    bool admits_weakest; /* except that key 0, an integer type's weakest value, passes too */
} vxp_threshold_key;

/* What `snr` settles for a whole item, as strengths. */
typedef struct vxp_item_noise {
    double level, noise; /* typical of the tiles, or the global ones */
    double ceiling;      /* the most that a tile's noise may be, over that from voxel to voxel */
    double step;         /* between the values that the input was rounded to, or 0 if none shows */
    double least_roughness;
    /* With few counts, the most that one event adds to the response, and otherwise 0. `mean` and
     * `least_roughness` are then a voxel's typical mean and standard deviation. */
    double event, mean;
    int64_t has_full_tiles;
} vxp_item_noise;

typedef struct vxp_noise_summary {
    vxp_item_noise item;    /* its level and noise are NaN if there is nothing to draw them from */
    double lowest, highest; /* of the noise in the sample of tiles */
    /* These two depend on `snr`, and serve only to draw the threshold. */
    double height; /* that a peak needs over `level` or, where the noise is global, over `mean` */
    double floor;  /* a strength that no voxel of the item passes without */
} vxp_noise_summary;

/* The numbers are as reported: in the response's own sign, and NaN where there is none. */
typedef struct vxp_threshold {
    double value;
    double remainder; /* of the option `threshold`, while that is the value */
    double median, noise;
    vxp_threshold_key threshold_key; /* of all but a noise that varies */
    /* Steps before the one that draws the threshold settle these. */
    bool is_padded;
    vxp_noise_summary tiles;
} vxp_threshold;

#endif
