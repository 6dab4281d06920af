/* A search for a list, timed and checked against the oracle. */
#ifndef BENCH_LISTING_H
#define BENCH_LISTING_H

#include "oracle.h"
#include "table.h"

typedef struct listing {
    const backend *on;
    vxp_array view; /* what the library is given */
    vxp_find_options options;
    oracle known;
    digest expected;
    vxp_peaks *peaks;
} listing;

/* In value order above the input's threshold, or in index order if it has none. */
listing start_listing(const backend *on, const input *volume);
void end_listing(listing *timed);

/* Also works out the right result, so it follows any change to the input or to `known`. */
void set_radius(listing *timed, vxp_int3 radius);

checked_work listing_work(listing *timed);

/* As time_checked(). */
double time_listing(listing *timed);

/* Reads R or ZxYxX, moves past it and its comma, and gives the row a cell with that heading. */
vxp_int3 add_radius_column(row *measured, const char **text);

#endif
