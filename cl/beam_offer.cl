// The first half of a beam search step: each hypothesis offers its best tokens.
#include "softmax.cl"

typedef struct {
    float logit;
    int token;
} Choice;

// This item's best token that ranks after `last`. Ties go to the lower token.
INLINE Choice next_choice(LogitRow row, Choice last, bool may_end) {
    floatv best = -INFINITY;
    intv best_token = INT_MAX;
    EACH_LOGIT_VECTOR(row) {
        floatv values = load_offers(row, column, may_end);
        intv tokens = column + LANES;
        intv better = values > best && (values < last.logit || (values == last.logit && tokens > last.token));
        best = better ? values : best;
        best_token = better ? tokens : best_token;
    }
    float top = max_lanes(best);
    intv tied = best == top ? best_token : (intv)INT_MAX;
    return (Choice){top, FOLD(min, tied)};
}

// A group for each row. Its offers fall in score; those left over are -infinity.
KERNEL beam_offer(TENSOR(Logit, logits), TENSOR(const float, bias), TENSOR(const int, sentences),
                  TENSOR(const int, limits), TENSOR(const float, scores), TENSOR(const int, tokens),
                  TENSOR(float, offer_scores), TENSOR(int, offer_tokens), int batch, int step) {
    local float scratch[GROUP];
    local int token_scratch[GROUP];
    int index = get_group_id(0);
    int sentence = *ROW(sentences, index % batch);
    float score = ROW(scores, sentence)[index / batch];
    int last_token = *ROW(tokens, index);
    bool ended = last_token == TOKEN_EOS || last_token == TOKEN_PAD || score == -INFINITY;
    bool must_end = step == *ROW(limits, sentence) - 1;
    // A row that offers nothing but PAD reads no logits.
    LogitRow row = {ROW(logits, index), ROW(bias, 0), ended ? 0 : COLUMNS(logits)};
    float unused;
    float normaliser = log_sum_exp(row, &unused, scratch);

    Choice own = next_choice(row, (Choice){INFINITY, -1}, step > 0);
    for (int place = 0; place < COLUMNS(scores); place++) {
        float logit = group_max(own.logit, scratch);
        int token = group_min_index(own.logit == logit ? own.token : INT_MAX, token_scratch);
        if (own.token == token && token != INT_MAX)
            own = next_choice(row, own, step > 0);
        if (get_local_id(0) != 0)
            continue;
        float total = score + (logit - normaliser);
        if (ended || must_end) {
            token = ended ? TOKEN_PAD : TOKEN_EOS;
            total = place > 0 ? -INFINITY : ended ? score : score + (logit_at(row, TOKEN_EOS) - normaliser);
        }
        ROW(offer_scores, index)[place] = total;
        ROW(offer_tokens, index)[place] = token;
    }
}
