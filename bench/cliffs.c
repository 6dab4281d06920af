/* The group that looks between the other groups' cases. Every input takes 512 MiB, and is set
 * against the plain search of float32 spots or noise at the nearest of their radii. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "groups.h"
#include "listing.h"

#define USUAL_RADII "1,3,8" /* one for each way to search */
#define ODD_RADII "0x1x1,4,6,7,1x16x16,100"
#define NEAREST_TO_ODD "1,5,5,8,16,32"

/* The oracle searches `volume`, and the library a disguise of it that has the same peaks. */
typedef struct cliff {
    input volume;
    listing timed;
    vxp_array owned;
} cliff;

static row time_radii(listing *timed, const char *radii)
{
    row measured = {.headings_name = "radius", .baseline_name = "plain"};
    while (*radii != '\0') {
        set_radius(timed, add_radius_column(&measured, &radii));
        measured.cells[measured.count - 1].ms = time_listing(timed);
    }
    return measured;
}

static void report(listing *timed, const char *radii, const row *plain, const char *input_name,
                   const char *case_name)
{
    row measured = time_radii(timed, radii);
    (void)snprintf(measured.work, sizeof measured.work, "%s, %s", input_name, case_name);
    measured.floor_ms = plain->floor_ms;
    for (int i = 0; i < measured.count; i++)
        measured.cells[i].baseline = plain->cells[i].ms;
    print_row(timed->on, &measured);
}

static double signed_value(double value)
{
    return value + INT16_MIN;
}

static double negated(double value)
{
    return -value;
}

/* Rounds down to the bits of a float16 from 0 to 1. */
static uint16_t half_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)(value < 0x1p-14F ? (uint32_t)(value * 0x1p24F) : (bits >> 13) - (112 << 10));
}

static double half_value(double bits)
{
    const int whole = (int)bits;
    return whole < 1024 ? ldexp(whole, -24) : ldexp(1024 + whole % 1024, whole / 1024 - 25);
}

/* Gives the library the input in another type. As float32, it is negated. */
static void recode(cliff *made, vxp_type type, double (*shown)(double value))
{
    const backend *on = made->timed.on;
    const vxp_array from = made->volume.host;
    const vxp_array like = vxp_array_nd(NULL, type, from.axes, from.shape);
    input to = {.host = allocate_array(on, &like, VXP_MEMORY_HOST)};
#pragma omp parallel for
    for (int64_t i = 0; i < voxel_count(made->volume.shape); i++) {
        if (type == VXP_F64)
            ((double *)to.host.data)[i] = value_at(&from, i);
        else if (type == VXP_F32)
            ((float *)to.host.data)[i] = (float)negated(value_at(&from, i));
        else if (type == VXP_I16)
            ((int16_t *)to.host.data)[i] = (int16_t)signed_value(value_at(&from, i));
        else
            ((uint16_t *)from.data)[i] = ((uint16_t *)to.host.data)[i] =
                half_bits((float)value_at(&from, i) * 0x1p-16F);
    }
    place_input(on, &to);
    if (on->is_cuda)
        vxp_array_release(&to.host);
    made->timed.view = made->owned = to.placed;
    made->timed.known.shown = shown;
}

static void as_int16(cliff *made)
{
    recode(made, VXP_I16, signed_value);
    made->timed.options.threshold = signed_value(made->volume.threshold);
}

/* The oracle searches the bits, which are in the order of the values. */
static void as_float16(cliff *made)
{
    recode(made, VXP_F16, half_value);
    if (isinf(made->volume.threshold))
        return;
    made->volume.threshold = half_bits((float)made->volume.threshold * 0x1p-16F);
    made->timed.options.threshold = half_value(made->volume.threshold);
}

static void as_float64(cliff *made)
{
    recode(made, VXP_F64, NULL);
}

static void as_minima(cliff *made)
{
    recode(made, VXP_F32, negated);
    made->timed.options.minima = 1;
    made->timed.options.threshold = negated(made->volume.threshold);
}

/* Moves the input into a larger array, where it starts at (0, margin.y, 1). */
static void embed(cliff *made, vxp_int3 margin)
{
    const backend *on = made->timed.on;
    const vxp_int3 shape = made->volume.shape;
    const vxp_array like = vxp_array_3d(NULL, made->volume.host.type, shape.z + margin.z,
                                        shape.y + margin.y, shape.x + margin.x);
    vxp_array view = made->owned = allocate_array(on, &like, on->memory);
    view.data = (char *)view.data + margin.y * view.strides[1] + view.strides[2];
    view.owner = NULL;
    memcpy(view.shape, made->volume.host.shape, sizeof view.shape);
    require(on->context, vxp_array_copy(on->context, &made->volume.placed, &view));
    made->timed.view = view;
}

