/* Reading a TIFF file's planes from its pages. */
#ifndef VXP_IO_TIFF_PLANES_H
#define VXP_IO_TIFF_PLANES_H

#include "stack.h"
#include "tiff_set.h"

typedef struct tiff_file {
    open_tiff own; /* zeroed for a companion file */
    tiff_set set;
    page_stack stack;
    byte_source bytes; /* the reader's, which threads borrow */
} tiff_file;

/* For a reader whose state is a tiff_file, with its planes' pages checked. */
outcome tiff_planes_attach(image_reader *reader, bool are_plain);

#endif
