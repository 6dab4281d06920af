/* A uint8 volume of more than 2^32 voxels, blank but for a few boxes of noise. The boxes are out of
 * each other's reach, so the reference can take them one by one. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/system.h"
#include "model/element.h"
#include "model/patterns.h"
#include "model/reference.h"

/* Index 2^32 falls in plane 1023. */
static const vxp_int3 shape = {1060, 2047, 2051};
#define VOXELS (shape.z * shape.y * shape.x)

/* A sparse volume has all but the last box. The volume's last voxel is in one of them, so that the
 * background has no peak even when it is above the threshold. */
static const struct box {
    vxp_int3 corner, sides;
} boxes[] = {
    {{0, 0, 0}, {3, 4, 5}},           {{510, 1000, 1000}, {4, 30, 30}},
    {{1021, 0, 0}, {5, 20, 2051}},    {{1050, 77, 1900}, {1, 1, 1}},
    {{1057, 2040, 2040}, {3, 7, 11}}, {{1015, 600, 700}, {24, 300, 400}},
};

typedef struct volume {
    vxp_array array;
    int box_count;
} volume;

static vxp_array box_noise(int number)
{
    const vxp_array noise = new_noise((uint64_t)number, VXP_U8, boxes[number].sides);
    set_element(&noise, element_count(&noise) - 1, UINT8_MAX);
    return noise;
}

static void fill_on_gpu(const vxp_array *array, uint8_t byte)
{
    vxp_context *context = test_context();
    const vxp_array on_host = vxp_array_1d(&byte, VXP_U8, 1);
    vxp_array on_gpu;
    ASSERT_OK(context, vxp_array_allocate(context, &on_host, VXP_MEMORY_DEVICE, &on_gpu));
    ASSERT_OK(context, vxp_array_copy(context, &on_host, &on_gpu));
    vxp_array everywhere = *array;
    everywhere.data = on_gpu.data;
    memset(everywhere.strides, 0, sizeof everywhere.strides);
    ASSERT_OK(context, vxp_array_copy(context, &everywhere, array));
    vxp_array_release(&on_gpu);
}

/* On the host, pages that are never written take no memory. */
static vxp_array new_huge_array(uint8_t byte)
{
    if (strcmp(setting("VOXPEAK_TEST_HUGE", ""), "0") == 0)
        skip_test("VOXPEAK_TEST_HUGE is 0");
    vxp_array array = vxp_array_3d(NULL, VXP_U8, shape.z, shape.y, shape.x);
    if (on_cuda()) {
        const vxp_status status =
            vxp_array_allocate(test_context(), &array, VXP_MEMORY_DEVICE, &array);
        if (status == VXP_ERROR_MEMORY)
            skip_test("the GPU has no room for the volume");
        ASSERT_OK(test_context(), status);
        fill_on_gpu(&array, byte);
        return array;
    }
    array.data = map_zeros((size_t)VOXELS);
    if (array.data == NULL)
        skip_test("there is no room to map the volume");
    if (byte != 0)
        memset(array.data, byte, (size_t)VOXELS);
    return array;
}

static void release_huge_array(vxp_array *array)
{
    if (array->owner == NULL)
        unmap_zeros(array->data, (size_t)VOXELS);
    vxp_array_release(array);
}

static volume new_volume(bool crowded)
{
    const volume made = {new_huge_array(0), COUNT_OF(boxes) - !crowded};
    for (int i = 0; i < made.box_count; i++) {
        const vxp_array noise = box_noise(i);
        vxp_array part = made.array;
        part.data = (char *)part.data + index_at(shape, boxes[i].corner);
        memcpy(part.shape, noise.shape, sizeof part.shape);
        ASSERT_OK(test_context(), vxp_array_copy(test_context(), &noise, &part));
        free(noise.data);
    }
    return made;
}

static int by_index(const void *first, const void *second)
{
    return ((const vxp_peak *)first)->index < ((const vxp_peak *)second)->index ? -1 : 1;
}

static int by_value(const void *first, const void *second)
{
    const double lead = ((const vxp_peak *)first)->value - ((const vxp_peak *)second)->value;
    return lead == 0 ? by_index(first, second) : lead > 0 ? -1 : 1;
}

static void append_box_peaks(int number, const vxp_find_options *options, result *all)
{
    const vxp_array noise = box_noise(number);
    const vxp_int3 corner = boxes[number].corner;
    result found = reference_find(&noise, options);
    for (int64_t i = 0; i < found.count; i++) {
        vxp_peak peak = found.peaks[i];
        peak.voxel =
            vxp_int3_of(peak.voxel.z + corner.z, peak.voxel.y + corner.y, peak.voxel.x + corner.x);
        peak.position =
            vxp_double3_of((double)peak.voxel.z, (double)peak.voxel.y, (double)peak.voxel.x);
        peak.index = index_at(shape, peak.voxel);
        all->peaks[all->count++] = peak;
    }
    release_result(&found);
    free(noise.data);
}

