// A transition-based parser's stack and buffer. cl/transition.cl makes the same moves on a device.
//
// Words count from 0. The buffer holds those from `front` on, and then the root, as word number `length`. Each word is
// pushed once, in order, and popped once, so any 2 * length legal moves give one projective tree with one root.
#ifndef CLSEQ_OPS_CONFIGURATION_H
#define CLSEQ_OPS_CONFIGURATION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { SYSTEM_HYBRID, SYSTEM_EAGER } TransitionSystem;

typedef enum {
    MOVE_SHIFT,  // pushes the front
    MOVE_LEFT,   // pops the top, whose head is the front
    MOVE_RIGHT,  // arc-hybrid pops the top, whose head is below it; arc-eager pushes the front, whose head is the top
    MOVE_REDUCE, // arc-eager pops the top, which has its head
    MOVE_ROOT,   // pops the last word, which is the root's dependent
    MOVE_KINDS,
    MOVE_NONE = MOVE_KINDS, // never legal
} Move;

typedef struct {
    int32_t word;
    int32_t step;     // of the Stack-LSTM, that pushed it
    int32_t attached; // it has a head
} StackEntry;

// All zeros but the length is the start.
typedef struct {
    int32_t length, front, depth;
    int32_t headless; // of the stack's words
    StackEntry stack[];
} Configuration;

// Its size in integers.
static inline int configuration_words(int length) {
    return 4 + 3 * length;
}

// A bit for each legal move. None once the tree is complete.
static inline int configuration_moves(const Configuration *now, TransitionSystem system) {
    int waiting = now->length - now->front;
    if (now->depth == 0)
        return (waiting > 0) << MOVE_SHIFT;
    if (waiting == 0 && now->depth == 1)
        return 1 << MOVE_ROOT;
    if (system == SYSTEM_HYBRID)
        return (waiting > 0) << MOVE_SHIFT | (waiting > 0) << MOVE_LEFT | (now->depth > 1) << MOVE_RIGHT;
    // Once the last word is pushed no arc can follow, so it must leave just one word without a head.
    return (waiting > 1) << MOVE_SHIFT | (waiting > 1 || (waiting == 1 && now->headless == 1)) << MOVE_RIGHT |
           1 << (now->stack[now->depth - 1].attached ? MOVE_REDUCE : MOVE_LEFT);
}

static inline bool move_pushes(Move move, TransitionSystem system) {
    return move == MOVE_SHIFT || (move == MOVE_RIGHT && system == SYSTEM_EAGER);
}

// Makes a legal move. Returns the source that it gives the Stack-LSTM's `step`.
static inline int configuration_move(Configuration *now, TransitionSystem system, Move move, int step) {
    if (move_pushes(move, system)) {
        now->stack[now->depth++] = (StackEntry){now->front++, step, move == MOVE_RIGHT};
        now->headless += move == MOVE_SHIFT;
        return step + 1;
    }
    StackEntry top = now->stack[--now->depth];
    now->headless -= !top.attached;
    return top.step;
}

// What the choice of a move rests on.
typedef enum {
    TERM_STACK,   // the outputs of three LSTMs
    TERM_BUFFER,  // which has read from the root back to the front
    TERM_HISTORY, // which has read the actions so far
    TERM_TOP,     // the vectors of three words
    TERM_SECOND,
    TERM_FRONT,
    STATE_TERMS,
} StateTerm;

// The step of each term's sequence that holds it after `moves` moves, or -1 where there is none.
static inline void configuration_terms(const Configuration *now, int moves, int32_t steps[STATE_TERMS]) {
    steps[TERM_STACK] = now->depth > 0 ? now->stack[now->depth - 1].step : -1;
    steps[TERM_BUFFER] = now->length - now->front;
    steps[TERM_HISTORY] = moves - 1;
    steps[TERM_TOP] = now->depth > 0 ? now->stack[now->depth - 1].word : -1;
    steps[TERM_SECOND] = now->depth > 1 ? now->stack[now->depth - 2].word : -1;
    steps[TERM_FRONT] = now->front;
}

// Where the terms' sequences lie in one tensor: time-major, each from its first row on.
typedef struct {
    int32_t batch;
    int32_t first_rows[STATE_TERMS];
} TermLayout;

// The same as rows of that tensor.
static inline void configuration_picks(const Configuration *now, int moves, const TermLayout *layout, int sentence,
                                       int32_t picks[STATE_TERMS]) {
    configuration_terms(now, moves, picks);
    for (int term = 0; term < STATE_TERMS; term++)
        if (picks[term] >= 0)
            picks[term] = layout->first_rows[term] + picks[term] * layout->batch + sentence;
}

#endif
