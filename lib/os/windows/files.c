#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "os/windows/wide.h"

/* As on other systems, an open file keeps nobody from writing, renaming or removing it. */
#define SHARED (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define LONGEST_READ (16 << 20) /* a server may refuse a longer one */
#define TICKS_IN_A_SECOND 10000000
#define TRIES_AT_A_NAME 100
#define TRIES_AT_REPLACING 20
#define MILLISECONDS_BETWEEN_TRIES 50

/* The C library's, which older headers do not declare. */
_CRTIMP _invalid_parameter_handler
_set_thread_local_invalid_parameter_handler(_invalid_parameter_handler handler);

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

/* After a call that opens. */
static int descriptor_of(HANDLE handle, int flags)
{
    if (handle == INVALID_HANDLE_VALUE) {
        os_fail();
        return -1;
    }
    const int descriptor = _open_osfhandle((intptr_t)handle, flags | O_BINARY | O_NOINHERIT);
    if (descriptor < 0)
        CloseHandle(handle);
    return descriptor;
}

/* Without the flag for backups, a folder does not open. */
static HANDLE open_wide(const wide_path *path, DWORD access, DWORD flags)
{
    return CreateFileW(path->text, access, SHARED, NULL, OPEN_EXISTING,
                       flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

/* Such as NUL, COM1 and named pipes, which notice being opened. */
static bool names_a_device(const wide_path *path)
{
    return wcsncmp(path->text, L"\\\\.\\", 4) == 0 && wcsstr(path->text, L":\\") == NULL;
}

/* Windows does not number them, so each is taken to differ from all others. */
static os_file_status status_of_a_device(void)
{
    static _Atomic uint64_t count;
    return (os_file_status){.kind = OS_DEVICE, .identity = {UINT64_MAX, ++count}};
}

static bool final_path(HANDLE handle, wide_path *path)
{
    const DWORD length = GetFinalPathNameByHandleW(handle, path->text, PATH_MAX, 0);
    return length > 0 && length < PATH_MAX;
}

/* WebDAV and some cloud drives give every file the number 0. This is FNV-1a. */
static uint64_t number_from_path(HANDLE handle)
{
    wide_path path;
    if (!final_path(handle, &path))
        return 0;
    uint64_t hash = UINT64_C(14695981039346656037);
    for (const wchar_t *letter = path.text; *letter != L'\0'; letter++)
        hash = (hash ^ *letter) * UINT64_C(1099511628211);
    return hash;
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

static bool stat_handle(HANDLE handle, os_file_status *status)
{
    const DWORD type = GetFileType(handle);
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
        *status = status_of_a_device();
        return true;
    }
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(handle, &found))
        return os_fail();
    const uint64_t number = joined(found.nFileIndexHigh, found.nFileIndexLow);
    const int64_t ticks =
        (int64_t)joined(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime);
    *status = (os_file_status){
        found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_FILE,
        {found.dwVolumeSerialNumber, number != 0 ? number : number_from_path(handle)},
        (int64_t)joined(found.nFileSizeHigh, found.nFileSizeLow),
        ticks / TICKS_IN_A_SECOND,
        ticks % TICKS_IN_A_SECOND * 100};
    return true;
}

bool os_stat(const char *path, os_file_status *status)
{
    wide_path wide;
    if (!os_widen_path(path, &wide))
        return false;
    if (names_a_device(&wide)) {
        *status = status_of_a_device();
        return true;
    }
    const HANDLE handle = open_wide(&wide, FILE_READ_ATTRIBUTES, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return os_fail();
    const bool is_known = stat_handle(handle, status);
    CloseHandle(handle);
    return is_known;
}

bool os_stat_descriptor(int descriptor, os_file_status *status)
{
    return stat_handle(handle_of(descriptor), status);
}

bool os_is_link(const char *path)
{
    wide_path wide;
    if (!os_widen_path(path, &wide) || names_a_device(&wide))
        return false;
    const DWORD attributes = GetFileAttributesW(wide.text);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_REPARSE_POINT;
}

static int open_existing(const char *path, DWORD access, DWORD flags, int mode)
{
    wide_path wide;
    return os_widen_path(path, &wide) ? descriptor_of(open_wide(&wide, access, flags), mode) : -1;
}

/* So a file that a spreadsheet holds is refused before the search, and not after it. */
bool os_may_write(const char *path)
{
    const int descriptor = open_existing(path, GENERIC_WRITE | DELETE, 0, O_WRONLY);
    return descriptor >= 0 && close(descriptor) == 0;
}

bool os_real_path(const char *path, char real[PATH_MAX])
{
    wide_path wide, final;
    if (!os_widen_path(path, &wide))
        return false;
    if (names_a_device(&wide))
        return os_narrow_path(wide.text, real);
    const HANDLE handle = open_wide(&wide, FILE_READ_ATTRIBUTES, 0);
    if (handle == INVALID_HANDLE_VALUE)
        return os_fail();
    /* It fails on a drive that Windows did not mount itself, as with some RAM disks. */
    const bool is_final = final_path(handle, &final);
    CloseHandle(handle);
    return os_narrow_path(is_final ? final.text : wide.text, real);
}

bool os_absolute_path(const char *path, char absolute[PATH_MAX])
{
    wide_path wide;
    return os_widen_path(path, &wide) && os_narrow_path(wide.text, absolute);
}

/* Unless it is overlapped, Windows lets one thread read at a time. */
int os_open_to_read(const char *path)
{
    return open_existing(path, GENERIC_READ, FILE_FLAG_OVERLAPPED, O_RDONLY);
}

int64_t os_read_at(int descriptor, void *bytes, int64_t count, int64_t offset)
{
    const HANDLE handle = handle_of(descriptor);
    OVERLAPPED request = {.Offset = (DWORD)offset,
                          .OffsetHigh = (DWORD)(offset >> 32),
                          .hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
    const DWORD wanted = (DWORD)(count < LONGEST_READ ? count : LONGEST_READ);
    DWORD got = 0;
    const bool is_started =
        request.hEvent != NULL &&
        (ReadFile(handle, bytes, wanted, NULL, &request) || GetLastError() == ERROR_IO_PENDING);
    const bool is_read = (is_started && GetOverlappedResult(handle, &request, &got, TRUE)) ||
                         GetLastError() == ERROR_HANDLE_EOF || os_fail();
    if (request.hEvent != NULL)
        CloseHandle(request.hEvent);
    return is_read ? (int64_t)got : -1;
}

bool os_is_cached_at(int descriptor, int64_t offset)
{
    (void)descriptor;
    (void)offset;
    return false;
}

bool os_is_in_memory(int descriptor)
{
    (void)descriptor;
    return false;
}

int os_open_to_append(const char *path)
{
    return open_existing(path, GENERIC_WRITE, 0, O_WRONLY | O_APPEND);
}

static void ignore_bad_argument(const wchar_t *expression, const wchar_t *function,
                                const wchar_t *file, unsigned line, uintptr_t reserved)
{
    (void)expression, (void)function, (void)file, (void)line, (void)reserved;
}

/* The descriptor is a caller's. Left to itself, the C library ends the process over a bad one. */
int os_duplicate(int descriptor)
{
    const _invalid_parameter_handler callers =
        _set_thread_local_invalid_parameter_handler(ignore_bad_argument);
    const int copy = _dup(descriptor);
    _set_thread_local_invalid_parameter_handler(callers);
    if (copy >= 0) {
        (void)_setmode(copy, O_BINARY);
        SetHandleInformation(handle_of(copy), HANDLE_FLAG_INHERIT, 0);
    }
    return copy;
}

static int open_new(char *path, SECURITY_ATTRIBUTES *security, DWORD sharing, DWORD flags)
{
    static _Atomic unsigned count;
    char *digits = path + strlen(path) - strlen("XXXXXX");
    int descriptor = -1;
    errno = EEXIST;
    for (int i = 0; i < TRIES_AT_A_NAME && descriptor < 0 && errno == EEXIST; i++) {
        const unsigned number = GetCurrentProcessId() * 40503 + GetTickCount() + ++count;
        (void)snprintf(digits, sizeof "XXXXXX", "%06x", number & 0xFFFFFF);
        wide_path wide;
        if (os_widen_path(path, &wide))
            descriptor = descriptor_of(CreateFileW(wide.text, GENERIC_READ | GENERIC_WRITE, sharing,
                                                   security, CREATE_NEW, flags, NULL),
                                       O_RDWR);
    }
    return descriptor;
}

int os_open_temporary(const char *folder)
{
    char usual[PATH_MAX];
    if (folder == NULL || folder[0] == '\0') {
        wide_path wide;
        if (!(GetTempPathW(PATH_MAX, wide.text) != 0 || os_fail()) ||
            !os_narrow_path(wide.text, usual))
            return -1;
        folder = usual;
    }
    char path[PATH_MAX + sizeof OS_DRAFT_NAME];
    (void)snprintf(path, sizeof path, "%.*s/" OS_DRAFT_NAME, PATH_MAX - 1, folder);
    return open_new(path, NULL, 0, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

/* Who may use the file, for free(). NULL if there is no such file, or its disk keeps no lists. */
static void *access_list_of(const char *path)
{
    wide_path wide;
    DWORD size = 0;
    if (os_widen_path(path, &wide))
        GetFileSecurityW(wide.text, DACL_SECURITY_INFORMATION, NULL, 0, &size);
    void *list = size > 0 ? malloc(size) : NULL;
    if (list != NULL && GetFileSecurityW(wide.text, DACL_SECURITY_INFORMATION, list, size, &size))
        return list;
    free(list);
    return NULL;
}

int os_open_draft(char *draft, const char *target)
{
    SECURITY_ATTRIBUTES security = {sizeof security, access_list_of(target), FALSE};
    const int descriptor = open_new(draft, &security, SHARED, FILE_ATTRIBUTE_NORMAL);
    free(security.lpSecurityDescriptor);
    return descriptor;
}

bool os_sync(int descriptor)
{
    return FlushFileBuffers(handle_of(descriptor)) || os_fail();
}

/* A virus scanner holds a file for a moment after it is closed. */
bool os_replace(const char *draft, const char *target)
{
    wide_path from, to;
    if (!os_widen_path(draft, &from) || !os_widen_path(target, &to))
        return false;
    for (int tries = 1;; tries++) {
        if (MoveFileExW(from.text, to.text, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return true;
        os_fail();
        if (tries == TRIES_AT_REPLACING || (errno != EACCES && errno != EBUSY))
            return false;
        Sleep(MILLISECONDS_BETWEEN_TRIES);
    }
}

bool os_remove(const char *path)
{
    wide_path wide;
    return os_widen_path(path, &wide) && (DeleteFileW(wide.text) || os_fail());
}

bool os_make_folder(const char *path)
{
    wide_path wide;
    return os_widen_path(path, &wide) && (CreateDirectoryW(wide.text, NULL) || os_fail());
}

struct os_folder {
    HANDLE search;
    bool is_at_first; /* which comes with the opening */
    WIN32_FIND_DATAW found;
    char name[3 * MAX_PATH];
};

os_folder *os_open_folder(const char *path)
{
    char pattern[PATH_MAX + 2];
    (void)snprintf(pattern, sizeof pattern, "%.*s%s*", PATH_MAX - 1, path,
                   *os_last_name(path) != '\0' ? "/" : "");
    wide_path wide;
    os_folder *folder = os_widen_path(pattern, &wide) ? malloc(sizeof *folder) : NULL;
    if (folder == NULL)
        return NULL;
    folder->search = FindFirstFileW(wide.text, &folder->found);
    folder->is_at_first = true;
    if (folder->search != INVALID_HANDLE_VALUE)
        return folder;
    os_fail();
    free(folder);
    return NULL;
}

const char *os_next_name(os_folder *folder)
{
    errno = 0;
    if (!folder->is_at_first && !FindNextFileW(folder->search, &folder->found)) {
        if (GetLastError() != ERROR_NO_MORE_FILES)
            os_fail();
        return NULL;
    }
    folder->is_at_first = false;
    return os_narrow(folder->found.cFileName, folder->name, sizeof folder->name) ? folder->name
                                                                                 : NULL;
}

void os_close_folder(os_folder *folder)
{
    FindClose(folder->search);
    free(folder);
}

const char *os_error_text(void)
{
    return errno == EBUSY ? "Another program has it open" : strerror(errno);
}
