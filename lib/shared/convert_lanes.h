/* Converting each lane of a vector, as a cast does a number. `type` has as many lanes. */
#ifndef VXP_SHARED_CONVERT_LANES_H
#define VXP_SHARED_CONVERT_LANES_H

#if defined(__clang__) || __GNUC__ >= 9
#define VXP_CONVERT_LANES(vector, type) __builtin_convertvector(vector, type)
#else
#define VXP_CONVERT_LANES(vector, type)                                                            \
    __extension__({                                                                                \
        const __typeof__(vector) given = (vector);                                                 \
        type converted = {0};                                                                      \
        for (unsigned at = 0; at < sizeof given / sizeof given[0]; at++)                           \
            converted[at] = given[at];                                                             \
        converted;                                                                                 \
    })
#endif

#endif
