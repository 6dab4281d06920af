/* ImageJ calibrates grey images of 8 and 16 bits. It holds a signed 16-bit image as unsigned values
 * that are 32768 higher, with a calibration that takes that off again, and saves it so. */
#include "calibration.h"

#include "formats.h"
#include "scaling.h"

#define LAST_POLYNOMIAL 3 /* function n is the polynomial of degree n + 1 */
#define SIGN_BIT 0x8000

typedef struct calibrated {
    image_reader inner;
    float shown[]; /* for each stored bit pattern */
} calibrated;

/* From the end, so that each value widens over ones that have been used. */
static outcome read_shown(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    calibrated *state = reader->state;
    TRY(state->inner.read(&state->inner, region, voxels));
    uint8_t *bytes = voxels;
    for (int64_t i = region_voxels(region) - 1; i >= 0; i--) {
        uint16_t stored = bytes[i];
        if (state->inner.type != VXP_U8)
            memcpy(&stored, bytes + i * sizeof stored, sizeof stored);
        memcpy(bytes + i * sizeof(float), &state->shown[stored], sizeof(float));
    }
    return DONE;
}

static double shown_value(const value_calibration *calibration, double held)
{
    double value = 0;
    for (int i = (int)calibration->function + 1; i >= 0; i--)
        value = value * held + calibration->coefficients[i];
    return calibration->clips_at_zero ? fmax(value, 0) : value;
}

static bool only_adds(const value_calibration *calibration, double offset)
{
    return calibration->function == 0 && calibration->coefficients[0] == offset &&
           calibration->coefficients[1] == 1 && !calibration->clips_at_zero;
}

outcome calibration_apply(image_reader *reader, const value_calibration *calibration)
{
    const vxp_type type = reader->type;
    const int raised = type == VXP_I16 ? SIGN_BIT : 0; /* as ImageJ opens it */
    if (!calibration->is_set || (type != VXP_U8 && type != VXP_U16 && type != VXP_I16) ||
        only_adds(calibration, -raised))
        return DONE;
    if (!(calibration->function >= 0 && calibration->function <= LAST_POLYNOMIAL))
        return FAIL(reader->path,
                    "ImageJ calibrates its values with function %g, which is no polynomial: apply "
                    "it with Image > Type > 32-bit, and save the image again",
                    calibration->function);
    if (type == VXP_U16 && only_adds(calibration, -SIGN_BIT))
        return scaling_apply(reader, &(value_scaling){.slope = 1, .offset = -SIGN_BIT});
    const int count = type == VXP_U8 ? UINT8_MAX + 1 : UINT16_MAX + 1;
    calibrated *state = reader_wrap(reader, sizeof *state + count * sizeof(float), read_shown);
    if (state == NULL)
        return FAILED;
    for (int stored = 0; stored < count; stored++)
        state->shown[stored] = (float)shown_value(calibration, stored ^ raised);
    reader->type = VXP_F32;
    return DONE;
}
