#include "listing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

listing start_listing(const backend *on, const input *volume)
{
    listing plain = {.on = on,
                     .view = volume->placed,
                     .options = VXP_FIND_OPTIONS_INIT,
                     .known = {.of = volume}};
    plain.options.ties = VXP_TIES_LAST;
    plain.options.threshold = volume->threshold;
    plain.options.order = isinf(volume->threshold) ? VXP_ORDER_INDEX : VXP_ORDER_VALUE;
    return plain;
}

void end_listing(listing *timed)
{
    vxp_peaks_destroy(timed->peaks);
    release_oracle(&timed->known);
}

void set_radius(listing *timed, vxp_int3 radius)
{
    timed->options.radius = radius;
    timed->expected = expected_digest(&timed->known, radius);
}

static void run(void *state)
{
    listing *timed = state;
    search_into(timed->on->context, &timed->view, &timed->options, &timed->peaks);
}

static bool is_right(void *state)
{
    const listing *timed = state;
    return same_digest(digest_list(timed->peaks, &timed->options), timed->expected);
}

checked_work listing_work(listing *timed)
{
    return (checked_work){.run = run, .is_right = is_right, .state = timed};
}

double time_listing(listing *timed)
{
    return time_checked(run, is_right, timed);
}

vxp_int3 add_radius_column(row *measured, const char **text)
{
    if (measured->count == MOST_COLUMNS)
        fail("a table holds %d radii", MOST_COLUMNS);
    cell *column = &measured->cells[measured->count++];
    const char *start = *text;
    int64_t sides[3];
    int count = 0;
    char *end = NULL;
    do {
        sides[count++] = strtoll(*text, &end, 10);
        if (end == *text || sides[count - 1] < 0 || sides[count - 1] > INT32_MAX)
            fail("a radius is R or ZxYxX, not \"%s\"", start);
        *text = end + (*end != '\0');
    } while (*end == 'x' && count < 3);
    if (count == 2 || (*end != ',' && *end != '\0'))
        fail("a radius is R or ZxYxX, not \"%s\"", start);
    (void)snprintf(column->heading, sizeof column->heading, "%.*s", (int)(end - start), start);
    return count == 1 ? vxp_int3_all(sides[0]) : vxp_int3_of(sides[0], sides[1], sides[2]);
}