static void with_offset(cliff *made)
{
    embed(made, vxp_int3_of(1, 0, 0));
}

static void cropped(cliff *made)
{
    embed(made, vxp_int3_of(0, 1, 1));
}

/* The library gets the voxels as they are. For the oracle, those outside fall to its threshold. */
static void with_mask(cliff *made)
{
    const vxp_int3 shape = made->volume.shape;
    uint8_t *inside = make_cylinder(shape);
    const vxp_array mask = vxp_array_3d(inside, VXP_U8, shape.z, shape.y, shape.x);
    made->owned = copy_to_backend(made->timed.on, &mask);
    made->timed.options.mask = &made->owned;
    vxp_array whole = made->volume.host;
    made->volume.host = allocate_array(made->timed.on, &whole, VXP_MEMORY_HOST);
#pragma omp parallel for
    for (int64_t i = 0; i < voxel_count(shape); i++)
        ((float *)made->volume.host.data)[i] = inside[i] ? ((const float *)whole.data)[i] : 0;
    made->volume.threshold = fmax(made->volume.threshold, 0);
    if (made->timed.on->is_cuda)
        vxp_array_release(&whole);
    free(inside);
}

static void with_all_ties(cliff *made)
{
    made->timed.options.ties = VXP_TIES_ALL;
    made->timed.known.keeps_ties = true;
}

static const struct disguise {
    const char *name;
    void (*put_on)(cliff *made);
    vxp_type source;
    vxp_int3 shape;
} disguises[] = {
    {"int16", as_int16, VXP_U16, {512, 512, 1024}},
    {"float16", as_float16, VXP_U16, {512, 512, 1024}},
    {"float64", as_float64, VXP_F32, {256, 512, 512}},
    {"offset", with_offset, VXP_F32, {512, 512, 512}},
    {"crop", cropped, VXP_F32, {512, 512, 512}},
    {"mask", with_mask, VXP_F32, {512, 512, 512}},
    {"ties", with_all_ties, VXP_F32, {512, 512, 512}},
    {"minima", as_minima, VXP_F32, {512, 512, 512}},
};

static void report_disguised(const backend *on, pattern kind, const struct disguise *how,
                             const row *plain)
{
    cliff made = {.volume = make_input(on, kind, how->source, how->shape)};
    made.timed = start_listing(on, &made.volume);
    how->put_on(&made);
    report(&made.timed, argument("radius", USUAL_RADII), plain, pattern_name(kind), how->name);
    end_listing(&made.timed);
    vxp_array_release(&made.owned);
    release_input(&made.volume);
}

static void report_passing(const backend *on, input noise, double percent, const row *plain)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%g%% passing", percent);
    listing timed = start_listing(on, &noise);
    timed.options.threshold = noise.threshold = 1 - percent / 100;
    report(&timed, argument("radius", USUAL_RADII), plain, pattern_name(NOISE), name);
    end_listing(&timed);
}

/* With its threshold a stack is nearest to the spots, and without it to the noise. */
static void report_stack(const backend *on, pattern nearest, const row *plain)
{
    const char *path = argument("stack", NULL);
    if (path == NULL) {
        print_remark("the stack is skipped: no file is named by stack=");
        return;
    }
    input stack = make_tiled_stack(on, path);
    if (nearest == NOISE)
        stack.threshold = -INFINITY;
    listing timed = start_listing(on, &stack);
    report(&timed, argument("radius", USUAL_RADII), plain, "stack",
           nearest == NOISE ? "no threshold" : "threshold");
    end_listing(&timed);
    release_input(&stack);
}

static void report_pattern(const backend *on, pattern kind)
{
    input volume = make_input(on, kind, VXP_F32, standard_shape(VXP_F32));
    listing timed = start_listing(on, &volume);
    row plain = time_radii(&timed, argument("radius", USUAL_RADII));
    plain.floor_ms = floor_ms(on, &volume.placed);
    if (is_selected("case", "radii")) {
        row nearest = time_radii(&timed, NEAREST_TO_ODD);
        nearest.floor_ms = plain.floor_ms;
        report(&timed, ODD_RADII, &nearest, pattern_name(kind), "other radii");
    }
    if (kind == NOISE && is_selected("case", "passing")) {
        report_passing(on, volume, 0.5, &plain);
        report_passing(on, volume, 5, &plain);
    }
    end_listing(&timed);
    release_input(&volume);
    for (int i = 0; i < COUNT_OF(disguises); i++)
        if (is_selected("case", disguises[i].name))
            report_disguised(on, kind, &disguises[i], &plain);
    if (is_selected("case", "stack"))
        report_stack(on, kind, &plain);
}

void bench_cliffs(const backend *on)
{
    for (pattern kind = SPOTS; kind <= NOISE; kind++)
        if (is_selected("input", pattern_name(kind)))
            report_pattern(on, kind);
}
