// sums += the rows of x. A group takes SPAN neighbouring vectors, and its items share out the rows.
#include "common.cl"

#define ROW_LANES (GROUP / SPAN)

KERNEL column_sum(TENSOR(const ELEMENT(X_FLOAT), x), TENSOR(float, sums), int rows) {
    local floatv partial[GROUP];
    int item = get_local_id(0);
    int column = (get_group_id(0) * SPAN + item % SPAN) * VECTOR;
    floatv sum = 0.0f;
    if (column < COLUMNS(x)) {
        UNROLL_BY(8)
        for (int row = item / SPAN; row < rows; row += ROW_LANES)
            sum += LOAD(X_FLOAT, ROW(x, row) + column);
    }
    for (int active = GROUP / 2; active >= SPAN; active /= 2) {
        if (item >= active && item < 2 * active)
            partial[item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active)
            sum += partial[item + active];
    }
    if (item < SPAN && column < COLUMNS(x))
        store_float(ROW(sums, 0) + column, load_float(ROW(sums, 0) + column) + sum);
}
