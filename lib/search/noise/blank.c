#include "search/noise/blank.h"

#include "runtime/move.h"
#include "search/statistics.h"

bool vxp_looks_for_padding(const vxp_request *request)
{
    return request->options.blank == VXP_BLANK_AUTO && vxp_has_snr(request);
}

bool vxp_may_have_blanks(const vxp_request *request)
{
    return request->options.blank == VXP_BLANK_VALUE || vxp_looks_for_padding(request);
}

/* An edge that cuts the array in two then has at least 16 voxels in the sample. */
static int64_t survey_step(vxp_int3 shape)
{
    const int64_t voxels = vxp_voxel_count(shape);
    const int64_t section = voxels / vxp_max(shape.z, vxp_max(shape.y, shape.x));
    return vxp_coprime_step(vxp_min(section, (int64_t)sqrt((double)voxels)) / 16, voxels);
}

/* A whole row of zeros is met, and so is nearly any patch that holds four voxels of the sample.
 * From this step on, the sample itself touches little of the memory. */
#define SPARSE_STEP 256

static int screening_period(vxp_int3 shape, int64_t step)
{
    const int64_t runs = vxp_divide_up(shape.x, VXP_SCREENED_RUN);
    return step < SPARSE_STEP ? (int)vxp_max(vxp_min(step / 2, runs), 1) : 0;
}

static vxp_status reserve_per_item(const vxp_plan *plan, size_t size, void **data)
{
    return vxp_reserve_scratch(plan->context->cpu, VXP_SCRATCH_BLANKS, plan->inputs.image.items,
                               size, data);
}

/* For a whole array, the evidence is NULL if no item has any. */
static vxp_status survey(vxp_plan *plan, bool is_whole, const vxp_padding **evidence)
{
    const vxp_int3 whole = plan->request->shape;
    const vxp_int3 origin = vxp_squeeze(plan->inputs.place.origin, whole, 0);
    const vxp_box core = vxp_squeeze_box(vxp_region_box(&plan->core), whole);
    const int64_t step = survey_step(whole);
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(IMAGE)));
    const vxp_padding_survey job = {
        .image = plan->inputs.image,
        .type = plan->request->input.type,
        .core = {{core.first.z - origin.z, core.first.y - origin.y, core.first.x - origin.x},
                 {core.last.z - origin.z, core.last.y - origin.y, core.last.x - origin.x}},
        .origin = origin,
        .whole = vxp_squeeze(whole, whole, 1),
        .step = step,
        .period = screening_period(vxp_squeeze(whole, whole, 1), step),
        .is_whole = is_whole};
    void *sums = NULL;
    VXP_TRY(reserve_per_item(plan, sizeof **evidence, &sums));
    vxp_engine *engine = plan->worker->engine;
    bool has_sums = false;
    VXP_TRY(engine->backend->survey_padding(engine, &job, sums, &has_sums));
    *evidence = has_sums ? sums : NULL;
    return VXP_OK;
}

vxp_status vxp_survey_padding(vxp_plan *plan, const vxp_padding **evidence)
{
    return survey(plan, false, evidence);
}

bool vxp_is_padded(const vxp_padding *evidence)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it supposes room with no memory */
    if (evidence->counts[VXP_EVIDENCE_SCREENED] == 0)
        return false;
    double counts[VXP_EVIDENCE_COUNT];
    for (int kind = 0; kind < VXP_EVIDENCE_COUNT; kind++)
        counts[kind] = (double)evidence->counts[kind];
    const double data = counts[VXP_EVIDENCE_DATA];
    const double rim = counts[VXP_EVIDENCE_RIM];
    /* A photon counter has zeros all over, and a dead pixel in a corner is no patch. */
    if (counts[VXP_EVIDENCE_PATCH] < 4 || rim == 0 || 1000 * counts[VXP_EVIDENCE_STRAY] > data)
        return false;
    /* Discs pass this from a radius of 18 on. */
    const bool is_field = data >= 10 * counts[VXP_EVIDENCE_RIM_PLANAR];
    const bool is_drawing = 4 * counts[VXP_EVIDENCE_RIM_UNEVEN] < rim;
    /* A camera's offset may be dim beside the sample, but it is a step all the same. */
    const bool is_sheer = 2 * counts[VXP_EVIDENCE_RIM_SHEER] >= rim;
    const bool is_dim = counts[VXP_EVIDENCE_RIM_SIZE] / rim + 2 * VXP_OCTAVE <
                        counts[VXP_EVIDENCE_DATA_SIZE] / data;
    return is_field && !is_drawing && (is_sheer || !is_dim);
}

