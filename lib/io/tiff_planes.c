/* Compressed pages are read as a grid of chunks, each a few strips or tiles of the first page. A
 * page that is cut in another way gives the same pixels, only more slowly. A handle of libtiff's
 * serves one thread, so each opens its own. */
#include "tiff_planes.h"

#include "chunks.h"

/* In bytes. Less is not worth turning to a page for. */
#define AMPLE_CHUNK (INT64_C(512) << 10)

typedef struct tiff_decoder {
    open_tiff own;
    tiff_set set; /* borrowed, but for the member that is open */
} tiff_decoder;

static outcome read_planes(tiff_file *file, open_tiff *own, tiff_set *set,
                           const vxp_file_region *region, void *voxels)
{
    const page_stack *stack = &file->stack;
    for (int64_t i = 0; i < region->shape.z; i++) {
        int64_t along[] = {[STACK_Z] = region->origin.z + i,
                           [STACK_C] = region->channel,
                           [STACK_T] = region->frame};
        const int sample = (int)(along[stack->sample_axis] % stack->samples);
        along[stack->sample_axis] /= stack->samples;
        const int64_t place = stack_place(stack, along[STACK_Z], along[STACK_C], along[STACK_T]);
        const tiff_page *page = &set->pages[stack->directory_of[place]];
        const size_t size = region->shape.y * region->shape.x * vxp_type_size(page_type(page));
        char *pixels = (char *)voxels + i * size;
        if (page->member == 0 && page->plain_offset == 0 && own->tiff == NULL)
            TRY(open_tiff_start(own, &file->bytes));
        TRY(page->member > 0
                ? tiff_set_read(set, page, sample, region, pixels)
                : pixels_read(&own->decoder, &file->bytes, page, sample, region, pixels));
    }
    return DONE;
}

static outcome read_region(image_reader *reader, const vxp_file_region *region, void *voxels)
{
    tiff_file *file = reader->state;
    return read_planes(file, &file->own, &file->set, region, voxels);
}

static outcome read_chunk(void *source, void *state, const vxp_file_region *region, void *voxels)
{
    tiff_file *file = source;
    tiff_decoder *decoder = state;
    decoder->set.path = file->set.path;
    decoder->set.pages = file->set.pages;
    decoder->set.members = file->set.members;
    return read_planes(file, &decoder->own, &decoder->set, region, voxels);
}

static void release_decoder(void *state)
{
    tiff_decoder *decoder = state;
    open_tiff_release(&decoder->own);
    open_tiff_release(&decoder->set.open);
    bytes_close(&decoder->set.bytes);
}

static vxp_int3 chunk_shape(const tiff_page *page, int64_t size)
{
    const int64_t height = smaller(page->chunk_height, page->height);
    const int64_t width = smaller(page->chunk_width, page->width);
    const int64_t columns =
        smaller(vxp_divide_up(AMPLE_CHUNK, height * width * size) * width, page->width);
    const int64_t rows = vxp_divide_up(AMPLE_CHUNK, height * columns * size) * height;
    return vxp_int3_of(1, smaller(rows, page->height), columns);
}

outcome tiff_planes_attach(image_reader *reader, bool are_plain)
{
    tiff_file *file = reader->state;
    const tiff_page *first = &file->set.pages[file->stack.directory_of[0]];
    const int64_t size = (int64_t)vxp_type_size(reader->type);
    const double piece = (double)first->chunk_height * first->chunk_width * (double)size;
    file->bytes = reader->bytes;
    reader->read = read_region;
    if (are_plain || piece < 1 ||
        piece * (first->is_planar ? 1 : first->samples) > LARGEST_WHOLE_STRIP)
        return DONE;
    reader->grain = chunk_shape(first, size);
    /* A folder's threads each take a file of their own. */
    if (reader->is_plane)
        return DONE;
    return chunks_attach_parts(reader, (chunk_format){.read_part = read_chunk,
                                                      .source = file,
                                                      .decoder_size = sizeof(tiff_decoder),
                                                      .release_decoder = release_decoder});
}
