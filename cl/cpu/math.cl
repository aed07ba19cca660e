// exp and tanh without branches or calls, for scalars and vectors. Both pass NaN on.
// A CPU driver's own are accurate to the last bit, and slower.

#define OVERLOADED INLINE __attribute__((overloadable))

#define DEFINE_EXPONENTIALS(type, bits)                                                                                \
    /* For |x| <= 88.3, e^x = *power * (1 + result), where *power is a power of two. */                                \
    OVERLOADED type split_exponential(type x, type *power) {                                                           \
        const float shift = 0x1.8p23f + 127; /* rounds to a whole number, and leaves its exponent in the low bits */   \
        type shifted = x * M_LOG2E_F + shift;                                                                          \
        type n = shifted - shift;                                                                                      \
        type r = x - n * 0x1.62e4p-1f - n * 0x1.7f7d1cp-20f; /* ln 2 in two parts, the first product exact */          \
        *power = PASTE(as_, type)(PASTE(as_, bits)(shifted) << 23);                                                    \
        type high = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));                               \
        return r + r * r * (0.5f + r * (1.0f / 6 + r * high));                                                         \
    }                                                                                                                  \
                                                                                                                       \
    OVERLOADED type exponential(type x) {                                                                              \
        type power;                                                                                                    \
        type rest = split_exponential(x, &power);                                                                      \
        return x < -87.0f ? (type)0.0f : x > 88.3f ? (type)INFINITY : power + power * rest;                            \
    }                                                                                                                  \
                                                                                                                       \
    /* From e^2x - 1, which keeps small results accurate. */                                                           \
    OVERLOADED type hyperbolic_tangent(type x) {                                                                       \
        type power;                                                                                                    \
        type rest = split_exponential(x < -10.0f ? (type)-20.0f : x > 10.0f ? (type)20.0f : x + x, &power);            \
        type less_one = power * rest + (power - 1.0f);                                                                 \
        return less_one / (less_one + 2.0f);                                                                           \
    }

DEFINE_EXPONENTIALS(float, uint)
#if VECTOR > 1
DEFINE_EXPONENTIALS(VECTOR_OF(float), VECTOR_OF(uint))
#endif
