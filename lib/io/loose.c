#include "loose.h"

static bool lie_end_to_end(const tiff_page *pages, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (pages[i].is_tiled || pages[i].is_planar != pages->is_planar ||
            pages[i].plain_offset == 0 ||
            pages[i].plain_offset != pages->plain_offset + (uint64_t)i * page_size(pages))
            return false;
    return true;
}

outcome loose_attach(image_reader *reader, TIFF *tiff, const page_stack *stack,
                     const tiff_page *pages)
{
    const axis_list *loose = &stack->loose;
    raw_take_lengths(reader, loose);
    const double page = (double)stack->width * (double)stack->height * (double)stack->samples;
    if (raw_size(reader) != (double)stack->pages * page * (double)vxp_type_size(reader->type))
        return FAIL(reader->path, "the shape in its description does not fit its pages");
    if (stack->pages != stack->directories || !lie_end_to_end(pages, stack->pages))
        return FAIL(reader->path,
                    "the pages of this %s array are not its planes, and are compressed, tiled or "
                    "packed: save it as .npy, or with axes that end in YX and "
                    "photometric=\"minisblack\"",
                    loose->letters);
    return raw_attach_array(
        reader, loose, false,
        (raw_layout){.offset = (int64_t)pages->plain_offset, .big_endian = TIFFIsBigEndian(tiff)});
}
