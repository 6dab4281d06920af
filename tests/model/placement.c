#include "model/placement.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/element.h"

/* A multiple of any alignment that a kernel might want. */
#define GUARD_BYTES 256

static void repeat_along(const vxp_array *packed, int axis)
{
    const int64_t step = packed->strides[axis] / (int64_t)vxp_type_size(packed->type);
    const int64_t count = element_count(packed);
    for (int64_t i = 0; i < count; i++)
        if (i / step % packed->shape[axis] != 0)
            set_element(packed, i, get_element(packed, i - step));
}

/* The distance from one step of an axis to the next, where a step takes `bytes`. */
static int64_t draw_stride(generator *random, int64_t bytes, int64_t size, bool innermost)
{
    switch (draw_between(random, 0, innermost ? 15 : 7)) {
    case 0:
        return bytes * 2;
    case 1:
        return bytes + size * draw_between(random, 1, 3);
    case 2:
        return draw_chance(random, 40) ? bytes + draw_between(random, 1, 7) : bytes;
    case 3:
    case 4:
        return innermost ? bytes : vxp_divide_up(bytes, 64) * 64;
    default:
        return bytes;
    }
}

static void draw_axis_order(generator *random, int axes, int *order)
{
    const bool transposed = draw_chance(random, 25);
    for (int axis = 0; axis < axes; axis++) {
        const int other = transposed ? (int)draw_between(random, 0, axis) : axis;
        order[axis] = order[other];
        order[other] = axis;
    }
}

static void draw_strides(generator *random, const vxp_array *packed, role use, layout *where)
{
    const int64_t size = (int64_t)vxp_type_size(packed->type);
    int order[VXP_MAX_AXES] = {0};
    draw_axis_order(random, packed->axes, order);
    int64_t span = where->size = size;
    for (int i = packed->axes - 1; i >= 0; i--) {
        const int axis = order[i];
        if (use == AS_INPUT && draw_chance(random, 5)) {
            where->strides[axis] = 0;
            repeat_along(packed, axis);
            continue;
        }
        const int64_t stride = draw_stride(random, span, size, i == packed->axes - 1);
        const int64_t reach = stride * (packed->shape[axis] - 1);
        const bool reversed = draw_chance(random, 15);
        where->strides[axis] = reversed ? -stride : stride;
        where->offset += reversed ? reach : 0;
        where->size += reach;
        span = reach + stride;
    }
}

layout packed_layout(const vxp_array *packed, vxp_memory memory)
{
    layout where = {memory, element_count(packed) * (int64_t)vxp_type_size(packed->type), 0, {0}};
    memcpy(where.strides, packed->strides, sizeof where.strides);
    return where;
}

layout draw_layout(generator *random, const vxp_array *packed, role use)
{
    static const vxp_memory memories[] = {VXP_MEMORY_HOST, VXP_MEMORY_PINNED, VXP_MEMORY_DEVICE,
                                          VXP_MEMORY_DEVICE, VXP_MEMORY_DEVICE};
    /* Drawn on every target, so that a seed means the same case on all. */
    const vxp_memory memory = DRAW_FROM(random, memories);
    layout where = packed_layout(packed, on_cuda() ? memory : VXP_MEMORY_HOST);
    if (element_count(packed) > 0 && draw_chance(random, 55))
        draw_strides(random, packed, use, &where);

    const int64_t guard = use == AS_OUTPUT || draw_chance(random, 50) ? GUARD_BYTES : 0;
    const int64_t unit = draw_chance(random, 30) ? 1 : (int64_t)vxp_type_size(packed->type);
    const int64_t shift = draw_chance(random, 30) ? unit * draw_between(random, 1, 15) : 0;
    where.offset += guard + shift;
    where.size += 2 * guard + shift;
    return where;
}

