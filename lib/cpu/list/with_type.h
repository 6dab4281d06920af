#ifndef VXP_CPU_LIST_WITH_TYPE_H
#define VXP_CPU_LIST_WITH_TYPE_H

#include <voxpeak/array.h>

/* Runs a statement with `type` as a constant, for the types that images mostly have. */
#define WITH_TYPE(given, statement)                                                                \
    switch (given) {                                                                               \
        TYPE_CASE(case VXP_U8, VXP_U8, statement)                                                  \
        TYPE_CASE(case VXP_U16, VXP_U16, statement)                                                \
        TYPE_CASE(case VXP_I16, VXP_I16, statement)                                                \
        TYPE_CASE(case VXP_F32, VXP_F32, statement)                                                \
        TYPE_CASE(default, given, statement)                                                       \
    }
#define TYPE_CASE(label, constant, statement)                                                      \
    label : {                                                                                      \
        const vxp_type type = (constant);                                                          \
        statement;                                                                                 \
    } break;

#endif
