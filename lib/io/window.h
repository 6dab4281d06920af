/* libtiff's way into a file. It reads each directory in a dozen scraps, and a system call for each
 * would take longer than searching a small plane. */
#ifndef VXP_IO_WINDOW_H
#define VXP_IO_WINDOW_H

#include <tiffio.h>

#include "bytes.h"

#define WINDOW_SIZE 2048
#define LSM_TAG 34412
#define LIBTIFF_HAS_OPEN_OPTIONS (TIFFLIB_VERSION >= 20221213) /* 4.5 */

struct TIFFOpenOptions;

/* Starts zeroed but for the first two. */
typedef struct file_window {
    const byte_source *source;
    bool is_big_tiff;
    bool is_lsm;          /* known once the first directory has been read */
    uint64_t entries;     /* what the last two bytes that libtiff read would count; or 0 */
    uint64_t position;    /* libtiff's */
    uint64_t start, held; /* of what is in `bytes` */
    uint8_t bytes[WINDOW_SIZE];
} file_window;

/* NULL if libtiff fails. TIFFClose() leaves the source open. */
TIFF *window_open_tiff(file_window *window, struct TIFFOpenOptions *options);

/* TIFFIsBigTIFF() came only with libtiff 4.4. */
static inline bool window_holds_big_tiff(TIFF *tiff)
{
    return ((const file_window *)TIFFClientdata(tiff))->is_big_tiff;
}

static inline bool window_holds_lsm(TIFF *tiff)
{
    return ((const file_window *)TIFFClientdata(tiff))->is_lsm;
}

/* Whether these bytes lie in the file. */
bool window_holds(TIFF *tiff, uint64_t offset, uint64_t count);

/* As bytes_read(), from the file that `tiff` was opened on. */
outcome window_read(TIFF *tiff, int64_t offset, int64_t count, void *bytes);

#endif
