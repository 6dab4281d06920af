/* Reading and writing numbers in the C locale on one thread, whichever the program has set. */
#ifndef VXP_OS_C_LOCALE_H
#define VXP_OS_C_LOCALE_H

#include <locale.h>
#ifdef HAVE_XLOCALE_H
#include <xlocale.h>
#endif

typedef struct os_locale {
#ifdef _WIN32
    int scope; /* whether it was the thread's own */
    wchar_t *name;
#else
    locale_t own, callers;
#endif
} os_locale;

/* Returns what os_leave_c_locale() needs to bring the thread's back. */
os_locale os_enter_c_locale(void);
void os_leave_c_locale(const os_locale *entered);

#endif
