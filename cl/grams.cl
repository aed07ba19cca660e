// Hashed character n-grams, as src/ops/corpus_operations.h defines them.
#include "wide.cl"

#define EMPTY_HASH 0x811c9dc5u

INLINE uint extend_hash(uint hash, int code) {
    hash = (hash ^ (uint)code) * 0x9e3779b1u;
    return hash ^ (hash >> 15);
}

// An item for each place where n-grams start.
KERNEL count_grams(TENSOR(const int, text), TENSOR(const int, classes), TENSOR(uint, counts), int rows, int order) {
    int starts = COLUMNS(text) - order + 1;
    int row = (int)((uint)get_global_id(0) / (uint)starts);
    if (row >= rows)
        return;
    global const int *codes = ROW(text, row) + ((int)get_global_id(0) - row * starts);
    uint hash = EMPTY_HASH;
    for (int size = 0; size < order && codes[size] != 0; size++) {
        hash = extend_hash(hash, codes[size]);
        add_wide(ROW(counts, *ROW(classes, row)) + 2 * mul_hi(hash, (uint)COLUMNS(counts) / 2), 1);
    }
}

KERNEL score_grams(TENSOR(const int, text), TENSOR(const float, weights), TENSOR(float, scores), int rows, int order,
                   int buckets) {
    EACH_VECTOR(rows, COLUMNS(scores));
    global const int *codes = ROW(text, row);
    floatv sum = 0.0f;
    for (int start = 0; start + order <= COLUMNS(text) && codes[start] != 0; start++) {
        uint hash = EMPTY_HASH;
        for (int at = start; at < start + order && codes[at] != 0; at++) {
            hash = extend_hash(hash, codes[at]);
            sum += load_float(ROW(weights, (int)mul_hi(hash, (uint)buckets)) + column);
        }
    }
    store_float(ROW(scores, row) + column, sum);
}
