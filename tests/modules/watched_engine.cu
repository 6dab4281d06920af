/* The module's own engine, whose host memory is watched too. The linker's --wrap would also catch
 * what the CUDA runtime allocates for itself. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

#include "cuda/bulk.cuh"
#include "watcher.h"

extern "C" watcher cuda_watcher;

#define calloc cuda_watcher.host_calloc
#define free cuda_watcher.host_free
#include "cuda/engine.cu"
