/* Moving checked arrays between layouts and memories. */
#ifndef VXP_RUNTIME_MOVE_H
#define VXP_RUNTIME_MOVE_H

#include "runtime/context.h"

/* Copies between any two arrays of one type and shape, which may overlap. */
vxp_status vxp_move(vxp_context *context, const vxp_array *source, const vxp_array *destination);

/* Whether the array lies in the worker's own memory. */
bool vxp_worker_holds(const vxp_worker *worker, const vxp_array *array);

/* Whether it is packed and aligned too, so that the back end can take it as a plain pointer. */
bool vxp_worker_holds_packed(const vxp_worker *worker, const vxp_array *array);

/* Room for `count` elements in the worker's scratch memory, whose contents may be lost. */
vxp_status vxp_reserve_scratch(vxp_worker *worker, vxp_scratch slot, int64_t count, size_t size,
                               void **data);

/* A packed array of the type and shape of `like`, in the worker's scratch memory. */
vxp_status vxp_scratch_array(vxp_worker *worker, vxp_scratch slot, const vxp_array *like,
                             vxp_array *array);

/* Makes `array` a view of a packed copy of itself in the worker's scratch memory. */
vxp_status vxp_move_to_scratch(vxp_context *context, vxp_worker *worker, vxp_scratch slot,
                               vxp_array *array);

/* The same, unless the worker holds the array already: in any layout, or packed. */
vxp_status vxp_bring(vxp_context *context, vxp_worker *worker, vxp_scratch slot, vxp_array *array);
vxp_status vxp_bring_packed(vxp_context *context, vxp_worker *worker, vxp_scratch slot,
                            vxp_array *array);

/* Puts elements from host memory into the worker's scratch memory, where they may be already. */
vxp_status vxp_upload(vxp_worker *worker, vxp_scratch slot, const void *source, int64_t count,
                      size_t size, const void **uploaded);

#endif
