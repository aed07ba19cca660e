// Adds up, in order, the parts [splits * m, n rounded up] of a GEMM whose depth was split.
#include "nvidia/gemm_output.cl"

KERNEL gemm_join(TENSOR(const float, parts), int splits, OUTPUT_ARGUMENTS) {
    EACH_VECTOR(shape.m, COLUMNS(parts));
    Output out = OUTPUT;
    floatv sum = load_addend(&out, row, column);
    UNROLL_BY(4)
    for (int split = 0; split < splits; split++)
        sum += load_float(ROW(parts, split * shape.m + row) + column);
    store_output(&out, row, column, sum);
}
