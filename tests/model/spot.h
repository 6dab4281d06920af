/* A record with fields of every size, and padding. */
#ifndef TESTS_SPOT_H
#define TESTS_SPOT_H

#include <voxpeak/layout.h>

typedef struct spot {
    uint8_t label;
    float weight;
    double x;
    int16_t pair[2];
} spot;

#define SPOT_SCHEMA                                                                                \
    VXP_SCHEMA(spot, VXP_FIELD(spot, label, VXP_U8), VXP_FIELD(spot, weight, VXP_F32),             \
               VXP_FIELD(spot, x, VXP_F64), VXP_FIELD(spot, pair[0], VXP_I16),                     \
               VXP_FIELD(spot, pair[1], VXP_I16))

#endif
