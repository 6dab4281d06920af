#include "clashes.h"

#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "pattern.h"

typedef struct named_file {
    char *path;
    const char *input;
} named_file;

typedef struct name_list {
    named_file *names;
    int64_t count, room;
} name_list;

/* What all the searches name. */
typedef struct run_names {
    name_list outputs;
    name_list maps[MOST_MAP_PATHS];
} run_names;

static outcome add_name(name_list *list, const char *path, const char *input)
{
    named_file *names = make_room(list->names, list->count, &list->room, sizeof *names);
    if (names == NULL)
        return FAILED;
    list->names = names;
    names[list->count] = (named_file){copy_text(path), input};
    return names[list->count++].path != NULL ? DONE : FAILED;
}

static void release_names(name_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->names[i].path);
    free(list->names);
}

/* Adds what the search is the first to name. */
static outcome add_names(const output_set *outputs, one_search *search, int place, run_names *names)
{
    find_settings *own = &search->settings;
    const bool is_first[] = {[ONE_SEARCH] = true,
                             [ONE_INPUT] = place == 0,
                             [ALL_INPUTS] = place == 0 && search->input == 0};
    for (int i = 0; i < SWEEP; i++)
        if (outputs_path(own, i) != NULL && is_first[outputs->scopes[i]])
            TRY(add_name(&names->outputs, outputs_path(own, i), own->input));
    const char **paths[MOST_MAP_PATHS];
    searches_map_paths(own, paths);
    for (int i = 0; i < MOST_MAP_PATHS; i++) {
        const name_list *list = &names->maps[i];
        const named_file *last = list->count > 0 ? &list->names[list->count - 1] : NULL;
        if (*paths[i] != NULL && (last == NULL || strcmp(last->path, *paths[i]) != 0 ||
                                  strcmp(last->input, own->input) != 0))
            TRY(add_name(&names->maps[i], *paths[i], own->input));
    }
    return DONE;
}

static outcome list_names(const output_set *outputs, run_names *names)
{
    const find_settings *all = outputs->settings;
    for (int input = 0; input < all->inputs.count; input++)
        for (int place = 0; place < searches_of_an_input(all); place++) {
            one_search search;
            outcome result = searches_pick(all, input, place, &search);
            if (result == DONE)
                result = add_names(outputs, &search, place, names);
            searches_release(&search);
            TRY(result);
        }
    return DONE;
}

static int compare_names(const void *a, const void *b)
{
    const named_file *left = a, *right = b;
    const int order = strcmp(left->path, right->path);
    return order != 0 ? order : strcmp(left->input, right->input);
}

static outcome check_distinct(const name_list *list, bool are_outputs)
{
    for (int64_t i = 1; i < list->count; i++) {
        const named_file *one = &list->names[i - 1], *other = one + 1;
        if (strcmp(one->path, other->path) != 0)
            continue;
        if (strcmp(one->input, other->input) != 0)
            return MISUSE(one->path,
                          "both %s and %s would %s this: tell them apart by {folder}_{name}, or "
                          "search them in separate runs",
                          one->input, other->input, are_outputs ? "write" : "read");
        if (are_outputs)
            return MISUSE(one->path, "two outputs of %s would go here", one->input);
    }
    return DONE;
}

/* A file that does not open has its fault reported in its turn. */
static outcome add_parts(file_set *read, const char *path, const input_settings *reading)
{
    vxp_file *file = NULL;
    report_log *log = report_to(NULL);
    (void)input_open(path, reading, &file);
    report_to(log);
    const outcome result = file_set_add_parts(read, file);
    vxp_file_close(file);
    return result;
}

/* Only an output that exists can be a part of an input, such as a plane of a folder. */
static outcome list_what_is_read(const find_settings *all, const run_names *names, file_set *read)
{
    bool replaces = false;
    for (int64_t i = 0; i < names->outputs.count; i++)
        replaces |= os_exists(names->outputs.names[i].path);
    for (int i = 0; i < all->inputs.count; i++) {
        TRY(file_set_add_path(read, all->inputs.words[i]));
        if (replaces)
            TRY(add_parts(read, all->inputs.words[i], &all->reading));
    }
    for (const name_list *maps = names->maps; maps < names->maps + MOST_MAP_PATHS; maps++)
        for (int64_t i = 0; i < maps->count; i++) {
            if (i > 0 && strcmp(maps->names[i - 1].path, maps->names[i].path) == 0)
                continue;
            TRY(file_set_add_path(read, maps->names[i].path));
            if (replaces)
                TRY(add_parts(read, maps->names[i].path, &(input_settings){0}));
        }
    return DONE;
}

static void sort_names(name_list *list)
{
    if (list->count > 1)
        qsort(list->names, (size_t)list->count, sizeof *list->names, compare_names);
}

static outcome check(const output_set *outputs, run_names *names, file_set *read)
{
    TRY(list_names(outputs, names));
    sort_names(&names->outputs);
    TRY(check_distinct(&names->outputs, true));
    find_settings all = *outputs->settings;
    const char **patterns[MOST_MAP_PATHS];
    searches_map_paths(&all, patterns);
    for (int i = 0; i < MOST_MAP_PATHS; i++) {
        sort_names(&names->maps[i]);
        if (pattern_has_name(*patterns[i]))
            TRY(check_distinct(&names->maps[i], false));
    }
    TRY(list_what_is_read(&all, names, read));
    for (int64_t i = 0; i < names->outputs.count; i++) {
        output_file output;
        TRY(output_locate(names->outputs.names[i].path, &output));
        TRY(output_spare(&output, read));
    }
    return DONE;
}

outcome clashes_check(const output_set *outputs)
{
    run_names names = {0};
    file_set read = {0};
    const outcome result = check(outputs, &names, &read);
    free(read.files);
    release_names(&names.outputs);
    for (int i = 0; i < MOST_MAP_PATHS; i++)
        release_names(&names.maps[i]);
    return result;
}
