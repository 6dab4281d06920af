/* vxp::cursor, for C++17 on host and device: a cursor with a pointer's operators, whose record and
 * layout are known at compile time. layout.h includes it. */
#ifndef VOXPEAK_TYPED_CURSOR_H
#define VOXPEAK_TYPED_CURSOR_H

#include <voxpeak/layout.h>

#if defined(__cplusplus) && __cplusplus >= 201703L
#include <iterator>
#include <string.h>

namespace vxp
{

/* Whole records are read and written by their schema, which is given like this:
 *
 *   template <> inline constexpr vxp_schema vxp::schema_of<spot> = SPOT_SCHEMA; */
template <class T>
inline constexpr vxp_schema schema_of = {};

namespace detail
{

constexpr int size_of_type(vxp_type type)
{
    if (type == VXP_U8 || type == VXP_I8)
        return 1;
    if (type == VXP_U32 || type == VXP_I32 || type == VXP_F32)
        return 4;
    return type == VXP_U64 || type == VXP_I64 || type == VXP_F64 ? 8 : 2;
}

/* What the library checks of a schema at run time. */
constexpr bool lists_every_member(const vxp_schema &schema, int64_t record_size)
{
    int64_t end = 0, widest = 1;
    for (int i = 0; i < VXP_MAX_FIELDS && schema.fields[i].size > 0; i++) {
        const vxp_field &field = schema.fields[i];
        if (field.size != size_of_type(field.type) ||
            field.offset != (end + field.size - 1) / field.size * field.size)
            return false;
        end = field.offset + field.size;
        widest = field.size > widest ? field.size : widest;
    }
    return record_size == (end + widest - 1) / widest * widest;
}

} // namespace detail

/* Stands for one record, as T & would if its fields lay together. */
template <class T>
class record_reference
{
public:
    VXP_HOST_DEVICE explicit record_reference(vxp_cursor place) : place_(place) {}
    record_reference(const record_reference &) = default;

    VXP_HOST_DEVICE operator T() const
    {
        T record = {};
        move_fields<false>(reinterpret_cast<char *>(&record));
        return record;
    }

    VXP_HOST_DEVICE const record_reference &operator=(T record) const
    {
        move_fields<true>(reinterpret_cast<char *>(&record));
        return *this;
    }

    VXP_HOST_DEVICE const record_reference &operator=(const record_reference &other) const
    {
        return *this = T(other);
    }

    VXP_HOST_DEVICE friend void swap(record_reference a, record_reference b)
    {
        const T held = a;
        a = b;
        b = held;
    }

private:
    static constexpr bool is_described = detail::lists_every_member(schema_of<T>, sizeof(T));
    template <int Field>
    static constexpr int size_of =
        Field < VXP_MAX_FIELDS ? schema_of<T>.fields[Field % VXP_MAX_FIELDS].size : 0;
    template <int Field>
    static constexpr int offset_of = schema_of<T>.fields[Field].offset;

    template <bool Store, int Field = 0>
    VXP_HOST_DEVICE void move_fields(char *record) const
    {
        constexpr int size = size_of<Field>;
        static_assert(is_described,
                      "vxp::schema_of must list every member of this record, in order "
                      "and each as one element");
        if constexpr (size > 0) {
            constexpr int offset = offset_of<Field>;
            void *field = vxp_cursor_address(place_, 0, sizeof(T), offset, size);
            if constexpr (Store)
                copy_field<size>(field, record + offset);
            else
                copy_field<size>(record + offset, field);
            move_fields<Store, Field + 1>(record);
        }
    }

    /* A GPU would copy a byte at a time if it were not told of the alignment. */
    template <int Size>
    VXP_HOST_DEVICE static void copy_field(void *to, const void *from)
    {
#ifdef __CUDA_ARCH__
        struct alignas(Size) aligned {
            char bytes[Size];
        };
        *static_cast<aligned *>(to) = *static_cast<const aligned *>(from);
#else
        memcpy(to, from, Size);
#endif
    }

    vxp_cursor place_;
};

/* `*cursor` and `cursor[i]` are whole records, and VXP_AT() reaches one field. */
template <class T, vxp_layout Layout>
class cursor
{
public:
    using value_type = T;
    using reference = record_reference<T>;
    using pointer = void;
    using difference_type = int64_t;
    using iterator_category = std::random_access_iterator_tag;

    cursor() = default;

    /* At the first of `count` records, which are stored in this layout. */
    VXP_HOST_DEVICE cursor(void *data, int64_t count) : place_(vxp_cursor_of(data, Layout, count))
    {
    }

    VXP_HOST_DEVICE operator vxp_cursor() const
    {
        return {place_.data, place_.column_length, place_.index, Layout};
    }

    VXP_HOST_DEVICE reference operator*() const { return reference(*this); }
    VXP_HOST_DEVICE reference operator[](int64_t i) const { return *(*this + i); }

    VXP_HOST_DEVICE cursor &operator+=(int64_t offset)
    {
        place_ = vxp_cursor_add(place_, offset);
        return *this;
    }
    VXP_HOST_DEVICE cursor &operator-=(int64_t offset) { return *this += -offset; }
    VXP_HOST_DEVICE cursor &operator++() { return *this += 1; }
    VXP_HOST_DEVICE cursor &operator--() { return *this -= 1; }
    VXP_HOST_DEVICE cursor operator++(int) { return ++*this - 1; }
    VXP_HOST_DEVICE cursor operator--(int) { return --*this + 1; }

    VXP_HOST_DEVICE friend cursor operator+(cursor a, int64_t offset) { return a += offset; }
    VXP_HOST_DEVICE friend cursor operator+(int64_t offset, cursor a) { return a += offset; }
    VXP_HOST_DEVICE friend cursor operator-(cursor a, int64_t offset) { return a -= offset; }
    VXP_HOST_DEVICE friend int64_t operator-(cursor a, cursor b)
    {
        return vxp_cursor_distance(b, a);
    }

    VXP_HOST_DEVICE friend bool operator==(cursor a, cursor b) { return a - b == 0; }
    VXP_HOST_DEVICE friend bool operator!=(cursor a, cursor b) { return a - b != 0; }
    VXP_HOST_DEVICE friend bool operator<(cursor a, cursor b) { return a - b < 0; }
    VXP_HOST_DEVICE friend bool operator>(cursor a, cursor b) { return a - b > 0; }
    VXP_HOST_DEVICE friend bool operator<=(cursor a, cursor b) { return a - b <= 0; }
    VXP_HOST_DEVICE friend bool operator>=(cursor a, cursor b) { return a - b >= 0; }

private:
    vxp_cursor place_ = {};
};

} // namespace vxp
#endif

#endif
