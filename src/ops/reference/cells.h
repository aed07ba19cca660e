// One step of one unit of each recurrent cell.
#ifndef CLSEQ_OPS_REFERENCE_CELLS_H
#define CLSEQ_OPS_REFERENCE_CELLS_H

#include "ops/cell.h"

// The terms x and p of each gate. A cell without a split gate gets their sum in x, and ignores p.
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
