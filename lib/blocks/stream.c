#include "blocks/stream.h"

#include <stdlib.h>

#include "blocks/budget.h"
#include "blocks/keep.h"
#include "blocks/loader.h"
#include "cpu/engine.h"
#include "statistics.h"
#include "view.h"

/* Larger blocks gain nothing, and the first one's read and the last one's search stand alone. */
#define AMPLE_BYTES (INT64_C(32) << 20)
#define AMPLE_HALOS 16 /* along a block's slowest axis, so that halos cost little */
#define AMPLE_BYTES_IN_PLACE (INT64_C(256) << 20) /* where nothing is read */
#define MOST_ITEM_VOXELS (INT64_C(1) << 28)       /* to read whole, rather than twice */
#define MOST_GPU_VOXELS (INT64_C(1) << 25)        /* with a filter's fields, about 1 GiB */

typedef struct stream {
    vxp_ledger ledger;
    const vxp_reader *reader;
    vxp_worker *worker;
    vxp_loader loader;
    vxp_cut cut;
    double work, done; /* in voxels, over all passes */
    /* For each block of an item, the key that it left out as the weakest so far, or 0. */
    uint64_t *withheld;
} stream;

typedef vxp_status visitor(stream *run, vxp_part *part, int64_t number);

typedef struct pass {
    visitor *visit;
    vxp_sides halo;
    bool only_mask;
    bool only_withheld;
} pass;

static vxp_status report(const stream *run)
{
    /* Work on a GPU does not ask by itself. */
    VXP_TRY(vxp_cpu_check_cancel(run->ledger.context->cpu->engine));
    const vxp_reader *reader = run->reader;
    const double fraction = run->done < run->work ? run->done / run->work : 1;
    if (reader->progress == NULL || reader->progress(reader->user, fraction) == 0)
        return VXP_OK;
    return VXP_FAIL(&run->ledger.context->error, VXP_ERROR_CANCELLED, "the search was cancelled");
}

/* The first block from `number` on that a pass visits, or the count of blocks. */
static int64_t next_block(const stream *run, const pass *job, int64_t number)
{
    const int64_t count = vxp_cut_count(&run->cut);
    while (job->only_withheld && number < count && run->withheld[number] == 0)
        number++;
    return number;
}

static vxp_status visit_block(stream *run, const pass *job, vxp_part part, int64_t number)
{
    if (!job->only_mask)
        VXP_TRY(vxp_part_filter(&run->ledger, &part));
    VXP_TRY(job->visit(run, &part, number));
    if (!job->only_withheld)
        run->done += (double)vxp_region_count(&part.core);
    return VXP_OK;
}

static vxp_status run_pass(stream *run, pass job)
{
    vxp_loader *loader = &run->loader;
    vxp_loader_rewind(loader, !job.only_mask);
    int64_t held = -1;
    for (int64_t number = next_block(run, &job, 0); number < vxp_cut_count(&run->cut);
         held = number, number = next_block(run, &job, number + 1)) {
        const vxp_part part = loader->part;
        const vxp_region core = vxp_cut_piece(&run->cut, number);
        VXP_TRY(vxp_loader_start(loader, &core, job.halo));
        VXP_TRY(vxp_loader_wait(loader, held >= 0 ? visit_block(run, &job, part, held) : VXP_OK));
        VXP_TRY(report(run));
    }
    if (held >= 0)
        VXP_TRY(visit_block(run, &job, loader->part, held));
    return report(run);
}

static vxp_status count(stream *run, vxp_part *part, int64_t number)
{
    (void)number;
    return vxp_part_count(&run->ledger, part);
}

static vxp_status measure(stream *run, vxp_part *part, int64_t number)
{
    (void)number;
    return vxp_part_measure(&run->ledger, part);
}

static vxp_status collect(stream *run, vxp_part *part, int64_t number)
{
    return vxp_part_collect(&run->ledger, part,
                            run->withheld != NULL ? run->withheld[number] : UINT64_MAX);
}

