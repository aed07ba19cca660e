// Tokenised sentences, packed into one block.
#ifndef CLSEQ_SEQ2SEQ_TEXT_SENTENCE_LIST_H
#define CLSEQ_SEQ2SEQ_TEXT_SENTENCE_LIST_H

#include "io/tokenizer/tokenizer.h"
#include "seq2seq/text/sentence.h"

// All zeros is an empty list.
typedef struct {
    IdList tokens;
    size_t *ends; // [count]
    size_t count, capacity;
} SentenceList;

// Appends the ids and TOKEN_EOS. Sentences taken from the list do not survive this.
MUST_CHECK Status sentence_list_add(SentenceList *list, const int32_t *ids, size_t count);
// Appends a sentence for each line.
MUST_CHECK Status sentence_list_encode(SentenceList *list, const Tokenizer *tokenizer, Side side,
                                       const LineList *lines);
void sentence_list_free(SentenceList *list);

static inline Sentence sentence_list_at(const SentenceList *list, size_t index) {
    size_t start = index ? list->ends[index - 1] : 0;
    return (Sentence){list->tokens.ids + start, (int)(list->ends[index] - start)};
}

#endif
