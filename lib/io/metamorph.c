/* MetaMorph and MetaXpress. An STK file has one directory, with tags for all the planes that follow
 * it. A MetaSeries file has a page for each, with a description. Neither names its axis, so that is
 * told from what changes between the planes. */
#include <stdio.h>

#include "dialect.h"
#include "formats.h"
#include "text.h"
#include "tiff_set.h"

/* In UIC1, a list of pairs of a key and a value or its offset. */
enum {
    KEY_IS_CALIBRATED = 3,
    KEY_X_CALIBRATION,
    KEY_Y_CALIBRATION,
    KEY_UNIT,
    KEY_COUNT
};
#define MOST_KEYS 4096

/* In bytes: UIC2 has a step in z as a fraction for each plane, and two dates with their times. */
#define FRACTION_SIZE 8
#define PLANE_RECORD_SIZE 24

/* The share of a step by which a stage may miss it. */
#define MOST_JITTER 0.25

typedef struct property_text {
    char text[64];
} property_text;

/* Zeros for what is not in the file, since MetaMorph leaves offsets that lead nowhere. */
static outcome read_bytes(TIFF *tiff, uint64_t offset, int64_t count, void *bytes)
{
    memset(bytes, 0, (size_t)count);
    return offset >= 8 && window_holds(tiff, offset, (uint64_t)count)
               ? window_read(tiff, (int64_t)offset, count, bytes)
               : DONE;
}

static outcome read_fraction(TIFF *tiff, uint64_t offset, double *value)
{
    uint8_t bytes[FRACTION_SIZE];
    TRY(read_bytes(tiff, offset, sizeof bytes, bytes));
    const int32_t denominator = (int32_t)little_endian(bytes + 4, 4);
    *value = denominator != 0 ? (int32_t)little_endian(bytes, 4) / (double)denominator : 0;
    return DONE;
}

static outcome read_calibration(page_stack *stack, TIFF *tiff, tag_place keys)
{
    uint64_t values[KEY_COUNT] = {0};
    for (uint64_t i = 0; i < keys.count && i < MOST_KEYS; i++) {
        uint8_t pair[8];
        TRY(read_bytes(tiff, keys.offset + i * sizeof pair, sizeof pair, pair));
        if (little_endian(pair, 4) < KEY_COUNT)
            values[little_endian(pair, 4)] = little_endian(pair + 4, 4);
    }
    double y = 0;
    double x = 0;
    uint8_t length[4];
    property_text unit = {""};
    TRY(read_fraction(tiff, values[KEY_Y_CALIBRATION], &y));
    TRY(read_fraction(tiff, values[KEY_X_CALIBRATION], &x));
    TRY(read_bytes(tiff, values[KEY_UNIT], sizeof length, length));
    TRY(read_bytes(tiff, values[KEY_UNIT] + sizeof length,
                   smaller((int64_t)little_endian(length, 4), sizeof unit.text - 1), unit.text));
    if (values[KEY_IS_CALIBRATED] != 0) {
        stack->spacing =
            vxp_double3_of(0, to_micrometres(y, unit.text), to_micrometres(x, unit.text));
        stack->spacing_source = "MetaMorph's tags";
    }
    return DONE;
}

static void settle_along(page_stack *stack, char letter, int64_t planes)
{
    if (stack->given_axes == NULL)
        stack_settle(stack, STACK_AXES, letter == 'Z' ? planes : 1, 1, letter == 'T' ? planes : 1);
}

/* Steps in z that are all alike make a volume, and none make frames, at one wavelength. */
static outcome read_planes(page_stack *stack, TIFF *tiff, const directory_facts *facts)
{
    const tag_place planes = facts->metamorph_planes;
    if (planes.count < 2 || !window_holds(tiff, planes.offset, planes.count * PLANE_RECORD_SIZE))
        return DONE;
    double first[2] = {0};
    for (uint64_t i = 0; i < planes.count; i++) {
        double own[2] = {0};
        TRY(read_fraction(tiff, planes.offset + i * PLANE_RECORD_SIZE, &own[0]));
        if (i < facts->metamorph_wavelengths.count)
            TRY(read_fraction(tiff, facts->metamorph_wavelengths.offset + i * FRACTION_SIZE,
                              &own[1]));
        if (i == 0)
            memcpy(first, own, sizeof own);
        if (fabs(own[0] - first[0]) > fabs(first[0]) * MOST_JITTER || own[1] != first[1])
            return DONE;
    }
    stack->spacing.z = fabs(first[0]);
    settle_along(stack, first[0] != 0 ? 'Z' : 'T', (int64_t)planes.count);
    return DONE;
}

