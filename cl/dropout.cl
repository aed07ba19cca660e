// The masks of src/ops/dropout.h.
#include "common.cl"

typedef struct {
    uint key;
    float rate;
    int batch, first_example, first_step;
} Dropout;

#define MIX(bits)                                                                                                      \
    (bits = (bits ^ (bits >> 16)) * 0x7feb352dU, bits = (bits ^ (bits >> 15)) * 0x846ca68bU, bits ^= bits >> 16)

// For the units from `unit` on.
INLINE floatv dropout_factor(Dropout dropout, int row, int unit) {
    if (dropout.rate == 0)
        return 1.0f;
    uint step = (uint)row / (uint)dropout.batch;
    uint row_key = dropout.key ^ (dropout.first_example + row - step * dropout.batch);
    MIX(row_key);
    row_key += dropout.first_step + step;
    MIX(row_key);
    uintv draw = row_key + PASTE(as_, VECTOR_OF(uint))(unit + LANES) * 0x9e3779b9U;
    MIX(draw);
    return (draw >> 8) < (uint)(dropout.rate * 0x1p24f) ? (floatv)0.0f : (floatv)(1 / (1 - dropout.rate));
}
