// Lays out the operands of a product as CLBlast's kernel reads them: [depth, lines], padded with zeros.
// A group takes a square of SIDE. Those of a come first, then those of b.
#include "common.cl"

#define SIDE 64
#define TURNS (SIDE * SIDE / GROUP)

typedef struct {
    int rows;       // as it is stored
    int transposed; // it is stored [lines, depth]
    int groups;
} PackShape;

KERNEL pack(TENSOR(const float, a), TENSOR(float, packed_a), TENSOR(const float, b), TENSOR(float, packed_b),
            PackShape a_shape, PackShape b_shape, int depth) {
    local float square[SIDE][SIDE + 1];
    bool is_a = get_group_id(0) < a_shape.groups;
    global const float *from = is_a ? ROW(a, 0) : ROW(b, 0);
    global float *to = is_a ? ROW(packed_a, 0) : ROW(packed_b, 0);
    int stride = is_a ? STRIDE(a) : STRIDE(b);
    int rows = is_a ? a_shape.rows : b_shape.rows;
    int columns = is_a ? COLUMNS(a) : COLUMNS(b);
    int lines = is_a ? COLUMNS(packed_a) : COLUMNS(packed_b);
    bool transposed = is_a ? a_shape.transposed : b_shape.transposed;
    int group = get_group_id(0) - (is_a ? 0 : a_shape.groups);
    int across = (lines + SIDE - 1) / SIDE;
    int first_k = group / across * SIDE;
    int first_line = group % across * SIDE;

    UNROLL_BY(16)
    for (int turn = 0; turn < TURNS; turn++) {
        uint item = turn * GROUP + (uint)get_local_id(0);
        int row = (transposed ? first_line : first_k) + item / SIDE;
        int column = (transposed ? first_k : first_line) + item % SIDE;
        square[item / SIDE][item % SIDE] = row < rows && column < columns ? from[row * stride + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL_BY(16)
    for (int turn = 0; turn < TURNS; turn++) {
        uint item = turn * GROUP + (uint)get_local_id(0);
        int k = item / SIDE;
        int line = item % SIDE;
        if (first_k + k < depth && first_line + line < lines)
            to[(first_k + k) * lines + first_line + line] = square[transposed ? line : k][transposed ? k : line];
    }
}
