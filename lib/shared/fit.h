/* The Gaussian fit as the back ends get it.
 *
 * Its rule is written once, for both, in the terms of lanes.h:
 *
 *   fit_box.h        copies the voxels round a peak to scratch memory
 *   fit_model.h      the model, and its profile along each axis
 *   fit_sums.h       the normal equations
 *   fit_solve.h      their solution
 *   fit_residuals.h  what a fit leaves over, and whether that spoils it
 *   fit_steps.h      the steps, and when they have settled
 *   fit_peaks.h      all of it in turn, and the result in the input's units
 *
 * A back end only finds the scratch and shares out the peaks. */
#ifndef VXP_SHARED_FIT_H
#define VXP_SHARED_FIT_H

#include "shared/peak_job.h"

/* An axis along which the spot is fitted. */
typedef struct vxp_fit_axis {
    int number;    /* 0, 1 or 2, for the whole's z, y or x */
    int radius;    /* of the box */
    vxp_int3 unit; /* a step along it, in the volume's axes */
    double width;  /* to start from */
} vxp_fit_axis;

/* The columns of the fit's step, in its order. */
typedef struct vxp_fit_columns {
    vxp_double3 *position; /* it has the position for a fit that fails */
    double *intensity, *background;
    vxp_double3 *width, *error;
    uint8_t *ok;
} vxp_fit_columns;

typedef struct vxp_fitting {
    vxp_volume volume; /* the input, and not the response */
    vxp_placement place;
    vxp_type type;
    bool minima;
    int axis_count;       /* with none, a fit along one axis of one voxel fails as it should */
    vxp_fit_axis axes[3]; /* x first; those past the count are all zero */
    bool fixed_width, flat_background;
    double gain; /* 0 for least squares */
    double offset, read_noise;
    vxp_list_view peaks;
    vxp_fit_columns columns;
} vxp_fitting;

/* The widths to start from, in voxels; 0 on the axes that are not fitted. */
static inline vxp_double3 vxp_fit_widths(const vxp_find_options *options, vxp_int3 whole)
{
    return vxp_double3_of(whole.z > 1 ? options->width.z / options->spacing.z : 0,
                          whole.y > 1 ? options->width.y / options->spacing.y : 0,
                          whole.x > 1 ? options->width.x / options->spacing.x : 0);
}

/* A width that came out a rounding too large, from its unit, must not get a larger box for it. */
static inline int vxp_fit_radius(double width)
{
    return width > 0 ? (int)fmax(ceil(3 * width + 0.5 - 0x1p-40), 2.0) : 0;
}

static inline vxp_fitting vxp_fitting_of(const vxp_peak_job *job)
{
    const vxp_find_options *options = &job->options;
    void *const *columns = job->columns;
    vxp_fitting fit;
    memset(&fit, 0, sizeof fit);
    fit.volume = job->inputs.image;
    fit.place = job->inputs.place;
    fit.type = job->inputs.image_type;
    fit.minima = options->minima != 0;
    const vxp_double3 widths = vxp_fit_widths(options, fit.place.whole);
    for (int number = 2; number >= 0; number--) {
        const double width = number == 2 ? widths.x : number == 1 ? widths.y : widths.z;
        const vxp_int3 unit = vxp_int3_of(number == 0, number == 1, number == 2);
        const vxp_fit_axis axis = {number, vxp_fit_radius(width),
                                   vxp_squeeze(unit, fit.place.shape, 0), width};
        if (width > 0)
            fit.axes[fit.axis_count++] = axis;
    }
    fit.fixed_width = options->fixed_width != 0;
    fit.flat_background = options->background == VXP_BACKGROUND_FLAT;
    fit.gain = options->gain != VXP_UNSET ? options->gain : 0;
    fit.offset = options->offset;
    fit.read_noise = options->read_noise;
    fit.peaks = job->peaks;
    const vxp_fit_columns own = {(vxp_double3 *)columns[0], (double *)columns[1],
                                 (double *)columns[2],      (vxp_double3 *)columns[3],
                                 (vxp_double3 *)columns[4], (uint8_t *)columns[5]};
    fit.columns = own;
    return fit;
}

/* A fit's parameters are numbered from 1, after the residual, which the sums treat as one more
 * term. Each axis adds three to those of the axes before it. */
enum {
    VXP_FIT_RESIDUAL,
    VXP_FIT_LEVEL,
    VXP_FIT_AMPLITUDE,
    VXP_FIT_SLOPE,
    VXP_FIT_MOVE,
    VXP_FIT_WIDTH
};

#define VXP_FIT_OF_AXIS(term, axis) ((term) + 3 * (axis))
#define VXP_FIT_TERMS(axes) VXP_FIT_OF_AXIS(VXP_FIT_SLOPE, axes)
/* A symmetric matrix is kept as its lower triangle, row by row. */
#define VXP_FIT_PAIR(row, column) ((row) * ((row) + 1) / 2 + (column))
#define VXP_FIT_PAIRS(axes) VXP_FIT_PAIR(VXP_FIT_TERMS(axes), 0)

/* What is kept for each place along an axis of the box. */
enum {
    VXP_FIT_INSIDE,
    VXP_FIT_PROFILE,
    VXP_FIT_BY_MOVE,
    VXP_FIT_BY_WIDTH,
    VXP_FIT_TABLES
};

VXP_INLINE int vxp_fit_side(const vxp_fitting *job, int axis)
{
    return 2 * job->axes[axis].radius + 1;
}

/* Where the parts of one spot's scratch start, in floats. The box's voxels come first. */
typedef struct vxp_fit_layout {
    int tables[3];
    int slices, totals; /* sums on their way between the threads of a team */
    int size;
} vxp_fit_layout;

VXP_INLINE vxp_fit_layout vxp_fit_layout_of(const vxp_fitting *job, int team_size)
{
    const int axes = job->axis_count;
    vxp_fit_layout layout;
    layout.tables[0] = vxp_fit_side(job, 0) * vxp_fit_side(job, 1) * vxp_fit_side(job, 2);
    layout.tables[1] = layout.tables[0] + VXP_FIT_TABLES * vxp_fit_side(job, 0);
    layout.tables[2] = layout.tables[1] + (axes > 1 ? VXP_FIT_TABLES * vxp_fit_side(job, 1) : 0);
    layout.slices = layout.tables[2] + (axes > 2 ? VXP_FIT_TABLES * vxp_fit_side(job, 2) : 0);
    layout.totals = layout.size = layout.slices;
    if (team_size > 1) {
        layout.totals += VXP_FIT_PAIRS(axes - 1) * vxp_fit_side(job, axes - 1);
        layout.size = layout.totals + VXP_FIT_PAIRS(axes);
    }
    return layout;
}

/* The threads of a warp that share a spot. Each holds all of its parameters. The size changes no
 * bit of the result, and on the CPU it is 1. */
typedef struct vxp_fit_team {
    int member, size;
} vxp_fit_team;

#endif
