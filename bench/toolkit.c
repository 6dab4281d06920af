/* Whole-array operations, against a plain copy of as many bytes. */
#include "toolkit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "groups.h"
#include "update.h"

#define SIDE 512
#define ELEMENTS (TOOLKIT_BYTES / 4)

/* Elements that are checked, and then spoilt, after each run. The step is prime. */
#define PROBES 1024
#define PROBE_STEP 131071

static double sample_memcpy(void *state)
{
    const plain_copy *copy = state;
    const int threads = thread_count();
    const int64_t share = TOOLKIT_BYTES / threads;
    const double start = now_ms();
    if (!copy->on->is_cuda) {
#pragma omp parallel for num_threads(threads)
        for (int thread = 0; thread < threads; thread++)
            memcpy(copy->destination + thread * share, copy->source + thread * share,
                   (size_t)share);
    } else if (!copy_on_gpu(copy->source, TOOLKIT_BYTES, copy->destination)) {
        fail("cudaMemcpy failed, or this is built without CUDA");
    }
    return now_ms() - start;
}

double memcpy_ms(const backend *on, const void *source, void *destination)
{
    return median_ms(sample_memcpy, &(plain_copy){on, source, destination});
}

void add_beside_copy(row *measured, const char *heading, checked_work work, plain_copy copy,
                     double share)
{
    double ms[2];
    time_in_turn((sampler[]){{sample_memcpy, &copy}, {sample_checked, &work}}, 2, ms);
    measured->floor_ms = ms[0];
    add_cell(measured, heading, ms[1], ms[0] * share);
}

typedef enum operation {
    FILL,
    COPY,
    ABS,
    SCALE,
    CLAMP,
    ADD,
    MULTIPLY,
    MINIMUM,
    CONVERT,
    TRANSPOSE,
    REVERSE,
    SHORT_ROWS
} operation;

typedef struct work {
    const char *name;
    operation what;
    vxp_type to, from;
} work;

typedef struct trial {
    const backend *on;
    work job;
    vxp_array a, b, to; /* a[i] is i % 256, and b[i] is 100 */
} trial;

/* A source in the same bytes as `a`, and the index in `a` of its element i. */
static vxp_array strided_source(const trial *timed, int64_t i, int64_t *index)
{
    vxp_array view = timed->a;
    *index = i;
    if (timed->job.what == TRANSPOSE) {
        view.strides[0] = timed->a.strides[2];
        view.strides[2] = timed->a.strides[0];
        *index = i / SIDE / SIDE; /* the other axes step by multiples of 256 */
    } else if (timed->job.what == REVERSE) {
        view.data = (float *)view.data + (SIDE - 1);
        view.strides[2] = -view.strides[2];
        *index = SIDE - 1 - i % SIDE;
    } else if (timed->job.what == SHORT_ROWS) {
        const vxp_array pairs = vxp_array_2d(NULL, VXP_F32, ELEMENTS / 2, 2);
        view.axes = pairs.axes;
        memcpy(view.shape, pairs.shape, sizeof view.shape);
        view.strides[0] = sizeof(float);
        view.strides[1] = TOOLKIT_BYTES / 2;
        *index = i / 2;
    }
    return view;
}

static vxp_status operate(vxp_context *context, const trial *timed)
{
    const vxp_array *a = &timed->a;
    const vxp_array *to = &timed->to;
    switch (timed->job.what) {
    case FILL:
        return vxp_array_fill(context, 3, to);
    case ABS:
        return vxp_array_abs(context, a, to);
    case SCALE:
        return vxp_array_scale(context, a, 2, 1, to);
    case CLAMP:
        return vxp_array_clamp(context, a, 50, 100, to);
    case ADD:
        return vxp_array_add(context, a, &timed->b, to);
    case MULTIPLY:
        return vxp_array_multiply(context, a, &timed->b, to);
    case MINIMUM:
        return vxp_array_minimum(context, a, &timed->b, to);
    case CONVERT:
        return vxp_array_convert(context, a, to);
    default:
        break;
    }
    const vxp_array source = strided_source(timed, 0, &(int64_t){0});
    vxp_array packed = vxp_array_nd(to->data, to->type, source.axes, source.shape);
    packed.memory = to->memory;
    return vxp_array_copy(context, &source, &packed);
}

static void run(void *state)
{
    const trial *timed = state;
    require(timed->on->context, operate(timed->on->context, timed));
}

static float expected_at(const trial *timed, int64_t i)
{
    (void)strided_source(timed, i, &i);
    const float a = (float)(i % 256);
    const float results[] = {[FILL] = 3,
                             [COPY] = a,
                             [ABS] = a,
                             [SCALE] = 2 * a + 1,
                             [ADD] = a + 100,
                             [CLAMP] = fminf(fmaxf(a, 50), 100),
                             [MULTIPLY] = a * 100,
                             [MINIMUM] = fminf(a, 100)};
    return timed->job.what < CONVERT ? results[timed->job.what] : a;
}

static bool is_right(void *state)
{
    const trial *timed = state;
    vxp_context *context = timed->on->context;
    vxp_array probes = vxp_array_1d(timed->to.data, timed->to.type, PROBES);
    probes.strides[0] *= PROBE_STEP;
    probes.memory = timed->to.memory;
    float found[PROBES] = {0};
    const vxp_array fetched = vxp_array_1d(found, VXP_F32, PROBES);
    require(context, vxp_array_convert(context, &probes, &fetched));
    require(context, vxp_array_fill(context, 77, &probes));
    for (int64_t i = 0; i < PROBES; i++)
        if (found[i] != expected_at(timed, i * PROBE_STEP))
            return false;
    return true;
}

