/* Between the project's UTF-8 and errno, and the UTF-16 and error codes of Windows. A manifest
 * could make a program's code page UTF-8, but the libraries also run in programs that have none. */
#ifndef VXP_OS_WINDOWS_WIDE_H
#define VXP_OS_WINDOWS_WIDE_H

#include <limits.h>
#include <stdbool.h>
#include <windows.h>

typedef struct wide_path {
    wchar_t text[PATH_MAX];
} wide_path;

/* An absolute path that Windows takes at any length. */
bool os_widen_path(const char *path, wide_path *wide);

/* With "/" between its names, and without what marks a long path. */
bool os_narrow_path(const wchar_t *wide, char path[PATH_MAX]);

bool os_narrow(const wchar_t *wide, char *text, int size);

/* Sets errno from GetLastError(), and returns false. */
bool os_fail(void);

#endif
