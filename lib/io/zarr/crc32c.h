/* The checksum CRC-32C, with Castagnoli's polynomial. zlib and libdeflate have only the other. */
#ifndef VXP_IO_ZARR_CRC32C_H
#define VXP_IO_ZARR_CRC32C_H

#include <stdint.h>

/* Continues `crc`, which starts at 0, over more bytes. */
uint32_t crc32c_update(uint32_t crc, const uint8_t *bytes, int64_t count);

#endif
