// The first half of a beam search step, with a work-item for each hypothesis. It reads the logits twice, whatever the
// beam: few of them beat the last of the best so far, so keeping those in order costs little.
#include "softmax.cl"

#define EITHER(a, b) ((a) | (b))

typedef struct {
    global float *scores; // falling; -infinity where there is no offer
    global int *tokens;
    int count;
} Offers;

// Tokens arrive in rising order, so ties go to the lower one.
INLINE void consider(Offers offers, float logit, int token) {
    int place = offers.count - 1;
    if (!(logit > offers.scores[place]))
        return;
    for (; place > 0 && logit > offers.scores[place - 1]; place--) {
        offers.scores[place] = offers.scores[place - 1];
        offers.tokens[place] = offers.tokens[place - 1];
    }
    offers.scores[place] = logit;
    offers.tokens[place] = token;
}

// Fills the offers with the best logits, and returns the highest of all, offered or not.
INLINE float find_best(LogitRow row, Offers offers, bool may_end) {
    floatv highest = -FLT_MAX;
    EACH_LOGIT_VECTOR(row) {
        floatv values = load_logits(row, column);
        highest = values > highest ? values : highest;
        if (!FOLD(EITHER, values > offers.scores[offers.count - 1]))
            continue;
        for (int token = column; token < min(column + VECTOR, row.classes); token++)
            if (token != TOKEN_PAD && token != TOKEN_BOS && (may_end || token != TOKEN_EOS))
                consider(offers, logit_at(row, token), token);
    }
    return max_lanes(highest);
}

KERNEL cpu_beam_offer(TENSOR(real, logits), TENSOR(const float, bias), TENSOR(const int, sentences),
                      TENSOR(const int, limits), TENSOR(const float, scores), TENSOR(const int, tokens),
                      TENSOR(float, offer_scores), TENSOR(int, offer_tokens), int batch, int step) {
    int index = get_group_id(0);
    int sentence = *ROW(sentences, index % batch);
    float score = ROW(scores, sentence)[index / batch];
    int last_token = *ROW(tokens, index);
    Offers offers = {ROW(offer_scores, index), ROW(offer_tokens, index), COLUMNS(scores)};
    for (int place = 0; place < offers.count; place++) {
        offers.scores[place] = -INFINITY;
        offers.tokens[place] = TOKEN_PAD;
    }
    if (last_token == TOKEN_EOS || last_token == TOKEN_PAD || score == -INFINITY) {
        offers.scores[0] = score;
        return;
    }

    LogitRow row = {ROW(logits, index), ROW(bias, 0), COLUMNS(logits)};
    float highest = find_best(row, offers, step > 0);
    floatv exponentials = 0.0f;
    EACH_LOGIT_VECTOR(row) {
        exponentials += exponential(load_logits(row, column) - highest);
    }
    float normaliser = highest + log(sum_lanes(exponentials));
    if (step == *ROW(limits, sentence) - 1) {
        for (int place = 0; place < offers.count; place++)
            offers.scores[place] = place ? -INFINITY : logit_at(row, TOKEN_EOS);
        offers.tokens[0] = TOKEN_EOS;
    }
    for (int place = 0; place < offers.count; place++)
        offers.scores[place] = score + (offers.scores[place] - normaliser);
}
