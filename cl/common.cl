// Element types, vectors and tensor arguments. Every program is built with
//   VECTOR  elements an item handles at once: 1, 2, 4, 8 or 16. The host checks that rows are aligned for it
//   GROUP   items in a work-group, a power of two
//   BF16    1 where `real` is bfloat16, which only NVIDIA's tensor cores ask for
//   CPU_SHAPES  1 where the device runs the variants of cl/cpu/

#define TOKEN_PAD 0
#define TOKEN_BOS 2
#define TOKEN_EOS 3

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

#if VECTOR == 1
#define VECTOR_OF(type) type
#else
#define VECTOR_OF(type) PASTE(type, VECTOR)
#endif
typedef VECTOR_OF(float) floatv;
typedef VECTOR_OF(int) intv;
typedef VECTOR_OF(uint) uintv;

#if VECTOR == 1
#define LANES 0
#define FOLD(join, v) (v)
#elif VECTOR == 2
#define LANES (intv)(0, 1)
#define FOLD(join, v) join((v).x, (v).y)
#elif VECTOR == 4
#define LANES (intv)(0, 1, 2, 3)
#define FOLD(join, v) FOLD4(join, v)
#elif VECTOR == 8
#define LANES (intv)(0, 1, 2, 3, 4, 5, 6, 7)
#define FOLD(join, v) FOLD4(join, join((v).lo, (v).hi))
#else
#define LANES (intv)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define FOLD(join, v) FOLD4(join, join(join((v).lo, (v).hi).lo, join((v).lo, (v).hi).hi))
#endif
#define FOLD4(join, v) join(join((v).lo, (v).hi).x, join((v).lo, (v).hi).y)
#define ADD(a, b) ((a) + (b))

// A vector whose lanes can be indexed.
typedef union {
    floatv all;
    float lane[VECTOR];
} Lanes;

INLINE float sum_lanes(floatv v) {
    return FOLD(ADD, v);
}

INLINE float max_lanes(floatv v) {
    return FOLD(fmax, v);
}

INLINE floatv load_float(global const float *at) {
    return *(global const floatv *)at;
}

INLINE void store_float(global float *at, floatv v) {
    *(global floatv *)at = v;
}

#if BF16
#include "nvidia/bf16.cl"
#else
typedef float real;
#define load_real load_float
#define store_real store_float
#define widen(value) (value)
#define narrow(value) (value)
#if CPU_SHAPES
#include "cpu/math.cl"
#else
#define exponential exp
#define hyperbolic_tangent tanh
#endif

INLINE floatv sigmoid(floatv x) {
    return 1.0f / (1.0f + exponential(-x));
}
#endif

// For arguments that are float or real, as a build option of 1 or 0 says.
#define ELEMENT_0 real
#define ELEMENT_1 float
#define ELEMENT(is_float) PASTE(ELEMENT_, is_float)
#define LOAD(is_float, at) PASTE(load_, ELEMENT(is_float))(at)
#define STORE(is_float, at, v) PASTE(store_, ELEMENT(is_float))(at, v)

// A tensor argument is a buffer and a view: (offset, stride, distance between sublayers, columns), or 0 if absent.
#define TENSOR(type, name) global type *name##_buffer, int4 name##_view
#define HAS(name) (name##_view.y != 0)
#define COLUMNS(name) (name##_view.w)
#define STRIDE(name) (name##_view.y)
#define ROW(name, row) (name##_buffer + (name##_view.x + (row)*name##_view.y))

// Declares `row` and `column` for an item of a launch over all vectors of a matrix, and ends the items left over.
#define EACH_VECTOR(rows, columns)                                                                                     \
    int row = (int)((uint)get_global_id(0) / (uint)((columns) / VECTOR));                                              \
    int column = ((int)get_global_id(0) - row * ((columns) / VECTOR)) * VECTOR;                                        \
    if (row >= (rows))                                                                                                 \
    return
