#include "model/api_calls.h"

#include <stdlib.h>

#include "model/element.h"

/* Makes a call unless one has failed, so that a function has one way out, past its releases. */
#define THEN(call) (status = status == VXP_OK ? (call) : status)

static void add_bytes(uint64_t *digest, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *digest = (*digest + ((const uint8_t *)data)[i] + 1) * UINT64_C(0x100000001b3);
}

static vxp_status add_array(vxp_context *context, const vxp_array *array, uint64_t *digest)
{
    const vxp_array packed = new_array(array->type, array->axes, array->shape);
    const vxp_status status = vxp_array_copy(context, array, &packed);
    add_bytes(digest, packed.data, (size_t)element_count(&packed) * vxp_type_size(packed.type));
    free(packed.data);
    return status;
}

/* Ends a search that makes a new list. */
static vxp_status add_peaks(vxp_context *context, vxp_status status, vxp_peaks *peaks,
                            uint64_t *digest)
{
    if (status != VXP_OK)
        return peaks == NULL ? status : BROKEN_PROMISE;
    const int64_t count = vxp_peaks_count(peaks);
    vxp_peak *records = allocate(count, sizeof *records);
    status = vxp_peaks_read(context, peaks, 0, count, records);
    add_bytes(digest, records, (size_t)count * sizeof *records);
    *digest += (uint64_t)vxp_peaks_candidates(peaks);
    free(records);
    vxp_peaks_destroy(peaks);
    return status;
}

static vxp_array transposed(vxp_array array)
{
    const vxp_array given = array;
    for (int axis = 0; axis < given.axes; axis++) {
        array.shape[axis] = given.shape[given.axes - 1 - axis];
        array.strides[axis] = given.strides[given.axes - 1 - axis];
    }
    return array;
}

/* Its last axis runs backwards, so that no back end can use it as it lies. */
static vxp_array reversed(vxp_array array)
{
    if (array.data == NULL)
        return array;
    const int last = array.axes - 1;
    array.data = (char *)array.data + (array.shape[last] - 1) * array.strides[last];
    array.strides[last] *= -1;
    return array;
}

vxp_status run_search(vxp_context *context, const api_job *job, uint64_t *digest)
{
    vxp_status status = VXP_OK;
    vxp_array input = job->input;
    vxp_array copy = {0};
    vxp_peaks *peaks = NULL;
    if (job->memory != VXP_MEMORY_HOST) {
        THEN(vxp_array_allocate(context, &input, job->memory, &copy));
        THEN(vxp_array_copy(context, &input, &copy));
        input = copy;
    }
    THEN(vxp_find_peaks(context, &input, &job->options, &peaks));
    vxp_array_release(&copy);
    return add_peaks(context, status, peaks, digest);
}

vxp_status run_fit(vxp_context *context, const api_job *job, uint64_t *digest)
{
    static const float places[2][3] = {{3, 4, 5}, {9.5F, 2, 20}};
    const vxp_array input = reversed(job->input);
    const vxp_array positions = reversed(vxp_array_2d(places, VXP_F32, 2, 3));
    vxp_peaks *peaks = NULL;
    const vxp_status status = vxp_fit(context, &input, &positions, &job->options, &peaks);
    return add_peaks(context, status, peaks, digest);
}

/* The list is short at first, and has to grow. */
vxp_status run_reuse(vxp_context *context, const api_job *job, uint64_t *digest)
{
    static const uint8_t row[] = {0, 1, 0, 1};
    const vxp_array small = vxp_array_1d(row, VXP_U8, COUNT_OF(row));
    vxp_peaks *peaks = NULL;
    vxp_status status = vxp_find_peaks(context, &small, NULL, &peaks);
    THEN(vxp_find_peaks_into(context, &job->input, &job->options, peaks));
    if (status == VXP_OK)
        return add_peaks(context, status, peaks, digest);
    const bool emptied = vxp_peaks_count(peaks) == 0;
    vxp_peaks_destroy(peaks);
    return emptied ? status : BROKEN_PROMISE;
}

vxp_status search_source(vxp_context *context, const api_job *job, source *from, vxp_peaks **peaks)
{
    vxp_find_options options = job->options;
    *from = (source){.voxels = job->input};
    if (options.mask != NULL)
        from->mask = *options.mask;
    options.mask = NULL;
    vxp_reader reader = reader_of(from);
    reader.parallel = job->large;
    vxp_status status = vxp_context_set_memory_limit(context, job->limit);
    THEN(vxp_find_peaks_streamed(context, &job->input, &options, &reader, peaks));
    (void)vxp_context_set_memory_limit(context, INT64_C(1) << 30);
    return status;
}

