#include "os/windows/wide.h"

#include <errno.h>
#include <wchar.h>

#include "os/paths.h"

#define LONG_MARK L"\\\\?\\"
#define LONG_SHARE_MARK L"\\\\?\\UNC\\"
#define LONGEST_PLAIN_PATH (MAX_PATH - 13) /* of a folder, which must have room for an 8.3 name */

static int errno_of(DWORD error)
{
    switch (error) {
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_FILE_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_LOGON_FAILURE:
    case ERROR_NETWORK_ACCESS_DENIED:
        return EACCES;
    case ERROR_LOCK_VIOLATION:
    case ERROR_SHARING_VIOLATION:
        return EBUSY;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    default:
        return EIO;
    }
}

bool os_fail(void)
{
    errno = errno_of(GetLastError());
    return false;
}

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

/* A path with the mark is taken as it is, so ".." and "/" have to be resolved before. */
bool os_widen_path(const char *path, wide_path *wide)
{
    wide_path full;
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text, PATH_MAX) == 0)
        return os_fail();
    const DWORD room = PATH_MAX - (DWORD)wcslen(LONG_SHARE_MARK);
    const DWORD length = GetFullPathNameW(wide->text, room, full.text, NULL);
    if (length == 0 || length >= room) {
        errno = length == 0 ? ENOENT : ENAMETOOLONG;
        return false;
    }
    const bool is_share = starts_with(full.text, L"\\\\");
    const bool has_mark = starts_with(full.text, LONG_MARK) || starts_with(full.text, L"\\\\.\\");
    if (length <= LONGEST_PLAIN_PATH || has_mark)
        wcscpy(wide->text, full.text);
    else
        wcscat(wcscpy(wide->text, is_share ? LONG_SHARE_MARK : LONG_MARK),
               full.text + (is_share ? 2 : 0));
    return true;
}

bool os_narrow(const wchar_t *wide, char *text, int size)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) != 0 || os_fail();
}

bool os_narrow_path(const wchar_t *wide, char path[PATH_MAX])
{
    int start = 0;
    if (starts_with(wide, LONG_SHARE_MARK)) {
        wide += wcslen(LONG_SHARE_MARK) - 1;
        path[start++] = '/';
    } else if (starts_with(wide, LONG_MARK) && wcschr(wide, ':') == wide + wcslen(LONG_MARK) + 1) {
        wide += wcslen(LONG_MARK);
    }
    if (!os_narrow(wide, path + start, PATH_MAX - start))
        return false;
    os_use_slashes(path);
    return true;
}
