/* What a rule is given, to work out columns for each peak of a list. */
#ifndef VXP_SHARED_PEAK_JOB_H
#define VXP_SHARED_PEAK_JOB_H

#include "shared/maps.h"
#include "shared/neighbours.h"
#include "shared/sampling.h"
#include "shared/scales.h"
#include "shared/snr.h"

#define VXP_MOST_RULE_COLUMNS 8

/* Pointers are to the back end's memory, except that those in the options must not be followed. */
typedef struct vxp_peak_job {
    vxp_find_options options;
    vxp_inputs inputs;
    vxp_map map;           /* that of the rule's step, if it has one */
    vxp_polarity polarity; /* of the response */
    vxp_neighbours window;
    vxp_noise_map noise; /* with `snr` */
    vxp_scales scales;
    vxp_list_view peaks;
    vxp_positions positions; /* the caller's, where they take the place of a search */
    int64_t host_scratch;    /* the bytes that all threads may take, if one can do with them */
    void *columns[VXP_MOST_RULE_COLUMNS]; /* those that the rule's step writes, in its order */
} vxp_peak_job;

#endif