static result expected_peaks(const volume *searched, vxp_find_options options)
{
    int64_t room = 0;
    for (int i = 0; i < searched->box_count; i++)
        room += boxes[i].sides.z * boxes[i].sides.y * boxes[i].sides.x;
    result all = {.peaks = allocate(room, sizeof(vxp_peak)),
                  .thresholds = allocate(1, sizeof(double)),
                  .items = 1};
    all.thresholds[0] = options.threshold == VXP_UNSET ? 0 : options.threshold;
    options.threshold = all.thresholds[0] > 0 ? all.thresholds[0] : 0;
    for (int i = 0; i < searched->box_count; i++)
        append_box_peaks(i, &options, &all);
    qsort(all.peaks, (size_t)all.count, sizeof *all.peaks,
          options.order == VXP_ORDER_VALUE ? by_value : by_index);
    return all;
}

static vxp_find_options options_of(int64_t radius, double threshold, vxp_order order)
{
    begin_case();
    describe_case("radius %" PRId64 ", threshold %g, order %d", radius, threshold, order);
    vxp_find_options options = VXP_FIND_OPTIONS_INIT;
    options.ties = VXP_TIES_LAST;
    options.radius = vxp_int3_all(radius);
    options.threshold = threshold;
    options.order = order;
    return options;
}

static void try_list(const volume *searched, vxp_find_options options)
{
    result expected = expected_peaks(searched, options);
    expect_search(test_context(), &searched->array, &options, &expected);
    release_result(&expected);
}

/* Fetches a plane at a time, clears the peaks that are right, and so must be left with zeros. */
static void expect_dense(const vxp_array *output, const result *expected)
{
    const vxp_array fetched = new_array(VXP_U8, 2, output->shape + 1);
    const int64_t size = element_count(&fetched);
    uint8_t *bytes = fetched.data;
    vxp_array plane = fetched;
    plane.memory = output->memory;
    const vxp_peak *peak = expected->peaks;
    for (int64_t z = 0; z < shape.z; z++) {
        plane.data = (char *)output->data + z * size;
        ASSERT_OK(test_context(), vxp_array_copy(test_context(), &plane, &fetched));
        for (; peak < expected->peaks + expected->count && peak->voxel.z == z; peak++)
            bytes[peak->index - z * size] ^= (uint8_t)peak->value;
        if (bytes[0] != 0 || memcmp(bytes, bytes + 1, (size_t)size - 1) != 0) {
            report_failure("plane %" PRId64 " of the output is the first that is wrong", z);
            break;
        }
    }
    free(fetched.data);
}

static void try_dense(const volume *searched, vxp_find_options options)
{
    vxp_context *context = test_context();
    vxp_array output = new_huge_array(0xa5);
    result expected = expected_peaks(searched, options);
    if (EXPECT_OK(context, vxp_local_max3(context, &searched->array, options.radius,
                                          options.threshold, &output)))
        expect_dense(&output, &expected);
    release_result(&expected);
    release_huge_array(&output);
}

static void sparse_lists(void)
{
    volume searched = new_volume(false);
    try_list(&searched, options_of(1, 250, VXP_ORDER_INDEX));
    try_list(&searched, options_of(12, VXP_UNSET, VXP_ORDER_VALUE));
    release_huge_array(&searched.array);
}

static void long_list(void)
{
    volume searched = new_volume(true);
    try_list(&searched, options_of(1, 0, VXP_ORDER_VALUE));
    release_huge_array(&searched.array);
}

static void every_voxel_above_threshold(void)
{
    volume searched = new_volume(true);
    try_list(&searched, options_of(1, -1, VXP_ORDER_INDEX));
    try_list(&searched, options_of(3, -1, VXP_ORDER_INDEX));
    try_list(&searched, options_of(12, -1, VXP_ORDER_VALUE));
    release_huge_array(&searched.array);
}

static void dense(void)
{
    if (!on_cuda() && strcmp(setting("VOXPEAK_TEST_HUGE", ""), "1") != 0)
        skip_test("needs 5 GB of memory: set VOXPEAK_TEST_HUGE=1");
    volume searched = new_volume(true);
    try_dense(&searched, options_of(1, 0, VXP_ORDER_INDEX));
    try_dense(&searched, options_of(12, 100, VXP_ORDER_INDEX));
    release_huge_array(&searched.array);
}

const test huge_suite[] = {
    TEST(sparse_lists, ON_ALL),
    TEST(long_list, ON_ALL),
    TEST(every_voxel_above_threshold, ON_BACKENDS),
    TEST(dense, ON_BACKENDS),
    END_OF_SUITE,
};
