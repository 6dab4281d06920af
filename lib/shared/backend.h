/* The table of functions between the core and a back end.
 *
 * The core checks every argument and puts data in the back end's own memory before it calls. A back
 * end may queue work: results in its memory are complete after `finish`, and those in host memory
 * when the function returns. */
#ifndef VXP_SHARED_BACKEND_H
#define VXP_SHARED_BACKEND_H

#include "shared/error.h"
#include "shared/filtering.h"
#include "shared/mapping.h"
#include "shared/median_mad.h"
#include "shared/pick.h"
#include "shared/records.h"
#include "shared/rules.h"
#include "shared/sampling.h"
#include "shared/search.h"
#include "shared/snr.h"
#include "shared/walk.h"

VXP_BEGIN_DECLS

/* Raise it with any change to the table, or to a struct that crosses it. */
#define VXP_BACKEND_VERSION 9

typedef struct vxp_backend vxp_backend;

/* Jobs whose rules few files need. */
struct vxp_basins;
struct vxp_cutoff_counts;
struct vxp_cutoffs;
struct vxp_marked;
struct vxp_mending;
struct vxp_merging;
struct vxp_noise_settling;
struct vxp_resampling;
struct vxp_rounds;
struct vxp_top_job;
struct vxp_touching;

/* How the caller is asked whether to stop. */
typedef struct vxp_cancel {
    vxp_cancel_function *function;
    void *user;
    double asked_at; /* in seconds */
    bool stopping;
} vxp_cancel;

/* A back end opened for one context. Each back end's own state starts with this. */
typedef struct vxp_engine {
    const vxp_backend *backend;
    vxp_error *error;
    vxp_memory memory; /* where it works: VXP_MEMORY_HOST or VXP_MEMORY_DEVICE */
    int device;
    int threads;  /* the caller's limit, or 0 */
    void *stream; /* the caller's stream, or NULL */
    vxp_cancel cancel;
} vxp_engine;

/* An allocation that knows how to free itself, and so can outlive its engine. Zeroed, it is empty.
 */
typedef struct vxp_buffer {
    void *data;
    size_t size;
    const vxp_backend *backend;
    vxp_memory memory;
    int device;
} vxp_buffer;

/* A GPU's texture, which likewise knows how to free itself. */
typedef struct vxp_texels {
    void *storage;
    uint64_t handle; /* 0 until it is made */
    const vxp_backend *backend;
    int device;
} vxp_texels;

/* Peaks, as columns. */
typedef struct vxp_list {
    vxp_buffer indices; /* int64_t: item * (voxels of an item) + the index in the item */
    vxp_buffer values;  /* uint64_t: the element's bits */
    int64_t count;
    bool in_index_order; /* known to be so already, which spares `sort` some work */
} vxp_list;

typedef struct vxp_ordering {
    vxp_order order; /* within an item; items always rise */
    vxp_key_rule keys;
    int64_t items;
    int64_t item_voxels;
} vxp_ordering;

struct vxp_backend {
    int version; /* VXP_BACKEND_VERSION; first in every version */

    /* Fills in the vxp_engine, apart from `threads` and `stream`, which the core keeps current. */
    vxp_status (*open)(int device, vxp_error *error, vxp_engine **engine);
    void (*close)(vxp_engine *engine);
    void (*describe_hardware)(vxp_engine *engine, char *text, size_t size);
    /* Frees the engine's scratch memory. */
    void (*trim)(vxp_engine *engine);
    /* Waits for queued work. */
    vxp_status (*finish)(vxp_engine *engine);

    /* At least 64-byte aligned. `size` is not 0, and `memory` is a kind that the back end has. */
    vxp_status (*allocate)(vxp_engine *engine, vxp_memory memory, size_t size, void **data);
    void (*release)(const vxp_buffer *buffer);
    /* The GPU that holds an address: VXP_ON_HOST for none, VXP_ANYWHERE for managed memory.
     * NULL in the CPU's table. */
    int (*locate)(vxp_engine *engine, const void *address);
    /* Copies bytes that do not overlap, between any two memories that the back end reaches. */
    vxp_status (*transfer)(vxp_engine *engine, const void *source, size_t size, void *destination);
    /* Copies operand 1 to operand 0. They do not overlap. */
    vxp_status (*copy)(vxp_engine *engine, const vxp_walk *walk);
    /* Writes operand 0 from the others. Each lies apart from it, or exactly on it. */
    vxp_status (*map)(vxp_engine *engine, const vxp_mapping *mapping, const vxp_walk *walk);
    vxp_status (*rearrange)(vxp_engine *engine, const vxp_rearrangement *job);
    vxp_status (*export_peaks)(vxp_engine *engine, const vxp_export *job);

    /* The number of the first coordinate that is not usable, or one past the last or higher. */
    vxp_status (*find_unusable)(vxp_engine *engine, const vxp_positions *positions,
                                int64_t *number);
    vxp_status (*sample)(vxp_engine *engine, const vxp_sampling *job);
    /* These three are NULL in the CPU's table. Texels that have storage need releasing, even after
     * a failure. `elements` are packed and aligned. */
    vxp_status (*allocate_texels)(vxp_engine *engine, const vxp_texture_view *view,
                                  vxp_texels *texels);
    vxp_status (*write_texels)(vxp_engine *engine, const vxp_texture_view *view,
                               const void *elements, const vxp_texels *texels);
    void (*release_texels)(const vxp_texels *texels);

