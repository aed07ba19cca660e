// Chooses and makes a parser's next move, an item for each sentence. src/ops/configuration.h explains the moves.
#include "common.cl"

enum { MOVE_SHIFT, MOVE_LEFT, MOVE_RIGHT, MOVE_REDUCE, MOVE_ROOT };
enum { STATE_TERMS = 6 };

typedef struct {
    int length, front, depth, headless;
} Counts;

typedef struct {
    int word, step, attached;
} StackEntry;

typedef struct {
    int batch;
    int first_rows[STATE_TERMS];
} TermLayout;

INLINE int legal_moves(Counts now, global const StackEntry *stack, bool eager) {
    int waiting = now.length - now.front;
    if (now.depth == 0)
        return (waiting > 0) << MOVE_SHIFT;
    if (waiting == 0 && now.depth == 1)
        return 1 << MOVE_ROOT;
    if (!eager)
        return (waiting > 0) << MOVE_SHIFT | (waiting > 0) << MOVE_LEFT | (now.depth > 1) << MOVE_RIGHT;
    return (waiting > 1) << MOVE_SHIFT | (waiting > 1 || (waiting == 1 && now.headless == 1)) << MOVE_RIGHT |
           1 << (stack[now.depth - 1].attached ? MOVE_REDUCE : MOVE_LEFT);
}

// A legal one even where the logits are NaN.
INLINE int best_action(global const real *logits, global const float *bias, global const int *moves, int count,
                       int legal) {
    int best = -1;
    float highest = 0;
    UNROLL_BY(8)
    for (int action = 0; action < count; action++) {
        float score = widen(logits[action]) + bias[action];
        if (legal >> moves[action] & 1 && (best < 0 || score > highest)) {
            best = action;
            highest = score;
        }
    }
    return max(best, 0);
}

// Returns the step's source.
INLINE int make_move(Counts *now, global StackEntry *stack, bool eager, int move, int step) {
    if (move == MOVE_SHIFT || (move == MOVE_RIGHT && eager)) {
        stack[now->depth++] = (StackEntry){now->front++, step, move == MOVE_RIGHT};
        now->headless += move == MOVE_SHIFT;
        return step + 1;
    }
    now->depth--;
    now->headless -= !stack[now->depth].attached;
    return stack[now->depth].step;
}

KERNEL transition(TENSOR(const real, logits), TENSOR(const float, bias), TENSOR(const int, moves),
                  TENSOR(int, configurations), TENSOR(int, actions), TENSOR(int, fronts), TENSOR(int, sources),
                  TENSOR(int, picks), TermLayout layout, int eager, int step) {
    int sentence = get_global_id(0);
    if (sentence >= layout.batch)
        return;
    global Counts *counts = (global Counts *)ROW(configurations, sentence);
    global StackEntry *stack = (global StackEntry *)(counts + 1);
    Counts now = *counts;
    int legal = legal_moves(now, stack, eager);
    int action = best_action(ROW(logits, sentence), ROW(bias, 0), ROW(moves, 0), COLUMNS(logits), legal);
    *ROW(actions, sentence) = action;
    *ROW(fronts, sentence) = now.front * layout.batch + sentence;
    *ROW(sources, sentence) = legal ? make_move(&now, stack, eager, *ROW(moves, action), step) : step + 1;
    *counts = now;

    // In the order of StateTerm.
    int steps[STATE_TERMS] = {now.depth > 0 ? stack[now.depth - 1].step : -1,
                              now.length - now.front,
                              step,
                              now.depth > 0 ? stack[now.depth - 1].word : -1,
                              now.depth > 1 ? stack[now.depth - 2].word : -1,
                              now.front};
    global int *own_picks = ROW(picks, sentence);
    UNROLL
    for (int term = 0; term < STATE_TERMS; term++)
        own_picks[term] = steps[term] < 0 ? -1 : layout.first_rows[term] + steps[term] * layout.batch + sentence;
}
