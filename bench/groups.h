/* Every group, in the order that they run. GROUP(name) stands for bench_name(const backend *). */
#ifndef GROUP
#include "bench.h"
#define GROUP(name) void bench_##name(const backend *on);
#endif

GROUP(spots)
GROUP(unthresholded)
GROUP(dense)
GROUP(plain)
GROUP(defaults)
GROUP(shapes)
GROUP(options)
GROUP(ties)
GROUP(cliffs)
GROUP(scratch)
GROUP(upload)
GROUP(operations)
GROUP(layouts)
GROUP(accessors)
GROUP(auto)

#undef GROUP