outcome stk_describe(page_stack *stack, TIFF *tiff, const directory_facts *facts)
{
    if (stack->directories > 1 || window_holds_big_tiff(tiff) || TIFFIsBigEndian(tiff))
        return DONE;
    stack->format = "MetaMorph STK";
    TRY(read_calibration(stack, tiff, facts->metamorph_keys));
    return read_planes(stack, tiff, facts);
}

/* From <prop id="ID" type="float" value="0.65"/>. The XML that MetaMorph writes is not always well
 * formed, and a parser would refuse a good plane for it. */
static property_text property(const char *description, const char *id)
{
    static const char key[] = "value=\"";
    const char *element = strstr(description, id);
    const char *value = element != NULL ? strstr(element, key) : NULL;
    property_text found = {""};
    if (value != NULL)
        snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(value + strlen(key), "\""),
                 value + strlen(key));
    return found;
}

static void read_spacing(page_stack *stack, const char *description)
{
    double y = 0;
    double x = 0;
    if (strcmp(property(description, "\"spatial-calibration-state\"").text, "on") != 0 ||
        !parse_real(property(description, "\"spatial-calibration-y\"").text, &y) ||
        !parse_real(property(description, "\"spatial-calibration-x\"").text, &x))
        return;
    const property_text unit = property(description, "\"spatial-calibration-units\"");
    stack->spacing = vxp_double3_of(0, to_micrometres(y, unit.text), to_micrometres(x, unit.text));
    stack->spacing_source = "MetaMorph's description";
}

typedef struct plane_state {
    double z;
    property_text settings[3]; /* which have to stay as they are */
} plane_state;

static bool read_state(const char *description, plane_state *state)
{
    *state = (plane_state){.settings = {property(description, "\"_IllumSetting_\""),
                                        property(description, "\"wavelength\""),
                                        property(description, "\"stage-label\"")}};
    return parse_real(property(description, "\"z-position\"").text, &state->z);
}

/* `step` is NaN unless z alone changes, and by even steps or not at all. */
static outcome follow_pages(const page_stack *stack, TIFF *tiff, double *step)
{
    plane_state first = {0};
    plane_state last = {0};
    double first_step = 0;
    *step = NAN;
    for (int64_t i = 0; i < stack->directories; i++) {
        plane_state own;
        TRY(page_select(tiff, &stack->files->pages[i]));
        if (!read_state(page_text(tiff, TIFFTAG_IMAGEDESCRIPTION), &own))
            return DONE;
        first = i == 0 ? own : first;
        first_step = i == 1 ? own.z - first.z : first_step;
        if (memcmp(own.settings, first.settings, sizeof own.settings) != 0 ||
            (i > 0 && !(fabs(own.z - last.z - first_step) <= fabs(first_step) * MOST_JITTER)))
            return DONE;
        last = own;
    }
    *step = fabs(last.z - first.z) / (double)(stack->directories - 1);
    return DONE;
}

outcome metaseries_describe(page_stack *stack, TIFF *tiff)
{
    stack->format = "MetaSeries TIFF";
    read_spacing(stack, page_text(tiff, TIFFTAG_IMAGEDESCRIPTION));
    if (stack->pages == 1 || stack->pages != stack->directories)
        return DONE;
    double step = NAN;
    TRY(follow_pages(stack, tiff, &step));
    if (!isnan(step)) {
        stack->spacing.z = step;
        settle_along(stack, step != 0 ? 'Z' : 'T', stack->pages);
    }
    return page_select(tiff, stack->files->pages);
}
