// The source token that each hypothesis attends to most: an item for each.
#include "common.cl"

KERNEL attention_peaks(TENSOR(const float, weights), TENSOR(const int, sentences), TENSOR(const int, lengths),
                       TENSOR(float, peaks), int batch) {
    int beam = COLUMNS(peaks) / 2;
    int row = get_global_id(0);
    if (row >= beam * batch)
        return;
    int sentence = *ROW(sentences, row % batch);
    int words = *ROW(lengths, sentence) - 1;
    global const float *weight = ROW(weights, row);
    int best = 0;
    for (int at = 1; at < words; at++)
        best = weight[at] > weight[best] ? at : best;
    ROW(peaks, sentence)[row / batch] = best;
    ROW(peaks, sentence)[beam + row / batch] = weight[best];
}
