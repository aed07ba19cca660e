// All steps of a layer in one launch, forward or BACKWARD. Sentences do not depend on each other, so a work-item takes
// a few of them through every step of one direction, and never waits for another.
//
// A launch before it packs weight_hh, as [sublayer, panel of units, gate] panels that are each `units` deep.
#include "step.cl"

#define PANEL_SPACE global
#define LEFT_SPACE global
#include "cpu/tile.cl"

#if BACKWARD
#define ARGUMENTS BACKWARD_ARGUMENTS, global floatv *packed, int block_rows, int turns
#else
#define ARGUMENTS FORWARD_ARGUMENTS, global floatv *packed, int block_rows, int turns
#endif

INLINE global floatv *panel_at(global floatv *packed, Place place, int unit, int gate) {
    int panels = (place.units + PANEL_COLUMNS - 1) / PANEL_COLUMNS;
    return packed + ((place.sublayer * panels + unit / PANEL_COLUMNS) * GATES + gate) * place.units * TILE_VECTORS;
}

// Work-item (WIDEST_PANEL units, gate, sublayer).
KERNEL cpu_pack_weights(ARGUMENTS) {
    Place place = own_place(&shape);
    Reals weights = SUBLAYER_VIEW(weight_hh, 0);
    int gate = get_group_id(1);
    int first = get_group_id(0) * WIDEST_PANEL;
    for (int unit = first; unit < min(first + WIDEST_PANEL, shape.units); unit += PANEL_COLUMNS) {
        global floatv *panel = panel_at(packed, place, unit, gate);
        int count = min(PANEL_COLUMNS, shape.units - unit);
#if BACKWARD
        pack_straight(AT(weights, gate * shape.units, unit), weights.stride, count, shape.units, panel);
#else
        pack_transposed(AT(weights, gate * shape.units + unit, 0), weights.stride, count, shape.units, panel);
#endif
    }
}

// The vectors of a tile's row that hold units.
INLINE int tile_vectors(Place place, int unit) {
    return min(TILE_VECTORS, (place.units - unit) / VECTOR);
}

// Both versions of run_tile do one step for `rows` sentences and one panel of units.
#if BACKWARD
typedef BackwardStep Step;
#define STEP BACKWARD_STEP

INLINE void run_tile(const Step *step, global floatv *packed, int first_row, int rows, int unit) {
    Left left = {AT(step->next_hidden_gates, first_row, 0), step->next_hidden_gates.stride, 1};
    Tile tile;
    multiply_tile(rows, left, panel_at(packed, step->place, unit, 0), step->place.last ? 0 : GATES * step->place.units,
                  &tile);
    for (int row = 0; row < rows; row++) {
        ROLLED
        for (int v = 0; v < tile_vectors(step->place, unit); v++) {
            BackwardUnit own = load_backward_unit(step, first_row + row, unit + v * VECTOR);
            own.d_h += tile.sums[row][v];
            finish_backward_unit(step, first_row + row, unit + v * VECTOR, own);
        }
    }
}
#else
typedef ForwardStep Step;
#define STEP FORWARD_STEP

INLINE void run_tile(const Step *step, global floatv *packed, int first_row, int rows, int unit) {
    Left left = {AT(step->previous_hidden, first_row, 0), step->previous_hidden.stride, 1};
    Tile tiles[GATES];
    ROLLED
    for (int gate = 0; gate < GATES; gate++)
        multiply_tile(rows, left, panel_at(packed, step->place, unit, gate), step->from_zero ? 0 : step->place.units,
                      &tiles[gate]);
    for (int row = 0; row < rows; row++) {
        ROLLED
        for (int v = 0; v < tile_vectors(step->place, unit); v++) {
            ForwardUnit own = load_forward_unit(step, first_row + row, unit + v * VECTOR);
            UNROLL
            for (int gate = 0; gate < GATES; gate++)
                own.slots[HIDDEN_SLOT(gate)] += tiles[gate].sums[row][v];
            finish_forward_unit(step, first_row + row, unit + v * VECTOR, own);
        }
    }
}
#endif

// Work-item (block of sentences, 0, sublayer).
KERNEL cpu_steps(ARGUMENTS) {
    Place start = own_place(&shape);
    int first_row = get_group_id(0) * block_rows;
    int end_row = min(first_row + block_rows, shape.batch);
    for (int turn = 0; turn < turns; turn++) {
        Place place = place_at(start, start.step + (BACKWARD ? -turn : turn) * start.forward, shape.steps);
        Step step = STEP;
        for (int unit = 0; unit < shape.units; unit += PANEL_COLUMNS)
            for (int row = first_row; row < end_row; row += TILE_ROWS)
                run_tile(&step, packed, row, min(TILE_ROWS, end_row - row), unit);
    }
}
