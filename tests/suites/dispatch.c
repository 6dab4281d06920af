/* Where "auto" runs work on host memory, and that a GPU's troubles never show. On the CPU's target
 * the GPU is a mock. */
#include <stdlib.h>
#include <string.h>

#include "harness/modules.h"
#include "model/element.h"
#include "model/gpu_faults.h"
#include "model/patterns.h"
#include "model/pieces.h"
#include "model/trial.h"

/* With one thread, so that the choices are the same on every machine. */
static vxp_context *new_auto(bool started)
{
    vxp_context *context = NULL;
    ASSERT_OK(NULL, vxp_context_create("auto", &context));
    ASSERT_OK(context, vxp_context_set_threads(context, 1));
    vxp_array byte = vxp_array_1d(NULL, VXP_U8, 1);
    if (started)
        ASSERT_OK(context, vxp_array_allocate(context, &byte, VXP_MEMORY_DEVICE, &byte));
    vxp_array_release(&byte);
    return context;
}

/* On the volume below, that is worth an upload but not the start of CUDA. */
static vxp_find_options filtering(void)
{
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.filter = VXP_FILTER_LOG;
    options.sigma = vxp_double3_all(1.5);
    options.snr = 1;
    options.border = vxp_int3_all(2);
    options.refine = VXP_REFINE_PARABOLA;
    return options;
}

static vxp_array new_volume(void)
{
    return new_noise(1, VXP_U16, vxp_int3_of(40, 48, 64));
}

/* Each way to call makes a list with `filtering`, or the response. */
typedef vxp_peaks *way(vxp_context *context, const vxp_array *input, const vxp_array *response);

static vxp_peaks *at_once(vxp_context *context, const vxp_array *input, const vxp_array *response)
{
    (void)response;
    const vxp_find_options options = filtering();
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, input, &options, &peaks));
    return peaks;
}

static vxp_peaks *streamed(vxp_context *context, const vxp_array *input, const vxp_array *response)
{
    (void)response;
    const vxp_find_options options = filtering();
    source from = {.voxels = *input};
    const vxp_reader reader = reader_of(&from);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks_streamed(context, input, &options, &reader, &peaks));
    return peaks;
}

static vxp_peaks *in_steps(vxp_context *context, const vxp_array *input, const vxp_array *response)
{
    (void)response;
    const vxp_find_options options = filtering();
    const int64_t zeros[VXP_MAX_AXES] = {0};
    const vxp_block block = cut_block(input, NULL, zeros, input->shape, zeros);
    vxp_bytes statistics = {0};
    vxp_bytes candidates = {0};
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_blocks_measure(context, input, &options, NULL, &block, &statistics));
    ASSERT_OK(context,
              vxp_blocks_collect(context, input, &options, &statistics, &block, &candidates));
    ASSERT_OK(context, vxp_blocks_select(context, input, &options, &candidates, &peaks));
    vxp_bytes_release(&statistics);
    vxp_bytes_release(&candidates);
    return peaks;
}

static vxp_peaks *filtered(vxp_context *context, const vxp_array *input, const vxp_array *response)
{
    vxp_filter_options options = VXP_FILTER_OPTIONS_INIT;
    options.filter = filtering().filter;
    options.sigma = filtering().sigma;
    ASSERT_OK(context, vxp_apply_filter(context, input, &options, response));
    return NULL;
}

static way *const ways[] = {at_once, streamed, in_steps, filtered};

/* Returns whether a GPU made the list. */
static bool expect_as_on_cpu(vxp_context *context, way *call, const vxp_array *input)
{
    const vxp_array responses[] = {new_array(VXP_F32, 3, input->shape),
                                   new_array(VXP_F32, 3, input->shape)};
    vxp_peaks *lists[] = {call(context, input, &responses[0]),
                          call(cpu_context(), input, &responses[1])};
    const bool on_gpu = strcmp(vxp_peaks_backend(lists[0]), "cuda:0") == 0;
    ck_assert_str_eq(vxp_context_error(context), "");
    if (lists[0] == NULL) {
        const size_t size = (size_t)element_count(input) * sizeof(float);
        ck_assert(memcmp(responses[0].data, responses[1].data, size) == 0);
    } else {
        result found = read_result(cpu_context(), lists[0]);
        result expected = read_result(cpu_context(), lists[1]);
        ck_assert(expected.count > 0 && expect_identical("auto", &found, &expected));
        release_result(&found);
        release_result(&expected);
    }
    for (int i = 0; i < 2; i++) {
        vxp_peaks_destroy(lists[i]);
        free(responses[i].data);
    }
    return on_gpu;
}

