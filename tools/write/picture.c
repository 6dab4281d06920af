#include "picture.h"

#ifdef HAVE_PNG

#include <png.h>
#include <string.h>

outcome picture_check(const output_file *output)
{
    int format = 0;
    return output_format(output, "--preview", "png", &format);
}

outcome picture_write(const output_file *output, const picture *drawn)
{
    uint8_t palette[PICTURE_COLOURS][3] = {
        [PICTURE_RING] = {255, 150, 0}, [PICTURE_MARGIN] = {30, 50, 90}};
    for (int grey = 0; grey < PICTURE_GREYS; grey++)
        memset(palette[grey], grey * 255 / (PICTURE_GREYS - 1), sizeof *palette);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)drawn->width,
                       .height = (png_uint_32)drawn->height,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = PICTURE_COLOURS};
    if (png_image_write_to_stdio(&image, output->stream, 0, drawn->pixels, 0, palette))
        return DONE;
    return ferror(output->stream) ? cannot_write(output->name)
                                  : FAIL(output->name, "cannot write: %s", image.message);
}

#else

outcome picture_check(const output_file *output)
{
    return FAIL(output->name, "cannot write a preview: voxpeak was built without libpng");
}

outcome picture_write(const output_file *output, const picture *drawn)
{
    (void)drawn;
    return picture_check(output);
}

#endif
