/* Records from layout to layout, and the accessors against indexing by hand. */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "groups.h"
#include "toolkit.h"
#include "update.h"

#define LAYOUTS 3

/* Stretches of records that are checked, and then spoilt, after each run. */
#define PROBES 5
#define PROBE_LENGTH 300

static const char *const layout_names[LAYOUTS] = {"aos", "soa", "grp"};

static const vxp_schema particle_schema =
    VXP_SCHEMA(particle, VXP_FIELD(particle, x, VXP_F64), VXP_FIELD(particle, weight, VXP_F32),
               VXP_FIELD(particle, label, VXP_U16), VXP_FIELD(particle, channel, VXP_U8),
               VXP_FIELD(particle, flags, VXP_U8));

/* Its fields fill no whole number of vectors. */
typedef struct blob {
    float z, y, x, sigma, height;
} blob;

static const vxp_schema blob_schema = VXP_SCHEMA(
    blob, VXP_FIELD(blob, z, VXP_F32), VXP_FIELD(blob, y, VXP_F32), VXP_FIELD(blob, x, VXP_F32),
    VXP_FIELD(blob, sigma, VXP_F32), VXP_FIELD(blob, height, VXP_F32));

typedef struct trial {
    const backend *on;
    vxp_records in[LAYOUTS];
    vxp_layout from, to;
    bool by_hand;
} trial;

/* Each field counts up from its own number. */
static trial start_trial(const backend *on, const vxp_schema *schema)
{
    vxp_context *context = on->context;
    const int64_t count = vxp_round_up(vxp_divide_up(TOOLKIT_BYTES, schema->size), VXP_GROUP);
    trial timed = {.on = on};
    for (int i = 0; i < LAYOUTS; i++)
        require(context, vxp_records_allocate(context, schema, (vxp_layout)i, count, on->memory,
                                              &timed.in[i]));
    const vxp_records *columns = &timed.in[VXP_LAYOUT_SOA];
    for (int i = 0; schema->fields[i].name != NULL; i++) {
        vxp_array field;
        require(context, vxp_records_field(context, columns, schema->fields[i].name, &field));
        require(context, vxp_array_iota(context, i, 1, &field));
    }
    for (int i = 0; i < LAYOUTS; i++)
        if (i != VXP_LAYOUT_SOA)
            require(context, vxp_records_copy(context, columns, 0, count, &timed.in[i], 0));
    return timed;
}

static void end_trial(trial *timed)
{
    for (int i = 0; i < LAYOUTS; i++)
        vxp_records_release(&timed->in[i]);
}

/* Moves a probe between the records in one layout and structs on the host. */
static void move_probe(const trial *timed, vxp_layout layout, int probe, void *structs, bool read)
{
    vxp_context *context = timed->on->context;
    const vxp_records *all = &timed->in[layout];
    const vxp_records some = vxp_records_of(structs, all->schema, VXP_LAYOUT_AOS, PROBE_LENGTH);
    const int64_t first = (all->count - PROBE_LENGTH) * probe / (PROBES - 1);
    require(context, read ? vxp_records_copy(context, all, first, PROBE_LENGTH, &some, 0)
                          : vxp_records_copy(context, &some, 0, PROBE_LENGTH, all, first));
}

static void run_copy(void *state)
{
    const trial *timed = state;
    const vxp_records *from = &timed->in[timed->from];
    require(timed->on->context,
            vxp_records_copy(timed->on->context, from, 0, from->count, &timed->in[timed->to], 0));
}

static bool copy_is_right(void *state)
{
    const trial *timed = state;
    bool right = true;
    for (int probe = 0; probe < PROBES; probe++) {
        uint64_t structs[3][PROBE_LENGTH * VXP_MAX_FIELDS] = {{0}};
        move_probe(timed, timed->from, probe, structs[0], true);
        move_probe(timed, timed->to, probe, structs[1], true);
        move_probe(timed, timed->to, probe, structs[2], false);
        right &= memcmp(structs[0], structs[1], sizeof *structs) == 0 &&
                 memcmp(structs[1], structs[2], sizeof *structs) != 0;
    }
    return right;
}

