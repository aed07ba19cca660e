// The second half of a beam search step: each sentence keeps its best offers.
#include "common.cl"

// An item for each sentence merges its hypotheses' sorted offers.
KERNEL beam_select(TENSOR(const float, offer_scores), TENSOR(const int, offer_tokens), TENSOR(const int, sentences),
                   TENSOR(float, scores), TENSOR(int, tokens), TENSOR(int, parent_rows), TENSOR(int, trail),
                   int batch) {
    int live = get_global_id(0);
    if (live >= batch)
        return;
    int beam = COLUMNS(scores);
    int sentence = *ROW(sentences, live);
    short taken[MAX_BEAM];
    for (int parent = 0; parent < beam; parent++)
        taken[parent] = 0;
    for (int place = 0; place < beam; place++) {
        float best = -INFINITY;
        int best_parent = 0;
        for (int parent = 0; parent < beam; parent++) {
            float offer = ROW(offer_scores, parent * batch + live)[taken[parent]];
            if (offer > best) {
                best = offer;
                best_parent = parent;
            }
        }
        int parent_row = best_parent * batch + live;
        int token = best > -INFINITY ? ROW(offer_tokens, parent_row)[taken[best_parent]++] : TOKEN_PAD;
        ROW(scores, sentence)[place] = best;
        *ROW(tokens, place * batch + live) = token;
        *ROW(parent_rows, place * batch + live) = parent_row;
        ROW(trail, sentence)[place] = token;
        ROW(trail, sentence)[beam + place] = best_parent;
    }
}
