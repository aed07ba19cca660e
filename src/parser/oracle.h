// From trees to moves and back. Heads are numbered as in ops/configuration.h: the root is word `length`.
#ifndef CLSEQ_PARSER_ORACLE_H
#define CLSEQ_PARSER_ORACLE_H

#include "base/status.h"
#include "ops/configuration.h"

typedef struct {
    int head, dependent; // -1 for a move that makes no arc
} Link;

// Makes a tree projective, by handing each word that its head cannot reach to the nearest ancestor that can. Counts
// those words in `*lifted`.
MUST_CHECK Status tree_lift(int32_t *heads, int length, int *lifted);
// The next move towards a projective tree, from a configuration that the oracle's earlier moves have led to.
Move oracle_move(const Configuration *now, TransitionSystem system, const int32_t *heads);
// The arc that a legal move is about to make.
Link move_link(const Configuration *now, TransitionSystem system, Move move);

// Starts a configuration in configuration_words(length) integers.
static inline Configuration *configuration_start(int32_t *memory, int length) {
    Configuration *start = (Configuration *)memory;
    *start = (Configuration){.length = length};
    return start;
}

#endif