static void report_copies(const backend *on, const vxp_schema *schema)
{
    trial timed = start_trial(on, schema);
    row measured = {.headings_name = "", .baseline_name = "memcpy"};
    (void)snprintf(measured.work, sizeof measured.work, "records of %d bytes", (int)schema->size);
    for (int i = 0; i < LAYOUTS * LAYOUTS; i++) {
        timed.from = (vxp_layout)(i / LAYOUTS);
        timed.to = (vxp_layout)(i % LAYOUTS);
        if (timed.from == timed.to)
            continue;
        char heading[16];
        (void)snprintf(heading, sizeof heading, "%s>%s", layout_names[timed.from],
                       layout_names[timed.to]);
        add_beside_copy(&measured, heading,
                        (checked_work){.run = run_copy, .is_right = copy_is_right, .state = &timed},
                        (plain_copy){on, timed.in[timed.from].data, timed.in[timed.to].data}, 1);
        run_copy(&timed); /* mends the probes, for when these are the source */
    }
    print_row(on, &measured);
    end_trial(&timed);
}

void bench_layouts(const backend *on)
{
    report_copies(on, &particle_schema);
    report_copies(on, &blob_schema);
    report_copies(on, vxp_peak_schema());
}

__attribute__((always_inline)) static inline void
update_range(bool by_hand, vxp_layout layout, const vxp_records *all, int64_t first, int64_t end)
{
    char *data = all->data;
    const int64_t count = all->count;
    for (int64_t i = first; by_hand && i < end; i++)
        update_by_hand(layout, data, count, i);
    for (int64_t i = first; !by_hand && i < end; i++)
        update_with_accessors(layout, data, count, i);
}

static void run_update(void *state)
{
    const trial *timed = state;
    const vxp_records *all = &timed->in[timed->to];
    if (timed->on->is_cuda) {
        if (!update_on_gpu(timed->by_hand, all->layout, all->data, all->count))
            fail("the kernel that updates records failed");
        return;
    }
    const int threads = thread_count();
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; thread++) {
        const int64_t first = all->count * thread / threads;
        const int64_t end = all->count * (thread + 1) / threads;
        if (all->layout == VXP_LAYOUT_AOS)
            update_range(timed->by_hand, VXP_LAYOUT_AOS, all, first, end);
        else if (all->layout == VXP_LAYOUT_SOA)
            update_range(timed->by_hand, VXP_LAYOUT_SOA, all, first, end);
        else
            update_range(timed->by_hand, VXP_LAYOUT_GROUPS, all, first, end);
    }
}

static bool update_is_right(void *state)
{
    const trial *timed = state;
    bool right = true;
    for (int probe = 0; probe < PROBES; probe++) {
        particle some[PROBE_LENGTH] = {0};
        move_probe(timed, timed->to, probe, some, true);
        for (int i = 0; i < PROBE_LENGTH; i++) {
            right &= some[i].weight == weight_of(some[i].x, some[i].label);
            some[i].weight = -1;
        }
        move_probe(timed, timed->to, probe, some, false);
    }
    return right;
}

void bench_accessors(const backend *on)
{
    trial timed = start_trial(on, &particle_schema);
    row measured = {.work = "accessors", .headings_name = "layout", .baseline_name = "hand"};
    for (int i = 0; i < LAYOUTS; i++) {
        timed.to = (vxp_layout)i;
        trial by_hand = timed;
        by_hand.by_hand = true;
        checked_work ours = {.run = run_update, .is_right = update_is_right, .state = &timed};
        checked_work theirs = ours;
        theirs.state = &by_hand;
        double ms[2];
        time_in_turn((sampler[]){{sample_checked, &ours}, {sample_checked, &theirs}}, 2, ms);
        add_cell(&measured, layout_names[i], ms[0], ms[1]);
    }
    measured.floor_ms = memcpy_ms(on, timed.in[0].data, timed.in[1].data);
    print_row(on, &measured);
    end_trial(&timed);
}
