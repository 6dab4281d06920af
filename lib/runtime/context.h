/* The context, and the choice of where a call runs. */
#ifndef VXP_RUNTIME_CONTEXT_H
#define VXP_RUNTIME_CONTEXT_H

#include "shared/table.h"

#define VXP_MAX_DEVICES 64

/* What the core keeps in a worker's memory. */
typedef enum vxp_scratch {
    /* One for each vxp_input, where the back end cannot use it as it lies. */
    VXP_SCRATCH_INPUT,
    VXP_SCRATCH_MASK = VXP_SCRATCH_INPUT + VXP_INPUT_MASK,
    VXP_SCRATCH_RESPONSE = VXP_SCRATCH_INPUT + VXP_INPUT_RESPONSE,
    VXP_SCRATCH_PRESENT = VXP_SCRATCH_INPUT + VXP_INPUT_PRESENT,
    VXP_SCRATCH_TILE, /* the same for a part of a block, which the former may hold */
    VXP_SCRATCH_READ = VXP_SCRATCH_TILE + VXP_INPUT_COUNT, /* two blocks of each that is read */
    VXP_SCRATCH_LAST_READ = VXP_SCRATCH_READ + 2 * VXP_GIVEN_INPUTS - 1,
    VXP_SCRATCH_OUTPUT,     /* an output on its way to the caller's array */
    VXP_SCRATCH_TRANSIT,    /* a strided array, packed to cross between memories */
    VXP_SCRATCH_TAPS,       /* a filter's taps; only the CPU's worker has them */
    VXP_SCRATCH_RESAMPLING, /* likewise, a wide filter's weights */
    VXP_SCRATCH_SEGMENTS,   /* of each of the three responses */
    VXP_SCRATCH_LAST_SEGMENTS = VXP_SCRATCH_SEGMENTS + 2,
    VXP_SCRATCH_COARSE, /* two fields between its passes */
    VXP_SCRATCH_LAST_COARSE,
    VXP_SCRATCH_DECIMATED, /* one that the scales of a search share */
    VXP_SCRATCH_FILLED,    /* its input, with values for the holes */
    VXP_SCRATCH_FOOTPRINT, /* packed, on the host */
    VXP_SCRATCH_OFFSETS,   /* its members */
    VXP_SCRATCH_PER_ITEM,  /* numbers that one step needs for each item */
    VXP_SCRATCH_MARKS,     /* this and the next four serve to merge plateaus */
    VXP_SCRATCH_STARTS,
    VXP_SCRATCH_RUNS,
    VXP_SCRATCH_ROOTS,
    VXP_SCRATCH_PLATEAUS,
    VXP_SCRATCH_SLOPES, /* this and the next three find prominences */
    VXP_SCRATCH_STRETCHES,
    VXP_SCRATCH_BASINS,
    VXP_SCRATCH_BASIN_PASSES,
    VXP_SCRATCH_CUTOFFS, /* this and the next six keep peaks apart, with the marks and starts */
    VXP_SCRATCH_CUTOFF_COVER,
    VXP_SCRATCH_ROUND_CELLS,
    VXP_SCRATCH_OPEN,
    VXP_SCRATCH_COVER,
    VXP_SCRATCH_GRID_BUCKETS,
    VXP_SCRATCH_GRID_ENTRIES,
    VXP_SCRATCH_LABELS,      /* of the candidates */
    VXP_SCRATCH_PASSES,      /* what a test says of each candidate */
    VXP_SCRATCH_FAILED,      /* and the first that each of a tile's fails */
    VXP_SCRATCH_HOLED,       /* the image with NaN for its blanks */
    VXP_SCRATCH_BLANKS,      /* for each item: the evidence of padding, or whether it has blanks */
    VXP_SCRATCH_THRESHOLDS,  /* on their way to the host */
    VXP_SCRATCH_NOISE_TILES, /* this and the next three are a noise map */
    VXP_SCRATCH_NOISE_ITEMS,
    VXP_SCRATCH_NOISE_GAIN,
    VXP_SCRATCH_NOISE_RATIOS,
    VXP_SCRATCH_COUNT
} vxp_scratch;

