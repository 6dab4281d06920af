#include "world.h"

#include <math.h>

#include "text.h"

/* Files hold directions as float32. */
#define LARGEST_COSINE_OF_A_RIGHT_ANGLE 1e-5

void world_set_spacing(vxp_world *world, vxp_double3 spacing)
{
    const double lengths[] = {spacing.x, spacing.y, spacing.z};
    if (world->name == NULL || to_micrometres(1, world->unit) == 0)
        return;
    /* The file's own steps are spared the rounding of a trip through micrometres. */
    for (int axis = 0; axis < 3; axis++)
        if (to_micrometres(world->steps[axis], world->unit) != lengths[axis])
            world->steps[axis] = lengths[axis] / to_micrometres(1, world->unit);
}

vxp_double3 world_spacing(const vxp_world *world)
{
    return vxp_double3_of(to_micrometres(world->steps[AXIS_Z], world->unit),
                          to_micrometres(world->steps[AXIS_Y], world->unit),
                          to_micrometres(world->steps[AXIS_X], world->unit));
}

double world_coordinate(const vxp_world *world, int axis, const double *position)
{
    double sum = world->origin[axis];
    for (int i = 0; i < 3; i++)
        sum += (position[i] + world->start[i]) * world->steps[i] * world->directions[i][axis];
    return sum;
}

bool world_differs(const vxp_world *world, int axes)
{
    bool differs = false;
    for (int axis = 0; axis < axes; axis++) {
        if (world->steps[axis] == 0)
            return false;
        differs |= world_coordinate(world, axis, (double[3]){0}) != 0;
        for (int i = 0; i < axes; i++)
            differs |= world->directions[i][axis] != (i == axis);
    }
    return differs;
}

static double cosine_between(const vxp_world *world, int first, int second)
{
    const double *a = world->directions[first];
    const double *b = world->directions[second];
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

bool world_is_rectangular(const vxp_world *world, int axes)
{
    for (int first = 0; first < axes; first++)
        for (int second = 0; second < first; second++)
            if (fabs(cosine_between(world, first, second)) > LARGEST_COSINE_OF_A_RIGHT_ANGLE)
                return false;
    return true;
}

/* The squares of the two lengths are the least and the greatest eigenvalue of the metric, which are
 * roots of a cubic with a trigonometric solution. In a plane, x's squared step stands in for the
 * third eigenvalue, since it lies between the other two. */
step_range world_step_range(const vxp_world *world, int axes)
{
    double m[3][3] = {[2][2] = world->steps[AXIS_X] * world->steps[AXIS_X]};
    for (int i = 0; i < axes; i++)
        for (int j = 0; j < axes; j++)
            m[i][j] = world->steps[i] * world->steps[j] * cosine_between(world, i, j);
    const double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
    double squares = 0;
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        m[i][i] -= mean;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const int k = (i + 2) % 3;
        squares += m[0][i] * m[0][i] + m[1][i] * m[1][i] + m[2][i] * m[2][i];
        determinant += m[0][i] * (m[1][j] * m[2][k] - m[1][k] * m[2][j]);
    }
    const double spread = sqrt(squares / 6);
    /* fmin() also takes away the NaN of a cube. */
    const double angle = acos(fmax(fmin(determinant / (2 * pow(spread, 3)), 1), -1)) / 3;
    return (step_range){
        to_micrometres(sqrt(mean + 2 * spread * cos(angle + 2 * M_PI / 3)), world->unit),
        to_micrometres(sqrt(mean + 2 * spread * cos(angle)), world->unit)};
}
