/* Links are followed here, a name at a time. libhdf5 would look for an external link's file in the
 * working directory and wherever the environment says, and open whatever it found. */
#include "object.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../link.h"
#include "heap.h"
#include "os/paths.h"

#define MOST_LINKS 16    /* soft and external ones, for one name */
#define LONGEST_SCALE 64 /* of a name; those that tell of an axis are shorter */

static struct {
    pthread_mutex_t lock;
    H5E_auto2_t print;
    void *print_state;
    unsigned plugins;
    bool is_silent_at_exit;
} library = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock(void)
{
    pthread_mutex_lock(&library.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&library.lock);
}

/* A fork waits for its turn, or the child would wait for ever for a thread that it lacks. */
__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(lock, unlock, unlock);
}

void hdf5_enter(void)
{
    lock();
    H5Eget_auto2(H5E_DEFAULT, &library.print, &library.print_state);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLget_loading_state(&library.plugins);
    H5PLset_loading_state(0);
}

void hdf5_leave(void)
{
    H5PLset_loading_state(library.plugins);
    H5Eset_auto2(H5E_DEFAULT, library.print, library.print_state);
    unlock();
}

/* A damaged file can leave libhdf5 unable to free all that it holds, which it prints at the exit.
 */
static void silence(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

typedef struct reason_text {
    char text[200];
    bool is_locked;
} reason_text;

static herr_t take_reason(unsigned depth, const H5E_error2_t *error, void *state)
{
    reason_text *reason = state;
    if (depth == 0 && error->desc != NULL)
        snprintf(reason->text, sizeof reason->text, "%.*s", (int)strcspn(error->desc, "\n"),
                 error->desc);
    reason->is_locked |= error->desc != NULL && (strstr(error->desc, "unable to lock") != NULL ||
                                                 strstr(error->desc, "open for write") != NULL);
    return 0;
}

outcome hdf5_outcome(const char *path, int64_t status)
{
    if (status >= 0)
        return DONE;
    reason_text reason = {"", false};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_reason, &reason);
    if (!library.is_silent_at_exit)
        library.is_silent_at_exit = atexit(silence) == 0;
    if (reason.is_locked)
        return FAIL(path, "a program has the HDF5 file open for writing, or did not close it");
    if (strstr(reason.text, "version number") != NULL)
        return FAIL(path,
                    "the HDF5 file is corrupt, or newer than libhdf5 %d.%d (%s): save it without "
                    "libver=\"latest\"",
                    H5_VERS_MAJOR, H5_VERS_MINOR, reason.text);
    return FAIL(path, "the HDF5 file is truncated or corrupt: %s", reason.text);
}

void object_close(hdf5_object *object)
{
    if (object->id > 0)
        H5Oclose(object->id);
    object->id = 0;
}

static outcome open_link(hid_t group, const char *name, hdf5_object *object)
{
    const hid_t id = H5Oopen(group, name, H5P_DEFAULT);
    TRY(hdf5_outcome(object->path, id));
    object_close(object);
    object->id = id;
    return DONE;
}

/* The file stays open for as long as one of its objects does. */
outcome object_open_root(const char *path, hdf5_object *root)
{
    /* libhdf5 would wait at a named pipe. */
    byte_source bytes;
    outcome result = bytes_open(path, &bytes);
    root->version = bytes.version;
    bytes_close(&bytes);
    TRY(result);
    snprintf(root->path, sizeof root->path, "%s", path);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_sec2(access);
    H5Pset_cache(access, 0, 1, 0, 1); /* chunks are read whole, and kept by the caller */
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    result = hdf5_outcome(path, file);
    H5Pclose(access);
    TRY(result);
    result = open_link(file, "/", root);
    H5Fclose(file);
    return result;
}

bool object_has(const hdf5_object *group, const char *name)
{
    return H5Iget_type(group->id) == H5I_GROUP && H5Lexists(group->id, name, H5P_DEFAULT) > 0;
}