/* The passes along z, y and x that made a wide filter's coarse grid. Zeroed, there is none. */
typedef struct vxp_decimation {
    double steps[3], sigmas[3];
    int64_t samples[3];
} vxp_decimation;

/* The CPU or one GPU, as one context uses it. */
typedef struct vxp_worker {
    vxp_engine *engine;
    char name[16]; /* "cpu" or "cuda:N" */
    bool busy;     /* used since the last vxp_finish() */
    vxp_buffer scratch[VXP_SCRATCH_COUNT];
    vxp_decimation decimation; /* of VXP_SCRATCH_DECIMATED, within one search */
    vxp_buffer pinned;         /* what a GPU's uploads pass through */
    vxp_list candidates;
    vxp_list spare;  /* where a step writes the next candidates */
    vxp_table table; /* a tile's peaks, or a result on its way to the host */
} vxp_worker;

typedef enum vxp_choice {
    VXP_CHOICE_AUTO,
    VXP_CHOICE_CPU,
    VXP_CHOICE_CUDA,
    VXP_CHOICE_CUDA_DEVICE
} vxp_choice;

typedef enum vxp_round {
    VXP_ROUND_PLAIN,
    VXP_ROUND_ON_GPU,
    VXP_ROUND_REPEATED
} vxp_round;

/* What dispatch.c keeps. */
typedef struct vxp_dispatch_state {
    double forgone_seconds; /* what a GPU would have saved, or has, on all calls so far */
    bool has_given_up;
    vxp_round round; /* of the call under way, like the rest */
    bool keeps_memory;
    vxp_error error_before; /* a failure that is made good leaves no trace */
} vxp_dispatch_state;

struct vxp_context {
    vxp_error error;
    vxp_choice choice;
    int device; /* the GPU for host data */
    vxp_dispatch_state dispatch;
    int64_t memory_limit;
    vxp_worker *cpu;
    vxp_worker *gpus[VXP_MAX_DEVICES]; /* NULL until first needed */
    void *streams[VXP_MAX_DEVICES];
    vxp_list on_host; /* candidates, for the steps that run on the host */
    char description[256];
    vxp_context *helper; /* the first of its own; NULL until first needed, and scratch too */
    vxp_context *next;   /* of a helper: that of the next thread */
};

/* Whether this round's work was given to a GPU by vxp_dispatch(). */
static inline bool vxp_is_offloading(const vxp_context *context)
{
    return context->dispatch.round == VXP_ROUND_ON_GPU;
}

/* Starts every public call that takes a context. */
vxp_status vxp_check_context(const vxp_context *context);

#define VXP_REFUSE(context, ...) VXP_FAIL(&(context)->error, VXP_ERROR_ARGUMENT, __VA_ARGS__)

/* Fails with a message that names the argument, if it is NULL. */
#define VXP_REQUIRE(context, pointer)                                                              \
    do {                                                                                           \
        if ((pointer) == NULL)                                                                     \
            return VXP_REFUSE(context, #pointer " is NULL");                                       \
    } while (0)

/* The worker for a GPU, started if need be. */
vxp_status vxp_gpu_worker(vxp_context *context, int device, vxp_worker **worker);

/* The worker whose own memory is the one given. */
vxp_status vxp_home_worker(vxp_context *context, vxp_memory memory, int device,
                           vxp_worker **worker);

/* The worker that the context's choice of back end gives to data in that memory. */
vxp_status vxp_choose_worker(vxp_context *context, vxp_memory memory, int device,
                             vxp_worker **worker);

/* Frees a worker's scratch memory. It may be NULL. */
void vxp_trim_worker(vxp_worker *worker);

/* Fills `place`, unless it has one, with a context of one CPU thread, for a thread that works on
 * its own. Such a helper may have helpers in turn. */
vxp_status vxp_open_helper(vxp_context **place, vxp_error *error);

/* Ends every public call that used a worker: waits for them, and returns the first failure. */
vxp_status vxp_finish(vxp_context *context, vxp_status status);

/* Ends a call that must not wait. No later call waits for its work either, since the stream may be
 * gone by then, or be capturing a graph. */
void vxp_leave_queued(vxp_context *context);

/* Zeroed host memory for free(). NULL, with the context's error set, if there is none. */
void *vxp_allocate_zeroed(vxp_error *error, int64_t count, size_t size);

#endif
