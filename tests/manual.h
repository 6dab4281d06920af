/* What the manual's fragments take as given. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <voxpeak/voxpeak.h>

extern vxp_context *context;
extern vxp_peaks *peaks;
extern vxp_array raw, dark, green, positions, values, boxes;
extern vxp_records mine, records, groups;
extern void *pixels, *room, *spots;
extern int64_t n, nz, ny, nx, top, left;

#ifdef __CUDACC__
#include <algorithm>
#include <vector>

#include <voxpeak/cuda/bytes.cuh>
#include <voxpeak/cuda/constant.cuh>
#include <voxpeak/cuda/march.cuh>
#include <voxpeak/cuda/texture.cuh>

extern dim3 grid;
extern cudaStream_t stream;
extern float *data, *rises;
extern char *header;
extern int64_t count, pitch;
extern std::vector<float> vector;

__global__ void kernel(float *, int64_t);
#endif