    /* Writes the response, in C order with no gaps. It does not overlap the input. */
    vxp_status (*filter)(vxp_engine *engine, const vxp_filtering *job, float *response);
    /* `has_holes` is in host memory, or NULL. */
    vxp_status (*resample)(vxp_engine *engine, const struct vxp_resampling *job, bool *has_holes);
    vxp_status (*mend_holes)(vxp_engine *engine, const struct vxp_mending *job);

    /* For each item, the lowest and highest key `within` a range among the voxels that the mask
     * admits; an empty range if there is none. Key 0 is a key like any other here. `extremes` is in
     * host memory. */
    vxp_status (*extremes)(vxp_engine *engine, const vxp_volume *volume, vxp_key_range within,
                           vxp_key_range *extremes);
    /* For each item, in host memory. For a whole array, `has_sums` may say that all would be 0. */
    vxp_status (*survey_padding)(vxp_engine *engine, const vxp_padding_survey *job,
                                 vxp_padding *sums, bool *has_sums);
    vxp_status (*blank_out)(vxp_engine *engine, const vxp_blanking *job);
    /* Writes the job's tiles, of which there are some, item by item in C order. */
    vxp_status (*measure_tiles)(vxp_engine *engine, const vxp_tile_survey *job,
                                vxp_noise_tile *tiles);
    /* Writes a threshold for each item. */
    vxp_status (*settle_noise)(vxp_engine *engine, const struct vxp_noise_settling *job,
                               vxp_threshold *thresholds);
    /* Appends the peaks to `list`, in any order. */
    vxp_status (*collect)(vxp_engine *engine, const vxp_search *search, vxp_list *list);
    /* Appends the uncovered voxels that reach their item's cutoff. `counts` is in host memory. */
    vxp_status (*collect_reaching)(vxp_engine *engine, const struct vxp_cutoffs *job,
                                   vxp_list *list, struct vxp_cutoff_counts *counts);
    /* Copies each peak's element to its index in `dense`, after zeroing all of it if `clear`. */
    vxp_status (*mark)(vxp_engine *engine, const vxp_search *search, bool clear, void *dense);
    /* Writes the peaks of `from`, which has some, to `to` in order. `to` has room and its count
     * set. `from` may be left as rubbish. */
    vxp_status (*sort)(vxp_engine *engine, const vxp_ordering *ordering, vxp_list *from,
                       vxp_list *to);
    /* Given a workspace, a GPU neither allocates nor waits. */
    vxp_status (*top_peaks)(vxp_engine *engine, const struct vxp_top_job *job);

    /* The jobs from here on have at least one peak or choice. */

    /* Replaces the contents of `list`, which has room, with what is picked, in any order. */
    vxp_status (*pick)(vxp_engine *engine, const vxp_picking *job, vxp_list *list);
    /* Writes each item's cutoff. `buckets` is room for those of all items. */
    vxp_status (*cutoffs)(vxp_engine *engine, const vxp_thinning *job, uint64_t *buckets,
                          uint64_t *cutoffs);
    /* Runs one stage. */
    vxp_status (*merge)(vxp_engine *engine, const struct vxp_merging *job);
    /* Likewise. */
    vxp_status (*join_basins)(vxp_engine *engine, const struct vxp_basins *job);
    /* These two run one stage too. `sum` is in host memory, or NULL if the stage has none. */
    vxp_status (*keep_apart)(vxp_engine *engine, const struct vxp_rounds *job, int64_t *sum);
    vxp_status (*lower_cutoffs)(vxp_engine *engine, const struct vxp_cutoffs *job, int64_t *sum);
    /* `count` is in host memory. */
    vxp_status (*list_marked)(vxp_engine *engine, const struct vxp_marked *job, int64_t *count);
    /* These two write a result for each peak. */
    vxp_status (*count_equals)(vxp_engine *engine, const struct vxp_touching *job, uint8_t *counts);
    vxp_status (*describe)(vxp_engine *engine, vxp_rule rule, const vxp_peak_job *job);
    /* These three write a result for each item, to host memory. The first counts the voxels that
     * the volume's mask admits. */
    vxp_status (*count_admitted)(vxp_engine *engine, const vxp_volume *volume, uint64_t *counts);
    vxp_status (*median_mad)(vxp_engine *engine, const vxp_median_mad_job *job,
                             vxp_median_mad *median_mads);
    vxp_status (*select_median_mad)(vxp_engine *engine, const vxp_selection *job,
                                    vxp_median_mad *median_mads);
};

#define VXP_ON_HOST (-1)
#define VXP_ANYWHERE (-2)

/* The one symbol that the CUDA module exports: its vxp_backend. */
#define VXP_MODULE_SYMBOL "vxp_cuda_backend"

VXP_END_DECLS

#endif
