/* The bytes of a file, which may be gzipped. */
#ifndef VXP_IO_BYTES_H
#define VXP_IO_BYTES_H

#include "byte_order.h"
#include "stored.h"

/* From now on, reads what the file decompresses to, if it is gzipped. */
outcome bytes_unzip(byte_source *source);

outcome bytes_read(byte_source *source, int64_t offset, int64_t count, void *bytes);

/* A system that is short of memory drops a page here and there. */
static inline bool is_mostly_cached(int64_t misses, int64_t probes)
{
    return misses <= probes / 8;
}

/* Whether it is not gzipped, and the system's cache seems to hold it. */
bool bytes_are_cached(const byte_source *source);

void bytes_close(byte_source *source);

#endif
