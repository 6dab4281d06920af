/* Streams and memory that come from the caller's own CUDA code. */
#include "harness/harness.h"

#ifdef HAVE_CUDA

#include <stdlib.h>
#include <string.h>

#include "model/patterns.h"
#include "model/placement.h"
#include "model/reference.h"
#include "suites/producer.h"

#define ASSERT_CUDA(call) ck_assert_pstr_eq(call, NULL)

static const vxp_find_options defaults = VXP_FIND_OPTIONS_INIT;
static const vxp_int3 shape = {6, 30, 50};

/* The input holds other noise until the producer is done, so a search that does not wait is wrong.
 */
static void search_behind_producer(vxp_context *context, void *stream)
{
    const vxp_array early = new_noise(1, VXP_F32, shape);
    const vxp_array late = new_noise(2, VXP_F32, shape);
    placement input = place("input", &early, packed_layout(&early, VXP_MEMORY_DEVICE));
    placement source = place("source", &late, packed_layout(&late, VXP_MEMORY_DEVICE));
    result expected = reference_find(&late, &defaults);

    /* Loading kernels and allocating both wait for the whole GPU, which would hide a fault. */
    vxp_peaks *peaks = NULL;
    ASSERT_OK(context, vxp_find_peaks(context, &source.view, NULL, &peaks));
    ASSERT_OK(context, vxp_find_peaks_into(context, &input.view, NULL, peaks));

    ASSERT_CUDA(
        produce_slowly(stream, source.view.data, (size_t)input.where.size, input.view.data));
    ASSERT_OK(context, vxp_find_peaks_into(context, &input.view, NULL, peaks));
    result found = read_result(context, peaks);
    expect_same_result(vxp_peaks_backend(peaks), &found, &expected);

    vxp_peaks_destroy(peaks);
    release_result(&found);
    release_result(&expected);
    release_placement(&input);
    release_placement(&source);
    free(early.data);
    free(late.data);
}

static void search_on_callers_stream(vxp_context *context)
{
    void *stream = NULL;
    ASSERT_CUDA(create_stream(&stream));
    ASSERT_OK(context, vxp_context_set_stream(context, 0, stream));
    search_behind_producer(context, stream);
    ASSERT_OK(context, vxp_context_set_stream(context, 0, NULL));
    ASSERT_CUDA(destroy_stream(stream));
}

static void callers_stream_orders_the_search(void)
{
    search_on_callers_stream(test_context());
    search_on_callers_stream(cpu_context());
}

static void own_stream_waits_for_the_default_stream(void)
{
    search_behind_producer(test_context(), NULL);
}

static void managed_memory_is_host_or_device(void)
{
    const vxp_array packed = new_noise(1, VXP_U16, shape);
    const size_t size = (size_t)packed_layout(&packed, VXP_MEMORY_HOST).size;
    result expected = reference_find(&packed, &defaults);
    vxp_array managed = packed;
    ASSERT_CUDA(allocate_managed(size, &managed.data));
    memcpy(managed.data, packed.data, size);
    expect_search(test_context(), &managed, NULL, &expected);
    managed.memory = VXP_MEMORY_DEVICE;
    expect_search(test_context(), &managed, NULL, &expected);
    expect_search(cpu_context(), &managed, NULL, &expected);
    ASSERT_CUDA(free_managed(managed.data));
    release_result(&expected);
    free(packed.data);
}

const test stream_suite[] = {
    TEST(callers_stream_orders_the_search, ON_CUDA),
    TEST(own_stream_waits_for_the_default_stream, ON_CUDA),
    TEST(managed_memory_is_host_or_device, ON_CUDA),
    END_OF_SUITE,
};

#else

static void all(void)
{
    skip_test("built without CUDA");
}

const test stream_suite[] = {TEST(all, ON_CUDA), END_OF_SUITE};

#endif
