#include "identity.h"

#include <sys/stat.h>

outcome file_set_add(file_set *set, vxp_file_identity file)
{
    vxp_file_identity *files = make_room(set->files, set->count, &set->room, sizeof file);
    if (files == NULL)
        return FAILED;
    set->files = files;
    files[set->count++] = file;
    return DONE;
}

outcome file_set_add_path(file_set *set, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0
               ? file_set_add(set, (vxp_file_identity){status.st_dev, status.st_ino})
               : DONE;
}

outcome file_set_add_parts(file_set *set, const vxp_file *file)
{
    for (int64_t i = 0; file != NULL && i < file->part_count; i++)
        TRY(file_set_add(set, file->parts[i]));
    return file != NULL ? file_set_add_path(set, file->path) : DONE;
}

bool file_set_holds(const file_set *set, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    for (int64_t i = 0; i < set->count; i++)
        if (set->files[i].device == (uint64_t)status.st_dev && set->files[i].inode == status.st_ino)
            return true;
    return false;
}