/* As in libhdf5, a set of files that was moved is found by the last part of an absolute path. */
static outcome enter_file(const char *name, hdf5_object *object)
{
    link_base base;
    link_target target = {""};
    TRY(link_base_of(object->path, &base));
    if (os_root_length(name) > 0 && strncmp(name, base.folder, strlen(base.folder)) != 0)
        TRY(link_find(&base, os_last_name(name), &target));
    if (target.path[0] == '\0')
        TRY(link_follow(&base, name, &target));
    return object_open_root(target.path, object);
}

/* What is still to be followed. */
typedef struct name_list {
    char text[PATH_MAX];
} name_list;

/* Moves to where a soft or external link counts from, and puts its target ahead of the `rest`. */
static outcome expand_link(hdf5_object *object, const char *name, const H5L_info_t *link,
                           const char *rest, name_list *names)
{
    char value[PATH_MAX] = "";
    if (link->u.val_size >= sizeof value)
        return FAIL(object->path, "the target of the link %.100s is too long", name);
    if (link->type != H5L_TYPE_SOFT && link->type != H5L_TYPE_EXTERNAL)
        return FAIL(object->path, "cannot follow %.100s, which is a user-defined link", name);
    TRY(hdf5_outcome(object->path, H5Lget_val(object->id, name, value, sizeof value, H5P_DEFAULT)));
    const char *target = value;
    if (link->type == H5L_TYPE_EXTERNAL) {
        const char *file = NULL;
        TRY(hdf5_outcome(object->path,
                         H5Lunpack_elink_val(value, link->u.val_size, NULL, &file, &target)));
        TRY(enter_file(file, object));
    }
    name_list joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", target, rest) >= (int)sizeof joined.text)
        return FAIL(object->path, "the target of the link %.100s is too long", name);
    *names = joined;
    return DONE;
}

/* Takes the first name off the list, unless it leads nowhere. */
static outcome take_step(hdf5_object *object, name_list *names, int *links)
{
    char *name = names->text;
    char *rest = name + strcspn(name, "/");
    const bool is_root = rest == name;
    if (*rest == '/')
        *rest++ = '\0';
    rest += strspn(rest, "/");
    if (is_root) {
        TRY(open_link(object->id, "/", object));
    } else if (strcmp(name, ".") != 0) {
        const htri_t exists =
            H5Iget_type(object->id) == H5I_GROUP ? H5Lexists(object->id, name, H5P_DEFAULT) : 0;
        TRY(hdf5_outcome(object->path, exists));
        if (exists == 0) {
            object_close(object);
            return DONE;
        }
        H5L_info_t link;
        TRY(hdf5_outcome(object->path, H5Lget_info(object->id, name, &link, H5P_DEFAULT)));
        if (link.type != H5L_TYPE_HARD && ++*links > MOST_LINKS)
            return FAIL(object->path, "its links go round in a circle, or more than %d deep",
                        MOST_LINKS);
        if (link.type != H5L_TYPE_HARD)
            return expand_link(object, name, &link, rest, names);
        TRY(open_link(object->id, name, object));
    }
    memmove(name, rest, strlen(rest) + 1);
    return DONE;
}

outcome object_find(const hdf5_object *group, const char *name, hdf5_object *found)
{
    object_close(found);
    *found = *group;
    H5Iinc_ref(found->id);
    name_list names;
    if (snprintf(names.text, sizeof names.text, "%s", name) >= (int)sizeof names.text)
        object_close(found);
    for (int links = 0; found->id > 0 && names.text[0] != '\0';)
        TRY(take_step(found, &names, &links));
    return DONE;
}

outcome object_follow(const hdf5_object *group, const char *name, hdf5_object *found)
{
    TRY(object_find(group, name, found));
    return found->id > 0 ? DONE : FAIL(group->path, "it has no %.200s", name);
}

typedef struct open_attribute {
    hid_t id, type;
    hssize_t count;
} open_attribute;

/* One that is missing has a count of 0 or less. */
static open_attribute attribute_open(const hdf5_object *object, const char *name)
{
    open_attribute attribute = {.id = H5Aopen(object->id, name, H5P_DEFAULT)};
    const hid_t space = H5Aget_space(attribute.id);
    attribute.type = H5Aget_type(attribute.id);
    attribute.count = H5Sget_simple_extent_npoints(space);
    H5Sclose(space);
    return attribute;
}

