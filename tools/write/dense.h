/* A peak list as an array of the image's shape: each peak's value at its voxel, and 0 elsewhere. */
#ifndef TOOLS_WRITE_DENSE_H
#define TOOLS_WRITE_DENSE_H

#include "../request.h"
#include "volume.h"

typedef struct dense_writer {
    volume_writer volume;
    vxp_file *image;
    const search_request *request;
} dense_writer;

/* Tells the format from the output's name. Release the writer after a failure too. */
outcome dense_begin(const output_file *output, vxp_file *image, const search_request *request,
                    dense_writer *dense);

/* Call it for each of the request's frames, in order. */
outcome dense_add(dense_writer *dense, vxp_context *context, const vxp_peaks *peaks, int64_t frame);

/* Takes a zeroed writer too. */
void dense_release(dense_writer *dense);

#endif
