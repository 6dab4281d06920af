#include "identity.h"

#include "os/files.h"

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
    os_file_status status;
    return os_stat(path, &status) ? file_set_add(set, status.identity) : DONE;
}

outcome file_set_add_parts(file_set *set, const vxp_file *file)
{
    for (int64_t i = 0; file != NULL && i < file->part_count; i++)
        TRY(file_set_add(set, file->parts[i]));
    return file != NULL ? file_set_add_path(set, file->path) : DONE;
}

bool is_one_file(vxp_file_identity file, vxp_file_identity other)
{
    return file.device == other.device && file.inode == other.inode;
}

bool file_set_has(const file_set *set, vxp_file_identity file)
{
    for (int64_t i = 0; i < set->count; i++)
        if (is_one_file(set->files[i], file))
            return true;
    return false;
}

bool file_set_holds(const file_set *set, const char *path)
{
    os_file_status status;
    return os_stat(path, &status) && file_set_has(set, status.identity);
}
