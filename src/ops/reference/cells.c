#include "ops/reference/cells.h"

#include <math.h>

static float sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

typedef struct {
    float i, f, g, o;
} LstmGates;

static LstmGates lstm_gates(const GateTerms *terms) {
    return (LstmGates){sigmoid(terms->x[0]), sigmoid(terms->x[1]), tanhf(terms->x[2]), sigmoid(terms->x[3])};
}

static UnitState lstm_forward(const GateTerms *terms, float c) {
    LstmGates gate = lstm_gates(terms);
    float next_c = gate.f * c + gate.i * gate.g;
    return (UnitState){.h = gate.o * tanhf(next_c), .c = next_c};
}

static float lstm_backward(const GateTerms *terms, float c, UnitState d_next, GateTerms *d_terms) {
    LstmGates gate = lstm_gates(terms);
    float squashed = tanhf(gate.f * c + gate.i * gate.g);
    float d_next_c = d_next.c + d_next.h * gate.o * (1 - squashed * squashed);
    d_terms->x[0] = d_terms->p[0] = d_next_c * gate.g * gate.i * (1 - gate.i);
    d_terms->x[1] = d_terms->p[1] = d_next_c * c * gate.f * (1 - gate.f);
    d_terms->x[2] = d_terms->p[2] = d_next_c * gate.i * (1 - gate.g * gate.g);
    d_terms->x[3] = d_terms->p[3] = d_next.h * squashed * gate.o * (1 - gate.o);
    return d_next_c * gate.f;
}

typedef struct {
    float r, z, n;
} GruGates;

static GruGates gru_gates(const GateTerms *terms) {
    float r = sigmoid(terms->x[0] + terms->p[0]);
    return (GruGates){r, sigmoid(terms->x[1] + terms->p[1]), tanhf(terms->x[2] + r * terms->p[2])};
}

static UnitState gru_forward(const GateTerms *terms, float c) {
    GruGates gate = gru_gates(terms);
    float h = (1 - gate.z) * gate.n + gate.z * c;
    return (UnitState){.h = h, .c = h};
}

static float gru_backward(const GateTerms *terms, float c, UnitState d_next, GateTerms *d_terms) {
    GruGates gate = gru_gates(terms);
    float d_h = d_next.h + d_next.c;
    float d_inner = d_h * (1 - gate.z) * (1 - gate.n * gate.n);
    d_terms->x[0] = d_terms->p[0] = d_inner * terms->p[2] * gate.r * (1 - gate.r);
    d_terms->x[1] = d_terms->p[1] = d_h * (c - gate.n) * gate.z * (1 - gate.z);
    d_terms->x[2] = d_inner;
    d_terms->p[2] = d_inner * gate.r;
    return d_h * gate.z;
}

// A plain cell is an activation, and its slope where it gave y.
static float tanh_activation(float x) {
    return tanhf(x);
}

static float tanh_slope(float y) {
    return 1 - y * y;
}

static float relu_activation(float x) {
    return x < 0 ? 0 : x;
}

static float relu_slope(float y) {
    return y > 0 ? 1 : 0;
}

static float sigmoid_activation(float x) {
    return sigmoid(x);
}

static float sigmoid_slope(float y) {
    return y * (1 - y);
}

// A row of CELLS without its two functions does not compile.
#define GATED(KIND, name, ...) [CELL_##KIND] = {.forward = name##_forward, .backward = name##_backward},
#define PLAIN(KIND, name, ...) [CELL_##KIND] = {.activation = name##_activation, .slope = name##_slope},
static const struct {
    UnitState (*forward)(const GateTerms *terms, float c);
    float (*backward)(const GateTerms *terms, float c, UnitState d_next, GateTerms *d_terms);
    float (*activation)(float x);
    float (*slope)(float y);
} ARITHMETIC[CELL_KINDS] = {CELLS(GATED, PLAIN)};

UnitState reference_cell_forward(CellKind cell, const GateTerms *terms, float c) {
    if (!cell_traits(cell)->plain)
        return ARITHMETIC[cell].forward(terms, c);
    float h = ARITHMETIC[cell].activation(terms->x[0]);
    return (UnitState){.h = h, .c = h};
}

float reference_cell_backward(CellKind cell, const GateTerms *terms, float c, UnitState d_next, GateTerms *d_terms) {
    if (!cell_traits(cell)->plain)
        return ARITHMETIC[cell].backward(terms, c, d_next, d_terms);
    float slope = ARITHMETIC[cell].slope(ARITHMETIC[cell].activation(terms->x[0]));
    d_terms->x[0] = d_terms->p[0] = (d_next.h + d_next.c) * slope;
    return 0;
}
