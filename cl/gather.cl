// to[r] = from[picks[r]], from[r] without picks, or 0 without `from`.
#include "common.cl"

KERNEL gather(TENSOR(const ELEMENT(FROM_FLOAT), from), TENSOR(ELEMENT(TO_FLOAT), to), TENSOR(const int, picks),
              int rows) {
    EACH_VECTOR(rows, COLUMNS(to));
    floatv value = 0.0f;
    if (HAS(from))
        value = LOAD(FROM_FLOAT, ROW(from, HAS(picks) ? *ROW(picks, row) : row) + column);
    STORE(TO_FLOAT, ROW(to, row) + column, value);
}
