// Reductions across a work-group, in a fixed order. Every item must call them, and every item gets the result.
#include "common.cl"

#if BF16
#include "nvidia/reduce.cl"
#else
// `scratch` holds GROUP elements.
#define DEFINE_REDUCTION(name, type, join)                                                                             \
    INLINE type name(type value, local type *scratch) {                                                                \
        int item = get_local_id(0);                                                                                    \
        scratch[item] = value;                                                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        if (item < GROUP / FAN_IN) {                                                                                   \
            for (int i = 1; i < FAN_IN; i++)                                                                           \
                value = join(value, scratch[item + i * (GROUP / FAN_IN)]);                                             \
            scratch[item] = value;                                                                                     \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        value = scratch[0];                                                                                            \
        for (int i = 1; i < GROUP / FAN_IN; i++)                                                                       \
            value = join(value, scratch[i]);                                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        return value;                                                                                                  \
    }
#define FAN_IN (GROUP < 16 ? GROUP : 16)
#endif

DEFINE_REDUCTION(group_sum, float, ADD)
DEFINE_REDUCTION(group_max, float, fmax)
DEFINE_REDUCTION(group_min_index, int, min)
