#include "base/memory.h"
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

static void log_softmax(const CrossEntropy *entropy, int row, double *log_p) {
    const float *logits = float_row(entropy->logits, row);
    const float *bias = float_row(entropy->bias, 0);
    double log_sum = reference_log_sum(logits, bias, entropy->logits.columns);
    for (int token = 0; token < entropy->logits.columns; token++)
        log_p[token] = logits[token] + bias[token] - log_sum;
}

// The loss is the cross-entropy with a wanted distribution, and its gradient is p less that distribution.
// `log_q` is the other pass, or NULL. The gradient also has a term from that row's divergence.
static float row_loss(const CrossEntropy *entropy, int row, const double *log_p, const double *log_q) {
    int vocabulary = entropy->logits.columns;
    int target = *int_row(entropy->targets, row);
    double share = target == TOKEN_PAD && !entropy->unpadded ? 0 : log_q ? 0.5 : 1;
    double divergence = 0;
    for (int token = 0; token < vocabulary && log_q; token++)
        divergence += exp(log_p[token]) * (log_p[token] - log_q[token]);
    double loss = entropy->consistency * divergence;
    for (int token = 0; token < vocabulary; token++) {
        float p = expf((float)log_p[token]);
        float wanted = entropy->smoothing / (float)vocabulary + (token == target ? 1 - entropy->smoothing : 0);
        double gradient = p - wanted;
        loss -= wanted * log_p[token];
        if (log_q)
            gradient += entropy->consistency * (p * (log_p[token] - log_q[token] - divergence) + p - exp(log_q[token]));
        if (entropy->gradient_scale != 0)
            float_row(entropy->logits, row)[token] = (float)(share * entropy->gradient_scale * gradient);
    }
    return (float)(share * loss);
}

Status reference_cross_entropy(Ops *ops, const CrossEntropy *entropy) {
    (void)ops;
    EXPECT_MATRIX(entropy->logits);
    EXPECT_FLOATS(entropy->bias, 1, entropy->logits.columns);
    EXPECT_LIST(entropy->targets, entropy->logits.rows, 0, entropy->logits.columns - 1);
    EXPECT_FLOATS(entropy->losses, entropy->logits.rows, 1);

    int passes = entropy->consistency != 0 ? 2 : 1;
    ptrdiff_t vocabulary = entropy->logits.columns;
    EXPECT(entropy->logits.rows % passes == 0 && !(entropy->unpadded && passes == 2));
    double *log_p; // [passes, vocabulary]
    TRY(ALLOCATE(log_p, passes * vocabulary));
    for (int first = 0; first < entropy->logits.rows; first += passes) {
        for (int i = 0; i < passes; i++)
            log_softmax(entropy, first + i, log_p + i * vocabulary);
        for (int i = 0; i < passes; i++)
            *float_row(entropy->losses, first + i) =
                row_loss(entropy, first + i, log_p + i * vocabulary, passes == 2 ? log_p + (1 - i) * vocabulary : NULL);
    }
    free(log_p);
    return OK;
}
