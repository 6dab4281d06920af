/* The groups that vary the CPU's threads: how a search scales, and what threads cost small ones. */
#include <stdio.h>

#include "groups.h"
#include "listing.h"
#include "model/grid.h"

#define SCALING_RADII "1,8"
#define VOXELS_TIMED_AS_ONE (1 << 18) /* so that the clock's grain does not matter */

static void use_threads(const backend *on, int threads)
{
    require(on->context, vxp_context_set_threads(on->context, threads));
}

static void report_scaling(const backend *on, pattern kind)
{
    input volume = make_input(on, kind, VXP_F32, standard_shape(VXP_F32));
    listing timed = start_listing(on, &volume);
    row floors = {.headings_name = "threads", .baseline_name = "floor"};
    floors.wanted.then = kind == SPOTS ? 1.3 : 6;
    for (int threads = 1; threads <= thread_count(); threads *= 2) {
        cell *column = &floors.cells[floors.count++];
        (void)snprintf(column->heading, sizeof column->heading, "%d", threads);
        floors.floor_ms = column->baseline = cpu_floor_ms(&volume.placed, threads);
    }
    row names = {0};
    for (const char *radii = argument("radius", SCALING_RADII); *radii != '\0';) {
        set_radius(&timed, add_radius_column(&names, &radii));
        row measured = floors;
        (void)snprintf(measured.work, sizeof measured.work, "%s, radius %s", pattern_name(kind),
                       names.cells[names.count - 1].heading);
        for (int i = 0; i < measured.count; i++) {
            use_threads(on, 1 << i);
            measured.cells[i].ms = time_listing(&timed);
        }
        use_threads(on, thread_count());
        print_row(on, &measured);
    }
    end_listing(&timed);
    release_input(&volume);
}

void bench_scaling(const backend *on)
{
    for (pattern kind = SPOTS; kind <= NOISE && !on->is_cuda; kind++)
        if (is_selected("input", pattern_name(kind)))
            report_scaling(on, kind);
}

static void time_small(const backend *on, double threshold, int64_t side, cell *column)
{
    input image = make_input(on, NOISE, VXP_F32, vxp_int3_of(1, side, side));
    image.threshold = threshold;
    listing timed = start_listing(on, &image);
    timed.calls = (int)larger(1, VOXELS_TIMED_AS_ONE / (side * side));
    set_radius(&timed, vxp_int3_all(1));
    (void)snprintf(column->heading, sizeof column->heading, "%d", (int)side);
    use_threads(on, 1);
    column->baseline = 1e3 * time_listing(&timed) / timed.calls;
    use_threads(on, thread_count());
    column->ms = 1e3 * time_listing(&timed) / timed.calls;
    end_listing(&timed);
    release_input(&image);
}

/* Square images of noise, from 1 KiB to 4 MiB. */
void bench_small(const backend *on)
{
    static const int64_t sides[] = {16, 64, 128, 256, 362, 512, 724, 1024};
    static const double percents[] = {100, 0.1};
    for (int i = 0; i < COUNT_OF(percents) && !on->is_cuda; i++) {
        row measured = {
            .headings_name = "side", .baseline_name = "single", .unit = "us", .wanted.then = 1.1};
        (void)snprintf(measured.work, sizeof measured.work, "image, %g%% passing", percents[i]);
        for (; measured.count < COUNT_OF(sides); measured.count++)
            time_small(on, 1 - percents[i] / 100, sides[measured.count],
                       &measured.cells[measured.count]);
        print_row(on, &measured);
    }
}
