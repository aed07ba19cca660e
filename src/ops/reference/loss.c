#include "ops/reference/internal.h"

#include <math.h>

double reference_log_sum(const float *logits, const float *bias, int count) {
    float highest = -INFINITY;
    for (int i = 0; i < count; i++)
        highest = fmaxf(highest, logits[i] + bias[i]);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += expf(logits[i] + bias[i] - highest);
    return highest + log(sum);
}

// The loss is the cross-entropy with a wanted distribution, and its gradient is p less that distribution.
static float row_loss(const CrossEntropy *entropy, float *logits, int target) {
    int vocabulary = entropy->logits.columns;
    const float *bias = float_row(entropy->bias, 0);
    double log_sum = reference_log_sum(logits, bias, vocabulary);
    double loss = 0;
    for (int token = 0; token < vocabulary; token++) {
        float log_p = (float)(logits[token] + bias[token] - log_sum);
        float wanted = entropy->smoothing / (float)vocabulary + (token == target ? 1 - entropy->smoothing : 0);
        loss -= (double)wanted * log_p;
        if (entropy->gradient_scale != 0)
            logits[token] = entropy->gradient_scale * (expf(log_p) - wanted);
    }
    return (float)loss;
}

Status reference_cross_entropy(Ops *ops, const CrossEntropy *entropy) {
    (void)ops;
    EXPECT_MATRIX(entropy->logits);
    EXPECT_FLOATS(entropy->bias, 1, entropy->logits.columns);
    EXPECT_LIST(entropy->targets, entropy->logits.rows, 0, entropy->logits.columns - 1);
    EXPECT_FLOATS(entropy->losses, entropy->logits.rows, 1);

    for (int row = 0; row < entropy->logits.rows; row++) {
        int target = *int_row(entropy->targets, row);
        float *loss = float_row(entropy->losses, row);
        *loss = target == TOKEN_PAD ? 0 : row_loss(entropy, float_row(entropy->logits, row), target);
        if (target == TOKEN_PAD && entropy->gradient_scale != 0)
            reference_zero(tensor_rows(entropy->logits, row, 1));
    }
    return OK;
}
