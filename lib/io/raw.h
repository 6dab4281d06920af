/* Uncompressed voxels at regular steps in a file, whatever its header. */
#ifndef VXP_IO_RAW_H
#define VXP_IO_RAW_H

#include "reader.h"

/* Steps count elements. */
typedef struct raw_layout {
    int64_t offset; /* of the first element, in bytes */
    int64_t frame_step, channel_step;
    vxp_int3 steps;
    /* If planes are cut into tiles: their rows and columns, and the steps from tile to tile. */
    vxp_int3 tile, tile_steps;
    bool big_endian;
} raw_layout;

/* The bytes that all the voxels of `reader` take. A double, since a header can claim anything. */
double raw_size(const image_reader *reader);

/* Fails unless the file holds, from `offset` on, all the voxels that `reader` describes. Call it
 * before multiplying a header's sizes: once it passes, their product cannot overflow. */
outcome raw_check_size(const image_reader *reader, int64_t offset);

/* Room for another plane may mean that the header was written before the recording ended. */
void raw_warn_of_surplus(const image_reader *reader, int64_t offset);

/* Reads a region of elements of `size` bytes. It goes only forwards in a gzipped file. */
outcome raw_read(byte_source *source, const raw_layout *layout, size_t size,
                 const vxp_file_region *region, void *voxels);

/* The same from a file that is opened for it, and must still be this `version`. */
outcome raw_read_file(const char *path, file_version version, const raw_layout *layout, size_t size,
                      const vxp_file_region *region, void *voxels);

/* Makes `reader` read from this layout, in place of any state that it had. */
outcome raw_attach(image_reader *reader, const raw_layout *layout);

/* For an array whose axes have different letters of T, C, Z, Y and X. The first gives the reader
 * its lengths. Once the size has been checked, the second attaches `layout` with the array's steps.
 */
void raw_take_lengths(image_reader *reader, const axis_list *axes);
outcome raw_attach_array(image_reader *reader, const axis_list *axes, bool is_fortran_order,
                         raw_layout layout);

/* The layout that `reader` reads from, if it has one and is not gzipped; otherwise NULL. */
const raw_layout *raw_layout_of(const image_reader *reader);

#endif
