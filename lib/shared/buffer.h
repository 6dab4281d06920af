/* Memory that is kept from call to call, and grows when it must. */
#ifndef VXP_SHARED_BUFFER_H
#define VXP_SHARED_BUFFER_H

#include "shared/backend.h"

static inline void vxp_buffer_release(vxp_buffer *buffer)
{
    if (buffer->data != NULL)
        buffer->backend->release(buffer);
    memset(buffer, 0, sizeof *buffer);
}

/* Fills an empty buffer with room for `count` elements of `size` bytes. */
static inline vxp_status vxp_buffer_allocate(vxp_engine *engine, vxp_memory memory, int64_t count,
                                             size_t size, vxp_buffer *buffer)
{
    if ((uint64_t)count > PTRDIFF_MAX / size)
        return VXP_FAIL(engine->error, VXP_ERROR_MEMORY,
                        "out of memory: %lld elements of %zu bytes are more than can be addressed",
                        (long long)count, size);
    vxp_buffer made = {NULL, (size_t)count * size, engine->backend, memory, engine->device};
    if (made.size != 0)
        VXP_TRY(engine->backend->allocate(engine, memory, made.size, &made.data));
    *buffer = made;
    return VXP_OK;
}

static inline bool vxp_buffer_is_at_hand(const vxp_engine *engine, const vxp_buffer *buffer)
{
    return buffer->memory == engine->memory && buffer->device == engine->device;
}

/* Whether the buffer has that much room, in the engine's own memory. */
static inline bool vxp_buffer_holds(const vxp_engine *engine, const vxp_buffer *buffer,
                                    int64_t count, size_t size)
{
    return (uint64_t)count <= buffer->size / size && vxp_buffer_is_at_hand(engine, buffer);
}

/* Makes room in the engine's own memory. The contents are lost if the buffer has to grow. */
static inline vxp_status vxp_buffer_reserve(vxp_engine *engine, vxp_buffer *buffer, int64_t count,
                                            size_t size)
{
    if (vxp_buffer_holds(engine, buffer, count, size))
        return VXP_OK;
    vxp_buffer_release(buffer);
    return vxp_buffer_allocate(engine, engine->memory, count, size, buffer);
}

/* The same, keeping the first `kept` elements. */
static inline vxp_status vxp_buffer_extend(vxp_engine *engine, vxp_buffer *buffer, int64_t kept,
                                           int64_t count, size_t size)
{
    if (kept == 0 || vxp_buffer_holds(engine, buffer, count, size))
        return vxp_buffer_reserve(engine, buffer, count, size);
    vxp_buffer old = *buffer;
    VXP_TRY(vxp_buffer_allocate(engine, engine->memory, count, size, buffer));
    const vxp_status status =
        engine->backend->transfer(engine, old.data, (size_t)kept * size, buffer->data);
    vxp_buffer_release(&old);
    return status;
}

static inline vxp_list_view vxp_list_view_of(const vxp_list *list)
{
    const vxp_list_view columns = {(const int64_t *)list->indices.data,
                                   (const uint64_t *)list->values.data, list->count};
    return columns;
}

/* How many peaks the list has room for. */
static inline int64_t vxp_list_capacity(const vxp_list *list)
{
    return vxp_min((int64_t)(list->indices.size / sizeof(int64_t)),
                   (int64_t)(list->values.size / sizeof(uint64_t)));
}

/* Makes room for `capacity` peaks, keeping those that the list has. */
static inline vxp_status vxp_list_reserve(vxp_engine *engine, vxp_list *list, int64_t capacity)
{
    VXP_TRY(vxp_buffer_extend(engine, &list->indices, list->count, capacity, sizeof(int64_t)));
    return vxp_buffer_extend(engine, &list->values, list->count, capacity, sizeof(uint64_t));
}

/* It needs room, in host memory. */
static inline void vxp_list_append(vxp_list *list, int64_t index, uint64_t value)
{
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): it supposes room with no memory */
    ((int64_t *)list->indices.data)[list->count] = index;
    ((uint64_t *)list->values.data)[list->count++] = value;
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
}

static inline void vxp_swap_lists(vxp_list *a, vxp_list *b)
{
    const vxp_list kept = *a;
    *a = *b;
    *b = kept;
}

static inline void vxp_list_release(vxp_list *list)
{
    vxp_buffer_release(&list->indices);
    vxp_buffer_release(&list->values);
    list->count = 0;
}

#endif
