/* Image files of many formats, read a box at a time. These functions are in a library of their own,
 * which pkg-config knows as voxpeak-io.
 *
 * None of them prints. They return VXP_ERROR_ARGUMENT if the call does not suit the file, and
 * VXP_ERROR_READ for any other failure. Messages name options as the command does, as in --axes. */
#ifndef VOXPEAK_FILE_H
#define VOXPEAK_FILE_H

#include <voxpeak/reader.h>

VXP_BEGIN_DECLS

/* Where a file puts its voxels in space. Everything here that has three members has x, y and z, in
 * that order. A position's place is `origin` plus, for each axis, (position + start) * step *
 * direction. All zeros is a file that does not place its voxels. */
typedef struct vxp_world {
    const char *name; /* for people to read */
    const char *unit;
    double directions[3][3]; /* of each of the array's axes, with a length of 1 */
    double steps[3];         /* in `unit`; 0 where it is not known */
    double start[3];         /* in voxels */
    double origin[3];        /* in `unit` */
} vxp_world;

/* An MRC header's own account of its place, along x, y and z; or zeros. Programs differ in which
 * of the fields they heed, so a map that is to lie on this one needs them all. */
typedef struct vxp_map_cell {
    int32_t start[3], grid[3];
    float angles[3], origin[3];
} vxp_map_cell;

/* Tells a file from others, whatever names and links lead to it. */
typedef struct vxp_file_identity {
    uint64_t device, inode;
} vxp_file_identity;

/* An open image: frames of channels of volumes. Only the library makes one, and may add members at
 * the end. Read them, but change none. What they point to lasts until the file is closed. */
typedef struct vxp_file {
    const char *path;
    const char *format; /* for people to read */
    vxp_type type;
    int32_t is_y_inverted; /* y counts from the last row that the file stores */
    int64_t frames, channels;
    vxp_int3 shape; /* z is 1 for an image */

    /* The letters T, C, Z, Y and X, in the order of the array that other programs make of the file.
     * Those of length 1 may be anywhere, and all but Y and X may then be missing. */
    const char *axes;

    vxp_double3 spacing;        /* in micrometres; 0 where it is not known */
    const char *spacing_source; /* for people to read, if the spacing is known */
    vxp_world world;
    vxp_map_cell cell;

    int64_t level;          /* the one that is open */
    int64_t levels, series; /* how many there are to choose from */
    const char *dataset;    /* the name of the one that is open, or "" */

    vxp_int3 grain;    /* the least box that reads well, or zeros */
    int64_t is_cached; /* reading only copies memory, so several threads gain by doing it at once */

    /* The files that it is read from, such as a folder's planes, but not each chunk of a store. */
    const vxp_file_identity *parts;
    int64_t part_count;

    /* Lines that the user should see, such as one on bytes that are left out. */
    const char *const *warnings;
    int64_t warning_count;

    /* It is stored in chunks, and no two frames share one. If vxp_file_set_limits() gives it one
     * thread, several callers can each decode whole frames of their own at once. */
    int64_t has_separate_frames;
} vxp_file;

/* Start from VXP_OPEN_OPTIONS_INIT. */
typedef struct vxp_open_options {
    uint64_t size;       /* of the struct that the caller was compiled with */
    int64_t level;       /* of a pyramid, whose finest is 0. Default 0. */
    int64_t series;      /* counted from 0. Default -1, which leaves it to the file. */
    const char *dataset; /* the name of an array. Default NULL, for the only one. */
    const char *axes;    /* such as "TYX" or "TZ5C2YX". Default NULL, for the file's own. */

    /* A file with no header needs the type and shape of its voxels, such as
     * vxp_array_3d(NULL, ...). Default NULL. */
    const vxp_array *raw;
    int32_t is_big_endian;

    /* Non-zero for a footprint, whose last axis never holds colours. Default 0. */
    int32_t is_footprint;

    /* The image that this file is a mask or map of. Where the file leaves it open, it then has the
     * image's frames, and its level. Default NULL. */
    const vxp_file *image;
} vxp_open_options;

/* clang-format off */
#define VXP_OPEN_OPTIONS_INIT {sizeof(vxp_open_options), 0, -1, NULL, NULL, NULL, 0, 0, NULL}
/* clang-format on */

/* Opens a file, a store or a folder of planes, and tells its format from its content. `options` may
 * be NULL. After a failure *file is NULL. A forked child must open the file again. */
VXP_API vxp_status vxp_file_open(const char *path, const vxp_open_options *options,
                                 vxp_file **file);

/* Takes NULL too. */
VXP_API void vxp_file_close(vxp_file *file);

/* The cause of the last read of `file` that failed, on whichever thread, as one line. For NULL,
 * that of this thread's last failure in this library. The result is never NULL, and lasts until the
 * thread's next call of this library. */
VXP_API const char *vxp_file_error(vxp_file *file);

/* Suits a file that is stored in chunks to a search with so many threads and that memory limit, in
 * bytes. The chunks that it keeps take up to 7/16 of the limit. With 0, the defaults, it
 * decodes on all threads and keeps 256 MiB. Takes NULL too. */
VXP_API void vxp_file_set_limits(vxp_file *file, int threads, int64_t memory);

/* A box of voxels, not empty, in one frame and channel. */
typedef struct vxp_file_region {
    int64_t frame, channel;
    vxp_int3 origin, shape;
} vxp_file_region;

/* Fills `voxels` with a region: in C order, with no gaps, and in the machine's byte order. Regions
 * may come in any order, though compressed files are quickest when they move forwards. It fails if
 * the file has changed since it was opened. Several threads may call it at once. */
VXP_API vxp_status vxp_file_read(vxp_file *file, const vxp_file_region *region, void *voxels);

#define VXP_ALL_FRAMES (-1)

/* What one search reads. With VXP_ALL_FRAMES, the frames are one more axis in front, for `batch`.
 */
typedef struct vxp_file_channel {
    vxp_file *file;
    int64_t frame, channel;
} vxp_file_channel;

/* Sets the arguments of vxp_find_peaks_streamed(): `whole`, which has z only if the file has
 * several planes, and the members `user`, `read`, `grain` and `parallel` of a reader that started
 * from VXP_READER_INIT. `user` is `channel`, which must last for the search. If that ends in
 * VXP_ERROR_READ, vxp_file_error() of the file has the cause. */
VXP_API vxp_status vxp_file_reader(vxp_file_channel *channel, vxp_array *whole, vxp_reader *reader);

VXP_END_DECLS

#endif
