#include "dropout.cl"

KERNEL embed(TENSOR(const float, table), TENSOR(const int, tokens), TENSOR(real, output), int rows, float scale,
             Dropout dropout) {
    EACH_VECTOR(rows, COLUMNS(output));
    floatv value = load_float(ROW(table, *ROW(tokens, row)) + column);
    store_real(ROW(output, row) + column, value * scale * dropout_factor(dropout, row, column));
}

#define ROW_LANES (GROUP / SPAN)

// Group (token's run, SPAN vectors). A frequent token has hundreds of rows, so the items share them out.
KERNEL embed_backward(TENSOR(float, d_table), TENSOR(const int, tokens), TENSOR(const real, d_output),
                      TENSOR(const int, order), TENSOR(const int, starts), float scale, Dropout dropout) {
    local floatv partial[GROUP];
    int item = get_local_id(0);
    int column = (get_group_id(1) * SPAN + item % SPAN) * VECTOR;
    int first = *ROW(starts, (int)get_group_id(0));
    int end = *ROW(starts, (int)get_group_id(0) + 1);
    bool inside = column < COLUMNS(d_table);
    floatv sum = 0.0f;
    for (int place = first + item / SPAN; inside && place < end; place += ROW_LANES) {
        int row = *ROW(order, place);
        sum += load_real(ROW(d_output, row) + column) * dropout_factor(dropout, row, column);
    }
    partial[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= SPAN || !inside)
        return;
    for (int lane = 1; lane < min(ROW_LANES, end - first); lane++)
        sum += partial[lane * SPAN + item];
    global float *at = ROW(d_table, *ROW(tokens, *ROW(order, first))) + column;
    store_float(at, load_float(at) + scale * sum);
}
