/* Failure messages. Inline, because the CUDA module uses no symbol of the core. */
#ifndef VXP_SHARED_ERROR_H
#define VXP_SHARED_ERROR_H

#include <stdarg.h>
#include <stdio.h>

#include <voxpeak/base.h>

typedef struct vxp_error {
    char text[1024];
} vxp_error;

__attribute__((format(printf, 2, 3))) static inline void vxp_error_set(vxp_error *error,
                                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

/* Records a message and yields `status`. A macro, so that analysers see which status that is. */
#define VXP_FAIL(error, status, ...) (vxp_error_set(error, __VA_ARGS__), status)

#define VXP_TRY(call)                                                                              \
    do {                                                                                           \
        const vxp_status tried = (call);                                                           \
        if (tried != VXP_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#endif
