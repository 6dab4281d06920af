/* The inside of a peak list. */
#ifndef VXP_TABLE_PEAKS_H
#define VXP_TABLE_PEAKS_H

#include <voxpeak/find.h>

#include "shared/scales.h"
#include "shared/threshold.h"
#include "table/labels.h"
#include "table/table.h"

#define VXP_STEP_COUNT (VXP_STEP_OVERLAP + 1)

/* What is known of a search apart from its peaks. */
typedef struct vxp_outcome {
    int64_t dropped[VXP_STEP_COUNT];
    vxp_type type;  /* of the values */
    int axes;       /* of an item */
    vxp_int3 shape; /* likewise, with 1 for the axes that it lacks */
    int64_t items;
    vxp_threshold *thresholds; /* for each item; the list's own */
    double blank;              /* the value that was named, or NaN */
    /* The options that selecting again from the list must know. */
    bool minima;
    double snr;
    vxp_noise noise;
    vxp_scales scales;
    char backend[sizeof((vxp_worker *)NULL)->name];
} vxp_outcome;

struct vxp_peaks {
    vxp_table table;
    /* For selecting again, and on the host: the blobs that a stronger one at their voxel hides. */
    vxp_table hidden;
    vxp_outcome outcome;
    vxp_label_set labels; /* sorted */
    vxp_column_kind map_columns[VXP_MOST_MAPS];
    char map_names[VXP_MOST_MAPS][VXP_MAX_NAME + 1];
};

/* Gives the list its own copy of a map's kind of column, if it has that, since it outlives the
 * search. */
void vxp_peaks_keep_kind(vxp_peaks *peaks, int map, const vxp_column_kind *kind);

/* Returns `status`; if that is a failure, it destroys the list and leaves NULL. */
vxp_status vxp_peaks_hand_over(vxp_status status, vxp_peaks **peaks);

/* Empties a list, and keeps its memory. */
void vxp_peaks_clear(vxp_peaks *peaks);

#endif
