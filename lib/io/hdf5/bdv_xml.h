/* BigDataViewer's XML, as far as it tells of the setups and names the HDF5 file. */
#ifndef VXP_IO_HDF5_BDV_XML_H
#define VXP_IO_HDF5_BDV_XML_H

#include "report.h"

#define MOST_SETUPS 10000

typedef struct bdv_setup {
    int64_t id;
    vxp_double3 spacing; /* in micrometres, or 0 */
    char view[256];      /* the same for setups that differ only in their channel */
} bdv_setup;

/* Starts zeroed. */
typedef struct bdv_sequence {
    char loader[64], file_name[1024];
    bdv_setup *setups; /* for free() */
    int64_t count, room;
} bdv_sequence;

/* Appends a zeroed setup. NULL after a report. */
bdv_setup *bdv_add_setup(const char *path, bdv_sequence *sequence);

outcome bdv_parse(const char *path, const char *xml, bdv_sequence *sequence);

#endif
