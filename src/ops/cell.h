// The kinds of recurrent cell. Each is a row here, and its arithmetic in cl/cell.cl and ops/reference/cells.c.
//
// With x = input * weight_ih^T + bias and p = h * weight_hh^T, in PyTorch's gate order:
//   LSTM (i, f, g, o):  c' = sigmoid(f) c + sigmoid(i) tanh(g), h' = sigmoid(o) tanh(c'), all of x + p
//   GRU (r, z, n):      p += bias_hh; r and z = sigmoid(x + p), n = tanh(x_n + r p_n), h' = c' = (1 - z) n + z c
//   plain cells:        h' = c' = activation(x + p)
#ifndef CLSEQ_OPS_CELL_H
#define CLSEQ_OPS_CELL_H

#include <stdbool.h>

// Rows of (KIND, name, traits), in any order. A GATED name is a value of --cell, and a PLAIN one a value of
// --activation. ci/kernel_builds.py reads them too.
#define CELLS(GATED, PLAIN)                                                                                            \
    GATED(LSTM, lstm, .gates = 4, .own_state = true)                                                                   \
    GATED(GRU, gru, .gates = 3, .split_gate = true)                                                                    \
    PLAIN(TANH, tanh, .gates = 1)                                                                                      \
    PLAIN(RELU, relu, .gates = 1, .kinked = true)                                                                      \
    PLAIN(SIGMOID, sigmoid, .gates = 1)

#define CELL_KIND(KIND, ...) CELL_##KIND,
typedef enum { CELLS(CELL_KIND, CELL_KIND) CELL_KINDS } CellKind;
#undef CELL_KIND

enum { MAX_GATES = 4 }; // a split gate counts twice

typedef struct {
    const char *name;
    const char *define; // picks its arithmetic in cl/cell.cl
    bool plain;         // h' = activation(x + p), and backward needs only h'
    int gates;
    bool split_gate; // the last gate takes x and p apart, so p has a tensor and a bias of its own
    bool own_state;  // the f32 state c is more than h before rounding
    bool kinked;     // its slope jumps where x + p is zero
} CellTraits;

const CellTraits *cell_traits(CellKind cell);

static inline int cell_gates(CellKind cell) {
    return cell_traits(cell)->gates;
}

// The values of --cell and of --activation, each ending in NULL. Every plain cell is PLAIN_CELL to the first.
#define PLAIN_CELL "rnn"
extern const char *const CELL_NAMES[];
extern const char *const ACTIVATION_NAMES[];

// The cell that those two name, or CELL_KINDS. Only PLAIN_CELL looks at the activation, where NULL is the first.
CellKind cell_named(const char *cell, const char *activation);

#endif
