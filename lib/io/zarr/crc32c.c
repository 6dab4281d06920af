#include "crc32c.h"

#include <pthread.h>

#define POLYNOMIAL 0x82F63B78 /* with its lowest power in the highest bit */
#define SLICES 16

/* tables[n][b] is the remainder of the byte b with n zeros after it. The bytes of a slice can then
 * be looked up independently of each other. */
static uint32_t tables[SLICES][256];

static void make_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int slice = 0; slice < SLICES; slice++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
            tables[slice][byte] = crc;
        }
    }
}

uint32_t crc32c_update(uint32_t crc, const uint8_t *bytes, int64_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tables);
    crc = ~crc;
    for (; count >= SLICES; count -= SLICES, bytes += SLICES) {
        uint32_t next = 0;
#pragma GCC unroll 16
        for (int i = SLICES - 1; i >= 0; i--)
            next ^= tables[SLICES - 1 - i][bytes[i] ^ (i < 4 ? crc >> 8 * i & 0xFF : 0)];
        crc = next;
    }
    for (; count > 0; count--)
        crc = crc >> 8 ^ tables[0][(crc ^ *bytes++) & 0xFF];
    return ~crc;
}
