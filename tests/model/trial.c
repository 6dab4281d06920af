#include "model/trial.h"

#include <stdlib.h>
#include <string.h>

#include "model/element.h"
#include "model/reference.h"

static void draw_threads(generator *random, vxp_context *context)
{
    static const int counts[] = {0, 0, 1, 2, 3, 5, 16};
    const int threads = DRAW_FROM(random, counts);
    describe_case("; threads %d", threads);
    ASSERT_OK(context, vxp_context_set_threads(context, threads));
}

/* Searches into *list, which is left from an earlier case, or makes a new one. */
static bool search(generator *random, vxp_context *context, const search_case *drawn,
                   vxp_peaks **list)
{
    const vxp_array *input = &drawn->placed_input.view;
    draw_threads(random, context);
    if (draw_chance(random, 70) && *list != NULL)
        return EXPECT_OK(context,
                         vxp_find_peaks_into(context, input, &drawn->placed_options, *list));
    vxp_peaks_destroy(*list);
    return EXPECT_OK(context, vxp_find_peaks(context, input, &drawn->placed_options, list));
}

static void compare_with_cpu(generator *random, const search_case *drawn, const result *on_gpu,
                             vxp_peaks **list)
{
    /* Now and then the GPU's list is reused, and so passes between the back ends. */
    vxp_peaks *own = NULL;
    vxp_peaks **used = draw_chance(random, 20) ? list : &own;
    if (search(random, cpu_context(), drawn, used)) {
        result on_cpu = read_result(cpu_context(), *used);
        expect_identical("the CPU against CUDA", &on_cpu, on_gpu);
        release_result(&on_cpu);
    }
    vxp_peaks_destroy(own);
}

static void try_list(generator *random, const search_case *drawn, vxp_peaks **list)
{
    if (!search(random, test_context(), drawn, list))
        return;
    result found = read_result(test_context(), *list);
    if (expect_reference(vxp_peaks_backend(*list), &found, &drawn->input, &drawn->options) &&
        on_cuda())
        compare_with_cpu(random, drawn, &found, list);
    release_result(&found);
}

static void try_dense(generator *random, vxp_context *context, const search_case *drawn)
{
    result expected = reference_find(&drawn->input, &drawn->options);
    const vxp_array dense = reference_dense(&drawn->input, &expected);
    release_result(&expected);
    const vxp_array stale = new_array(dense.type, dense.axes, dense.shape);
    memset(stale.data, 0xa5, (size_t)element_count(&stale) * vxp_type_size(stale.type));
    const char *name = context == test_context() ? "output" : "the CPU's output";
    placement output = place(name, &stale, draw_layout(random, &stale, AS_OUTPUT));
    draw_threads(random, context);
    if (EXPECT_OK(context, vxp_local_max3(context, &drawn->placed_input.view, drawn->options.radius,
                                          drawn->options.threshold, &output.view)))
        expect_contents(name, &output, &dense);
    release_placement(&output);
    free(stale.data);
    free(dense.data);
}

void try_random_cases(int64_t count, recipe wanted)
{
    vxp_peaks *list = NULL;
    for (cases run = random_cases(count); next_case(&run);) {
        search_case drawn;
        draw_search_case(&run.random, &wanted, &drawn);
        if (wanted.dense)
            try_dense(&run.random, test_context(), &drawn);
        else
            try_list(&run.random, &drawn, &list);
        if (wanted.dense && on_cuda())
            try_dense(&run.random, cpu_context(), &drawn);

        expect_unchanged("input", &drawn.placed_input);
        if (drawn.options.mask != NULL)
            expect_unchanged("mask", &drawn.placed_mask);
        if (drawn.options.footprint != NULL)
            expect_unchanged("footprint", &drawn.placed_footprint);
        if (draw_chance(&run.random, 3))
            vxp_context_trim(test_context());
        release_search_case(&drawn);
    }
    vxp_peaks_destroy(list);
}

bool try_search(vxp_context *context, const vxp_array *packed, vxp_memory memory,
                const vxp_find_options *options)
{
    placement input = place("input", packed, packed_layout(packed, memory));
    vxp_peaks *peaks = NULL;
    bool same = EXPECT_OK(context, vxp_find_peaks(context, &input.view, options, &peaks));
    if (same) {
        result found = read_result(context, peaks);
        same = expect_reference(vxp_peaks_backend(peaks), &found, packed, options);
        release_result(&found);
    }
    vxp_peaks_destroy(peaks);
    release_placement(&input);
    return same;
}

bool expect_working(vxp_context *context)
{
    static const int16_t row[] = {1, 8, 2, 2, 9, 1};
    const vxp_array input = vxp_array_1d(row, VXP_I16, COUNT_OF(row));
    vxp_peak peaks[] = {{.index = 4, .voxel.x = 4, .position.x = 4, .value = 9},
                        {.index = 1, .voxel.x = 1, .position.x = 1, .value = 8}};
    double threshold = 1;
    const result expected = {.peaks = peaks, .count = 2, .thresholds = &threshold, .items = 1};
    return expect_search(context, &input, NULL, &expected);
}
