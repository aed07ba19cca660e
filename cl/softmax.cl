// One work-group's reading of a row of logits. The row is aligned, but may end in the middle of a vector.
#include "reduce.cl"

typedef struct {
    global real *logits;
    global const float *bias;
    int classes;
} LogitRow;

#define EACH_LOGIT_VECTOR(row)                                                                                         \
    for (int column = get_local_id(0) * VECTOR; column < (row).classes; column += GROUP * VECTOR)

INLINE float logit_at(LogitRow row, int column) {
    return widen(row.logits[column]) + row.bias[column];
}

// Past the end, the lanes are -infinity.
INLINE floatv load_logits(LogitRow row, int column) {
    if (column + VECTOR <= row.classes)
        return load_real(row.logits + column) + load_float(row.bias + column);
    Lanes tail;
    UNROLL
    for (int i = 0; i < VECTOR; i++)
        tail.lane[i] = column + i < row.classes ? logit_at(row, column + i) : -INFINITY;
    return tail.all;
}

INLINE void store_logits(LogitRow row, int column, floatv values) {
    if (column + VECTOR <= row.classes) {
        store_real(row.logits + column, values);
        return;
    }
    Lanes tail = {values};
    UNROLL
    for (int i = 0; i < VECTOR; i++)
        if (column + i < row.classes)
            row.logits[column + i] = narrow(tail.lane[i]);
}

// Returns log(sum(exp(logits))), in one pass. `*own_sum` gets the plain sum of this item's logits.
INLINE float log_sum_exp(LogitRow row, float *own_sum, local float *scratch) {
    float highest = -FLT_MAX;
    floatv exponentials = 0.0f;
    floatv plain = 0.0f;
    EACH_LOGIT_VECTOR(row) {
        floatv values = load_logits(row, column);
        float top = max_lanes(values);
        if (top > highest) {
            exponentials *= exponential(highest - top);
            highest = top;
        }
        exponentials += exponential(values - highest);
        plain += column + LANES < row.classes ? values : (floatv)0.0f;
    }
    *own_sum = sum_lanes(plain);
    float overall = group_max(highest, scratch);
    return overall + log(group_sum(sum_lanes(exponentials) * exponential(highest - overall), scratch));
}

// The smoothed distribution that the loss compares with.
INLINE floatv wanted_share(LogitRow row, int column, int target, float smoothing) {
    float spread = smoothing / row.classes;
    return column + LANES == target ? (floatv)(spread + 1 - smoothing) : (floatv)spread;
}
