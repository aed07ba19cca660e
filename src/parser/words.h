// The part of the network that no move affects: embeddings, the two-way encoder over them, and the buffer.
//
// The buffer is filled once, from the root back to the first word, and then only popped. So a plain LSTM over the
// reversed sentence holds every top that it will have.
#ifndef CLSEQ_PARSER_WORDS_H
#define CLSEQ_PARSER_WORDS_H

#include "parser/spelling.h"

enum { WORD_TABLE_COLUMNS = 3 * FEATURES + 8 + SPELLING_TABLE_COLUMNS }; // integers for each row, at most

typedef struct {
    const ParserModel *model;
    bool training;
    Tensor embedded, reversed; // backward overwrites each with its gradient
    SpellingNetwork spelling;
    LstmMemory encoder_memory, buffer_memory;
    // Each input of the ReLU layer times its weights. In the backward pass, the gradients of those products.
    Tensor terms;

    // Of the current slice.
    TokenList features[FEATURES];
    Tensor lengths, reversal;
    TermLayout layout;
    Recurrent encoder, buffer;
    Tensor vectors, d_vectors; // the encoder's output
} WordNetwork;

WordNetwork word_network_allocate(const ParserModel *model, Pool *pool, SliceCapacity capacity, bool training);
// Adds the slice's tables, and lays out its terms.
void word_network_describe(WordNetwork *words, const Slice *slice, Tables *tables);
// Sets the vectors, and all terms but the stack's and the history's.
void word_network_forward(WordNetwork *words, Ops *ops, const Slice *slice);
// Sets d_vectors from the gradients of those terms. The stack adds to it between these two calls.
void word_network_backward_terms(WordNetwork *words, Ops *ops);
void word_network_backward(WordNetwork *words, Ops *ops, const Slice *slice);

static inline Tensor word_network_term(const WordNetwork *words, StateTerm term, int rows) {
    return tensor_rows(words->terms, words->layout.first_rows[term], rows);
}

// From the gradient of an LSTM's term to those of its weights, and to that of its input, which is set or added to.
void term_backward(const WordNetwork *words, Ops *ops, StateTerm term, const RecurrentStack *lstm, Recurrent *run,
                   Tensor d_input, bool accumulate);

#endif