/* All at once, so that a limit that is too low shows early, and the message can name a good one. */
static vxp_status reserve_samples(vxp_ledger *ledger, int64_t first_item, int64_t end_item)
{
    int64_t count = 0;
    for (int64_t item = first_item; ledger->needs.spread && item < end_item; item++)
        count +=
            vxp_divide_up(vxp_ledger_admitted(ledger, item), vxp_ledger_sample_step(ledger, item));
    return vxp_ledger_reserve_sample(ledger, count);
}

/* A block of whole items has all that their thresholds need. */
static vxp_status do_everything(stream *run, vxp_part *part, int64_t number)
{
    vxp_ledger *ledger = &run->ledger;
    if (vxp_ledger_needs_count(ledger))
        VXP_TRY(vxp_part_count(ledger, part));
    VXP_TRY(reserve_samples(ledger, part->core.first[0], part->core.end[0]));
    VXP_TRY(vxp_part_measure(ledger, part));
    VXP_TRY(vxp_ledger_settle(ledger, part->core.first[0], vxp_region_sides(&part->core).on[0]));
    return collect(run, part, number);
}

/* Collects above the weakest value so far. That misses peaks only of that very value, in a block
 * that has it, if a weaker one comes later. */
static vxp_status collect_above_weakest(stream *run, vxp_part *part, int64_t number)
{
    vxp_ledger *ledger = &run->ledger;
    const int64_t item = part->core.first[0];
    const vxp_key_range before = ledger->extremes[item];
    ledger->extremes[item] = VXP_NO_EXTREMES;
    VXP_TRY(vxp_part_measure(ledger, part));
    const vxp_key_range own = ledger->extremes[item];
    run->withheld[number] = own.first <= own.last && own.first <= before.first ? own.first : 0;
    vxp_ledger_add_extremes(ledger, item, before);
    VXP_TRY(vxp_ledger_settle(ledger, item, 1));
    return vxp_part_collect(ledger, part, UINT64_MAX);
}

static vxp_status search_item_above_weakest(stream *run, int64_t item)
{
    const vxp_sides halo = vxp_ledger_halo(&run->ledger);
    const int64_t blocks = vxp_cut_count(&run->cut);
    free(run->withheld);
    run->withheld = vxp_allocate_zeroed(&run->ledger.context->error, blocks, sizeof *run->withheld);
    if (run->withheld == NULL)
        return VXP_ERROR_MEMORY;
    VXP_TRY(run_pass(run, (pass){.visit = collect_above_weakest, .halo = halo}));
    for (int64_t number = 0; number < blocks; number++)
        if (run->withheld[number] == run->ledger.extremes[item].first)
            run->withheld[number] = 0;
    return run_pass(run, (pass){.visit = collect, .halo = halo, .only_withheld = true});
}

static vxp_status search_item_in_rounds(stream *run, int64_t item)
{
    vxp_ledger *ledger = &run->ledger;
    if (vxp_ledger_needs_count(ledger))
        VXP_TRY(run_pass(run, (pass){.visit = count, .only_mask = true}));
    VXP_TRY(reserve_samples(ledger, item, item + 1));
    VXP_TRY(run_pass(run, (pass){.visit = measure, .halo = ledger->filter_halo}));
    VXP_TRY(vxp_ledger_settle(ledger, item, 1));
    return run_pass(run, (pass){.visit = collect, .halo = vxp_ledger_halo(ledger)});
}

static vxp_status search(stream *run)
{
    const vxp_ledger *ledger = &run->ledger;
    const int64_t *sides = run->cut.sides.on;
    const vxp_sides halo = vxp_ledger_halo(ledger);
    if (!vxp_ledger_needs_statistics(ledger))
        return run_pass(run, (pass){.visit = collect, .halo = halo});
    if (vxp_is_same_voxel(vxp_int3_of(sides[1], sides[2], sides[3]), ledger->whole.shape))
        return run_pass(run, (pass){.visit = do_everything, .halo = halo});
    if (!ledger->needs.weakest)
        run->work *= 2 + vxp_ledger_needs_count(ledger);
    for (int64_t item = 0; item < ledger->whole.items; item++) {
        run->cut.region.first[0] = item;
        run->cut.region.end[0] = item + 1;
        VXP_TRY(ledger->needs.weakest ? search_item_above_weakest(run, item)
                                      : search_item_in_rounds(run, item));
    }
    return VXP_OK;
}

