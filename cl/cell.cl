// The arithmetic of one recurrent cell, of the kind CELL. Every recurrent kernel uses it.
//
// A unit has four slots: (i, f, g, o) in an LSTM; (r, z, n's input term, n's hidden term) in a GRU; one in a plain
// cell.
#include "common.cl"

#define CELL_LSTM 0
#define CELL_GRU 1
#define CELL_TANH 2
#define CELL_RELU 3
#define CELL_SIGMOID 4

#define GATES (CELL == CELL_LSTM ? 4 : CELL == CELL_GRU ? 3 : 1)
#define SLOTS (CELL == CELL_GRU ? 4 : GATES)
// The slot that a gate's hidden term goes to. Its input term goes to the slot of its own number.
#define HIDDEN_SLOT(gate) (CELL == CELL_GRU && (gate) == 2 ? 3 : (gate))

// Turns the slots' sums into what cell_backward needs, updates the state c and returns h.
INLINE floatv cell_forward(floatv slots[4], floatv *c) {
#if CELL == CELL_LSTM
    slots[0] = sigmoid(slots[0]);
    slots[1] = sigmoid(slots[1]);
    slots[2] = hyperbolic_tangent(slots[2]);
    slots[3] = sigmoid(slots[3]);
    *c = slots[1] * *c + slots[0] * slots[2];
    return slots[3] * hyperbolic_tangent(*c);
#elif CELL == CELL_GRU
    slots[0] = sigmoid(slots[0]);
    slots[1] = sigmoid(slots[1]);
    slots[2] = hyperbolic_tangent(slots[2] + slots[0] * slots[3]);
    return *c = slots[2] + slots[1] * (*c - slots[2]);
#elif CELL == CELL_TANH
    return *c = hyperbolic_tangent(slots[0]);
#elif CELL == CELL_RELU
    return *c = slots[0] < 0.0f ? (floatv)0.0f : slots[0];
#else
    return *c = sigmoid(slots[0]);
#endif
}

// Turns the saved slots into the gradients of their sums, and d_c into the gradient of the previous c.
INLINE void cell_backward(floatv slots[4], floatv previous_c, floatv c, floatv d_h, floatv *d_c) {
#if CELL == CELL_LSTM
    floatv i = slots[0], f = slots[1], g = slots[2], o = slots[3];
    floatv squashed = hyperbolic_tangent(c);
    floatv d = *d_c + d_h * o * (1.0f - squashed * squashed);
    slots[0] = d * g * i * (1.0f - i);
    slots[1] = d * previous_c * f * (1.0f - f);
    slots[2] = d * i * (1.0f - g * g);
    slots[3] = d_h * squashed * o * (1.0f - o);
    *d_c = d * f;
#elif CELL == CELL_GRU
    floatv r = slots[0], z = slots[1], n = slots[2], hidden_term = slots[3];
    floatv d = *d_c + d_h;
    slots[2] = d * (1.0f - z) * (1.0f - n * n);
    slots[3] = slots[2] * r;
    slots[0] = slots[3] * hidden_term * (1.0f - r);
    slots[1] = d * (previous_c - n) * z * (1.0f - z);
    *d_c = d * z;
#else
    floatv d = *d_c + d_h;
    slots[0] = CELL == CELL_TANH ? d * (1.0f - c * c) : CELL == CELL_SIGMOID ? d * c * (1.0f - c) : c > 0.0f ? d : 0.0f;
    *d_c = 0.0f;
#endif
}
