// What the gold moves of a slice fix beforehand, so that training runs each LSTM over all its steps in one call.
#ifndef CLSEQ_PARSER_GOLD_TABLES_H
#define CLSEQ_PARSER_GOLD_TABLES_H

#include "parser/slice.h"

enum { GOLD_TABLE_COLUMNS = 5 * STATE_TERMS + 16 }; // integers for each word's row, at most

typedef struct {
    Tensor sources;    // of the Stack-LSTM, which takes a step for each word
    TokenList actions; // by move: the history's inputs, and the targets
    Tensor legal;      // by move, as configuration_moves gives them
    Tensor picks;
    Tensor pick_order, pick_starts; // as in PickSumBackward
} GoldTables;

// The integers of scratch that a slice needs.
static inline int gold_tables_scratch(int longest) {
    return configuration_words(longest) + longest;
}

GoldTables gold_tables_add(Tables *tables, const Slice *slice, TransitionSystem system, const TermLayout *layout,
                           int32_t *scratch);

#endif
