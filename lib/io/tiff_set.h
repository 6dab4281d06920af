/* The pages of a TIFF file, and after them those of the other files that its description names. */
#ifndef VXP_IO_TIFF_SET_H
#define VXP_IO_TIFF_SET_H

#include "pixels.h"
#include "window.h"

#define MOST_PAGES_OF_A_SET (1 << 22)

/* libtiff on one file. Starts zeroed. */
typedef struct open_tiff {
    file_window window;
    TIFF *tiff;
    pixel_decoder decoder;
} open_tiff;

outcome open_tiff_start(open_tiff *file, byte_source *source);
void open_tiff_release(open_tiff *file);

typedef struct tiff_member {
    char *path;
    file_version version;
    int64_t first_page;
} tiff_member;

/* Starts zeroed but for the first two, and the opened file's own pages. */
typedef struct tiff_set {
    const char *path;
    file_set *identities; /* while it is opened: every file that is read joins them */
    tiff_page *pages;
    int64_t count, room;
    tiff_member *members; /* a page's `member` counts them from 1 */
    int64_t member_count, member_room, uncached;
    /* A set may have more files than a process can open, so this is the one that was used last. */
    byte_source bytes;
    open_tiff open;
} tiff_set;

typedef struct page_range {
    int64_t first, count;
} page_range;

/* Appends the pages of a file, which moves `pages`. */
outcome tiff_set_add(tiff_set *set, const char *name, page_range *added);

/* A TIFF file's description, or the whole of a companion file, for free() after a failure too. NULL
 * if there is no such file. */
outcome tiff_set_read_xml(tiff_set *set, const char *name, char **xml);

/* As pixels_read(), for a page of another file. Threads may read plain pages at once. */
outcome tiff_set_read(tiff_set *set, const tiff_page *page, int sample,
                      const vxp_file_region *region, void *pixels);

void tiff_set_release(tiff_set *set);

#endif
