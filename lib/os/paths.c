#include "os/paths.h"

#include <ctype.h>
#include <string.h>

bool os_is_separator(char mark)
{
    return mark != '\0' && strchr(OS_SEPARATORS, mark) != NULL;
}

size_t os_root_length(const char *path)
{
    size_t length = 0;
#ifdef _WIN32
    if (os_is_separator(path[0]) && os_is_separator(path[1])) {
        length = 2 + strcspn(path + 2, OS_SEPARATORS);
        if (path[length] != '\0')
            length += 1 + strcspn(path + length + 1, OS_SEPARATORS);
    } else if (path[0] != '\0' && path[1] == ':') {
        length = 2;
    }
#endif
    return length + os_is_separator(path[length]);
}

bool os_have_one_root(const char *path, const char *other)
{
    const size_t length = os_root_length(path);
    bool is_same = length == os_root_length(other);
    for (size_t i = 0; is_same && i < length; i++)
        is_same = os_is_separator(path[i])
                      ? os_is_separator(other[i])
                      : tolower((unsigned char)path[i]) == tolower((unsigned char)other[i]);
    return is_same;
}

size_t os_folder_length(const char *path)
{
    const size_t root = os_root_length(path);
    size_t length = strlen(path);
    while (length > root && !os_is_separator(path[length - 1]))
        length--;
    return length;
}

const char *os_last_name(const char *path)
{
    return path + os_folder_length(path);
}

void os_use_slashes(char *path)
{
    for (; *path != '\0'; path++)
        if (os_is_separator(*path))
            *path = '/';
}