vxp_status run_reader(vxp_context *context, const api_job *job, uint64_t *digest)
{
    source from;
    vxp_peaks *peaks = NULL;
    const vxp_status status = search_source(context, job, &from, &peaks);
    return add_peaks(context, status, peaks, digest);
}

/* Visits both halves of the input, and replaces `known` with what they give. */
static vxp_status run_round(vxp_context *context, const api_job *job, const vxp_block_plan *plan,
                            bool collects, vxp_bytes *known)
{
    const vxp_array *whole = &job->input;
    const bool masked = job->options.mask != NULL;
    vxp_status status = VXP_OK;
    vxp_bytes parts[2] = {0};
    for (int half = 0; half < 2; half++) {
        const int64_t shape[] = {whole->shape[0] / 2, whole->shape[1], whole->shape[2]};
        const int64_t origin[] = {half * shape[0], 0, 0};
        vxp_array mask = masked ? *job->options.mask : (vxp_array){0};
        const vxp_block block = cut_block(whole, masked ? &mask : NULL, origin, shape, plan->halo);
        THEN((collects ? vxp_blocks_collect : vxp_blocks_measure)(context, whole, &job->options,
                                                                  known, &block, &parts[half]));
    }
    vxp_bytes_release(known);
    THEN(vxp_blocks_merge(context, whole, &job->options, parts, 2, known));
    vxp_bytes_release(&parts[0]);
    vxp_bytes_release(&parts[1]);
    return status == VXP_OK || known->data == NULL ? status : BROKEN_PROMISE;
}

vxp_status run_steps(vxp_context *context, const api_job *job, uint64_t *digest)
{
    vxp_block_plan plan = {0};
    vxp_bytes known = {0};
    vxp_peaks *peaks = NULL;
    vxp_status status = vxp_blocks_plan(context, &job->input, &job->options, &plan);
    for (int round = 0; round <= plan.rounds; round++)
        THEN(run_round(context, job, &plan, round == plan.rounds, &known));
    THEN(vxp_blocks_select(context, &job->input, &job->options, &known, &peaks));
    vxp_bytes_release(&known);
    return add_peaks(context, status, peaks, digest);
}

vxp_status run_export(vxp_context *context, const api_job *job, uint64_t *digest)
{
    enum {
        COUNT = 50
    };
    const vxp_schema *schema = vxp_peak_schema();
    vxp_peak structs[COUNT] = {0};
    double positions[3][COUNT] = {0};
    const vxp_records on_host = vxp_records_of(structs, schema, VXP_LAYOUT_AOS, COUNT);
    const vxp_array column = transposed(vxp_array_2d(positions, VXP_F64, 3, COUNT));
    vxp_records columns = {0};
    vxp_peaks *peaks = NULL;
    vxp_status status = vxp_find_peaks(context, &job->input, &job->options, &peaks);
    THEN(vxp_records_allocate(context, schema, VXP_LAYOUT_SOA, COUNT, job->memory, &columns));
    THEN(vxp_peaks_export(context, peaks, 0, COUNT, &columns, 0));
    THEN(vxp_records_copy(context, &columns, 0, COUNT - 1, &columns, 1));
    THEN(vxp_records_copy(context, &columns, 0, COUNT, &on_host, 0));
    THEN(vxp_peaks_export(context, peaks, 5, 10, &on_host, 20));
    THEN(vxp_peaks_export_column(context, peaks, 0, VXP_COLUMN_POSITION, &column));
    add_bytes(digest, structs, sizeof structs);
    add_bytes(digest, positions, sizeof positions);
    vxp_records_release(&columns);
    vxp_peaks_destroy(peaks);
    return status;
}

vxp_status run_dense(vxp_context *context, const api_job *job, uint64_t *digest)
{
    vxp_array output = {0};
    vxp_status status = vxp_array_allocate(context, &job->input, job->memory, &output);
    const vxp_array input = reversed(job->input);
    const vxp_array backwards = reversed(output);
    THEN(vxp_local_max3(context, &input, job->options.radius, VXP_UNSET, &backwards));
    THEN(add_array(context, &output, digest));
    vxp_array_release(&output);
    return status;
}

