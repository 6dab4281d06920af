/* Contexts: where calls run, and what they report.
 *
 * A context holds a choice of back end, scratch memory that its calls reuse, and the last error.
 * One thread uses a context at a time; separate contexts work from separate threads at once.
 * What a call only reads, be it an array, options, a list or a texture, other threads may read too.
 * Every call has finished its work, on the GPU too, when it returns, and keeps no pointer to an
 * array or to options. The one exception is vxp_top_peaks() with a workspace. */
#ifndef VOXPEAK_CONTEXT_H
#define VOXPEAK_CONTEXT_H

#include <voxpeak/base.h>

VXP_BEGIN_DECLS

typedef struct vxp_context vxp_context;

/* Creates a context on the back end named:
 *
 *   "auto"    the GPU that holds the data; for data on the host, whichever should be quicker
 *   "cpu"     the CPU
 *   "cuda"    the GPU that holds the data, and GPU 0 for data on the host
 *   "cuda:N"  GPU N
 *   NULL      $VOXPEAK_BACKEND, or "auto" if that is unset or empty
 *
 * The results are the same on all of them, and each takes arrays in every kind of memory. CUDA
 * starts here if it is named, and otherwise with the first call that needs it. A back end that is
 * named and cannot run is VXP_ERROR_UNAVAILABLE. After a failure *context is NULL.
 *
 * "auto" gives a search or a filter of host data to a GPU once that pays for starting CUDA. Its
 * results are in host memory all the same, and the CPU does what the GPU cannot. A process that has
 * started CUDA forks children that cannot use it; "cpu" never starts it for host data. */
VXP_API vxp_status vxp_context_create(const char *backend, vxp_context **context);

/* Takes NULL too. Arrays, records, lists and textures made with the context stay valid. */
VXP_API void vxp_context_destroy(vxp_context *context);

/* The cause of the context's last failure, as one line. For NULL, that of this thread's last
 * failure with no context, such as one of vxp_context_create(). The result is never NULL, and
 * lasts until the next call with that context, or on that thread. */
VXP_API const char *vxp_context_error(const vxp_context *context);

/* One line on the hardware that the context gives to data on the host, for people to read; for
 * "auto", the CPU. It lasts until the next call with this context. */
VXP_API const char *vxp_context_describe(vxp_context *context);

#define VXP_MAX_THREADS 1024

/* Sets the most threads that work on the CPU may use. 0, the default, leaves it to OpenMP, within
 * a container's CPU quota. Calls use fewer while other runs need the cores, or if the system grants
 * no more. */
VXP_API vxp_status vxp_context_set_threads(vxp_context *context, int threads);

/* How many threads that leaves just now; 0 for NULL. It suits an OpenMP loop of your own that this
 * thread runs next, and it may start the threads. */
VXP_API int vxp_context_threads(vxp_context *context);

/* Sets the most bytes that a search in blocks may use, for blocks, halos and candidates together.
 * vxp_find_peaks() sends a host array that is larger to a GPU in blocks. 0, the default, means half
 * of the machine's memory, or of what a container, a batch job or ulimit -v allows. */
VXP_API vxp_status vxp_context_set_memory_limit(vxp_context *context, int64_t bytes);

/* The limit in force; 0 for NULL. */
VXP_API int64_t vxp_context_memory_limit(const vxp_context *context);

/* Queues the context's work for GPU `device` on `stream`, a cudaStream_t that must stay alive while
 * it is set. NULL, the default, means a stream of the context's own, which waits for work on CUDA's
 * legacy default stream. */
VXP_API vxp_status vxp_context_set_stream(vxp_context *context, int device, void *stream);

/* Returns 0 to go on, or anything else to stop. It must not use the context that asks. */
typedef int vxp_cancel_function(void *user);

/* Has searches and filters ask `cancel` between blocks, and between pieces of work on the CPU: on
 * the caller's thread, and at most ten times a second, so a short call may never ask. A call that
 * is stopped returns VXP_ERROR_CANCELLED, and may have written part of its output. The default is
 * NULL. */
VXP_API vxp_status vxp_context_set_cancel(vxp_context *context, vxp_cancel_function *cancel,
                                          void *user);

/* Gives back the scratch memory that the context keeps between calls. */
VXP_API void vxp_context_trim(vxp_context *context);

VXP_END_DECLS

#endif