static vxp_array cube_in(const vxp_array *room, vxp_type type)
{
    vxp_array cube = vxp_array_3d(room->data, type, SIDE, SIDE, SIDE);
    cube.memory = room->memory;
    return cube;
}

/* `room` has three arrays of TOOLKIT_BYTES. */
static trial start_trial(const backend *on, work job, const vxp_array *room)
{
    vxp_context *context = on->context;
    const trial timed = {on, job, cube_in(&room[0], job.from), cube_in(&room[1], VXP_F32),
                         cube_in(&room[2], job.to)};
    const vxp_array bytes = cube_in(&room[2], VXP_U8);
    require(context, vxp_array_iota(context, 0, 1, &bytes));
    require(context, vxp_array_convert(context, &bytes, &timed.b));
    require(context, vxp_array_convert(context, &timed.b, &timed.a));
    require(context, vxp_array_fill(context, 100, &timed.b));
    return timed;
}

static checked_work checked(trial *timed)
{
    return (checked_work){.run = run, .is_right = is_right, .state = timed};
}

/* A copy of `b` is the result of no operation. */
static plain_copy copy_beside(const trial *timed)
{
    return (plain_copy){timed->on, timed->b.data, timed->to.data};
}

static void report(const backend *on, const char *name, const work *jobs, int count,
                   const vxp_array *room)
{
    row measured = {.headings_name = "", .baseline_name = "memcpy"};
    (void)snprintf(measured.work, sizeof measured.work, "%s", name);
    for (int i = 0; i < count; i++) {
        trial timed = start_trial(on, jobs[i], room);
        const int inputs =
            (jobs[i].what != FILL) + (jobs[i].what >= ADD && jobs[i].what <= MINIMUM);
        const size_t moved = vxp_type_size(jobs[i].to) + inputs * vxp_type_size(jobs[i].from);
        /* Memory may take writes no faster than a copy gives them, however few the reads are. */
        const double share = fmax((double)moved / 2, (double)vxp_type_size(jobs[i].to));
        add_beside_copy(&measured, jobs[i].name, checked(&timed), copy_beside(&timed),
                        share / sizeof(float));
    }
    print_row(on, &measured);
}

static double sample_memset(void *state)
{
    const int threads = thread_count();
    const int64_t share = TOOLKIT_BYTES / threads;
    const double start = now_ms();
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++)
        memset((char *)state + thread * share, 1, (size_t)share);
    return now_ms() - start;
}

/* A fill against a copy that reads and writes as many bytes in all, and against the C library's. */
static void report_fill(const backend *on, work job, const vxp_array *room)
{
    row measured = {.work = "float32 fill", .headings_name = "beside", .baseline_name = "that"};
    trial timed = start_trial(on, job, room);
    checked_work fill = checked(&timed);
    add_beside_copy(&measured, "copy/2", fill, copy_beside(&timed), 0.5);
    if (!on->is_cuda) {
        double ms[2];
        time_in_turn((sampler[]){{sample_memset, timed.to.data}, {sample_checked, &fill}}, 2, ms);
        add_cell(&measured, "memset", ms[1], ms[0]);
    }
    print_row(on, &measured);
}

void bench_operations(const backend *on)
{
    static const work floats[] = {
        {"fill", FILL, VXP_F32, VXP_F32},    {"copy", COPY, VXP_F32, VXP_F32},
        {"abs", ABS, VXP_F32, VXP_F32},      {"scale", SCALE, VXP_F32, VXP_F32},
        {"clamp", CLAMP, VXP_F32, VXP_F32},  {"add", ADD, VXP_F32, VXP_F32},
        {"mul", MULTIPLY, VXP_F32, VXP_F32}, {"min", MINIMUM, VXP_F32, VXP_F32}};
    static const work conversions[] = {
        {"u8 in", CONVERT, VXP_F32, VXP_U8},    {"u16 in", CONVERT, VXP_F32, VXP_U16},
        {"f16 in", CONVERT, VXP_F32, VXP_F16},  {"u8 out", CONVERT, VXP_U8, VXP_F32},
        {"u16 out", CONVERT, VXP_U16, VXP_F32}, {"f16 out", CONVERT, VXP_F16, VXP_F32}};
    static const work strided[] = {{"zyx>xyz", TRANSPOSE, VXP_F32, VXP_F32},
                                   {"flip x", REVERSE, VXP_F32, VXP_F32},
                                   {"pairs", SHORT_ROWS, VXP_F32, VXP_F32}};
    const vxp_array like = vxp_array_1d(NULL, VXP_U8, TOOLKIT_BYTES);
    vxp_array room[3];
    for (int i = 0; i < COUNT_OF(room); i++)
        room[i] = allocate_array(on, &like, on->memory);
    report(on, "float32 operations", floats, COUNT_OF(floats), room);
    report_fill(on, floats[0], room);
    report(on, "float32 conversions", conversions, COUNT_OF(conversions), room);
    report(on, "float32 strided copies", strided, COUNT_OF(strided), room);
    for (int i = 0; i < COUNT_OF(room); i++)
        vxp_array_release(&room[i]);
}
