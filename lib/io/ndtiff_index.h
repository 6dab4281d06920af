/* NDTiff.index, which lists where each image of a Micro-Manager NDTiff set lies, and on which axes.
 */
#ifndef VXP_IO_NDTIFF_INDEX_H
#define VXP_IO_NDTIFF_INDEX_H

#include "byte_order.h"
#include "report.h"

#define MOST_NDTIFF_AXES 8
#define MOST_NDTIFF_LABELS 1024

/* Part of the index's bytes, with no NUL after it. */
typedef struct index_text {
    const char *start;
    int length;
} index_text;

typedef struct ndtiff_axis {
    index_text name;
    int64_t lowest, highest;
    int64_t first_change; /* the first image that differs from image 0 on it; or 0 */
    int label_count;      /* if it has names for values, which then count them as they came up */
    index_text labels[MOST_NDTIFF_LABELS];
} ndtiff_axis;

typedef struct ndtiff_image {
    index_text file;
    int64_t offset;
    int32_t values[MOST_NDTIFF_AXES];
} ndtiff_image;

typedef struct ndtiff_index {
    const char *path;
    int64_t width, height, samples;
    vxp_type type;
    int axis_count;
    ndtiff_axis axes[MOST_NDTIFF_AXES];
    ndtiff_image *images; /* for free(), after a failure too */
    int64_t count, room;
} ndtiff_index;

bool index_texts_agree(index_text a, index_text b);

/* Fills an index that is zeroed but for its path, with at least one image. It points into `bytes`,
 * which have a NUL after them. */
outcome ndtiff_index_parse(ndtiff_index *index, const char *bytes, int64_t size);

static inline uint32_t little_word(const void *bytes)
{
    return (uint32_t)little_endian(bytes, sizeof(uint32_t));
}

#endif