vxp_status vxp_find_padding(vxp_plan *plan)
{
    if (vxp_plan_is_empty(plan))
        return VXP_OK;
    const vxp_padding *evidence = NULL;
    VXP_TRY(survey(plan, true, &evidence));
    plan->is_unpadded = evidence == NULL;
    for (int64_t item = 0; evidence != NULL && item < plan->request->items; item++)
        plan->thresholds[item].is_padded = vxp_is_padded(&evidence[item]);
    return VXP_OK;
}

vxp_status vxp_blanks_of(const vxp_plan *plan, vxp_blanks *blanks)
{
    const vxp_request *request = plan->request;
    const vxp_format format = vxp_format_of(request->input.type);
    const uint64_t magnitude = vxp_sign_bit(format.size) - 1;
    const bool has_twin = format.mantissa_bits != 0 && (request->blank_bits & magnitude) == 0;
    const uint64_t care = has_twin ? magnitude : vxp_low_bits(8 * format.size);
    *blanks = (vxp_blanks){NULL, request->blank_bits & care, care};
    if (!vxp_may_have_blanks(request) || plan->is_unpadded || vxp_plan_is_empty(plan))
        return VXP_OK;
    const int64_t items = plan->inputs.image.items;
    void *room = NULL;
    VXP_TRY(reserve_per_item(plan, sizeof(uint8_t), &room));
    uint8_t *flags = room;
    for (int64_t item = 0; item < items; item++)
        flags[item] = !vxp_looks_for_padding(request) || plan->thresholds[item].is_padded;
    const void *uploaded = NULL;
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): it supposes room with no memory */
    if (memchr(flags, 1, (size_t)items) != NULL)
        VXP_TRY(vxp_upload(plan->worker, VXP_SCRATCH_BLANKS, flags, items, 1, &uploaded));
    blanks->items = uploaded;
    return VXP_OK;
}

static vxp_status make_input(vxp_plan *plan, vxp_type type, vxp_scratch slot, vxp_array *made)
{
    const vxp_array like =
        vxp_array_nd(NULL, type, VXP_REGION_AXES, plan->arrays.of[VXP_INPUT_IMAGE].shape);
    return vxp_scratch_array(plan->worker, slot, &like, made);
}

/* The filter will see only floats, and so cannot tell what their rounding has lost. Its check
 * allows for padding by itself, but would take a named blank, such as -1e300, for data. */
static vxp_status check_precision(vxp_plan *plan)
{
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(MASK)));
    const vxp_volume *image = &plan->inputs.image;
    const vxp_filtering job = {image->voxels, plan->request->input.type, image->items,
                               .shape = image->shape};
    return vxp_watch_precision(plan->worker, &job,
                               vxp_looks_for_padding(plan->request) ? (vxp_rows){0} : image->mask,
                               plan->image_ranges);
}

vxp_status vxp_leave_out_blanks(vxp_plan *plan)
{
    vxp_blanking job = {.type = plan->request->input.type};
    VXP_TRY(vxp_blanks_of(plan, &job.blanks));
    if (job.blanks.items == NULL)
        return VXP_OK;
    VXP_TRY(vxp_stage_inputs(plan, VXP_READS(IMAGE) | VXP_READS(MASK)));
    job.image = plan->inputs.image;
    vxp_array *inputs = plan->arrays.of;
    const bool has_filter = plan->request->options.filter != VXP_FILTER_NONE;
    VXP_TRY(make_input(plan, VXP_U8, VXP_SCRATCH_PRESENT, &inputs[VXP_INPUT_PRESENT]));
    job.flags = inputs[VXP_INPUT_PRESENT].data;
    if (has_filter) {
        VXP_TRY(make_input(plan, VXP_F32, VXP_SCRATCH_HOLED, &inputs[VXP_INPUT_RESPONSE]));
        job.floats = inputs[VXP_INPUT_RESPONSE].data;
    }
    VXP_TRY(plan->worker->engine->backend->blank_out(plan->worker->engine, &job));
    return has_filter ? check_precision(plan) : VXP_OK;
}
