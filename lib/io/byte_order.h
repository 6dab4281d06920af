/* Unsigned integers of 1 to 8 bytes, as files store them. */
#ifndef VXP_IO_BYTE_ORDER_H
#define VXP_IO_BYTE_ORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t stored_number(const void *bytes, size_t size, bool is_big_endian)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | ((const uint8_t *)bytes)[is_big_endian ? i : size - 1 - i];
    return number;
}

static inline uint64_t little_endian(const void *bytes, size_t size)
{
    return stored_number(bytes, size, false);
}

#endif
