/* The group that weighs a search's scratch memory. A context keeps all of it after the call, so it
 * is what the allocator has given out by then, less the list. */
#include <stdio.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "groups.h"
#include "listing.h"
#include "reads.h"

#define SCRATCH_RADII "1,2,3,5,8,32,1x4x4"
#define MIB 0x1p20

/* Negative if the C library does not tell. */
static double bytes_in_use(const backend *on)
{
#ifdef HAVE_CUDA
    if (on->is_cuda)
        return gpu_bytes_in_use();
#else
    (void)on;
#endif
#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return -1;
#endif
}

static void weigh(const backend *on, const input *volume, const vxp_find_options *options,
                  cell *column)
{
    vxp_peaks *peaks = NULL;
    require(on->context, vxp_find_peaks(on->context, &volume->placed, options, &peaks));
    const double with_list = bytes_in_use(on);
    vxp_peaks_destroy(peaks);
    const double with_scratch = bytes_in_use(on);
    vxp_context_trim(on->context);
    const double input_bytes = (double)(volume->host.shape[0] * volume->host.strides[0]);
    column->ms = (with_scratch - bytes_in_use(on)) / MIB;
    column->baseline = (input_bytes / 4 + with_list - with_scratch) / MIB;
}

static void report(const backend *on, const input *volume, pattern kind, vxp_order order)
{
    row measured = {.headings_name = "radius", .baseline_name = "room", .unit = "MiB"};
    (void)snprintf(measured.work, sizeof measured.work, "%s %s, %s order", pattern_name(kind),
                   vxp_type_name(volume->host.type), order == VXP_ORDER_VALUE ? "value" : "index");
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.threshold = volume->threshold;
    options.ties = VXP_TIES_LAST;
    options.order = order;
    vxp_context_trim(on->context);
    for (const char *radii = argument("radius", SCRATCH_RADII); *radii != '\0';) {
        options.radius = add_radius_column(&measured, &radii);
        weigh(on, volume, &options, &measured.cells[measured.count - 1]);
    }
    print_row(on, &measured);
}

void bench_scratch(const backend *on)
{
    static const vxp_type types[] = {VXP_F32, VXP_U8};
    if (bytes_in_use(on) < 0) {
        print_remark("scratch memory is skipped: this C library has no mallinfo2");
        return;
    }
    for (pattern kind = SPOTS; kind <= NOISE; kind++) {
        for (int i = 0; i < COUNT_OF(types); i++) {
            if (!is_selected("input", pattern_name(kind)) ||
                !is_selected("type", vxp_type_name(types[i])))
                continue;
            input volume = make_input(on, kind, types[i], standard_shape(types[i]));
            report(on, &volume, kind, VXP_ORDER_VALUE);
            if (kind == NOISE)
                report(on, &volume, kind, VXP_ORDER_INDEX);
            release_input(&volume);
        }
    }
}
