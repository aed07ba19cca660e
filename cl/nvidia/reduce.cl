// The reductions of cl/reduce.cl, through warp shuffles.
INLINE uint exchange(uint value, int distance) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(distance));
    return value;
}

#define DEFINE_REDUCTION(name, type, join)                                                                             \
    INLINE type name(type value, local type *scratch) {                                                                \
        UNROLL                                                                                                         \
        for (int distance = 16; distance > 0; distance /= 2)                                                           \
            value = join(value, as_##type(exchange(as_uint(value), distance)));                                        \
        if (get_local_id(0) % 32 == 0)                                                                                 \
            scratch[get_local_id(0) / 32] = value;                                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        value = scratch[0];                                                                                            \
        UNROLL                                                                                                         \
        for (int warp = 1; warp < GROUP / 32; warp++)                                                                  \
            value = join(value, scratch[warp]);                                                                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        return value;                                                                                                  \
    }