static void a_started_gpu_gets_filters_but_not_small_or_plain_searches(void)
{
    const mock_state *mock = on_cuda() ? NULL : use_mock();
    vxp_context *context = new_auto(true);
    const vxp_array input = new_volume();
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const int64_t before = mock != NULL ? mock->steps : 0;
        const bool on_gpu = expect_as_on_cpu(context, ways[i], &input);
        ck_assert(on_gpu == (ways[i] == at_once || ways[i] == streamed));
        ck_assert(mock == NULL || mock->steps > before);
    }
    const vxp_array corner = vxp_array_3d(input.data, input.type, 12, 12, 12);
    ck_assert(!expect_as_on_cpu(context, at_once, &corner));
    vxp_find_options plain = VXP_FIND_OPTIONS_INIT;
    plain.threshold = UINT16_MAX - 100;
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &input, &plain, &peaks));
    ck_assert_str_eq(vxp_peaks_backend(peaks), "cpu");
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    free(input.data);
}

static void the_list_is_in_host_memory(void)
{
    const mock_state *mock = use_mock();
    vxp_context *context = new_auto(true);
    const vxp_array input = new_volume();
    vxp_peaks *peaks = at_once(context, &input, NULL);
    ck_assert(strcmp(vxp_peaks_backend(peaks), "cuda:0") == 0 && mock->allocations > 0);
    vxp_context_trim(context);
    ck_assert_int_eq(mock->allocations, 0);
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    free(input.data);
}

static int stop(void *user)
{
    (void)user;
    return 1;
}

/* Lets `auto` choose for a cube of this side, and cancels before any of it is read. */
static void offer(vxp_context *context, int64_t side, vxp_filter filter)
{
    vxp_find_options options =
        filter != VXP_FILTER_NONE ? filtering() : (vxp_find_options)VXP_FIND_OPTIONS_INIT;
    options.snr = 6;
    source from = {.failing_read = 1};
    const vxp_reader reader = reader_of(&from);
    const vxp_array whole = vxp_array_3d(NULL, VXP_F32, side, side, side);
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_context_set_cancel(context, stop, NULL));
    EXPECT_ERROR(context, vxp_find_peaks_streamed(context, &whole, &options, &reader, &peaks),
                 VXP_ERROR_CANCELLED, "cancelled");
}

static void cuda_starts_once_it_pays(void)
{
    const mock_state *mock = use_mock();
    vxp_context *context = new_auto(false);
    offer(context, 4096, VXP_FILTER_NONE);
    int calls = 0;
    for (; mock->opens == 0 && calls < 1000; calls++)
        offer(context, 128, VXP_FILTER_LOG);
    ck_assert_msg(calls > 5 && calls < 1000, "after %d calls", calls);
    vxp_context_destroy(context);
    context = new_auto(false);
    offer(context, 1024, VXP_FILTER_LOG);
    ck_assert_int_eq(mock->opens, 2);
    vxp_context_destroy(context);
}

/* The tests with a real GPU count on the second half. */
static void only_what_looks_like_noise_starts_cuda_without_a_filter(void)
{
    const mock_state *mock = use_mock();
    vxp_context *context = new_auto(false);
    vxp_array flat = offloaded_input();
    flat.data = allocate(flat.shape[0], 1);
    result found = search_for_result(context, &flat, offloaded_options());
    ck_assert(found.count == 0 && mock->opens == 0);
    vxp_context_destroy(context);
    context = new_auto(false);
    expect_search_on(context, "cuda:0");
    vxp_context_destroy(context);
    release_result(&found);
    free(flat.data);
}

static void a_gpu_that_does_not_start_is_tried_once(void)
{
    mock_state *mock = use_mock();
    mock->failure = VXP_ERROR_UNAVAILABLE;
    vxp_context *context = new_auto(false);
    offer(context, 1024, VXP_FILTER_LOG);
    offer(context, 1024, VXP_FILTER_LOG);
    ck_assert_int_eq(mock->opens, 1);
    vxp_context_destroy(context);
}

