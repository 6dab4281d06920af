/* Pictures of greys and two colours, and their PNG files. */
#ifndef TOOLS_WRITE_PICTURE_H
#define TOOLS_WRITE_PICTURE_H

#include "output.h"

#ifdef HAVE_PNG
#define PICTURES_ARE_BUILT true
#else
#define PICTURES_ARE_BUILT false
#endif

/* A pixel is a grey, from 0 for black, or one of the colours after them. */
enum {
    PICTURE_GREYS = 64,
    PICTURE_RING = PICTURE_GREYS,
    PICTURE_MARGIN,
    PICTURE_COLOURS
};

typedef struct picture {
    int64_t height, width;
    uint8_t *pixels;
} picture;

/* Fails if this build cannot write pictures, or if the output is named as another format. */
outcome picture_check(const output_file *output);

outcome picture_write(const output_file *output, const picture *drawn);

#endif
