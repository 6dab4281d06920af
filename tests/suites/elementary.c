/* The library's own exp, log and erf, against the C library's. */
#include "shared/elementary.h"

#include <float.h>

#include "harness/harness.h"
#include "shared/fit_model.h"

#define MOST_ULPS 2

typedef double function(double);

static void compare_at(function *ours, function *theirs, double x)
{
    const double got = ours(x);
    const double expected = theirs(x);
    const uint64_t ulps = vxp_double_to_bits(got) -
                          (isnan(expected) ? VXP_DOUBLE_NAN_BITS : vxp_double_to_bits(expected));
    const uint64_t most = !isfinite(expected) || expected == 0 ? 0 : MOST_ULPS;
    if (ulps + most > 2 * most)
        ck_abort_msg("at %a it gives %a, and the C library %a", x, got, expected);
}

/* At special values, evenly over a range, and at numbers of every magnitude. */
static void compare(function *ours, function *theirs, double least, double most)
{
    const double special[] = {
        0, 1, 2, 6, 709.78, 709.79, 745, 746, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, INFINITY, NAN};
    for (int i = 0; i < COUNT_OF(special); i++) {
        compare_at(ours, theirs, special[i]);
        compare_at(ours, theirs, -special[i]);
    }
    for (cases run = random_cases(10); next_case(&run);)
        for (int i = 0; i < 20000; i++) {
            compare_at(ours, theirs, least + (most - least) * draw_fraction(&run.random));
            compare_at(ours, theirs, vxp_double_from_bits(draw_bits(&run.random)));
        }
}

static void exp_is_near_libm(void)
{
    compare(vxp_exp, exp, -750, 712);
}

static void log_is_near_libm(void)
{
    compare(vxp_log, log, 0, 4);
}

/* The fit's exp and erf, in float32. */
static void the_normal_distribution_is_near_libm(void)
{
    double worst = 0;
    for (int step = -700000; step <= 700000; step += 7) {
        const float u = (float)step * 1e-5F;
        const vxp_normal normal = vxp_normal_at(u);
        worst = fmax(worst, fabs(normal.density - exp(-0.5 * u * u) / sqrt(2 * M_PI)));
        worst = fmax(worst, fabs((double)normal.side + normal.tail - erfc(-u / M_SQRT2) / 2));
    }
    ck_assert_double_le(worst, 2e-7);
}

const test elementary_suite[] = {
    TEST(exp_is_near_libm, ON_PORTABLE),
    TEST(log_is_near_libm, ON_PORTABLE),
    TEST(the_normal_distribution_is_near_libm, ON_PORTABLE),
    END_OF_SUITE,
};