vxp_status run_top(vxp_context *context, const api_job *job, uint64_t *digest)
{
    float values[5] = {0}, positions[5][3] = {{0}};
    const vxp_array input = reversed(job->input);
    const vxp_array into[] = {vxp_array_1d(values, VXP_F32, 5),
                              vxp_array_2d(positions, VXP_F32, 5, 3)};
    vxp_top_options options = VXP_TOP_OPTIONS_INIT;
    options.k = 5;
    options.across = 1;
    const vxp_status status = vxp_top_peaks(context, &input, &options, &into[0], &into[1], NULL);
    add_bytes(digest, values, sizeof values);
    add_bytes(digest, positions, sizeof positions);
    return status;
}

vxp_status run_filter(vxp_context *context, const api_job *job, uint64_t *digest)
{
    vxp_filter_options options = VXP_FILTER_OPTIONS_INIT;
    options.filter = job->options.filter;
    options.sigma = job->options.sigma;
    vxp_array output = {0};
    vxp_status status = vxp_array_allocate(context, &job->input, job->memory, &output);
    THEN(vxp_apply_filter(context, &job->input, &options, &output));
    THEN(vxp_apply_filter(context, &output, &options, &output));
    THEN(add_array(context, &output, digest));
    vxp_array_release(&output);
    return status;
}

/* Operands overlap and lie in several memories, so that they need scratch. */
vxp_status run_operations(vxp_context *context, const api_job *job, uint64_t *digest)
{
    const vxp_array *input = &job->input;
    const vxp_array bytes = new_array(VXP_U8, input->axes, input->shape);
    const vxp_array bytes_backwards = reversed(bytes);
    vxp_array work = {0};
    vxp_status status = vxp_array_allocate(context, input, job->memory, &work);
    const vxp_array backwards = reversed(work);
    THEN(vxp_array_fill(context, 1, &bytes));
    THEN(vxp_array_iota(context, -900, 1, &work));
    THEN(vxp_array_abs(context, &backwards, &work));
    THEN(vxp_array_add(context, input, &backwards, &work));
    THEN(vxp_array_multiply(context, &backwards, &backwards, &work));
    THEN(vxp_array_subtract(context, &work, input, &work));
    THEN(vxp_array_scale(context, &work, 1e-4F, -1, &work));
    THEN(vxp_array_maximum(context, &work, input, &backwards));
    THEN(vxp_array_minimum(context, &work, &backwards, &work));
    THEN(vxp_array_clamp(context, &work, 2, 200, &work));
    THEN(vxp_array_copy(context, &work, &backwards));
    THEN(vxp_array_convert(context, &work, &bytes_backwards));
    add_bytes(digest, bytes.data, (size_t)element_count(&bytes));
    vxp_array_release(&work);
    free(bytes.data);
    return status;
}

vxp_status run_sampling(vxp_context *context, const api_job *job, uint64_t *digest)
{
    static const float places[2][3] = {{1.5F, 2.25F, 3}, {-1, 7.75F, 70}};
    struct {
        float values[2][2], patches[2][2 * 27], tile[27];
    } out = {0};
    const vxp_array input = reversed(job->input);
    const vxp_array positions = vxp_array_2d(places, VXP_F32, 2, 3);
    const vxp_array tile = vxp_array_3d(out.tile, VXP_F32, 3, 3, 3);
    vxp_array values[2];
    vxp_array patches[2];
    for (int i = 0; i < 2; i++) {
        values[i] = vxp_array_1d(out.values[i], VXP_F32, 2);
        patches[i] = vxp_array_nd(out.patches[i], VXP_F32, 4, (const int64_t[]){2, 3, 3, 3});
    }
    const vxp_edge edge = VXP_EDGE_MIRROR;
    vxp_texture *texture = NULL;
    vxp_status status = vxp_texture_create(context, &input, edge, 0, &texture);
    if (status != VXP_OK && texture != NULL)
        return BROKEN_PROMISE;
    THEN(vxp_texture_sample(context, texture, &positions, VXP_LINEAR, &values[0]));
    THEN(vxp_texture_extract(context, texture, &positions, VXP_NEAREST, &patches[0]));
    vxp_texture_destroy(texture);
    vxp_context_trim(context);
    THEN(vxp_array_sample(context, &input, edge, 0, &positions, VXP_NEAREST, &values[1]));
    THEN(vxp_array_extract(context, &input, edge, 0, &positions, VXP_LINEAR, &patches[1]));
    THEN(vxp_array_copy_tile(context, &input, edge, 0, vxp_int3_all(-1), &tile));
    add_bytes(digest, &out, sizeof out);
    return status;
}
