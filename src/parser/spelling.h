// A word's vector from its characters: tanh of a linear map of a two-way LSTM's final states. The LSTM's batch is all
// the words of a slice.
#ifndef CLSEQ_PARSER_SPELLING_H
#define CLSEQ_PARSER_SPELLING_H

#include "parser/slice.h"

enum { SPELLING_TABLE_COLUMNS = 3 * SPELLING_LENGTH + 2 }; // integers for each word's row, at most

typedef struct {
    const ParserModel *model;
    bool training;
    Tensor embedded; // backward overwrites it with its gradient
    LstmMemory memory;
    Tensor final_states, vectors;

    // Of the current slice.
    TokenList characters;
    Tensor lengths;
    Recurrent run;
} SpellingNetwork;

SpellingNetwork spelling_allocate(const ParserModel *model, Pool *pool, int word_rows, bool training);
// Adds the slice's tables.
void spelling_describe(SpellingNetwork *spelling, const Slice *slice, Tables *tables);
// `output` has a row for each of the slice's words.
void spelling_forward(SpellingNetwork *spelling, Ops *ops, const Slice *slice, Tensor output);
// Overwrites `d_output`.
void spelling_backward(SpellingNetwork *spelling, Ops *ops, const Slice *slice, Tensor d_output);

#endif
