#include "dense.h"

#include <stdlib.h>
#include <string.h>

#include "../bands.h"
#include "../peaks.h"
#include "../progress.h"
#include "numbers.h"

#define PIECE_VOXELS (1 << 14)

typedef struct mark {
    int64_t index; /* in the frame */
    float value;
} mark;

typedef struct frame_marks {
    int64_t plane_voxels;
    mark *marks, *end;
} frame_marks;

/* A filter's response is float32, and so is bfloat16 here, since none of the formats has it. */
static bool takes_listed_values(const dense_writer *dense)
{
    return dense->request->options.filter != VXP_FILTER_NONE || dense->image->type == VXP_BF16;
}

outcome dense_begin(const output_file *output, vxp_file *image, const search_request *request,
                    dense_writer *dense)
{
    static outcome (*const begin[])(volume_writer *) = {npy_begin, tiff_begin, tiff_begin,
                                                        mrc_begin, mrc_begin,  mrc_begin};
    *dense = (dense_writer){.image = image, .request = request};
    dense->volume = (volume_writer){.output = output,
                                    .type = takes_listed_values(dense) ? VXP_F32 : image->type,
                                    .frames = request->frame_count,
                                    .shape = image->shape,
                                    .spacing = request->spacing,
                                    .world = request->world,
                                    .cell = image->cell};
    int format = 0;
    TRY(output_format(output, "--dense", "npy|tif|tiff|mrc|mrcs|map", &format));
    return begin[format](&dense->volume);
}

static void add_mark(const vxp_peak *peak, void *state)
{
    frame_marks *frame = state;
    *frame->end++ = (mark){peak->item * frame->plane_voxels + peak->index, (float)peak->value};
}

static int compare_marks(const void *a, const void *b)
{
    const int64_t left = ((const mark *)a)->index;
    const int64_t right = ((const mark *)b)->index;
    return (left > right) - (left < right);
}

/* Other values come from the file, since the list's doubles round 64-bit integers. */
static outcome copy_value(const dense_writer *dense, band_reader *band, const mark *peak, void *to)
{
    const size_t size = vxp_type_size(dense->volume.type);
    const void *from = &peak->value;
    if (!takes_listed_values(dense)) {
        TRY(band_load(band, peak->index));
        from = (const char *)band->voxels + (peak->index - band->first) * size;
    }
    memcpy(to, from, size);
    return DONE;
}

static int64_t piece_voxels(const volume_writer *volume)
{
    return volume->takes_rows ? volume->shape.x : PIECE_VOXELS;
}

static outcome write_pieces(dense_writer *dense, band_reader *band, const frame_marks *frame,
                            char *piece)
{
    volume_writer *volume = &dense->volume;
    const size_t size = vxp_type_size(volume->type);
    const int64_t voxels = voxels_of(dense->image->shape);
    const mark *next = frame->marks;
    for (int64_t start = 0; start < voxels; start += piece_voxels(volume)) {
        const int64_t count = smaller(piece_voxels(volume), voxels - start);
        progress_show((double)start / (double)voxels);
        memset(piece, 0, count * size);
        for (; next < frame->end && next->index < start + count; next++)
            TRY(copy_value(dense, band, next, piece + (next->index - start) * size));
        TRY(volume->write(volume, piece, (size_t)count));
        volume->written += count;
    }
    return DONE;
}

outcome dense_add(dense_writer *dense, vxp_context *context, const vxp_peaks *peaks, int64_t frame)
{
    const vxp_int3 shape = dense->volume.shape;
    const int64_t count = vxp_peaks_count(peaks);
    mark *marks = allocate(count, sizeof *marks);
    char *piece = marks != NULL
                      ? allocate(piece_voxels(&dense->volume), vxp_type_size(dense->volume.type))
                      : NULL;
    frame_marks found = {shape.y * shape.x, marks, marks};
    band_reader band = {0};
    outcome result = piece != NULL ? peaks_visit(context, peaks, add_mark, &found) : FAILED;
    if (result == DONE)
        result = band_open(dense->image, frame, dense->request->channel, context, &band);
    if (result == DONE) {
        qsort(marks, (size_t)count, sizeof *marks, compare_marks);
        result = write_pieces(dense, &band, &found, piece);
    }
    free(band.voxels);
    free(piece);
    free(marks);
    return result;
}

void dense_release(dense_writer *dense)
{
    if (dense->volume.release != NULL)
        dense->volume.release(dense->volume.state);
}