static int64_t offset_of(const placement *placed, int64_t index)
{
    int64_t offset = placed->where.offset;
    for (int axis = placed->view.axes - 1; axis >= 0; axis--) {
        offset += index % placed->view.shape[axis] * placed->where.strides[axis];
        index /= placed->view.shape[axis];
    }
    return offset;
}

static void write_mirror(const placement *placed, const vxp_array *packed)
{
    const int64_t size = (int64_t)vxp_type_size(packed->type);
    const int64_t count = element_count(packed);
    const int64_t width = packed->shape[packed->axes - 1];
    const int64_t stride = placed->where.strides[packed->axes - 1];
    const int64_t run = stride == size ? width : 1;
    for (int64_t row = 0; row < count; row += width) {
        uint8_t *to = placed->mirror + offset_of(placed, row);
        const uint8_t *from = (const uint8_t *)packed->data + row * size;
        for (int64_t x = 0; x < width; x += run)
            memcpy(to + x * stride, from + x * size, (size_t)(run * size));
    }
}

void describe_numbers(const int64_t *numbers, int count)
{
    for (int i = 0; i < count; i++)
        describe_case("%c%" PRId64, i == 0 ? '(' : ',', numbers[i]);
    describe_case(")");
}

placement place(const char *name, const vxp_array *packed, layout where)
{
    static const char *const memory_names[] = {"host", "pinned", "device"};
    describe_case("; %s in %s memory at +%" PRId64 ", strides ", name, memory_names[where.memory],
                  where.offset);
    describe_numbers(where.strides, packed->axes);

    const int64_t words = vxp_divide_up(where.size, sizeof(uint64_t));
    uint64_t *junk = allocate(words, sizeof *junk);
    for (int64_t i = 0; i < words; i++)
        junk[i] = scramble((uint64_t)i + 1);
    placement placed = {.view = *packed, .mirror = (uint8_t *)junk, .where = where};
    write_mirror(&placed, packed);

    vxp_context *context = test_context();
    const vxp_array mirror = vxp_array_1d(placed.mirror, VXP_U8, where.size);
    ASSERT_OK(context, vxp_array_allocate(context, &mirror, where.memory, &placed.block));
    ASSERT_OK(context, vxp_array_copy(context, &mirror, &placed.block));
    placed.view.data = where.size > 0 ? (char *)placed.block.data + where.offset : NULL;
    placed.view.memory = where.memory;
    placed.view.device = placed.block.device;
    memcpy(placed.view.strides, where.strides, sizeof where.strides);
    return placed;
}

void release_placement(placement *placed)
{
    vxp_array_release(&placed->block);
    free(placed->mirror);
}

static bool report_difference(const char *name, const placement *placed, const uint8_t *bytes)
{
    int64_t first = -1;
    int64_t wrong = 0;
    for (int64_t i = 0; i < placed->where.size; i++)
        if (bytes[i] != placed->mirror[i] && wrong++ == 0)
            first = i;
    const int64_t size = (int64_t)vxp_type_size(placed->view.type);
    int64_t index = element_count(&placed->view) - 1;
    while (index >= 0 && (uint64_t)(first - offset_of(placed, index)) >= (uint64_t)size)
        index--;
    return report_failure("%s has %" PRId64 " wrong bytes; the first, at +%" PRId64
                          " in element %" PRId64 " (-1 is a guard), is 0x%02x, not 0x%02x",
                          name, wrong, first, index, bytes[first], placed->mirror[first]);
}

bool expect_unchanged(const char *name, const placement *placed)
{
    vxp_context *context = test_context();
    const vxp_array now = new_array(VXP_U8, 1, &placed->where.size);
    const bool same = EXPECT_OK(context, vxp_array_copy(context, &placed->block, &now)) &&
                      (memcmp(now.data, placed->mirror, (size_t)placed->where.size) == 0 ||
                       report_difference(name, placed, now.data));
    free(now.data);
    return same;
}

bool expect_contents(const char *name, placement *placed, const vxp_array *packed)
{
    write_mirror(placed, packed);
    return expect_unchanged(name, placed);
}
