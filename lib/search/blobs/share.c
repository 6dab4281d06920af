#include "search/blobs/share.h"

#include <math.h>

#define PI 3.141592653589793

/* libm's last bit differs from machine to machine. An eighth of the angle has a sine under 0.4,
 * for which the series of the arcsine is short. */
static double arccosine(double cosine)
{
    const double quarter = sqrt((1 + sqrt((1 + cosine) / 2)) / 2);
    const double sine = sqrt((1 - quarter) / 2);
    double sum = 1;
    for (int odd = 35; odd > 0; odd -= 2)
        sum = 1 + sum * sine * sine * (odd * odd) / ((odd + 1) * (odd + 2));
    return 8 * sine * sum;
}

/* The part of a ball that lies beyond a plane, whose distance from the centre is in radii. */
static double cap(int axes, double distance)
{
    const double held = fmax(-1, fmin(distance, 1));
    if (axes == 2)
        return (arccosine(held) - held * sqrt(1 - held * held)) / PI;
    return (1 - held) * (1 - held) * (2 + held) / 4;
}

/* The plane in which the two surfaces meet cuts what they share into a cap of each. */
double vxp_shared_part(int axes, double large, double apart)
{
    if (apart >= large + 1)
        return 0;
    if (apart <= large - 1)
        return 1;
    /* This is exactly a half for a centre on the other's end, which whole sizes make common. */
    if (axes == 1)
        return (1 + (large - apart)) / 2;
    const double from_small = (apart * apart + 1 - large * large) / (2 * apart);
    const double volume = large * large * (axes > 2 ? large : 1);
    return cap(axes, from_small) + volume * cap(axes, (apart - from_small) / large);
}
