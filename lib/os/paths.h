/* How paths are spelled. On Windows they are UTF-8, both slashes part their names, and a drive or a
 * server's share may come first. */
#ifndef VXP_OS_PATHS_H
#define VXP_OS_PATHS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
#define OS_SEPARATORS "/\\"
#define OS_NULL_DEVICE "NUL"
#else
#define OS_SEPARATORS "/"
#define OS_NULL_DEVICE "/dev/null"
#endif

bool os_is_separator(char mark);

/* Of what comes before the first name: "/", or on Windows "C:/", "C:" or "//server/share/" too.
 * It is 0 for a path that starts at the working folder. */
size_t os_root_length(const char *path);

/* Whether two paths start on one drive or share, by their spelling alone. */
bool os_have_one_root(const char *path, const char *other);

/* Where the last name starts, which is the path's end if that is a separator. */
size_t os_folder_length(const char *path);
const char *os_last_name(const char *path);

/* Makes every separator a "/". */
void os_use_slashes(char *path);

#endif
