// 64-bit sums from the 32-bit atomics that every device has. Once the launch has ended they are exact.
#include "common.cl"

// `sum` points to the low word. Whoever wraps that round owes the high word its carry.
INLINE void add_wide(global uint *sum, long term) {
    uint before = atomic_add(sum, (uint)term);
    uint high = (uint)((ulong)term >> 32) + (before + (uint)term < before);
    if (high != 0)
        atomic_add(sum + 1, high);
}
