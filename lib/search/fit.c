#include "search/fit.h"

#include "runtime/check.h"
#include "shared/fit.h"

const vxp_column_kind vxp_intensity_column = {.names = {"intensity"}, .type = VXP_F64};
const vxp_column_kind vxp_background_column = {.names = {"background"}, .type = VXP_F64};
const vxp_column_kind vxp_width_column = {.names = {"width_z", "width_y", "width_x"},
                                          .type = VXP_F64};
const vxp_column_kind vxp_error_column = {.names = {"error_z", "error_y", "error_x"},
                                          .type = VXP_F64};
const vxp_column_kind vxp_fit_ok_column = {
    .names = {"fit_ok"}, .type = VXP_U8, .fixes_position = true};

vxp_int3 vxp_fit_radii(const vxp_find_options *options, vxp_int3 shape)
{
    const vxp_double3 widths = vxp_fit_widths(options, shape);
    return vxp_int3_of(vxp_fit_radius(widths.z), vxp_fit_radius(widths.y),
                       vxp_fit_radius(widths.x));
}

/* The first of the fit's options that is not at its default, or NULL. */
static const char *given_option(const vxp_find_options *options, int axes)
{
    const vxp_double3 width = options->width;
    if (width.x != VXP_UNSET || (axes >= 2 && width.y != VXP_UNSET) ||
        (axes >= 3 && width.z != VXP_UNSET))
        return "width";
    if (options->fixed_width)
        return "fixed_width";
    if (options->background != VXP_BACKGROUND_PLANE)
        return "background";
    if (options->gain != VXP_UNSET)
        return "gain";
    if (options->offset != 0)
        return "offset";
    return options->read_noise != 0 ? "read_noise" : NULL;
}

static vxp_status check_camera(vxp_context *context, const vxp_find_options *options)
{
    if (options->gain != VXP_UNSET && (options->gain <= 0 || isinf(options->gain)))
        return VXP_REFUSE(context, "gain is %g, but must be positive and finite", options->gain);
    if (isinf(options->offset) || isinf(options->read_noise))
        return VXP_REFUSE(context, "%s is infinite",
                          isinf(options->offset) ? "offset" : "read_noise");
    if (options->read_noise != 0 && options->gain == VXP_UNSET)
        return VXP_REFUSE(context, "read_noise counts electrons, and so needs a gain");
    return VXP_OK;
}

static vxp_status check_width(vxp_context *context, char axis, double sigma, double *width)
{
    *width = *width == VXP_UNSET ? sigma : *width;
    if (*width == VXP_UNSET)
        return VXP_REFUSE(context, "the fit needs a width to start from, and has none along %c",
                          axis);
    if (!(*width >= 0))
        return VXP_REFUSE(context, "width is %g along %c, but must be 0 or more", *width, axis);
    return VXP_OK;
}

static vxp_status check_box(vxp_context *context, const vxp_find_options *options, vxp_int3 shape)
{
    const vxp_double3 widths = vxp_fit_widths(options, shape);
    const double widest = fmax(widths.z, fmax(widths.y, widths.x));
    if (widest > VXP_MAX_FIT_WIDTH)
        return VXP_FAIL(&context->error, VXP_ERROR_LIMIT,
                        "the fit's width is %g voxels, but the limit is %d", widest,
                        VXP_MAX_FIT_WIDTH);
    const vxp_int3 radius = vxp_fit_radii(options, shape);
    const int64_t voxels = (2 * radius.z + 1) * (2 * radius.y + 1) * (2 * radius.x + 1);
    if (voxels > VXP_MAX_FIT_BOX)
        return VXP_FAIL(
            &context->error, VXP_ERROR_LIMIT,
            "the fit's width of %g,%g,%g voxels gives it a box of %lld, but the limit is %d",
            widths.z, widths.y, widths.x, (long long)voxels, VXP_MAX_FIT_BOX);
    return VXP_OK;
}

vxp_status vxp_check_fit(vxp_context *context, int axes, vxp_int3 shape, vxp_find_options *options)
{
    if (options->refine != VXP_REFINE_GAUSSIAN) {
        const char *given = given_option(options, axes);
        return given == NULL
                   ? VXP_OK
                   : VXP_REFUSE(context, "%s is given, but refine is not gaussian", given);
    }
    VXP_TRY(check_camera(context, options));
    vxp_double3 *width = &options->width;
    VXP_TRY(check_width(context, 'x', options->sigma.x, &width->x));
    VXP_TRY(check_width(context, 'y', options->sigma.y, &width->y));
    VXP_TRY(check_width(context, 'z', options->sigma.z, &width->z));
    if (width->z == 0 && width->y == 0 && width->x == 0)
        return VXP_REFUSE(context, "width is 0 on every axis, which leaves nothing to fit");
    return check_box(context, options, shape);
}
