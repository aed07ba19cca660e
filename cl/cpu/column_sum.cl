// sums += the rows of x. A work-item takes up to BLOCK_COLUMNS neighbouring columns, and reads along their rows.
#include "cpu/unaligned.cl"

KERNEL cpu_column_sum(TENSOR(const float, x), TENSOR(float, sums), int rows, int block_columns) {
    int first = get_group_id(0) * block_columns;
    int columns = min(block_columns, COLUMNS(x) - first);
    floatv totals[BLOCK_COLUMNS / VECTOR];
    for (int column = 0; column < columns; column += VECTOR)
        totals[column / VECTOR] = 0.0f;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column += VECTOR)
            totals[column / VECTOR] += load_some(ROW(x, row) + first + column, columns - column);
    for (int column = 0; column < columns; column += VECTOR) {
        global float *at = ROW(sums, 0) + first + column;
        store_some(at, columns - column, load_some(at, columns - column) + totals[column / VECTOR]);
    }
}
