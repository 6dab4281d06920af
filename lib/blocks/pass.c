#include "blocks/pass.h"

#include <math.h>

#include "blocks/loader.h"
#include "blocks/scales.h"
#include "os/cancel.h"
#include "os/float_mode.h"
#include "os/threads.h"
#include "runtime/helpers.h"

/* What helpers share, under the state's lock. */
typedef struct shared_pass {
    vxp_passes *run;
    const vxp_pass *pass;
    int64_t next;      /* the first block that none has taken */
    vxp_status status; /* of the first to fail */
    vxp_error error;
} shared_pass;

vxp_status vxp_report_progress(vxp_passes *run)
{
    const vxp_reader *reader = run->reader;
    vxp_block_state *state = &run->state;
    vxp_state_lock(state);
    run->shown = fmax(run->shown, run->done < run->work ? run->done / run->work : 1);
    /* Helpers, and work on a GPU, do not ask by themselves. */
    vxp_status status = vxp_check_cancel(state->context->cpu->engine);
    if (status == VXP_OK && reader->progress != NULL &&
        reader->progress(reader->user, run->shown) != 0)
        status = VXP_FAIL(&state->context->error, VXP_ERROR_CANCELLED, "the search was cancelled");
    return vxp_state_unlock(state, status);
}

/* The first block from `number` on that a pass visits, or -1. */
static int64_t next_block(const vxp_passes *run, const vxp_pass *pass, int64_t number)
{
    const int64_t count =
        pass->cores != NULL ? pass->core_count : vxp_cut_count(&run->schedule.cut);
    while (pass->only_withheld && number < count && run->withheld[number] == 0)
        number++;
    return number < count && !run->gave_up ? number : -1;
}

static vxp_loader open_loader(const vxp_passes *run, const vxp_pass *pass, vxp_context *context)
{
    return vxp_loader_of(&run->state, context, run->reader, run->schedule.most_voxels,
                         ~pass->skips);
}

static vxp_status visit_block(vxp_passes *run, const vxp_pass *pass, vxp_part part, int64_t number)
{
    VXP_EACH_SCALE (state, &run->state)
        VXP_TRY(pass->visit(run, state, &part, number));
    vxp_state_lock(&run->state);
    run->done +=
        pass->only_withheld || pass->is_uncounted ? 0 : (double)vxp_region_count(&part.core);
    return vxp_state_unlock(&run->state, VXP_OK);
}

static vxp_status run_reading_ahead(vxp_passes *run, const vxp_pass *pass)
{
    vxp_loader loader = open_loader(run, pass, run->state.context);
    vxp_cut cut = run->schedule.cut;
    if (run->schedule.face_axes > 0)
        cut.shift = pass->halo;
    if (!pass->only_withheld)
        loader.faces = vxp_faces_of(&cut, pass->halo, run->schedule.face_axes);
    int64_t held = -1;
    for (int64_t number = next_block(run, pass, 0); number >= 0;
         held = number, number = next_block(run, pass, number + 1)) {
        const vxp_part part = loader.part;
        const vxp_region core = vxp_cut_piece(&cut, number);
        VXP_TRY(vxp_loader_start(&loader, &core, pass->halo));
        VXP_TRY(vxp_loader_wait(&loader, held >= 0 ? visit_block(run, pass, part, held) : VXP_OK));
        VXP_TRY(vxp_report_progress(run));
    }
    return run->gave_up ? VXP_OK : visit_block(run, pass, loader.part, held);
}

static vxp_status do_block(vxp_passes *run, const vxp_pass *pass, vxp_context *context,
                           int64_t number)
{
    const vxp_region core =
        pass->cores != NULL ? pass->cores[number] : vxp_cut_piece(&run->schedule.cut, number);
    if (pass->within != NULL) {
        const vxp_region region = vxp_region_grow(&core, pass->halo, &pass->within->region);
        const vxp_part part = {
            .context = context, .arrays = vxp_crop_arrays(pass->within, &region), .core = core};
        return visit_block(run, pass, part, number);
    }
    vxp_loader loader = open_loader(run, pass, context);
    loader.shares_reads = run->schedule.shares_reads;
    VXP_TRY(vxp_loader_start(&loader, &core, pass->halo));
    VXP_TRY(vxp_loader_wait(&loader, VXP_OK));
    return visit_block(run, pass, loader.part, number);
}

static vxp_status run_in_turn(vxp_passes *run, const vxp_pass *pass)
{
    for (int64_t number = 0; (number = next_block(run, pass, number)) >= 0; number++) {
        VXP_TRY(do_block(run, pass, run->state.context, number));
        VXP_TRY(vxp_report_progress(run));
    }
    return VXP_OK;
}

/* Notes how a helper's last block went, and gives it the next, or -1. A failure's message is in the
 * helper's context, or else in the state's. */
static int64_t take_block(shared_pass *all, const vxp_context *helper, vxp_status status)
{
    vxp_block_state *state = &all->run->state;
    vxp_state_lock(state);
    if (all->status == VXP_OK && status != VXP_OK) {
        all->status = status;
        all->error = helper->error.text[0] != '\0' ? helper->error : state->context->error;
    }
    const int64_t number = all->status == VXP_OK ? next_block(all->run, all->pass, all->next) : -1;
    if (number >= 0)
        all->next = number + 1;
    (void)vxp_state_unlock(state, VXP_OK);
    return number;
}

static void help(shared_pass *all, int thread)
{
    vxp_context *helper = vxp_helper_of(all->run->state.context, thread);
    const vxp_float_mode callers = vxp_float_mode_enter();
    vxp_status status = VXP_OK;
    for (int64_t number = 0; (number = take_block(all, helper, status)) >= 0;) {
        status = do_block(all->run, all->pass, helper, number);
        if (status == VXP_OK && thread == 0)
            status = vxp_report_progress(all->run);
    }
    vxp_float_mode_leave(&callers);
}

/* Threads wait for each other only at the end, so one that loses its core holds up no other. */
static vxp_status run_with_helpers(vxp_passes *run, const vxp_pass *pass)
{
    vxp_context *context = run->state.context;
    VXP_TRY(vxp_open_helpers(context, run->schedule.helpers));
    run->state.threads = run->schedule.helpers;
    shared_pass all = {.run = run, .pass = pass};
#pragma omp parallel num_threads(run->schedule.helpers)
    help(&all, vxp_thread_number());
    if (all.status != VXP_OK)
        context->error = all.error;
    return all.status;
}

vxp_status vxp_run_pass(vxp_passes *run, vxp_pass pass)
{
    if (next_block(run, &pass, 0) < 0)
        return VXP_OK;
    VXP_TRY(run->schedule.helpers > 0    ? run_with_helpers(run, &pass)
            : run->schedule.shares_reads ? run_in_turn(run, &pass)
                                         : run_reading_ahead(run, &pass));
    return vxp_report_progress(run);
}
