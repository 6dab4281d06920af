/* Files and folders. On Windows, the C library's own calls would take a path in the old code page,
 * and treat a file as text. So every use of a path comes through here.
 *
 * A failure gives false, -1 or NULL, and sets errno. A descriptor is binary, is for close(), and is
 * not inherited by other programs. */
#ifndef VXP_OS_FILES_H
#define VXP_OS_FILES_H

#include <limits.h>
#include <voxpeak/file.h>

#include "os/paths.h"

typedef enum os_file_kind {
    OS_FILE,
    OS_FOLDER,
    OS_DEVICE /* or a pipe */
} os_file_kind;

typedef struct os_file_status {
    os_file_kind kind;
    vxp_file_identity identity;
    int64_t size;
    int64_t seconds, nanoseconds; /* when it was last written to */
} os_file_status;

/* Of what the path leads to, through any links. */
bool os_stat(const char *path, os_file_status *status);
bool os_stat_descriptor(int descriptor, os_file_status *status);

static inline bool os_exists(const char *path)
{
    os_file_status status;
    return os_stat(path, &status);
}

static inline bool os_is(os_file_kind kind, const char *path)
{
    os_file_status status;
    return os_stat(path, &status) && status.kind == kind;
}

/* Whether its last name is a symbolic link, which may lead nowhere. */
bool os_is_link(const char *path);

bool os_may_write(const char *path);

/* The absolute path of something that exists, without links, and with "/" between its names. */
bool os_real_path(const char *path, char real[PATH_MAX]);

/* One that means the same from any working folder. Links stay as they are. */
bool os_absolute_path(const char *path, char absolute[PATH_MAX]);

/* For os_read_at() alone. It does not wait for the writer of a named pipe. */
int os_open_to_read(const char *path);

/* Reads up to `count` bytes, and gives 0 at the file's end. Threads may call it at once. */
int64_t os_read_at(int descriptor, void *bytes, int64_t count, int64_t offset);

/* Whether that byte can be read without waiting for a disk; false if the system does not tell. */
bool os_is_cached_at(int descriptor, int64_t offset);

/* Whether the file lies on a file system that has no disk. */
bool os_is_in_memory(int descriptor);

/* For a pipe, a device or a file that exists. */
int os_open_to_append(const char *path);

int os_duplicate(int descriptor);

/* A private file to write and read, which is gone once it is closed. NULL or "" means the system's
 * folder for such files. */
int os_open_temporary(const char *folder);

#define OS_DRAFT_NAME ".voxpeak-XXXXXX"

/* Makes a file that is to replace `target`, and gives it the permissions of that, if it exists.
 * `draft` ends in OS_DRAFT_NAME, whose X's are replaced. */
int os_open_draft(char *draft, const char *target);

/* Waits until what was written is on the disk. */
bool os_sync(int descriptor);

/* In one step. The draft must be closed. */
bool os_replace(const char *draft, const char *target);

/* The file may be open. A signal's handler may call this. */
bool os_remove(const char *path);

bool os_make_folder(const char *path);

typedef struct os_folder os_folder;

os_folder *os_open_folder(const char *path);

/* The names come in any order, "." and ".." too, and each lasts until the next call. After the last
 * this gives NULL, with errno 0 unless the folder could not be read to its end. */
const char *os_next_name(os_folder *folder);

void os_close_folder(os_folder *folder);

/* errno, in words. */
const char *os_error_text(void);

#endif
