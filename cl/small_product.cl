// An fp32 product in one launch, from the operands as they lie: for those too small to repay packing for CLBlast.
#define OWN_WIDTH VECTOR
#include "product_output.cl"
#include "tile.cl"

KERNEL small_product(global const float *zeros, TENSOR(const float, a), TENSOR(const float, b), int depth,
                     OUTPUT_ARGUMENTS) {
    TILE_MEMORY(memory);
    int first_row = get_group_id(0) * TILE_M;
    int first_column = get_group_id(1) * TILE_N;
    Reader left = reader_of(ROW(a, 0), zeros, STRIDE(a), output.rows, depth, first_row, TILE_M, TRANSPOSE_A);
    Reader right = reader_of(ROW(b, 0), zeros, STRIDE(b), COLUMNS(c), depth, first_column, TILE_N, !TRANSPOSE_B);
    Sums sums = {0};
    add_product(&sums, &left, &right, depth, memory);
    share_sums(&sums, memory);

    int column = first_column + OWN_RUN * VECTOR;
    int rows = column < COLUMNS(c) ? min(TILE_M, output.rows - first_row) : 0;
    for (int i = 0; OWN_ROW(i) < rows; i++) {
        int row = first_row + OWN_ROW(i);
        floatv sum = LOAD_ADDEND(row, column) + own_sum(memory, i);
        store_float(ROW(c, row) + column, activate(output, row, column, sum));
    }
}