/* The voxels in a block, if the limit allows. */
static int64_t ample_voxels(const stream *run)
{
    const vxp_ledger *ledger = &run->ledger;
    const vxp_sides halo = vxp_ledger_halo(ledger);
    vxp_cut slab = {.region = vxp_whole_region(&ledger->whole)};
    slab.sides = vxp_region_sides(&slab.region);
    slab.sides.on[0] = 1;
    /* An item that is read whole is read once, whatever its threshold needs. */
    const bool whole_item =
        run->reader->read != NULL && vxp_ledger_needs_statistics(ledger) &&
        !ledger->needs.weakest &&
        vxp_voxel_count(ledger->whole.shape) <=
            vxp_min(vxp_most_block_voxels(ledger, run->worker), MOST_ITEM_VOXELS);
    const int axis = vxp_region_slowest_axis(&slab.region);
    if (!whole_item)
        slab.sides.on[axis] = vxp_max(AMPLE_HALOS * halo.on[axis], 1);
    const int64_t bytes = run->reader->read != NULL ? AMPLE_BYTES : AMPLE_BYTES_IN_PLACE;
    const int64_t voxels = vxp_max(vxp_cut_voxels(&slab, halo, &slab.region),
                                   bytes / (int64_t)vxp_type_size(ledger->whole.input.type));
    return run->worker->engine->memory == VXP_MEMORY_DEVICE ? vxp_min(voxels, MOST_GPU_VOXELS)
                                                            : voxels;
}

static vxp_sides grain_of(const stream *run)
{
    const vxp_request *whole = &run->ledger.whole;
    vxp_sides grain = {0};
    for (int axis = whole->options.batch != 0; axis < whole->input.axes; axis++)
        grain.on[vxp_region_axis(whole, axis)] = run->reader->grain[axis];
    return grain;
}

static vxp_status choose_blocks(stream *run)
{
    const vxp_ledger *ledger = &run->ledger;
    const vxp_region all = vxp_whole_region(&ledger->whole);
    const vxp_sides halo = vxp_ledger_halo(ledger);
    const int64_t most = vxp_most_block_voxels(ledger, run->worker);
    run->cut = vxp_cut_for_reading(&all, halo, grain_of(run), vxp_min(ample_voxels(run), most));
    if (ledger->needs.spread) {
        const int64_t sample = vxp_min(vxp_voxel_count(ledger->whole.shape), VXP_SAMPLE_SIZE);
        run->cut.sides.on[0] =
            vxp_max(vxp_min(run->cut.sides.on[0], vxp_most_sample(ledger->context) / sample), 1);
    }
    const int64_t voxels = vxp_cut_voxels(&run->cut, halo, &all);
    if (voxels > most)
        return vxp_refuse_block(ledger, run->worker, voxels);
    run->loader = vxp_loader_of(ledger, run->reader, voxels);
    return VXP_OK;
}

static vxp_status find(stream *run, vxp_peaks *peaks)
{
    const vxp_array *input = &run->ledger.whole.input;
    VXP_TRY(vxp_choose_worker(run->ledger.context, input->memory, input->device, &run->worker));
    run->work = (double)vxp_view_count(input);
    VXP_TRY(report(run));
    if (vxp_view_count(input) > 0) {
        VXP_TRY(choose_blocks(run));
        VXP_TRY(search(run));
        vxp_loader_release(&run->loader);
        vxp_store_release(&run->ledger.sample);
    }
    return vxp_ledger_select(&run->ledger, run->worker, peaks);
}

vxp_status vxp_stream(vxp_context *context, const vxp_request *whole, const vxp_reader *reader,
                      vxp_peaks *peaks)
{
    stream run = {.reader = reader};
    const bool masked = whole->options.mask != NULL || reader->read_mask != NULL;
    vxp_status status = vxp_ledger_open(context, whole, masked, &run.ledger);
    if (status == VXP_OK)
        status = find(&run, peaks);
    free(run.withheld);
    vxp_loader_release(&run.loader);
    vxp_ledger_close(&run.ledger);
    return status;
}
