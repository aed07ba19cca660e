// Rules out the tokens that would repeat an n-gram: an item for each hypothesis.
#include "common.cl"

KERNEL block_repeats(TENSOR(float, mixture), TENSOR(const int, sentences), TENSOR(const int, trail),
                     TENSOR(int, history), int batch, int source_batch, int step, int order) {
    int beam = COLUMNS(trail) / 2;
    int row = get_global_id(0);
    if (row >= beam * batch)
        return;
    int sentence = *ROW(sentences, row % batch);
    global int *tokens = ROW(history, row);
    for (int at = step - 1, place = row / batch; at >= 0; at--) {
        global const int *entry = ROW(trail, at * source_batch + sentence);
        tokens[at] = entry[place];
        place = entry[beam + place];
    }
    global float *log_p = ROW(mixture, row);
    for (int last = order - 1; last < step; last++) {
        int token = tokens[last];
        bool repeats = token != TOKEN_PAD && token != TOKEN_EOS;
        for (int back = 1; repeats && back < order; back++)
            repeats = tokens[last - back] == tokens[step - back];
        if (!repeats)
            continue;
        log_p[TOKEN_PAD] = fmax(log_p[TOKEN_PAD], log_p[token]) + log1p(exp(-fabs(log_p[TOKEN_PAD] - log_p[token])));
        log_p[token] = -INFINITY;
    }
}
