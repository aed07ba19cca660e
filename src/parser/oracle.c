#include "parser/oracle.h"

#include "base/memory.h"

typedef struct {
    int first, last; // the unbroken run of words under this one
    int unfinished;  // of its dependents
    bool lifted;
} Subtree;

// Grows the head's run over the dependents that touch it, on one side, and lifts the others.
static void gather_side(Subtree *subtrees, int32_t *heads, int length, int head, int direction) {
    Subtree *own = &subtrees[head];
    for (int word = head + direction; word >= 0 && word < length; word += direction) {
        Subtree *other = &subtrees[word];
        if (heads[word] != head)
            continue;
        if (other->last + 1 == own->first) {
            own->first = other->first;
        } else if (other->first - 1 == own->last) {
            own->last = other->last;
        } else {
            heads[word] = heads[head];
            other->lifted = true;
        }
    }
}

Status tree_lift(int32_t *heads, int length, int *lifted) {
    Subtree *subtrees;
    TRY(ALLOCATE(subtrees, length + 1));
    for (int word = 0; word < length; word++) {
        subtrees[word].first = subtrees[word].last = word;
        subtrees[heads[word]].unfinished++;
    }
    // From the leaves up: a word's turn comes when its last dependent has had one.
    for (int leaf = 0; leaf < length; leaf++)
        for (int word = leaf; word < length && subtrees[word].unfinished == 0; word = heads[word]) {
            gather_side(subtrees, heads, length, word, -1);
            gather_side(subtrees, heads, length, word, 1);
            subtrees[word].unfinished = -1;
            subtrees[heads[word]].unfinished--;
        }
    *lifted = 0;
    for (int word = 0; word < length; word++)
        *lifted += subtrees[word].lifted;
    free(subtrees);
    return OK;
}

static bool has_dependent_in_buffer(const Configuration *now, const int32_t *heads, int head) {
    for (int word = now->front; word < now->length; word++)
        if (heads[word] == head)
            return true;
    return false;
}

static bool is_head_of_front(const Configuration *now, const int32_t *heads, int word) {
    return now->front < now->length && heads[now->front] == word;
}

// Reduces as late as it can: only to uncover a word that has an arc with the front.
static Move eager_move(const Configuration *now, const int32_t *heads) {
    if (is_head_of_front(now, heads, now->stack[now->depth - 1].word))
        return MOVE_RIGHT;
    for (int place = 0; place < now->depth - 1; place++)
        if (heads[now->stack[place].word] == now->front || is_head_of_front(now, heads, now->stack[place].word))
            return MOVE_REDUCE;
    return MOVE_SHIFT;
}

Move oracle_move(const Configuration *now, TransitionSystem system, const int32_t *heads) {
    if (now->depth == 0)
        return MOVE_SHIFT;
    int top = now->stack[now->depth - 1].word;
    if (heads[top] == now->front)
        return now->front == now->length ? MOVE_ROOT : MOVE_LEFT;
    if (system == SYSTEM_EAGER)
        return eager_move(now, heads);
    bool head_below = now->depth > 1 && heads[top] == now->stack[now->depth - 2].word;
    return head_below && !has_dependent_in_buffer(now, heads, top) ? MOVE_RIGHT : MOVE_SHIFT;
}

Link move_link(const Configuration *now, TransitionSystem system, Move move) {
    if (move == MOVE_SHIFT || move == MOVE_REDUCE)
        return (Link){-1, -1};
    int top = now->stack[now->depth - 1].word;
    if (move != MOVE_RIGHT)
        return (Link){now->front, top};
    return system == SYSTEM_EAGER ? (Link){top, now->front} : (Link){now->stack[now->depth - 2].word, top};
}
