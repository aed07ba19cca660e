// Operations that move, scale or sum rows.
#include "ops/opencl/backend.h"

// Vectors that a work-group takes across a row: few, so that a narrow matrix still makes many groups.
enum { SUM_SPAN = 2, EMBED_SPAN = 16 };

Status opencl_gather(Ops *ops, const Gather *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start_each(&launch, cl, "gather.cl", "gather", op->to.rows, op->to.columns,
                      VECTOR_FOR(cl, op->to.columns, op->from, op->to));
    launch_define(&launch, "FROM_FLOAT", op->from.type == TYPE_F32);
    launch_define(&launch, "TO_FLOAT", op->to.type == TYPE_F32);
    LAUNCH_TENSORS(&launch, op->from, op->to, op->rows);
    LAUNCH_VALUE(&launch, op->to.rows);
    return launch_run(&cl->device, &launch);
}

Status opencl_clear(Ops *ops, const Clear *op) {
    return opencl_gather(ops, &(Gather){.from.type = op->tensor.type, .to = op->tensor});
}

Status opencl_tanh_backward(Ops *ops, const TanhBackward *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start_each(&launch, cl, "activation.cl", "tanh_backward", op->output.rows, op->output.columns,
                      VECTOR_FOR(cl, op->output.columns, op->output, op->gradient));
    LAUNCH_TENSORS(&launch, op->output, op->gradient);
    LAUNCH_VALUE(&launch, op->output.rows);
    LAUNCH_VALUE(&launch, op->dropout);
    return launch_run(&cl->device, &launch);
}

Status opencl_column_sum(Ops *ops, const ColumnSum *op) {
    OpenCl *cl = opencl_of(ops);
    int vector = VECTOR_FOR(cl, op->x.columns, op->x, op->sums);
    int span = min_int(SUM_SPAN, cl->group);
    Launch launch;
    launch_start(&launch, cl, "column_sum.cl", "column_sum", cl->group, vector);
    launch.group_use = GROUP_SHARED;
    launch_define(&launch, "SPAN", span);
    launch_define(&launch, "X_FLOAT", op->x.type == TYPE_F32);
    launch_groups(&launch, divide_up(op->x.columns, span * vector), 1, 1);
    LAUNCH_TENSORS(&launch, op->x, op->sums);
    LAUNCH_VALUE(&launch, op->x.rows);
    return launch_run(&cl->device, &launch);
}

Status opencl_embed(Ops *ops, const Embed *op) {
    OpenCl *cl = opencl_of(ops);
    Launch launch;
    launch_start_each(&launch, cl, "embed.cl", "embed", op->output.rows, op->output.columns,
                      VECTOR_FOR(cl, op->output.columns, op->table, op->output));
    launch_define(&launch, "SPAN", min_int(EMBED_SPAN, cl->group));
    LAUNCH_TENSORS(&launch, op->table, op->tokens, op->output);
    LAUNCH_VALUE(&launch, op->output.rows);
    LAUNCH_VALUE(&launch, op->scale);
    LAUNCH_VALUE(&launch, op->dropout);
    return launch_run(&cl->device, &launch);
}

Status opencl_embed_backward(Ops *ops, const EmbedBackward *op) {
    OpenCl *cl = opencl_of(ops);
    int vector = VECTOR_FOR(cl, op->d_output.columns, op->d_table, op->d_output);
    int span = min_int(EMBED_SPAN, cl->group);
    if (op->starts.rows == 1)
        return OK;
    Launch launch;
    launch_start(&launch, cl, "embed.cl", "embed_backward", cl->group, vector);
    launch.group_use = GROUP_SHARED;
    launch_define(&launch, "SPAN", span);
    launch_groups(&launch, op->starts.rows - 1, divide_up(op->d_output.columns, span * vector), 1);
    LAUNCH_TENSORS(&launch, op->d_table, op->tokens, op->d_output, op->order, op->starts);
    LAUNCH_VALUE(&launch, op->scale);
    LAUNCH_VALUE(&launch, op->dropout);
    return launch_run(&cl->device, &launch);
}