static void attribute_close(open_attribute attribute)
{
    H5Tclose(attribute.type);
    H5Aclose(attribute.id);
}

static bool read_variable_strings(const hdf5_object *object, open_attribute attribute,
                                  attribute_text *found)
{
    char *strings[MOST_IN_HEAP] = {0};
    const hid_t letter = H5Tget_super(attribute.type);
    const size_t letter_size = H5Tget_size(letter);
    H5Tclose(letter);
    if (letter_size != 1 || !heap_is_sound(object->path, attribute.id, attribute.count, 1) ||
        H5Aread(attribute.id, attribute.type, strings) < 0)
        return false;
    size_t length = 0;
    for (int i = 0; i < attribute.count; i++) {
        if (length < sizeof found->text)
            length += (size_t)snprintf(found->text + length, sizeof found->text - length, "%s%s",
                                       i > 0 ? "\n" : "", strings[i] != NULL ? strings[i] : "");
        H5free_memory(strings[i]);
    }
    return length < sizeof found->text;
}

/* Imaris stores a text as strings of one letter. */
static bool read_fixed_strings(open_attribute attribute, attribute_text *found)
{
    const double size = (double)H5Tget_size(attribute.type) * (double)attribute.count;
    if (size >= sizeof found->text || H5Aread(attribute.id, attribute.type, found->text) < 0)
        return false;
    size_t length = 0;
    for (size_t i = 0; i < (size_t)size; i++)
        if (found->text[i] != '\0')
            found->text[length++] = found->text[i];
    found->text[length] = '\0';
    return true;
}

attribute_text object_text(const hdf5_object *object, const char *name)
{
    const open_attribute attribute = attribute_open(object, name);
    attribute_text found = {0};
    bool is_read = attribute.id >= 0 || H5Aexists(object->id, name) == 0;
    if (attribute.count > 0 && H5Tget_class(attribute.type) == H5T_STRING)
        is_read = H5Tis_variable_str(attribute.type) > 0
                      ? read_variable_strings(object, attribute, &found)
                      : read_fixed_strings(attribute, &found);
    attribute_close(attribute);
    return is_read ? found : (attribute_text){.is_unread = true};
}

/* The last part of the name of an axis's first scale. */
static void add_scale(const hdf5_object *dataset, hvl_t scales, const char *end,
                      attribute_text *found)
{
    char path[PATH_MAX] = "";
    if (scales.len > 0)
        H5Rget_name(dataset->id, H5R_OBJECT, scales.p, path, sizeof path);
    const char *slash = strrchr(path, '/');
    const size_t used = strlen(found->text);
    snprintf(found->text + used, sizeof found->text - used, "%.*s%s",
             slash != NULL ? (int)smaller((int64_t)strcspn(slash + 1, "\n"), LONGEST_SCALE) : 0,
             slash != NULL ? slash + 1 : "", end);
}

attribute_text object_scales(const hdf5_object *dataset)
{
    const open_attribute attribute = attribute_open(dataset, "DIMENSION_LIST");
    const hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
    hvl_t scales[MOST_IN_HEAP] = {0};
    attribute_text found = {0};
    found.is_unread = attribute.count > 0 && (H5Tequal(attribute.type, type) <= 0 ||
                                              !heap_is_sound(dataset->path, attribute.id,
                                                             attribute.count, sizeof(hobj_ref_t)) ||
                                              H5Aread(attribute.id, type, scales) < 0);
    for (int i = 0; !found.is_unread && i < attribute.count; i++) {
        add_scale(dataset, scales[i], i + 1 < attribute.count ? "\n" : "", &found);
        H5free_memory(scales[i].p);
    }
    H5Tclose(type);
    attribute_close(attribute);
    return found;
}

int object_numbers(const hdf5_object *object, const char *name, double *numbers, int most)
{
    const open_attribute attribute = attribute_open(object, name);
    const bool is_read = attribute.count > 0 && attribute.count <= most &&
                         H5Aread(attribute.id, H5T_NATIVE_DOUBLE, numbers) >= 0;
    attribute_close(attribute);
    return is_read ? (int)attribute.count : 0;
}
