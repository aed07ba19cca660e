// One step of one unit of each recurrent cell.
#ifndef CLSEQ_OPS_REFERENCE_CELLS_H
#define CLSEQ_OPS_REFERENCE_CELLS_H

#include "ops/operations.h"

enum { MAX_GATES = 4 };

// The terms x and p of each gate. Only the GRU needs them apart: other cells get the sum in x, and ignore p.
typedef struct {
    float x[MAX_GATES], p[MAX_GATES];
} GateTerms;

typedef struct {
    float h, c;
} UnitState;

// The next state, from the gates and the previous c.
UnitState reference_cell_forward(CellKind cell, const GateTerms *terms, float c);
// Sets the gradient of the terms from that of the next state, and returns that of the previous c.
float reference_cell_backward(CellKind cell, const GateTerms *terms, float c, UnitState d_next, GateTerms *d_terms);

#endif
