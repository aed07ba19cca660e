#include "ops/opencl/cpu/kernels.h"

enum { MOST_COLUMNS = 1024, COLUMN_STEP = 64 }; // of one work-item

Status cpu_column_sum(Ops *ops, const ColumnSum *op) {
    OpenCl *cl = opencl_of(ops);
    int block_columns = min_int(MOST_COLUMNS, round_up(divide_up(op->x.columns, cpu_cores(cl)), COLUMN_STEP));
    Launch launch;
    cpu_launch_start(&launch, cl, "cpu/column_sum.cl", "cpu_column_sum");
    launch_define(&launch, "BLOCK_COLUMNS", MOST_COLUMNS);
    launch_groups(&launch, divide_up(op->x.columns, block_columns), 1, 1);
    LAUNCH_TENSORS(&launch, op->x, op->sums);
    LAUNCH_VALUE(&launch, op->x.rows);
    LAUNCH_VALUE(&launch, block_columns);
    return launch_run(&cl->device, &launch);
}
