/* Peak lists: what a search returns.
 *
 * A list lies in the memory of the back end that made it, or on the host after a search in blocks
 * or one of host data with "auto". It may outlive its context. */
#ifndef VOXPEAK_PEAKS_H
#define VOXPEAK_PEAKS_H

#include <voxpeak/context.h>

VXP_BEGIN_DECLS

typedef struct vxp_peaks vxp_peaks;

typedef struct vxp_peak {
    int64_t item;         /* which item of a batch; otherwise 0 */
    int64_t index;        /* the voxel's place in C order, within its item */
    vxp_int3 voxel;       /* its coordinates */
    vxp_double3 position; /* in voxels, with 0 at the centre of the first */
    double value;         /* of the response, if there was a filter */
} vxp_peak;

/* Makes an empty list, for vxp_find_peaks_into(). After a failure *peaks is NULL. */
VXP_API vxp_status vxp_peaks_create(vxp_context *context, vxp_peaks **peaks);

/* Takes NULL too. */
VXP_API void vxp_peaks_destroy(vxp_peaks *peaks);

/* The number of peaks; 0 for NULL. */
VXP_API int64_t vxp_peaks_count(const vxp_peaks *peaks);

/* The number of items searched: 1, or the length of the batch. */
VXP_API int64_t vxp_peaks_items(const vxp_peaks *peaks);

/* The threshold used on an item. It is NaN if there were no voxels to draw it from, or if there is
 * no such item. Where the noise varies, this and the next two are those of a typical place. */
VXP_API double vxp_peaks_threshold(const vxp_peaks *peaks, int64_t item);

/* The median and the noise that `snr` drew an item's threshold from; NaN without it. */
VXP_API double vxp_peaks_median(const vxp_peaks *peaks, int64_t item);
VXP_API double vxp_peaks_noise(const vxp_peaks *peaks, int64_t item);

/* The range of an item's noise, over a sample of places; NaN without `snr`. */
VXP_API double vxp_peaks_lowest_noise(const vxp_peaks *peaks, int64_t item);
VXP_API double vxp_peaks_highest_noise(const vxp_peaks *peaks, int64_t item);

/* The value that was taken for blank in an item, or NaN. */
VXP_API double vxp_peaks_blank(const vxp_peaks *peaks, int64_t item);

/* The steps that drop peaks once the threshold and the window have found them. They act in this
 * order: plateau, border, labels, prominence, overlap, distance, `top_per_label` and `top`. */
typedef enum vxp_step {
    VXP_STEP_PLATEAU = 0, /* VXP_TIES_CENTER, which also merges them */
    VXP_STEP_BORDER = 1,
    VXP_STEP_DISTANCE = 2, /* it looks no further than an item's last peak of `top` */
    VXP_STEP_TOP = 3,
    VXP_STEP_LABELS = 4,
    VXP_STEP_TOP_PER_LABEL = 5,
    VXP_STEP_PROMINENCE = 6,
    VXP_STEP_OVERLAP = 7
} vxp_step;

/* How many voxels passed the threshold and stood in their window, in all items. It is
 * vxp_peaks_count() plus all that the steps dropped. With VXP_TIES_MERGE, it counts the peaks that
 * merging left. */
VXP_API int64_t vxp_peaks_candidates(const vxp_peaks *peaks);

/* How many of those a step dropped; 0 if `step` is no step. */
VXP_API int64_t vxp_peaks_dropped(const vxp_peaks *peaks, vxp_step step);

/* The back end that made the list: "cpu" or "cuda:N", or "" before a search. The text is the
 * list's own. */
VXP_API const char *vxp_peaks_backend(const vxp_peaks *peaks);

/* Writes peaks first to first + count - 1 to `records`, in host memory. Any context will do. */
VXP_API vxp_status vxp_peaks_read(vxp_context *context, const vxp_peaks *peaks, int64_t first,
                                  int64_t count, vxp_peak *records);

/* How many peaks one label has in one item. */
typedef struct vxp_label_count {
    int64_t item;
    uint64_t label; /* cast it to int64_t if the labels' type is signed */
    int64_t count;
} vxp_label_count;

/* How many labels other than 0 occur in each item, summed over the items; 0 without `labels`. */
VXP_API int64_t vxp_peaks_labels(const vxp_peaks *peaks);

/* Writes that many `counts`, in host memory, by rising item and then by rising label. Labels with
 * no peak are among them. Any context will do. */
VXP_API vxp_status vxp_peaks_count_by_label(vxp_context *context, const vxp_peaks *peaks,
                                            vxp_label_count *counts);

VXP_END_DECLS

#endif
