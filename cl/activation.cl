// What follows a library GEMM, and its backward pass.
#include "dropout.cl"

KERNEL activate(TENSOR(real, x), TENSOR(const float, bias), int rows, int with_tanh, Dropout dropout) {
    EACH_VECTOR(rows, COLUMNS(x));
    floatv value = load_real(ROW(x, row) + column);
    if (HAS(bias))
        value += load_float(ROW(bias, 0) + column);
    if (with_tanh)
        value = hyperbolic_tangent(value);
    store_real(ROW(x, row) + column, value * dropout_factor(dropout, row, column));
}

// Only the dropped output is kept: where it was dropped the gradient is zero, and elsewhere it gives tanh back.
KERNEL tanh_backward(TENSOR(const real, output), TENSOR(real, gradient), int rows, Dropout dropout) {
    EACH_VECTOR(rows, COLUMNS(output));
    floatv y = load_real(ROW(output, row) + column) * (1 - dropout.rate);
    global real *at = ROW(gradient, row) + column;
    store_real(at, load_real(at) * dropout_factor(dropout, row, column) * (1.0f - y * y));
}
