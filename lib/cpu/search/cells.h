/* The table of cells that the search for large windows fills and then verifies. */
#ifndef VXP_CPU_SEARCH_CELLS_H
#define VXP_CPU_SEARCH_CELLS_H

#include "cpu/search/kernels.h"

/* As many rows as the narrowest key can number. A strip of higher cells has one line of them. */
#define VXP_FOLD_ROWS 256

typedef struct vxp_cells {
    const vxp_search *search;
    const vxp_kernels *kernels;
    vxp_cell_grid grid;
    vxp_int3 reach; /* of a window, in cells */
    /* A vxp_cell for each, as columns. Keys have their own size and their top bit flipped, as in
     * the kernels' lanes. Where nothing is above the threshold, the best is key 0 and the rest
     * unset. */
    void *best, *second;
    uint32_t *places;     /* the voxel's z, y and x within the cell, as bit fields */
    int y_shift, z_shift; /* of those fields */
    int64_t columns;      /* how many `reduce_cells` takes at a time */
    int64_t column_pitch; /* keys in each row of its scratch, which has three for a line of cells */
} vxp_cells;

static inline int64_t vxp_cell_number(const vxp_cells *cells, int64_t item, vxp_int3 at)
{
    const vxp_int3 count = cells->grid.count;
    return ((item * count.z + at.z) * count.y + at.y) * count.x + at.x;
}

/* The place of a row's first voxel. */
static inline uint32_t vxp_cell_place(const vxp_cells *cells, int64_t z, int64_t y)
{
    return (uint32_t)(z << cells->z_shift | y << cells->y_shift);
}

static inline uint64_t vxp_cell_key(const void *column, int size, int64_t number)
{
    return vxp_load_bits((const char *)column + number * size, size) ^ vxp_sign_bit(size);
}

/* A cell that has something above the threshold. */
static inline vxp_cell vxp_cell_read(const vxp_cells *cells, int size, int64_t item, vxp_int3 at)
{
    const int64_t number = vxp_cell_number(cells, item, at);
    const int64_t place = cells->places[number];
    const vxp_int3 cell = cells->grid.cell;
    return (vxp_cell){
        vxp_cell_key(cells->best, size, number),
        vxp_cell_key(cells->second, size, number),
        {at.z * cell.z + (place >> cells->z_shift),
         at.y * cell.y + ((place & ((INT64_C(1) << cells->z_shift) - 1)) >> cells->y_shift),
         at.x * cell.x + (place & ((INT64_C(1) << cells->y_shift) - 1))}};
}

/* The cells that the windows of a cell's voxels touch. */
static inline vxp_box vxp_cells_near(const vxp_cells *cells, vxp_int3 at)
{
    return vxp_window(at, cells->reach, cells->grid.count);
}

/* Finds the peaks, for VXP_TIES_ALL, of a cell whose best key several voxels have. */
void vxp_cpu_verify_tied(const vxp_cells *cells, int64_t item, vxp_int3 at, void *scratch,
                         vxp_thread_buffer *buffer);
int64_t vxp_cpu_tied_scratch_bytes(vxp_int3 cell);

#endif
