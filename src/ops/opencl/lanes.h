// The lanes of a recurrent launch: the directions of one layer, or the layers of a wavefront. See cl/step.cl.
#ifndef CLSEQ_OPS_OPENCL_LANES_H
#define CLSEQ_OPS_OPENCL_LANES_H

#include "ops/opencl/backend.h"

// The tensors of FORWARD_ARGUMENTS and BACKWARD_ARGUMENTS.
enum {
    LANE_OPERAND, // forward the input, backward the gates of the layer above
    LANE_OPERAND_WEIGHT,
    LANE_WEIGHT_HH,
    LANE_GATES,
    LANE_HIDDEN_GATES,
    LANE_CELL,
    LANE_HIDDEN = LANE_CELL + 1, // forward only, with those that follow it
    LANE_OUTPUT,
    LANE_FINAL_HIDDEN,
    LANE_FINAL_CELL,
    LANE_BIAS,
    LANE_BIAS_HH,
    FORWARD_TENSORS,
    LANE_D_OUTPUT = LANE_CELL + 1, // backward only, likewise
    LANE_D_HIDDEN,
    LANE_D_CELL,
    BACKWARD_TENSORS,
};

typedef struct {
    int batch, units, steps;
    int bidirectional, zero_start, zero_end;
    unsigned projected_lanes, fused_lanes;
    int first_lane;
    int step, step_per_lane;
    unsigned dropout_lanes;
    Dropout dropout;
    uint32_t keys[MAX_LAYERS];
} StepShape;

struct Lanes {
    const Recurrent *op;
    bool backward;
    int count;
    Tensor tensors[MAX_LAYERS][FORWARD_TENSORS];
    StepShape shape;
    bool mixed_dropout; // the lanes differ in more than their keys
};

static inline int recurrent_span(const Recurrent *op) {
    return op->end_step - op->first_step;
}

Lanes lanes_start(const Recurrent *op, bool backward);
// Adds a lane for each direction of a layer. With `fused`, the kernel makes the product that links it to its neighbour;
// otherwise a GEMM has.
void lanes_add_layer(Lanes *lanes, int layer, bool fused);
// Whether each tensor's lanes lie evenly spaced in one buffer. Directions always do.
bool lanes_are_even(const Lanes *lanes);
// The widest vector for the units of all tensors.
int lanes_vector(const OpenCl *cl, const Lanes *lanes);
// The widest vector for the rows that the products read.
int lanes_operand_vector(const OpenCl *cl, const Lanes *lanes);
// Adds the defines and arguments of cl/step.cl, the shape last.
void lanes_bind(const Lanes *lanes, Launch *launch);

// Puts the lanes of one layer at the `turn`th step that the pass takes.
void lanes_at_turn(Lanes *lanes, int turn);
static inline int lane_step(const Lanes *lanes, int lane) {
    return lanes->shape.step + lane * lanes->shape.step_per_lane;
}

#endif
