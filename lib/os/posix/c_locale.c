#include "os/c_locale.h"

os_locale os_enter_c_locale(void)
{
    const locale_t own = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (os_locale){own, uselocale(own)};
}

void os_leave_c_locale(const os_locale *entered)
{
    uselocale(entered->callers);
    if (entered->own != (locale_t)0)
        freelocale(entered->own);
}
