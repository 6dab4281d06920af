#include "npy_header.h"

#include "numbers.h"
#include "text.h"

/* The data starts at a multiple of 64 bytes, and the longest description fits before this one. */
#define HEADER_SIZE 192
#define PREFIX_SIZE 10

void npy_write_header(FILE *stream, vxp_type type, int axes, const int64_t *shape)
{
    const uint8_t prefix[PREFIX_SIZE] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREFIX_SIZE};
    char description[HEADER_SIZE];
    snprintf(description, sizeof description,
             "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%.80s), }",
             MACHINE_IS_BIG_ENDIAN ? '>' : '<', vxp_type_name(type)[0], (int)vxp_type_size(type),
             format_sides(shape, axes).text);
    fwrite(prefix, 1, sizeof prefix, stream);
    fprintf(stream, "%-*s\n", HEADER_SIZE - PREFIX_SIZE - 1, description);
}
