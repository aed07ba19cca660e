// Draws each hypothesis's next token: a group for each row. src/ops/sampling.h has the same noise.
#include "dropout.cl"
#include "softmax.cl"

// For the tokens from `first` on.
INLINE floatv gumbel_noise(uint row_key, int first) {
    uintv bits = row_key + PASTE(as_, VECTOR_OF(uint))(first + LANES) * 0x9e3779b9U;
    MIX(bits);
    return -log(-log((PASTE(convert_, VECTOR_OF(float))(bits >> 9) + 0.5f) * 0x1p-23f));
}

// INT_MAX if no token has a chance.
INLINE int draw_token(LogitRow row, uint row_key, float temperature, bool may_end, local float *scratch,
                      local int *token_scratch) {
    floatv best = -INFINITY;
    intv best_token = INT_MAX;
    EACH_LOGIT_VECTOR(row) {
        floatv values = load_offers(row, column, may_end) + temperature * gumbel_noise(row_key, column);
        intv better = values > best;
        best = better ? values : best;
        best_token = better ? column + LANES : best_token;
    }
    float top = group_max(max_lanes(best), scratch);
    intv tied = best == top ? best_token : (intv)INT_MAX;
    return group_min_index(FOLD(min, tied), token_scratch);
}

KERNEL sample_step(TENSOR(Logit, logits), TENSOR(const float, bias), TENSOR(const int, sentences),
                   TENSOR(const int, limits), TENSOR(const int, keys), TENSOR(float, scores), TENSOR(int, tokens),
                   TENSOR(int, parent_rows), TENSOR(int, trail), int batch, int step, float temperature) {
    local float scratch[GROUP];
    local int token_scratch[GROUP];
    int index = get_group_id(0);
    int place = index / batch;
    int sentence = *ROW(sentences, index % batch);
    int last_token = *ROW(tokens, index);
    bool ended = last_token == TOKEN_EOS || last_token == TOKEN_PAD;
    LogitRow row = {ROW(logits, index), ROW(bias, 0), ended ? 0 : COLUMNS(logits)};
    float unused;
    float normaliser = log_sum_exp(row, &unused, scratch);

    uint row_key = *ROW(keys, sentence) ^ place;
    MIX(row_key);
    row_key += step;
    MIX(row_key);
    int token = draw_token(row, row_key, temperature, step > 0, scratch, token_scratch);
    barrier(CLK_GLOBAL_MEM_FENCE); // all have read the last token
    if (get_local_id(0) != 0)
        return;
    if (ended)
        token = TOKEN_PAD;
    else if (token == INT_MAX || step == *ROW(limits, sentence) - 1)
        token = TOKEN_EOS;
    if (!ended)
        ROW(scores, sentence)[place] += logit_at(row, token) - normaliser;
    *ROW(tokens, index) = token;
    *ROW(parent_rows, index) = index;
    ROW(trail, sentence)[place] = token;
    ROW(trail, sentence)[COLUMNS(scores) + place] = place;
}
