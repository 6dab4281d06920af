#include "os/c_locale.h"

#include <stdlib.h>
#include <wchar.h>

os_locale os_enter_c_locale(void)
{
    os_locale entered = {.scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE)};
    entered.name = _wcsdup(_wsetlocale(LC_ALL, NULL));
    if (entered.name != NULL)
        _wsetlocale(LC_ALL, L"C");
    return entered;
}

void os_leave_c_locale(const os_locale *entered)
{
    if (entered->name != NULL)
        _wsetlocale(LC_ALL, entered->name);
    free(entered->name);
    _configthreadlocale(entered->scope);
}
