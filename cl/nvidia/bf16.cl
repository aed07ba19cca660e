// `real` as bfloat16, with the hardware's approximate functions: their error is below bf16's own rounding.
typedef ushort real;

INLINE float widen(real value) {
    return as_float((uint)value << 16);
}

INLINE uint pack_pair(float low, float high) {
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

INLINE float2 unpack_pair(uint pair) {
    return (float2)(as_float(pair << 16), as_float(pair & 0xffff0000U));
}

INLINE real narrow(float value) {
    return (real)pack_pair(value, 0);
}

INLINE floatv load_real(global const real *at) {
#if VECTOR == 1
    return widen(*at);
#elif VECTOR == 2
    return unpack_pair(*(global const uint *)at);
#elif VECTOR == 4
    uint2 pairs = *(global const uint2 *)at;
    return (floatv)(unpack_pair(pairs.x), unpack_pair(pairs.y));
#else
    uint4 pairs = *(global const uint4 *)at;
    return (floatv)(unpack_pair(pairs.x), unpack_pair(pairs.y), unpack_pair(pairs.z), unpack_pair(pairs.w));
#endif
}

INLINE void store_real(global real *at, floatv v) {
#if VECTOR == 1
    *at = narrow(v);
#elif VECTOR == 2
    *(global uint *)at = pack_pair(v.s0, v.s1);
#elif VECTOR == 4
    *(global uint2 *)at = (uint2)(pack_pair(v.s0, v.s1), pack_pair(v.s2, v.s3));
#else
    *(global uint4 *)at =
        (uint4)(pack_pair(v.s0, v.s1), pack_pair(v.s2, v.s3), pack_pair(v.s4, v.s5), pack_pair(v.s6, v.s7));
#endif
}

#define exponential native_exp

INLINE floatv hyperbolic_tangent(floatv x) {
    Lanes result = {x};
    UNROLL
    for (int i = 0; i < VECTOR; i++)
        __asm__("tanh.approx.f32 %0, %0;" : "+f"(result.lane[i]));
    return result.all;
}

INLINE floatv sigmoid(floatv x) {
    return 0.5f * hyperbolic_tangent(0.5f * x) + 0.5f;
}
