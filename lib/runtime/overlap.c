/* Whether views share memory. Comparing their extents is not enough: two fields of one array of
 * records, or the two halves of an image, interleave without touching. */
#include "runtime/view.h"

#include "shared/integer.h"

/* Real views are settled in a few steps. */
#define MOST_STEPS 100000

/* The sums of k * stride, for k in 0..most, over some terms. Strides are positive, and fall. */
typedef struct sums {
    int count;
    struct term {
        int64_t stride, most;
    } terms[2 * VXP_MAX_AXES];
    int64_t steps;
} sums;

static void add_term(sums *all, int64_t stride, int64_t most)
{
    if (most == 0 || stride == 0)
        return;
    stride = vxp_abs(stride);
    int at = 0;
    while (at < all->count && all->terms[at].stride > stride)
        at++;
    if (at < all->count && all->terms[at].stride == stride) {
        all->terms[at].most += most;
        return;
    }
    for (int i = all->count++; i > at; i--)
        all->terms[i] = all->terms[i - 1];
    all->terms[at] = (struct term){stride, most};
}

/* Whether a sum over the terms from `first` on lies in low..high. */
/* NOLINTNEXTLINE(misc-no-recursion): it goes as deep as there are axes */
static bool can_reach(sums *all, int first, int64_t low, int64_t high)
{
    if (high < 0)
        return false;
    if (first == all->count)
        return low <= 0;
    int64_t rest = 0;
    for (int i = first + 1; i < all->count; i++)
        rest += all->terms[i].stride * all->terms[i].most;
    const struct term term = all->terms[first];
    const int64_t last = vxp_min(term.most, high / term.stride);
    for (int64_t k = vxp_divide_up(vxp_max(low - rest, 0), term.stride); k <= last; k++)
        if (++all->steps > MOST_STEPS ||
            can_reach(all, first + 1, low - k * term.stride, high - k * term.stride))
            return true;
    return false;
}

bool vxp_views_overlap(const vxp_array *a, const vxp_array *b)
{
    if (!vxp_views_have_one_home(a, b) || vxp_view_count(a) == 0 || vxp_view_count(b) == 0)
        return false;
    const uintptr_t a_first = (uintptr_t)a->data + (uintptr_t)vxp_view_extent(a).first;
    const uintptr_t a_last = (uintptr_t)a->data + (uintptr_t)vxp_view_extent(a).last;
    const uintptr_t b_first = (uintptr_t)b->data + (uintptr_t)vxp_view_extent(b).first;
    const uintptr_t b_last = (uintptr_t)b->data + (uintptr_t)vxp_view_extent(b).last;
    if (a_last < b_first || b_last < a_first)
        return false;

    /* Step up from a's first byte and down from b's last: can they meet? */
    sums all = {0};
    for (int axis = 0; axis < a->axes; axis++)
        add_term(&all, a->strides[axis], a->shape[axis] - 1);
    for (int axis = 0; axis < b->axes; axis++)
        add_term(&all, b->strides[axis], b->shape[axis] - 1);
    const int64_t distance = (int64_t)(b_last - a_first);
    const int64_t within_elements = (int64_t)(vxp_type_size(a->type) + vxp_type_size(b->type)) - 2;
    return can_reach(&all, 0, distance - within_elements, distance);
}

bool vxp_view_overlaps_itself(const vxp_array *array)
{
    if (vxp_view_count(array) == 0 || vxp_view_is_packed(array))
        return false;
    /* Two elements differ first on some axis, and moving both lets one start at 0 there. */
    vxp_array head = *array;
    for (int axis = 0; axis < array->axes; axis++) {
        if (array->shape[axis] == 1)
            continue;
        vxp_array tail = head;
        head.shape[axis] = 1;
        tail.shape[axis]--;
        tail.data = (char *)tail.data + tail.strides[axis];
        if (vxp_views_overlap(&head, &tail))
            return true;
    }
    return false;
}
