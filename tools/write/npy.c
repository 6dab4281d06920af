/* NumPy's .npy files. */
#include "npy_header.h"
#include "volume.h"

outcome npy_begin(volume_writer *writer)
{
    int64_t sides[4];
    const int axes = volume_sides(writer, sides);
    npy_write_header(writer->output->stream, writer->type, axes, sides);
    writer->write = volume_write_plainly;
    return DONE;
}
