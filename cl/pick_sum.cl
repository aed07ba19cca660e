// A ReLU layer over rows that were multiplied by their weights beforehand, and its backward pass.
#include "dropout.cl"

KERNEL pick_sum(TENSOR(const real, terms), TENSOR(const int, picks), TENSOR(const float, bias), TENSOR(real, output),
                int rows, Dropout dropout) {
    EACH_VECTOR(rows, COLUMNS(output));
    floatv sum = load_float(ROW(bias, 0) + column);
    for (int i = 0; i < COLUMNS(picks); i++) {
        int pick = ROW(picks, row)[i];
        if (pick >= 0)
            sum += load_real(ROW(terms, pick) + column);
    }
    store_real(ROW(output, row) + column, (sum < 0.0f ? (floatv)0.0f : sum) * dropout_factor(dropout, row, column));
}

// An output is positive just where neither the ReLU nor dropout has stopped it.
KERNEL pick_sum_slopes(TENSOR(const real, output), TENSOR(real, gradient), int rows, float dropout_rate) {
    EACH_VECTOR(rows, COLUMNS(output));
    global real *at = ROW(gradient, row) + column;
    store_real(at, load_real(ROW(output, row) + column) > 0.0f ? load_real(at) / (1 - dropout_rate) : (floatv)0.0f);
}

KERNEL pick_sum_terms(TENSOR(const real, gradient), TENSOR(const int, order), TENSOR(const int, starts),
                      TENSOR(real, d_terms), int rows) {
    EACH_VECTOR(rows, COLUMNS(d_terms));
    floatv sum = 0.0f;
    for (int place = *ROW(starts, row), end = *ROW(starts, row + 1); place < end; place++)
        sum += load_real(ROW(gradient, *ROW(order, place)) + column);
    store_real(ROW(d_terms, row) + column, sum);
}
