/* PNG, through libpng. Rows can only be decoded in turn, so the latest are kept, and the next
 * region can overlap the last without a new start. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#include "elements.h"
#include "formats.h"
#include "regroup.h"

/* In bytes. An interlaced image has to be kept whole. */
#define ROWS_KEPT (32 << 20)
#define LARGEST_INTERLACED (1 << 30)
/* What deflate can shrink a blank image by, at the most. */
#define BEST_COMPRESSION 1032

typedef struct png_file {
    byte_source *source; /* during a call */
    int64_t position;
    png_structp png; /* NULL where decoding has to start again */
    png_infop info;
    int passes;
    int64_t height, row_size;
    /* Row y is at y % room in `rows`, for the last `room` of those decoded so far. */
    int64_t decoded, room;
    uint8_t *rows;
} png_file;

static void on_error(png_structp png, const char *message)
{
    const png_file *file = png_get_error_ptr(png);
    report_fault(file->source->path, "the PNG file is truncated or corrupt: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

static void read_next(png_structp png, png_bytep bytes, size_t count)
{
    png_file *file = png_get_io_ptr(png);
    if (bytes_read(file->source, file->position, (int64_t)count, bytes) != DONE)
        png_longjmp(png, 1);
    file->position += (int64_t)count;
}

static outcome stop(png_file *file)
{
    png_destroy_read_struct(&file->png, &file->info, NULL);
    return FAILED;
}

static void release(void *state)
{
    png_file *file = state;
    stop(file);
    free(file->rows);
    free(file);
}

/* Values are as they are stored: a palette, gamma and transparency are not applied. */
static outcome start(png_file *file)
{
    stop(file);
    file->position = file->decoded = 0;
    file->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, file, on_error, on_warning);
    file->info = png_create_info_struct(file->png);
    if (file->info == NULL) {
        stop(file);
        return FAIL(NULL, "out of memory");
    }
    if (setjmp(png_jmpbuf(file->png)) != 0)
        return stop(file);
    png_set_read_fn(file->png, file, read_next);
    png_set_user_limits(file->png, 1 << 24, PNG_UINT_31_MAX);
    /* Text and profiles may be compressed, and need not be unpacked. */
    png_set_keep_unknown_chunks(file->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(file->png, file->info);
    const double stored = (double)png_get_rowbytes(file->png, file->info) *
                          png_get_image_height(file->png, file->info);
    if (stored > (double)file->source->size * BEST_COMPRESSION)
        png_error(file->png, "it claims more pixels than it can hold");
    png_set_packing(file->png);
    if (!MACHINE_IS_BIG_ENDIAN)
        png_set_swap(file->png);
    file->passes = png_set_interlace_handling(file->png);
    png_read_update_info(file->png, file->info);
    return DONE;
}

static uint8_t *row_at(const png_file *file, int64_t y)
{
    return file->rows + y % file->room * file->row_size;
}

/* The last checksums are at the end, so an image that fits is decoded whole. */
static void decode_rows(png_file *file, int64_t last)
{
    const int64_t end = file->room == file->height ? file->height : last + 1;
    for (int pass = 0; pass < file->passes; pass++)
        for (int64_t y = file->decoded; y < end; y++)
            png_read_row(file->png, row_at(file, y), NULL);
    if (end == file->height)
        png_read_end(file->png, NULL);
    file->decoded = end;
}

static outcome decode_row(png_file *file, int64_t y)
{
    if (file->png == NULL || y < file->decoded - file->room) {
        TRY(start(file));
        if ((int64_t)png_get_rowbytes(file->png, file->info) != file->row_size) {
            stop(file);
            return FAIL(file->source->path, "the file was changed while it was read");
        }
    }
    if (y < file->decoded)
        return DONE;
    if (setjmp(png_jmpbuf(file->png)) != 0)
        return stop(file);
    decode_rows(file, y);
    return DONE;
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    png_file *file = reader->state;
    file->source = &reader->bytes;
    if (file->rows == NULL)
        file->rows = allocate(file->room, (size_t)file->row_size);
    if (file->rows == NULL)
        return FAILED;
    const size_t size = vxp_type_size(reader->type);
    const int64_t first = region->origin.x * reader->channels + region->channel;
    for (int64_t i = 0; i < region->shape.y; i++) {
        const int64_t y = region->origin.y + i;
        TRY(decode_row(file, y));
        copy_elements((element_grid){(char *)voxels + i * region->shape.x * size, 0, 1},
                      (element_grid){(char *)row_at(file, y) + first * size, 0, reader->channels},
                      1, region->shape.x, size);
    }
    return DONE;
}

/* libpng passes over the later frames of an animation. Its chunk comes before the pixels. */
static outcome check_is_still(png_file *file)
{
    uint8_t chunk[12];
    for (int64_t at = 8; at + (int64_t)sizeof chunk <= file->position;
         at += (int64_t)sizeof chunk + png_get_uint_32(chunk)) {
        TRY(bytes_read(file->source, at, sizeof chunk, chunk));
        if (memcmp(chunk + 4, "acTL", 4) == 0 && png_get_uint_32(chunk + 8) > 1)
            return FAIL(file->source->path, "cannot read an animated PNG: save it as TIFF");
    }
    return DONE;
}

outcome png_open(image_reader *reader, const uint8_t *head)
{
    (void)head;
    png_file *file = allocate(1, sizeof *file);
    if (file == NULL)
        return FAILED;
    reader->state = file;
    reader->release = release;
    reader->read = read_region;
    file->source = &reader->bytes;
    TRY(start(file));
    TRY(check_is_still(file));
    file->height = png_get_image_height(file->png, file->info);
    file->row_size = (int64_t)png_get_rowbytes(file->png, file->info);
    file->room = file->passes > 1 ? file->height
                                  : smaller(file->height, vxp_divide_up(ROWS_KEPT, file->row_size));
    if (file->room * file->row_size > LARGEST_INTERLACED)
        return FAIL(reader->path, "cannot read an interlaced PNG of more than 1 GiB");
    reader->format = "PNG";
    reader->type = png_get_bit_depth(file->png, file->info) == 16 ? VXP_U16 : VXP_U8;
    reader->shape = vxp_int3_of(1, file->height, png_get_image_width(file->png, file->info));
    reader->channels = png_get_channels(file->png, file->info);
    memcpy(reader->axes, "TZYXC", sizeof reader->axes);
    return reader->given_axes != NULL ? regroup_as_given(reader, &(axis_list){0}) : DONE;
}
