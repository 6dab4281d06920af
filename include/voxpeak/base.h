/* What every voxpeak header shares: statuses, per-axis values and the version. */
#ifndef VOXPEAK_BASE_H
#define VOXPEAK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The version of these headers. vxp_version() gives that of the library in use. */
#define VXP_VERSION_MAJOR 1
#define VXP_VERSION_MINOR 1
#define VXP_VERSION_PATCH 0

/* The macros from here to VXP_INLINE serve the headers themselves, and are no part of the API. */
#ifdef __cplusplus
#define VXP_BEGIN_DECLS extern "C" {
#define VXP_END_DECLS }
#else
#define VXP_BEGIN_DECLS
#define VXP_END_DECLS
#endif

#ifdef __GNUC__
#define VXP_API __attribute__((visibility("default")))
#else
#define VXP_API
#endif

/* A function that C, C++ and CUDA device code can all call. */
#ifdef __CUDACC__
#define VXP_HOST_DEVICE __host__ __device__
#else
#define VXP_HOST_DEVICE
#endif
#define VXP_INLINE static inline VXP_HOST_DEVICE

VXP_BEGIN_DECLS

/* After any status but VXP_OK, vxp_context_error() names the cause and the context still works.
 * A later version may add failures. */
typedef enum vxp_status {
    VXP_OK = 0,
    VXP_ERROR_ARGUMENT = 1,    /* the call is wrong as written; nothing was changed */
    VXP_ERROR_MEMORY = 2,      /* host or device memory ran out */
    VXP_ERROR_UNAVAILABLE = 3, /* the call needs a back end that cannot run here */
    VXP_ERROR_DEVICE = 4,      /* CUDA reported a failure */
    VXP_ERROR_LIMIT = 5,       /* the request is past a documented limit */
    VXP_ERROR_READ = 6,        /* a file or the caller's function could not give voxels */
    VXP_ERROR_CANCELLED = 7,   /* the caller's progress or cancel function asked to stop */
    VXP_ERROR_WRITE = 8        /* a list of voxpeak/list.h could not be written */
} vxp_status;

/* Marks a real option as not given. Infinities have a meaning and NaN is an error, so this is a
 * finite number that nobody means. */
#define VXP_UNSET ((double)-1.2345678987654321e308)

/* A value for each axis. x is an array's last axis, y the one before it and z the one before that.
 * An option ignores the members for axes that the array lacks, and a result has 0 in them. So an
 * image takes {0, y, x}: in {y, x}, the last member would be 0. */
typedef struct vxp_int3 {
    int64_t z, y, x;
} vxp_int3;

typedef struct vxp_double3 {
    double z, y, x;
} vxp_double3;

VXP_INLINE vxp_int3 vxp_int3_of(int64_t z, int64_t y, int64_t x)
{
    const vxp_int3 axes = {z, y, x};
    return axes;
}

VXP_INLINE vxp_int3 vxp_int3_all(int64_t value)
{
    return vxp_int3_of(value, value, value);
}

VXP_INLINE vxp_double3 vxp_double3_of(double z, double y, double x)
{
    const vxp_double3 axes = {z, y, x};
    return axes;
}

VXP_INLINE vxp_double3 vxp_double3_all(double value)
{
    return vxp_double3_of(value, value, value);
}

/* The quotient rounded up, for count >= 0 and divisor > 0. It cannot overflow. */
VXP_INLINE int64_t vxp_divide_up(int64_t count, int64_t divisor)
{
    return count / divisor + (count % divisor != 0);
}

/* The first multiple of step > 0 that is at least count >= 0, or -1 if int64_t cannot hold it. */
VXP_INLINE int64_t vxp_round_up(int64_t count, int64_t step)
{
    const int64_t steps = vxp_divide_up(count, step);
    return steps > INT64_MAX / step ? -1 : steps * step;
}

/* The version of the library in use, such as "1.0.0". */
VXP_API const char *vxp_version(void);

VXP_END_DECLS

#endif
