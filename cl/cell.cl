// The arithmetic of one recurrent cell. Every recurrent kernel uses it. The cell's row in src/ops/cell.h gives
//   CELL_<KIND>  defined for that cell alone
//   GATES        how many it has
//   SPLIT_GATE   1 where the last gate takes its input term and its hidden term apart
//   SAVES_SLOTS  1 where cell_backward reads the slots that cell_forward left
//
// A unit has up to four slots, one for each gate and one more for a split gate's hidden term: (i, f, g, o) in an LSTM,
// and (r, z, n's input term, n's hidden term) in a GRU.
#include "common.cl"

#define SLOTS (GATES + SPLIT_GATE)
#if SLOTS > 4
#error "a unit has at most four slots"
#endif
// The slot that a gate's hidden term goes to. Its input term goes to the slot of its own number.
#define HIDDEN_SLOT(gate) (SPLIT_GATE && (gate) == GATES - 1 ? GATES : (gate))

// Turns the slots' sums into what cell_backward needs, updates the state c and returns h.
INLINE floatv cell_forward(floatv slots[4], floatv *c) {
#if defined(CELL_LSTM)
    slots[0] = sigmoid(slots[0]);
    slots[1] = sigmoid(slots[1]);
    slots[2] = hyperbolic_tangent(slots[2]);
    slots[3] = sigmoid(slots[3]);
    *c = slots[1] * *c + slots[0] * slots[2];
    return slots[3] * hyperbolic_tangent(*c);
#elif defined(CELL_GRU)
    slots[0] = sigmoid(slots[0]);
    slots[1] = sigmoid(slots[1]);
    slots[2] = hyperbolic_tangent(slots[2] + slots[0] * slots[3]);
    return *c = slots[2] + slots[1] * (*c - slots[2]);
#elif defined(CELL_TANH)
    return *c = hyperbolic_tangent(slots[0]);
#elif defined(CELL_RELU)
    return *c = slots[0] < 0.0f ? (floatv)0.0f : slots[0];
#elif defined(CELL_SIGMOID)
    return *c = sigmoid(slots[0]);
#else
#error "this cell has no forward pass"
#endif
}

// Turns the saved slots into the gradients of their sums, and d_c into the gradient of the previous c.
INLINE void cell_backward(floatv slots[4], floatv previous_c, floatv c, floatv d_h, floatv *d_c) {
#if defined(CELL_LSTM)
    floatv i = slots[0], f = slots[1], g = slots[2], o = slots[3];
    floatv squashed = hyperbolic_tangent(c);
    floatv d = *d_c + d_h * o * (1.0f - squashed * squashed);
    slots[0] = d * g * i * (1.0f - i);
    slots[1] = d * previous_c * f * (1.0f - f);
    slots[2] = d * i * (1.0f - g * g);
    slots[3] = d_h * squashed * o * (1.0f - o);
    *d_c = d * f;
#elif defined(CELL_GRU)
    floatv r = slots[0], z = slots[1], n = slots[2], hidden_term = slots[3];
    floatv d = *d_c + d_h;
    slots[2] = d * (1.0f - z) * (1.0f - n * n);
    slots[3] = slots[2] * r;
    slots[0] = slots[3] * hidden_term * (1.0f - r);
    slots[1] = d * (previous_c - n) * z * (1.0f - z);
    *d_c = d * z;
#elif defined(CELL_TANH)
    slots[0] = (*d_c + d_h) * (1.0f - c * c);
    *d_c = 0.0f;
#elif defined(CELL_RELU)
    floatv d = *d_c + d_h;
    slots[0] = c > 0.0f ? d : 0.0f;
    *d_c = 0.0f;
#elif defined(CELL_SIGMOID)
    slots[0] = (*d_c + d_h) * c * (1.0f - c);
    *d_c = 0.0f;
#else
#error "this cell has no backward pass"
#endif
}

#if defined(CELL_LSTM)
// The c that cell_forward made, from the saved slots. Only a Stack-LSTM needs it.
INLINE floatv cell_state(const floatv slots[4], floatv previous_c) {
    return slots[1] * previous_c + slots[0] * slots[2];
}
#endif
