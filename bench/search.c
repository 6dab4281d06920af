/* The groups that time a plain search at several radii. */
#include <stdio.h>

#include "../examples/plain_max3.h"
#include "bench.h"
#include "groups.h"
#include "listing.h"

#define STANDARD_RADII "1,2,3,5,8,16,32,1x4x4"
#define PLAIN_RADII "1,3,8" /* its tile must fit in shared memory */

typedef enum form {
    LIST,
    DENSE,
    PLAIN,   /* dense, by the plain CUDA kernel */
    DEFAULTS /* a list, with no option set but the radius and the ties */
} form;

typedef struct work {
    pattern kind;
    vxp_type type;
    form output;
    vxp_int3 shape; /* 0 for the standard one */
} work;

typedef struct search {
    input volume;
    listing list;
    vxp_array dense, fetched;
    vxp_texture *texture; /* for the plain kernel */
} search;

static void run_dense(void *state)
{
    const search *timed = state;
    vxp_context *context = timed->list.on->context;
#ifdef HAVE_CUDA
    if (timed->texture != NULL) {
        const char *failure = plain_local_max3(timed->texture, timed->list.options.radius,
                                               timed->list.options.threshold, timed->dense.data);
        if (failure != NULL)
            fail("the plain kernel: %s", failure);
        return;
    }
#endif
    require(context, vxp_local_max3(context, &timed->volume.placed, timed->list.options.radius,
                                    timed->list.options.threshold, &timed->dense));
}

static bool dense_is_right(void *state)
{
    const search *timed = state;
    vxp_context *context = timed->list.on->context;
    const vxp_array *host = timed->list.on->is_cuda ? &timed->fetched : &timed->dense;
    if (timed->list.on->is_cuda)
        require(context, vxp_array_copy(context, &timed->dense, host));
    return same_digest(digest_dense(host, voxel_count(timed->volume.shape)), timed->list.expected);
}

static bool is_dense(work what)
{
    return what.output == DENSE || what.output == PLAIN;
}

static void start_search(const backend *on, work what, search *timed)
{
    const vxp_int3 shape = what.shape.x != 0 ? what.shape : standard_shape(what.type);
    *timed = (search){.volume = make_input(on, what.kind, what.type, shape)};
    timed->list = start_listing(on, &timed->volume);
    if (what.output == DEFAULTS)
        timed->list.options = (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    timed->list.options.ties = VXP_TIES_LAST;
    if (what.output == PLAIN)
        require(on->context, vxp_texture_create(on->context, &timed->volume.placed, VXP_EDGE_CLAMP,
                                                0, &timed->texture));
    if (is_dense(what))
        timed->dense = allocate_array(on, &timed->volume.host, on->memory);
    if (is_dense(what) && on->is_cuda)
        timed->fetched = allocate_array(on, &timed->volume.host, VXP_MEMORY_PINNED);
}

static void end_search(search *timed)
{
    end_listing(&timed->list);
    vxp_texture_destroy(timed->texture);
    vxp_array_release(&timed->dense);
    vxp_array_release(&timed->fetched);
    release_input(&timed->volume);
}

static void name_work(work what, row *measured)
{
    static const char *const forms[] = {"", ", dense", ", plain kernel", ", defaults"};
    const int length =
        snprintf(measured->work, sizeof measured->work, "%s %s%s", pattern_name(what.kind),
                 vxp_type_name(what.type), forms[what.output]);
    if (what.shape.x != 0)
        (void)snprintf(measured->work + length, sizeof measured->work - (size_t)length, " %dx%dx%d",
                       (int)what.shape.z, (int)what.shape.y, (int)what.shape.x);
}

static bool is_wanted(work what)
{
    return is_selected("input", pattern_name(what.kind)) &&
           is_selected("type", vxp_type_name(what.type));
}

static row measure(const backend *on, work what)
{
    row measured = {.headings_name = "radius", .baseline_name = "floor"};
    name_work(what, &measured);
    search timed;
    start_search(on, what, &timed);
    const reading floor = floor_of(on, &timed.volume.placed);
    const checked_work marking = {.run = run_dense, .is_right = dense_is_right, .state = &timed};
    const checked_work searching = is_dense(what) ? marking : listing_work(&timed.list);
    const char *usual = what.output == PLAIN ? PLAIN_RADII : STANDARD_RADII;
    const char *radii = argument("radius", what.output == DEFAULTS ? "1" : usual);
    while (*radii != '\0') {
        set_radius(&timed.list, add_radius_column(&measured, &radii));
        cell *column = &measured.cells[measured.count - 1];
        column->ms = time_beside_floor(searching, floor, &column->baseline);
        measured.floor_ms = column->baseline;
    }
    end_search(&timed);
    return measured;
}

static void report(const backend *on, work what)
{
    if (!is_wanted(what))
        return;
    const row measured = measure(on, what);
    print_row(on, &measured);
}

void bench_spots(const backend *on)
{
    report(on, (work){.kind = SPOTS, .type = VXP_F32});
    report(on, (work){.kind = SPOTS, .type = VXP_U16});
    report(on, (work){.kind = SPOTS, .type = VXP_U8});
}

void bench_unthresholded(const backend *on)
{
    for (pattern kind = NOISE; kind <= FLAT; kind++)
        report(on, (work){.kind = kind, .type = VXP_F32});
}

void bench_dense(const backend *on)
{
    report(on, (work){.kind = SPOTS, .type = VXP_F32, .output = DENSE});
}

void bench_plain(const backend *on)
{
    if (on->is_cuda)
        report(on, (work){.kind = SPOTS, .type = VXP_F32, .output = PLAIN});
}

/* The oracle's threshold of -infinity does as well as the default: no peak of noise is its lowest.
 */
void bench_defaults(const backend *on)
{
    report(on, (work){.kind = NOISE, .type = VXP_F32, .output = DEFAULTS});
}

static void compare_shapes(const backend *on, work what)
{
    static const struct {
        const char *name;
        vxp_int3 sides;
    } shapes[] = {
        {"odd", {509, 515, 511}}, {"thin", {8, 4096, 4096}}, {"image", {1, 11585, 11585}}};
    what.shape = standard_shape(what.type);
    const row cube = measure(on, what);
    print_row(on, &cube);
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        if (!is_selected("shape", shapes[i].name))
            continue;
        what.shape = shapes[i].sides;
        row measured = measure(on, what);
        measured.baseline_name = "cube";
        for (int column = 0; column < measured.count; column++)
            measured.cells[column].baseline = cube.cells[column].ms;
        print_row(on, &measured);
    }
}

void bench_shapes(const backend *on)
{
    for (pattern kind = SPOTS; kind <= NOISE; kind++) {
        const work what = {.kind = kind, .type = VXP_F32};
        if (is_wanted(what))
            compare_shapes(on, what);
    }
}
