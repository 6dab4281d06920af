/* Trying many values of `snr` for the price of one search.
 *
 * Search once at the lowest, with `min_distance`, `top_per_label` and `top` left at their defaults,
 * and with an `overlap` of 1 if there is a `max_sigma`. vxp_select_peaks() then gives the list of
 * any higher one from those candidates, with no voxels. It has to redo those steps: where the noise
 * varies, a peak that falls under `snr` may have been stronger than one that stays, and so have
 * dropped it. */
#ifndef VOXPEAK_SWEEP_H
#define VOXPEAK_SWEEP_H

#include <voxpeak/find.h>

VXP_BEGIN_DECLS

/* Whether a list can be selected from, which needs a search with `snr`; 0 for NULL. With
 * `prominence`, the noise must not be local. With `max_sigma` it must be, and `overlap` must have
 * been 1. */
VXP_API int vxp_peaks_are_selectable(const vxp_peaks *candidates);

/* Makes the list that the search for `candidates` would have given with the `snr`, `spacing`,
 * `overlap`, `min_distance`, `norm`, `top_per_label`, `top` and `order` of these options. Their
 * other members are ignored. It refuses a lower `snr` than that search had, and candidates that are
 * not selectable or have lost a peak to one of those steps.
 *
 * The list is a new one for vxp_peaks_destroy(), in host memory, and NULL after a failure. It
 * counts as dropped only what those steps drop. The context's memory limit holds, for the
 * candidates too. */
VXP_API vxp_status vxp_select_peaks(vxp_context *context, const vxp_peaks *candidates,
                                    const vxp_find_options *options, vxp_peaks **peaks);

#define VXP_SWEEP_LEVELS 80

/* Writes VXP_SWEEP_LEVELS rising values of `snr` to try: `lowest`, and then round numbers. For
 * VXP_UNSET they start at 0, or as much higher as normal noise in so many voxels needs to keep its
 * candidates within the context's memory limit. */
VXP_API vxp_status vxp_sweep_levels(vxp_context *context, int64_t voxels, double lowest,
                                    double *levels);

VXP_END_DECLS

#endif
