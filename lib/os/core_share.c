/* OpenMP's threads spin for milliseconds when they wait for each other, or for the next loop. With
 * a core each, that is what makes short loops fast. Where runs share cores, the thread that they
 * wait for has none because they spin, and a loop of microseconds takes a whole time slice.
 *
 * libgomp reads how to wait once, when it is loaded, for all libraries alike. What is ours to
 * choose is the size of a team. So a team that has waited for cores shrinks to as many as it really
 * got, and when every run has done so, each thread has a core again and spinning costs nothing.
 *
 * Whether cores have come free shows only by trying, as with TCP's window. After a pause the team
 * grows by one thread, and then by twice as many each time that goes well. Each failure doubles the
 * pause, since it costs the neighbours time too. */
#include "os/core_share.h"

#include <math.h>
#include <voxpeak/context.h>

#include "shared/integer.h"

#define WAKING_SECONDS 1e-3 /* a thread may wait this long for a core that is idle */
#define LEAST_WAIT 2.5e-3   /* of a whole team; less may be the system's passing work */
#define LEAST_LOST_CORES 0.3
#define ROUNDING 0.25 /* under the above, so that a team that has lost that much does shrink */
#define LEAST_PATIENCE 0.04
#define MOST_PATIENCE 0.64
#define STALE_SECONDS 1.0

/* The part of their time in which the threads had cores, or 1 if they lost too little to matter. */
static double part_with_cores(const vxp_thread_times *spent, int count)
{
    double ran = 0;
    double waited = 0;
    double longest = 0;
    for (int i = 0; i < count; i++) {
        ran += spent[i].ran;
        waited += spent[i].waited > WAKING_SECONDS ? spent[i].waited : 0;
        longest = fmax(longest, spent[i].ran + spent[i].waited);
    }
    return waited < fmax(LEAST_WAIT, LEAST_LOST_CORES * longest) ? 1 : ran / (ran + waited);
}

static void shrink(vxp_core_share *share, double now, int cores)
{
    if (share->cores == 0 || cores < share->cores) {
        share->cores = cores;
        share->patience = fmin(fmax(2 * share->patience, LEAST_PATIENCE), MOST_PATIENCE);
    }
    share->step = 1;
    share->grows_at = now + share->patience;
}

static void grow(vxp_core_share *share)
{
    if (share->step > 1)
        share->patience /= 2;
    share->cores += share->step;
    share->step *= 2;
}

void vxp_judge_core_share(vxp_core_share *share, double now, int team,
                          const vxp_thread_times *spent, int count)
{
    const double part = part_with_cores(spent, count);
    if (part < 1)
        shrink(share, now, (int)vxp_max(1, (int64_t)(team * part + ROUNDING)));
    else if (now - share->judged_at > STALE_SECONDS || share->cores >= VXP_MAX_THREADS)
        *share = (vxp_core_share){0};
    else if (share->cores != 0 && now >= share->grows_at)
        grow(share);
    share->judged_at = now;
}
