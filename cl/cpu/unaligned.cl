// Vectors at any address, and at the ragged end of a row.
#include "common.cl"

#define ROLLED UNROLL_BY(1)

typedef floatv UnalignedVector __attribute__((aligned(4)));

// The first `count` lanes, at any alignment. The others are zero.
INLINE floatv load_some(global const float *at, int count) {
    if (count >= VECTOR)
        return *(global const UnalignedVector *)at;
    Lanes part = {(floatv)0.0f};
    ROLLED
    for (int i = 0; i < count; i++)
        part.lane[i] = at[i];
    return part.all;
}

INLINE void store_some(global float *at, int count, floatv values) {
    if (count >= VECTOR) {
        *(global UnalignedVector *)at = values;
        return;
    }
    Lanes part = {values};
    ROLLED
    for (int i = 0; i < count; i++)
        at[i] = part.lane[i];
}
