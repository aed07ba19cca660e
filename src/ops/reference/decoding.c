// What a search may do around its step: mix models, block repeats and note where attention lies.
#include "ops/reference/internal.h"

#include <math.h>

static float log_add(double a, double b) {
    return (float)(fmax(a, b) + log1p(exp(-fabs(a - b))));
}

Status reference_mix(Ops *ops, const Mix *mix) {
    (void)ops;
    int vocabulary = mix->logits.columns;
    EXPECT_MATRIX(mix->logits);
    EXPECT_FLOATS(mix->bias, 1, vocabulary);
    EXPECT_FLOATS(mix->mixture, mix->logits.rows, vocabulary);
    EXPECT(mix->share > 0);

    const float *bias = float_row(mix->bias, 0);
    for (int row = 0; row < mix->logits.rows; row++) {
        const float *logits = float_row(mix->logits, row);
        float *mixture = float_row(mix->mixture, row);
        double shift = logf(mix->share) - reference_log_sum(logits, bias, vocabulary);
        for (int token = 0; token < vocabulary; token++) {
            double own = logits[token] + bias[token] + shift;
            mixture[token] = mix->accumulate ? log_add(mixture[token], own) : (float)own;
        }
    }
    return OK;
}

static void trace_history(const BlockRepeats *block, int row, int32_t *tokens) {
    int sentence = *int_row(block->sentences, row % block->batch);
    for (int step = block->step - 1, place = row / block->batch; step >= 0; step--) {
        const int32_t *entry = int_row(block->trail, step * block->source_batch + sentence);
        tokens[step] = entry[place];
        place = entry[block->beam + place];
    }
}

// True if the `count` tokens before place `a` equal those before place `b`.
static bool same_context(const int32_t *tokens, int a, int b, int count) {
    for (int back = 1; back <= count; back++)
        if (tokens[a - back] != tokens[b - back])
            return false;
    return true;
}

Status reference_block_repeats(Ops *ops, const BlockRepeats *block) {
    (void)ops;
    int rows = block->beam * block->batch;
    EXPECT(block->order >= 1);
    EXPECT_FLOATS(block->mixture, rows, block->mixture.columns);
    EXPECT_LIST(block->sentences, block->batch, 0, block->source_batch - 1);
    EXPECT_INTS(block->trail, block->step * block->source_batch, 2 * block->beam);
    EXPECT_INTS(block->history, rows, block->step);

    for (int row = 0; row < rows; row++) {
        int32_t *tokens = int_row(block->history, row);
        float *log_p = float_row(block->mixture, row);
        trace_history(block, row, tokens);
        for (int last = block->order - 1; last < block->step; last++) {
            int token = tokens[last];
            if (token == TOKEN_PAD || token == TOKEN_EOS || !same_context(tokens, last, block->step, block->order - 1))
                continue;
            log_p[TOKEN_PAD] = log_add(log_p[TOKEN_PAD], log_p[token]);
            log_p[token] = -INFINITY;
        }
    }
    return OK;
}

Status reference_attention_peaks(Ops *ops, const AttentionPeaks *op) {
    (void)ops;
    EXPECT_FLOATS(op->weights, op->beam * op->batch, op->weights.columns);
    EXPECT_FLOATS(op->peaks, op->lengths.rows, 2 * op->beam);
    EXPECT_LIST(op->sentences, op->batch, 0, op->lengths.rows - 1);
    EXPECT_LIST(op->lengths, op->peaks.rows, 1, op->weights.columns);

    for (int row = 0; row < op->weights.rows; row++) {
        int sentence = *int_row(op->sentences, row % op->batch);
        const float *weights = float_row(op->weights, row);
        int best = 0;
        for (int at = 1; at < *int_row(op->lengths, sentence) - 1; at++)
            if (weights[at] > weights[best])
                best = at;
        float_row(op->peaks, sentence)[row / op->batch] = (float)best;
        float_row(op->peaks, sentence)[op->beam + row / op->batch] = weights[best];
    }
    return OK;
}
