// The loads and stores round a cell: all of a recurrent step but its matrix products.
//
// A launch serves several sublayers, along its third dimension: the two directions of a layer, or the layers of a
// wavefront. Each tensor's sublayers are evenly spaced. STACKED adds Recurrent.sources, for one sublayer of an LSTM.
#include "cell.cl"
#include "dropout.cl"

typedef struct {
    int batch, units, steps;
    int bidirectional, zero_start, zero_end;
    uint projected_sublayers; // a bit for each sublayer: forward, `gates` hold a term; backward, d_output does
    uint fused_sublayers;     // the kernel multiplies its input (forward) or the layer above's gradient (backward)
    int first_sublayer;
    int step, step_per_sublayer; // sublayer l is at step + l * step_per_sublayer
    uint dropout_sublayers;
    Dropout dropout;       // all but its key
    uint keys[MAX_LAYERS]; // for each sublayer
} StepShape;

typedef struct {
    global real *at;
    int stride;
} Reals;

typedef struct {
    global float *at;
    int stride;
} Floats;

#define AT(matrix, row, column) ((matrix).at + ((row) * (matrix).stride + (column)))
// The sublayer's view of an argument, from row `batch * slot` on.
#define SUBLAYER_VIEW(name, slot)                                                                                      \
    { ROW(name, (slot)*shape.batch) + place.sublayer *name##_view.z, STRIDE(name) }

// Where a sublayer stands.
typedef struct {
    int sublayer, step;
    int forward;      // +1 or -1: the direction in time
    bool first, last; // in that direction
    bool projected, fused;
    int batch, units;
    int first_unit; // of its direction, in the layer's output
    Dropout dropout;
} Place;

INLINE Place place_at(Place place, int step, int steps) {
    place.step = step;
    place.first = step == (place.forward > 0 ? 0 : steps - 1);
    place.last = step == (place.forward > 0 ? steps - 1 : 0);
    return place;
}

INLINE Place own_place(const StepShape *shape) {
    int sublayer = shape->first_sublayer + get_group_id(2);
    bool reverse = shape->bidirectional && sublayer == 1;
    Place place = {.sublayer = sublayer,
                   .forward = reverse ? -1 : 1,
                   .projected = shape->projected_sublayers >> sublayer & 1,
                   .fused = shape->fused_sublayers >> sublayer & 1,
                   .batch = shape->batch,
                   .units = shape->units,
                   .first_unit = reverse ? shape->units : 0,
                   .dropout = shape->dropout};
    place.dropout.rate = shape->dropout_sublayers >> sublayer & 1 ? shape->dropout.rate : 0;
    place.dropout.key = 0;
    UNROLL
    for (int i = 0; i < MAX_LAYERS; i++) // indexing by sublayer would copy the argument to private memory
        place.dropout.key |= shape->keys[i] * (1 << sublayer >> i & 1);
    return place_at(place, shape->step + sublayer * shape->step_per_sublayer, shape->steps);
}

INLINE floatv output_mask(Place place, int row, int unit) {
    return dropout_factor(place.dropout, place.step * place.batch + row, place.first_unit + unit);
}

#if STACKED
#define STACK_ARGUMENTS TENSOR(const int, sources), TENSOR(float, d_slots),
#define STACK_FIELDS .sources = ROW(sources, place.step * shape.batch), .d_slots = SUBLAYER_VIEW(d_slots, 0),
#else
#define STACK_ARGUMENTS
#define STACK_FIELDS
#endif

#define FORWARD_ARGUMENTS                                                                                              \
    TENSOR(real, input), TENSOR(real, weight_ih), TENSOR(real, weight_hh), TENSOR(real, gates),                        \
        TENSOR(real, hidden_gates), TENSOR(float, cell), TENSOR(real, hidden), TENSOR(real, output),                   \
        TENSOR(real, final_hidden), TENSOR(float, final_cell), TENSOR(float, bias), TENSOR(float, bias_hh),            \
        TENSOR(const int, lengths), STACK_ARGUMENTS StepShape shape

typedef struct {
    Place place;
    bool from_zero, has_lengths;
    global const int *lengths;
    Reals input, weight_ih, weight_hh, gates, hidden_gates, previous_hidden, hidden, output, final_hidden;
    Floats bias, bias_hh, previous_cell, cell, final_cell;
#if STACKED
    global const int *sources;
    Floats d_slots;
#endif
} ForwardStep;

// Needs a Place called `place`.
#define FORWARD_STEP                                                                                                   \
    {                                                                                                                  \
        .place = place, .from_zero = place.first && shape.zero_start, .has_lengths = HAS(lengths),                     \
        .lengths = ROW(lengths, 0), .input = SUBLAYER_VIEW(input, place.step),                                         \
        .weight_ih = SUBLAYER_VIEW(weight_ih, 0), .weight_hh = SUBLAYER_VIEW(weight_hh, 0),                            \
        .gates = SUBLAYER_VIEW(gates, place.step), .hidden_gates = SUBLAYER_VIEW(hidden_gates, place.step),            \
        .previous_hidden = SUBLAYER_VIEW(hidden, place.step + 1 - place.forward),                                      \
        .hidden = SUBLAYER_VIEW(hidden, place.step + 1), .output = SUBLAYER_VIEW(output, place.step),                  \
        .final_hidden = SUBLAYER_VIEW(final_hidden, 0), .bias = SUBLAYER_VIEW(bias, 0),                                \
        .bias_hh = SUBLAYER_VIEW(bias_hh, 0), .previous_cell = SUBLAYER_VIEW(cell, place.step + 1 - place.forward),    \
        .cell = SUBLAYER_VIEW(cell, place.step + 1), .final_cell = SUBLAYER_VIEW(final_cell, 0), STACK_FIELDS          \
    }

// A vector of units of one sentence. Kernels load it before their products, which then hide the wait.
typedef struct {
    floatv slots[4];
    floatv c;
    bool padding;
#if STACKED
    bool popped;
    floatv uncovered_h, uncovered_c;
#endif
} ForwardUnit;

INLINE ForwardUnit load_forward_unit(const ForwardStep *step, int row, int unit) {
    ForwardUnit own = {.slots = {0.0f, 0.0f, 0.0f, 0.0f}, .c = 0.0f};
    UNROLL
    for (int gate = 0; gate < GATES; gate++) {
        int column = gate * step->place.units + unit;
        own.slots[gate] += load_float(AT(step->bias, 0, column));
        if (step->place.projected)
            own.slots[gate] += load_real(AT(step->gates, row, column));
        if (SPLIT_GATE)
            own.slots[HIDDEN_SLOT(gate)] += load_float(AT(step->bias_hh, 0, column));
    }
    if (!step->from_zero)
        own.c = load_float(AT(step->previous_cell, row, unit));
    own.padding = step->has_lengths && step->place.step >= step->lengths[row];
#if STACKED
    int source = step->sources[row];
    own.popped = source <= step->place.step;
    if (own.popped && source > 0) { // slot 0 is zero, but step 0 has yet to write that
        int source_row = (source - step->place.step) * step->place.batch + row;
        own.uncovered_h = load_real(AT(step->previous_hidden, source_row, unit));
        own.uncovered_c = load_float(AT(step->previous_cell, source_row, unit));
    }
#endif
    return own;
}

// What the next step reads of the state, given this step's h or c.
#if STACKED
#define NEXT_STATE(own, part, value) ((own)->popped ? (own)->uncovered_##part : (value))
#else
#define NEXT_STATE(own, part, value) (value)
#endif

// Returns h. The products have been added to the slots.
INLINE floatv run_forward_unit(const ForwardStep *step, int row, int unit, ForwardUnit *own) {
    if (!own->padding)
        return cell_forward(own->slots, &own->c);
    return step->from_zero ? (floatv)0.0f : load_real(AT(step->previous_hidden, row, unit));
}

INLINE void store_forward_unit(const ForwardStep *step, int row, int unit, const ForwardUnit *own, floatv h) {
    int units = step->place.units;
    UNROLL
    for (int gate = 0; gate < GATES && SAVES_SLOTS; gate++)
        store_real(AT(step->gates, row, gate * units + unit), own->slots[gate]);
    if (SPLIT_GATE)
        store_real(AT(step->hidden_gates, row, (GATES - 1) * units + unit), own->slots[SLOTS - 1]);
    store_real(AT(step->hidden, row, unit), NEXT_STATE(own, h, h));
    store_float(AT(step->cell, row, unit), NEXT_STATE(own, c, own->c));
    store_real(AT(step->output, row, unit), h * output_mask(step->place, row, unit));
    if (step->from_zero) {
        store_real(AT(step->previous_hidden, row, unit), 0.0f);
        store_float(AT(step->previous_cell, row, unit), 0.0f);
    }
    if (step->place.last && step->final_hidden.stride)
        store_real(AT(step->final_hidden, row, unit), NEXT_STATE(own, h, h));
    if (step->place.last && step->final_cell.stride)
        store_float(AT(step->final_cell, row, unit), NEXT_STATE(own, c, own->c));
}

INLINE void finish_forward_unit(const ForwardStep *step, int row, int unit, ForwardUnit own) {
    floatv h = run_forward_unit(step, row, unit, &own);
    store_forward_unit(step, row, unit, &own, h);
}

#define BACKWARD_ARGUMENTS                                                                                             \
    TENSOR(real, gates_above), TENSOR(real, weight_above), TENSOR(real, weight_hh), TENSOR(real, gates),               \
        TENSOR(real, hidden_gates), TENSOR(float, cell), TENSOR(real, d_output), TENSOR(float, d_hidden),              \
        TENSOR(float, d_cell), TENSOR(const int, lengths), STACK_ARGUMENTS StepShape shape

typedef struct {
    Place place;
    bool from_zero, has_lengths;
    global const int *lengths;
    Reals gates_above, weight_above, weight_hh, gates, hidden_gates, next_hidden_gates, d_output;
    Floats previous_cell, cell, d_hidden, d_cell;
#if STACKED
    global const int *sources;
    Floats d_slots;
#endif
} BackwardStep;

#define BACKWARD_STEP                                                                                                  \
    {                                                                                                                  \
        .place = place, .from_zero = place.last && shape.zero_end, .has_lengths = HAS(lengths),                        \
        .lengths = ROW(lengths, 0), .gates_above = SUBLAYER_VIEW(gates_above, place.step),                             \
        .weight_above = SUBLAYER_VIEW(weight_above, 0), .weight_hh = SUBLAYER_VIEW(weight_hh, 0),                      \
        .gates = SUBLAYER_VIEW(gates, place.step), .hidden_gates = SUBLAYER_VIEW(hidden_gates, place.step),            \
        .next_hidden_gates = SUBLAYER_VIEW(hidden_gates, place.step + place.forward),                                  \
        .d_output = SUBLAYER_VIEW(d_output, place.step),                                                               \
        .previous_cell = SUBLAYER_VIEW(cell, place.step + 1 - place.forward),                                          \
        .cell = SUBLAYER_VIEW(cell, place.step + 1), .d_hidden = SUBLAYER_VIEW(d_hidden, 0),                           \
        .d_cell = SUBLAYER_VIEW(d_cell, 0), STACK_FIELDS                                                               \
    }

typedef struct {
    floatv slots[4];
    floatv previous_c, c;
    floatv mask, d_output, d_h, d_c;
    bool padding;
#if STACKED
    int source;
    floatv d_source_h, d_source_c;
#endif
} BackwardUnit;

INLINE BackwardUnit load_backward_unit(const BackwardStep *step, int row, int unit) {
    int units = step->place.units;
    BackwardUnit own = {.slots = {0.0f, 0.0f, 0.0f, 0.0f}, .d_output = 0.0f, .d_h = 0.0f, .d_c = 0.0f};
    UNROLL
    for (int gate = 0; gate < GATES && SAVES_SLOTS; gate++)
        own.slots[gate] = load_real(AT(step->gates, row, gate * units + unit));
    if (SPLIT_GATE)
        own.slots[SLOTS - 1] = load_real(AT(step->hidden_gates, row, (GATES - 1) * units + unit));
    own.previous_c = load_float(AT(step->previous_cell, row, unit));
    own.c = load_float(AT(step->cell, row, unit));
    own.mask = output_mask(step->place, row, unit);
    if (step->place.projected)
        own.d_output = load_real(AT(step->d_output, row, unit));
    own.padding = step->has_lengths && step->place.step >= step->lengths[row];
    if (!step->from_zero) {
        own.d_h = load_float(AT(step->d_hidden, row, unit));
        own.d_c = load_float(AT(step->d_cell, row, unit));
    }
#if STACKED
    own.c = cell_state(own.slots, own.previous_c); // a pop may have taken its slot
    global const float *owed = AT(step->d_slots, (step->place.step + 1) * step->place.batch + row, unit);
    own.d_h += load_float(owed);
    own.d_c += load_float(owed + units);
    own.source = step->sources[row];
#endif
    return own;
}

// The products have been added to d_h and d_output. Leaves the slots' gradients in the slots, and in d_h and d_c what
// reaches the previous state other than through weight_hh.
INLINE void run_backward_unit(const BackwardStep *step, int row, int unit, BackwardUnit *own) {
#if STACKED
    own->d_source_h = own->d_h;
    own->d_source_c = own->d_c;
    if (own->source <= step->place.step)
        own->d_h = own->d_c = 0.0f;
#endif
    own->d_h += own->d_output * own->mask;
    floatv d_h = own->d_h; // a store to it in one branch would move the unit to private memory
    if (own->padding)
        own->slots[0] = own->slots[1] = own->slots[2] = own->slots[3] = 0.0f;
    else
        cell_backward(own->slots, own->previous_c, own->c, d_h, &own->d_c);
    own->d_h = own->padding ? d_h : 0.0f;
}

INLINE void store_backward_unit(const BackwardStep *step, int row, int unit, const BackwardUnit *own) {
    UNROLL
    for (int gate = 0; gate < GATES; gate++) {
        int column = gate * step->place.units + unit;
        store_real(AT(step->gates, row, column), own->slots[gate]);
        if (SPLIT_GATE)
            store_real(AT(step->hidden_gates, row, column), own->slots[HIDDEN_SLOT(gate)]);
    }
    store_float(AT(step->d_hidden, row, unit), own->d_h);
    store_float(AT(step->d_cell, row, unit), own->d_c);
#if STACKED
    if (own->source <= step->place.step) {
        global float *owed = AT(step->d_slots, own->source * step->place.batch + row, unit);
        store_float(owed, load_float(owed) + own->d_source_h);
        store_float(owed + step->place.units, load_float(owed + step->place.units) + own->d_source_c);
    }
#endif
}

INLINE void finish_backward_unit(const BackwardStep *step, int row, int unit, BackwardUnit own) {
    run_backward_unit(step, row, unit, &own);
    store_backward_unit(step, row, unit, &own);
}
