// Runs each layer's steps in one launch of cl/cpu/recurrent.cl, where that beats a GEMM and a gate kernel for each
// step.
#include "ops/opencl/cpu/kernels.h"
#include "ops/opencl/lanes.h"

enum {
    LAUNCH_PRODUCTS = 1 << 20, // multiply-adds that a core does in the time of one launch
    STREAMING_ROWS = 6,        // reading weights from beyond a core's own cache takes as long as this many rows
};

static int span(const Recurrent *op) {
    return op->end_step - op->first_step;
}

static Tensor at_steps(const Recurrent *op, Tensor tensor, int first, int count) {
    return tensor_rows(tensor, first * op->batch, count * op->batch);
}

// Sentences for one work-item. There is an item for each core, since more would only read the weights more often.
static int block_rows(const OpenCl *cl, const Recurrent *op) {
    return divide_up(op->batch, max_int(1, cpu_cores(cl) / op->directions));
}

static int64_t packed_floats(const Recurrent *op) {
    return (int64_t)cell_gates(op->cell) * op->units * round_up(op->units, WIDEST_PANEL);
}

// Here every core reads all the weights at each step. The other way shares them out, but packs them again and again.
static bool is_faster(const OpenCl *cl, const Recurrent *op) {
    int64_t weights = packed_floats(op);
    bool cached = (size_t)weights * sizeof(float) <= cl->device.info.local_bytes;
    int rounds = divide_up(op->directions, cpu_cores(cl));
    int64_t by_sentences = rounds * weights * (block_rows(cl, op) + (cached ? 0 : STREAMING_ROWS));
    int64_t by_steps = op->directions * weights * (op->batch + PACKING_ROWS) / cpu_cores(cl) +
                       (int64_t)(op->directions + 1) * LAUNCH_PRODUCTS;
    return by_sentences <= by_steps;
}

static Lanes layer_lanes(const Recurrent *op, int index, bool backward) {
    Lanes lanes = lanes_start(op, backward);
    lanes_add_layer(&lanes, index, false);
    lanes_at_turn(&lanes, 0);
    return lanes;
}

static bool suits(const OpenCl *cl, const Recurrent *op, bool backward) {
    if (span(op) == 1 || op->directions * packed_floats(op) > cl->gemm_temp.columns || !is_faster(cl, op))
        return false;
    for (int index = 0; index < op->layer_count; index++) {
        Lanes lanes = layer_lanes(op, index, backward);
        if (lanes_vector(cl, &lanes) < cpu_register_width(cl))
            return false;
    }
    return true;
}

static Status run_steps(OpenCl *cl, const Lanes *lanes) {
    const Recurrent *op = lanes->op;
    int rows = block_rows(cl, op);
    int turns = span(op);
    Launch launch;
    cpu_launch_start(&launch, cl, "cpu/recurrent.cl", "cpu_pack_weights");
    launch_define(&launch, "BACKWARD", lanes->backward);
    launch_define(&launch, "WIDEST_PANEL", WIDEST_PANEL);
    lanes_bind(lanes, &launch);
    LAUNCH_VALUE(&launch, cl->gemm_temp.buffer);
    LAUNCH_VALUE(&launch, rows);
    LAUNCH_VALUE(&launch, turns);
    launch_groups(&launch, divide_up(op->units, WIDEST_PANEL), cell_gates(op->cell), lanes->count);
    TRY(launch_run(&cl->device, &launch));

    launch.kernel = "cpu_steps";
    launch_groups(&launch, divide_up(op->batch, rows), 1, lanes->count);
    return launch_run(&cl->device, &launch);
}

Status cpu_recurrent_forward(Ops *ops, const Recurrent *op) {
    if (!suits(opencl_of(ops), op, false))
        return opencl_recurrent_forward(ops, op);
    for (int index = 0; index < op->layer_count; index++) {
        const RecurrentLayer *layer = &op->layers[index];
        TRY(cpu_gemm(ops, &(Gemm){.a = at_steps(op, layer->input, op->first_step, span(op)),
                                  .b = layer->weight_ih,
                                  .transpose_b = true,
                                  .c = at_steps(op, layer->gates, op->first_step, span(op)),
                                  .accumulate = index == 0 && op->projected}));
        Lanes lanes = layer_lanes(op, index, false);
        TRY(run_steps(opencl_of(ops), &lanes));
    }
    return OK;
}

// Adds to d_hidden what each direction's first step sends back to the initial state.
static Status reach_initial_state(Ops *ops, const Lanes *lanes) {
    for (int lane = 0; lane < lanes->count; lane++) {
        const Tensor *tensors = lanes->tensors[lane];
        TRY(cpu_gemm(ops,
                     &(Gemm){.a = at_steps(lanes->op, tensors[LANE_HIDDEN_GATES], lane ? lanes->op->steps - 1 : 0, 1),
                             .b = tensors[LANE_WEIGHT_HH],
                             .c = tensors[LANE_D_HIDDEN],
                             .accumulate = true}));
    }
    return OK;
}

Status cpu_recurrent_backward(Ops *ops, const Recurrent *op) {
    if (!suits(opencl_of(ops), op, true))
        return opencl_recurrent_backward(ops, op);
    for (int index = op->layer_count - 1; index >= 0; index--) {
        const RecurrentLayer *layer = &op->layers[index];
        if (index + 1 < op->layer_count)
            TRY(cpu_gemm(ops, &(Gemm){.a = at_steps(op, layer[1].gates, op->first_step, span(op)),
                                      .b = layer[1].weight_ih,
                                      .c = at_steps(op, layer->d_output, op->first_step, span(op))}));
        Lanes lanes = layer_lanes(op, index, true);
        TRY(run_steps(opencl_of(ops), &lanes));
        if (op->first_step == 0 && !op->zero_start)
            TRY(reach_initial_state(ops, &lanes));
    }
    return OK;
}
