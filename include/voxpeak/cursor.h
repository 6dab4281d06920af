/* Where a record's fields lie in each layout, and cursors over records, for host and device code.
 *
 * A record is a struct. All three layouts follow from its size and its members' offsets, so code
 * that uses a cursor runs on each, and costs nothing extra where the layout is a constant. */
#ifndef VOXPEAK_CURSOR_H
#define VOXPEAK_CURSOR_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

/* The records in a group. */
#define VXP_GROUP 128

typedef enum vxp_layout {
    VXP_LAYOUT_AOS = 0,   /* an array of the structs */
    VXP_LAYOUT_SOA = 1,   /* a column for each field */
    VXP_LAYOUT_GROUPS = 2 /* groups of VXP_GROUP records, each with a column for each field */
} vxp_layout;

/* The bytes that `count` records of `record_size` bytes take, or -1 if `count` is negative or the
 * size overflows. Columns are padded to a whole number of groups. */
VXP_INLINE int64_t vxp_layout_size(vxp_layout layout, int64_t record_size, int64_t count)
{
    if (count < 0 || record_size < 1)
        return -1;
    const int64_t room = layout == VXP_LAYOUT_AOS ? count : vxp_round_up(count, VXP_GROUP);
    return room < 0 || room > INT64_MAX / record_size ? -1 : room * record_size;
}

/* A place among records. Like a pointer, it is passed by value and checks no bounds. */
typedef struct vxp_cursor {
    char *data;
    int64_t column_length;
    int64_t index;
    vxp_layout layout;
} vxp_cursor;

/* A cursor at the first of `count` records. */
VXP_INLINE vxp_cursor vxp_cursor_of(void *data, vxp_layout layout, int64_t count)
{
    const vxp_cursor cursor = {(char *)data, (count + VXP_GROUP - 1) & -VXP_GROUP, 0, layout};
    return cursor;
}

/* cursor + offset, for an offset of either sign. */
VXP_INLINE vxp_cursor vxp_cursor_add(vxp_cursor cursor, int64_t offset)
{
    cursor.index += offset;
    return cursor;
}

VXP_INLINE vxp_cursor vxp_cursor_next(vxp_cursor cursor)
{
    return vxp_cursor_add(cursor, 1);
}

VXP_INLINE vxp_cursor vxp_cursor_previous(vxp_cursor cursor)
{
    return vxp_cursor_add(cursor, -1);
}

/* to - from, for two cursors over the same records. */
VXP_INLINE int64_t vxp_cursor_distance(vxp_cursor from, vxp_cursor to)
{
    return to.index - from.index;
}

/* The address in cursor[i] of the field that has `size` bytes at `offset` in the struct. */
VXP_INLINE void *vxp_cursor_address(vxp_cursor cursor, int64_t i, int64_t record_size,
                                    int64_t offset, int64_t size)
{
    const int64_t index = cursor.index + i;
    if (cursor.layout == VXP_LAYOUT_AOS)
        return cursor.data + (index * record_size + offset);
    if (cursor.layout == VXP_LAYOUT_SOA)
        return cursor.data + offset * cursor.column_length + index * size;
    return cursor.data + ((index & -VXP_GROUP) * record_size + offset * VXP_GROUP +
                          (index & (VXP_GROUP - 1)) * size);
}

/* cursor[i].member, to read or to assign, where the records are structs of `type`. The member is
 * one field, such as `weight`, `voxel.x` or `normal[2]`: not a whole struct or array of them,
 * whose parts may lie apart. One that is wider than its alignment, or any field, is a compile
 * error. */
#define VXP_AT(cursor, i, type, member)                                                            \
    (*(__typeof__(((type *)0)->member) *)vxp_cursor_address(                                       \
        cursor, i, sizeof(type), offsetof(type, member),                                           \
        VXP_FIELD_SIZE(__typeof__(((type *)0)->member))))

/* For VXP_AT() alone. */
#define VXP_FIELD_SIZE(type)                                                                       \
    sizeof(char[sizeof(type) <= 8 && sizeof(type) <= __alignof__(type) ? (int)sizeof(type) : -1])

VXP_END_DECLS

#endif
