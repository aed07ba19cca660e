// One work-group's reading of a row of logits. The row is aligned, but may end in the middle of a vector.
#include "reduce.cl"

// Built with WIDE_LOGITS, a kernel reads float logits where `real` is narrower.
#ifdef WIDE_LOGITS
typedef float Logit;
#define widen_logit(value) (value)
#define load_logit_vector load_float
#else
typedef real Logit;
#define widen_logit widen
#define load_logit_vector load_real
#endif

typedef struct {
    global Logit *logits;
    global const float *bias;
    int classes;
} LogitRow;

#define EACH_LOGIT_VECTOR(row)                                                                                         \
    for (int column = get_local_id(0) * VECTOR; column < (row).classes; column += GROUP * VECTOR)

INLINE float logit_at(LogitRow row, int column) {
    return widen_logit(row.logits[column]) + row.bias[column];
}

// Past the end, the lanes are -infinity.
INLINE floatv load_logits(LogitRow row, int column) {
    if (column + VECTOR <= row.classes)
        return load_logit_vector(row.logits + column) + load_float(row.bias + column);
    Lanes tail;
    UNROLL
    for (int i = 0; i < VECTOR; i++)
        tail.lane[i] = column + i < row.classes ? logit_at(row, column + i) : -INFINITY;
    return tail.all;
}

// The same, with -infinity for the tokens that a search may not choose.
INLINE floatv load_offers(LogitRow row, int column, bool may_end) {
    floatv values = load_logits(row, column);
    intv tokens = column + LANES;
    if (column <= TOKEN_EOS)
        values = tokens == TOKEN_PAD || tokens == TOKEN_BOS || tokens == (may_end ? -1 : TOKEN_EOS) ? (floatv)-INFINITY
                                                                                                    : values;
    return values;
}

#ifndef WIDE_LOGITS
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
#endif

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