static void the_cpu_takes_over_at_any_step(void)
{
    mock_state *mock = use_mock();
    const vxp_array input = new_noise(1, VXP_U16, vxp_int3_of(24, 32, 64));
    for (int i = 0; i < 2 * COUNT_OF(ways); i++) {
        const vxp_status failure = i % 2 ? VXP_ERROR_MEMORY : VXP_ERROR_DEVICE;
        bool has_failed = true;
        for (int64_t steps = 0; has_failed; steps++) {
            *mock = (mock_state){0};
            vxp_context *context = new_auto(true);
            *mock = (mock_state){.failure = failure, .steps_left = steps};
            const bool on_gpu = expect_as_on_cpu(context, ways[i / 2], &input);
            has_failed = mock->steps_left < 0;
            ck_assert(has_failed ? !on_gpu && mock->allocations == 0 : steps > 0);
            /* Only a shortage of memory can pass. */
            mock->failure = VXP_OK;
            if (steps == 0)
                ck_assert(expect_as_on_cpu(context, at_once, &input) == (i % 2));
            vxp_context_destroy(context);
        }
    }
    free(input.data);
}

static void a_filter_in_place_stays_on_the_cpu(void)
{
    mock_state *mock = use_mock();
    vxp_context *context = new_auto(true);
    const vxp_array input = new_noise(1, VXP_F32, vxp_int3_of(40, 48, 64));
    mock->steps = 0;
    (void)filtered(context, &input, &input);
    ck_assert_int_eq(mock->steps, 0);
    vxp_context_destroy(context);
    free(input.data);
}

typedef struct inheritance {
    vxp_context *context;
    const vxp_array *input;
    const vxp_peaks *peaks;
} inheritance;

static void use_inheritance(void *argument)
{
    const inheritance *left = argument;
    vxp_peak first;
    ASSERT_OK(left->context, vxp_peaks_read(left->context, left->peaks, 0, 1, &first));
    vxp_peaks *peaks = at_once(left->context, left->input, NULL);
    ck_assert_int_eq(vxp_peaks_count(peaks), vxp_peaks_count(left->peaks));
    ck_assert_str_eq(vxp_peaks_backend(peaks), "cpu");
    vxp_context *named = NULL;
    EXPECT_ERROR(NULL, vxp_context_create("cuda", &named), VXP_ERROR_UNAVAILABLE, "fork");
}

static void a_forked_child_uses_the_cpu(void)
{
    if (!on_cuda())
        (void)use_mock();
    vxp_context *context = new_auto(true);
    const vxp_array input = new_volume();
    vxp_peaks *peaks = at_once(context, &input, NULL);
    inheritance left = {context, &input, peaks};
    ck_assert(child_succeeded(start_child(use_inheritance, &left)));
    ck_assert(expect_as_on_cpu(context, at_once, &input));
    vxp_peaks_destroy(peaks);
    vxp_context_destroy(context);
    free(input.data);
}

/* Large enough to pass through the pinned buffers both ways, and to end within one. */
static void a_large_response_comes_back_whole(void)
{
    const mock_state *mock = on_cuda() ? NULL : use_mock();
    vxp_context *context = NULL;
    /* By name, since a response does not say where it was made. */
    ASSERT_OK(NULL, vxp_context_create("cuda", &context));
    ASSERT_OK(context, vxp_context_set_threads(context, 2));
    const vxp_array input = new_noise(1, VXP_I32, vxp_int3_of(67, 251, 257));
    (void)expect_as_on_cpu(context, filtered, &input);
    ck_assert(mock == NULL || mock->allocations > 0);
    vxp_context_destroy(context);
    free(input.data);
}

/* Without fused multiply-adds in hardware, the portable filters are slow. */
const test dispatch_suite[] = {
    TEST(a_started_gpu_gets_filters_but_not_small_or_plain_searches, ON_BACKENDS),
    TEST(the_list_is_in_host_memory, ON_PORTABLE),
    TEST(cuda_starts_once_it_pays, ON_PORTABLE),
    TEST(only_what_looks_like_noise_starts_cuda_without_a_filter, ON_PORTABLE),
    TEST(a_gpu_that_does_not_start_is_tried_once, ON_PORTABLE),
    TEST(the_cpu_takes_over_at_any_step, ON_AVX2),
    TEST(a_filter_in_place_stays_on_the_cpu, ON_PORTABLE),
    TEST(a_forked_child_uses_the_cpu, ON_BACKENDS),
    TEST(a_large_response_comes_back_whole, ON_AVX2 | ON_CUDA),
    END_OF_SUITE,
};
