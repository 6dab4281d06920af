/* The groups and datasets of HDF5 files, through libhdf5. */
#ifndef VXP_IO_HDF5_OBJECT_H
#define VXP_IO_HDF5_OBJECT_H

#include <hdf5.h>
#include <limits.h>

#include "../bytes.h"

/* Every call to libhdf5 comes between these two. It need not be thread-safe, and meanwhile it
 * prints nothing and loads no plug-ins. The program's own settings are then restored. */
void hdf5_enter(void);
void hdf5_leave(void);

/* Fails, with the library's reason, if its last call returned this negative `status`. */
outcome hdf5_outcome(const char *path, int64_t status);

/* Starts zeroed, and is for object_close() after a failure too. */
typedef struct hdf5_object {
    hid_t id;            /* 0 if there is none */
    char path[PATH_MAX]; /* of the file that holds it */
    file_version version;
} hdf5_object;

outcome object_open_root(const char *path, hdf5_object *root);

/* Follows names with slashes between them. If they lead nowhere, `found` has no id. External links
 * stay in or under the folder of the file that has them. */
outcome object_find(const hdf5_object *group, const char *name, hdf5_object *found);

/* The same, and fails if they lead nowhere. */
outcome object_follow(const hdf5_object *group, const char *name, hdf5_object *found);

void object_close(hdf5_object *object);

/* Whether a group has a link of this name, which has no slash. */
bool object_has(const hdf5_object *group, const char *name);

typedef struct attribute_text {
    char text[8192];
    bool is_unread; /* the attribute is there, but is too long or damaged */
} attribute_text;

/* The strings of an attribute, with line ends between those of variable length; or "" if it has
 * none, or they do not fit. */
attribute_text object_text(const hdf5_object *object, const char *name);

/* The names of the scales that are attached to a dataset's axes, as netCDF's coordinates are, with
 * line ends between them; or "" if it has none. */
attribute_text object_scales(const hdf5_object *dataset);

/* How many numbers an attribute has; or 0 if it has none, or more than `most`. */
int object_numbers(const hdf5_object *object, const char *name, double *numbers, int most);

#endif
