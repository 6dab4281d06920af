/* Stands in for allocations.c where the library's imports are not laid out as on Linux. */
#include "harness/allocations.h"
#include "harness/harness.h"

void watch_allocations(void)
{
    skip_test("allocations are watched only on Linux");
}

int64_t allocations_held(void)
{
    return 0;
}

void begin_shortage(shortage planned)
{
    (void)planned;
}

const char *end_shortage(void)
{
    return NULL;
}
