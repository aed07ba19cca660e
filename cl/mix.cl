// Adds one model's share to an ensemble's probabilities, which are kept as logarithms: a group for each row.
#include "softmax.cl"

// log(exp(a) + exp(b))
INLINE floatv log_add(floatv a, floatv b) {
    return fmax(a, b) + log(1.0f + exponential(-fabs(a - b)));
}

KERNEL mix_logits(TENSOR(real, logits), TENSOR(const float, bias), TENSOR(float, mixture), float log_share,
                  int accumulate) {
    local float scratch[GROUP];
    int index = get_group_id(0);
    LogitRow row = {ROW(logits, index), ROW(bias, 0), COLUMNS(logits)};
    float unused;
    float normaliser = log_sum_exp(row, &unused, scratch);
    EACH_LOGIT_VECTOR(row) {
        global float *at = ROW(mixture, index) + column;
        floatv own = load_logits(row, column) - normaliser + log_share;
        if (column + VECTOR <= row.classes) {
            store_float(at, accumulate ? log_add(load_float(at), own) : own);
            continue;
        }
        Lanes tail;
        UNROLL
        for (int i = 0; i < VECTOR; i++)
            tail.lane[i] = accumulate && column + i < row.classes ? at[i] : 0;
        tail.all = accumulate ? log_add(tail.all, own) : own;
        UNROLL
        for (int i = 0; i < VECTOR; i++)
            if (column + i < row.classes)
                at[i] = tail.lane[i];
    }
}
