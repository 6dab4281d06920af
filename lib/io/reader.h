/* Reading an open image a box at a time, and what the formats' openers share. */
#ifndef VXP_IO_READER_H
#define VXP_IO_READER_H

#include "image.h"

/* Takes a zeroed or closed reader too. */
void reader_close(image_reader *reader);

/* The voxels in one frame of one channel. */
static inline int64_t reader_voxels(const image_reader *reader)
{
    return voxels_of(reader->shape);
}

/* Fills `voxels` with a region that lies inside the image: in C order, with no gaps, and in the
 * machine's byte order. Regions may come in any order, though compressed files are quickest when
 * they move forwards. It fails if the file has changed since it was opened. Any thread may call it,
 * but only one at a time unless it `is_cached` or has `chunks`. */
outcome reader_read(image_reader *reader, const vxp_file_region *region, void *voxels);

/* An opener says how many there are, and these fail unless reader->choice is among them. */
outcome reader_set_levels(image_reader *reader, int64_t count);
outcome reader_set_series(image_reader *reader, int64_t count);

static inline const char *how_to_name_a_dataset(const image_reader *reader)
{
    return reader->choice.is_map ? "by a slash and its name after the path" : "with --dataset";
}

/* As reader_set_series(), but takes the `usual` one unless the user chose. It says so if the file
 * stands for several `candidates`. */
outcome reader_choose_series(image_reader *reader, int64_t count, int64_t usual,
                             int64_t candidates);

/* Makes `bytes` those of another file, which has the voxels. It is not decompressed. */
outcome reader_turn_to_file(image_reader *reader, const char *path);

/* Makes an open reader read through `read`, with a new zeroed state of `size` bytes, which it
 * returns. That starts with an image_reader, which is the reader as it was. NULL after a report. */
void *reader_wrap(image_reader *reader, size_t size,
                  outcome (*read)(image_reader *, const vxp_file_region *, void *));

#endif
