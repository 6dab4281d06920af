/* An open image file: frames of channels of volumes, and the functions that read them. */
#ifndef VXP_IO_IMAGE_H
#define VXP_IO_IMAGE_H

#include "axes.h"
#include "bytes.h"
#include "region.h"
#include "report.h"
#include "world.h"

/* What the user says of a file that has no header. Any other has no `axes` or `type`. */
typedef struct raw_format {
    int axes;
    vxp_int3 shape;
    vxp_type type;
    bool big_endian;
    bool is_ruled_out; /* no option can describe this file */
} raw_format;

/* Which image to read, of a file that has several; or zeros. */
typedef struct image_choice {
    int64_t level; /* of a pyramid, whose finest is 0 */
    int64_t series;
    bool has_series;     /* the user chose it, even if it is 0 */
    bool is_map;         /* or a mask, for which no option chooses */
    const char *dataset; /* while the file is opened */
} image_choice;

/* What the user says of an input; or zeros. */
typedef struct reader_options {
    raw_format raw;
    axis_list axes;
    image_choice choice;
} reader_options;

typedef struct plane_index {
    int64_t z, channel, frame;
} plane_index;

/* The member for T, C or Z. */
static inline int64_t *along(plane_index *index, char letter)
{
    return letter == 'T' ? &index->frame : letter == 'C' ? &index->channel : &index->z;
}

/* What a plane's metadata says of the set of files that it is one of; or zeros. */
typedef struct plane_set {
    plane_index size, place;
    bool has_place;
    int images;             /* of that size, such as stage positions */
    char described_in[256]; /* the name of another file, if that has the metadata */
} plane_set;

typedef struct chunk_reader chunk_reader;
typedef struct image_reader image_reader;

struct image_reader {
    const char *path;
    const char *format; /* for people to read */
    vxp_type type;
    vxp_int3 shape; /* z is 1 for an image */
    int64_t channels;
    int64_t frames;
    image_choice choice;
    int64_t levels, series; /* how many there are to choose from */
    char dataset[256];      /* the name of the one that is read, in a format that has names */
    /* The letters T, C, Z, Y and X, in the order of the array that other programs make of the file.
     * Those of length 1 may be anywhere, and all but Y and X may then be missing. */
    char axes[6];
    vxp_double3 spacing; /* in micrometres; 0 where it is not known, and never for y or x alone */
    const char *spacing_source;
    vxp_world world;
    vxp_map_cell cell;
    bool is_y_inverted; /* y counts from the last row that the file stores */

    /* Reading only copies from the system's cache, and several threads may do it at once. */
    bool is_cached;
    /* The least box that reads well, if the file has chunks or runs across the rows; otherwise 0.
     */
    vxp_int3 grain;
    chunk_reader *chunks;     /* or NULL */
    bool has_separate_frames; /* it has chunks, and none of them serves two frames */
    /* Every file that is read: this one, a folder's planes, an index. */
    file_set files;

    /* The format's own. reader_close() calls `release` on `state`, if it is set. */
    outcome (*read)(image_reader *reader, const vxp_file_region *region, void *voxels);
    byte_source bytes;
    bool is_plane;     /* of a folder, so its metadata may tell of other files, in `set` */
    bool is_footprint; /* so it has no colours, whatever the program that saved it guessed */
    const axis_list *given_axes; /* while it is opened; NULL unless the user gave some */
    plane_set set;
    void *state;
    void (*release)(void *state);
};

#endif
