// A recurrent step whose products a GEMM has made: forward in `gates` (with a split gate, the hidden one in
// `hidden_gates`), and backward in d_hidden.
#include "step.cl"

KERNEL gates_forward(FORWARD_ARGUMENTS) {
    EACH_VECTOR(shape.batch, shape.units);
    Place place = own_place(&shape);
    ForwardStep step = FORWARD_STEP;
    ForwardUnit own = load_forward_unit(&step, row, column);
    if (SPLIT_GATE && !step.from_zero) {
        UNROLL
        for (int gate = 0; gate < GATES; gate++)
            own.slots[HIDDEN_SLOT(gate)] += load_real(AT(step.hidden_gates, row, gate * shape.units + column));
    }
    finish_forward_unit(&step, row, column, own);
}

KERNEL gates_backward(BACKWARD_ARGUMENTS) {
    EACH_VECTOR(shape.batch, shape.units);
    Place place = own_place(&shape);
    BackwardStep step = BACKWARD_STEP;
    finish_backward_unit(&step, row, column, load_backward_unit(&step, row, column));
}
