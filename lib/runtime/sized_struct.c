#include "runtime/sized_struct.h"

#include <string.h>

/* A size past this was never set. */
#define LARGEST_SIZE 4096

vxp_status vxp_read_sized_struct(vxp_error *error, const vxp_sized_struct *kind, const void *given,
                                 void *whole)
{
    if (given == NULL)
        return VXP_OK;
    const uint64_t given_size = *(const uint64_t *)given;
    const uint64_t own_size = *(const uint64_t *)whole;
    if (given_size < kind->smallest || given_size > LARGEST_SIZE)
        return VXP_FAIL(error, VXP_ERROR_ARGUMENT, "%s.size is %llu: start the %s from %s",
                        kind->name, (unsigned long long)given_size, kind->name, kind->initializer);
    if (given_size > own_size)
        return VXP_FAIL(error, VXP_ERROR_ARGUMENT,
                        "%s.size is from a header that is newer than this library, version %s",
                        kind->name, vxp_version());
    /* The size stays this library's own, since `whole` may be passed on. */
    memcpy(whole, given, (size_t)given_size);
    *(uint64_t *)whole = own_size;
    return VXP_OK;
}
