#include "oracle.h"

#include <stdlib.h>

#include "model/grid.h"

static int64_t word_count(const input *of)
{
    return vxp_divide_up(voxel_count(of->shape), 64);
}

static vxp_int3 at_most(vxp_int3 radius, int64_t reach)
{
    return vxp_int3_of(smaller(radius.z, reach), smaller(radius.y, reach),
                       smaller(radius.x, reach));
}

static bool is_known_within(const survivors *known, vxp_int3 radius)
{
    return known->bits != NULL && known->radius.z <= radius.z && known->radius.y <= radius.y &&
           known->radius.x <= radius.x;
}

static bool is_beaten(const oracle *known, int64_t index, vxp_int3 radius)
{
    const input *of = known->of;
    const int64_t last_to_lose = known->keeps_ties ? INT64_MAX : index;
    const vxp_int3 shape = of->shape;
    const vxp_int3 at = voxel_at(shape, index);
    const uint32_t own = bits_at(&of->host, index);
    const int64_t left = larger(at.x - radius.x, 0);
    const int64_t right = smaller(at.x + radius.x, shape.x - 1);
    for (int64_t z = larger(at.z - radius.z, 0); z <= smaller(at.z + radius.z, shape.z - 1); z++)
        for (int64_t y = larger(at.y - radius.y, 0); y <= smaller(at.y + radius.y, shape.y - 1);
             y++) {
            const int64_t row = index_at(shape, vxp_int3_of(z, y, 0));
            bool beaten = false;
            for (int64_t rival = row + left; rival <= row + right; rival++)
                beaten |= bits_at(&of->host, rival) + (rival > last_to_lose) > own;
            if (beaten)
                return true;
        }
    return false;
}

/* The voxels of a word that are above the threshold and, if the window has them, not beaten by
 * their neighbours in the row. */
static uint64_t candidates_in(const oracle *known, int64_t word, bool along_row)
{
    const input *of = known->of;
    const uint32_t tie_break = !known->keeps_ties;
    const vxp_array host = of->host;
    const int64_t first = word * 64;
    const int64_t end = smaller(first + 64, voxel_count(of->shape));
    uint64_t bits = 0;
    for (int64_t index = first, x = first % of->shape.x; index < end; index++) {
        const bool ends_row = x + 1 == of->shape.x;
        if (value_at(&host, index) > of->threshold) {
            const uint32_t own = bits_at(&host, index);
            const int rivals = (x > 0 && bits_at(&host, index - 1) > own) +
                               (!ends_row && bits_at(&host, index + 1) + tie_break > own);
            bits |= (uint64_t)(rivals == 0 || !along_row) << (index - first);
        }
        x = ends_row ? 0 : x + 1;
    }
    return bits;
}

/* Narrows `from`, or all voxels for NULL, to the peaks of `radius`. `from` may be `to`. */
static void narrow(const oracle *known, const survivors *from, vxp_int3 radius, survivors *to)
{
    const int64_t words = word_count(known->of);
    if (to->bits == NULL)
        to->bits = allocate(words, sizeof *to->bits);
#pragma omp parallel for schedule(dynamic, 4096)
    for (int64_t word = 0; word < words; word++) {
        uint64_t kept = from != NULL ? from->bits[word] : candidates_in(known, word, radius.x > 0);
        for (uint64_t left = kept; left != 0; left &= left - 1)
            if (is_beaten(known, word * 64 + __builtin_ctzll(left), radius))
                kept ^= left & -left;
        to->bits[word] = kept;
    }
    to->radius = radius;
}

static digest digest_of(const oracle *known, const survivors *peaks)
{
    const input *of = known->of;
    int64_t count = 0;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : count, sum)
    for (int64_t word = 0; word < word_count(of); word++)
        for (uint64_t left = peaks->bits[word]; left != 0; left &= left - 1) {
            const int64_t index = word * 64 + __builtin_ctzll(left);
            const double value = value_at(&of->host, index);
            count++;
            sum += hash_peak(index, known->shown != NULL ? known->shown(value) : value);
        }
    return (digest){count, sum};
}

digest expected_digest(oracle *known, vxp_int3 radius)
{
    if (!is_known_within(&known->nearest, radius))
        narrow(known, NULL, at_most(radius, 1), &known->nearest);
    const survivors *from =
        is_known_within(&known->latest, radius) ? &known->latest : &known->nearest;
    narrow(known, from, radius, &known->latest);
    return digest_of(known, &known->latest);
}

void release_oracle(oracle *known)
{
    free(known->nearest.bits);
    free(known->latest.bits);
}
