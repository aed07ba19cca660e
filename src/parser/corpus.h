// Sentences as numbers, with the moves that build their trees.
#ifndef CLSEQ_PARSER_CORPUS_H
#define CLSEQ_PARSER_CORPUS_H

#include "parser/vocabulary.h"

typedef struct {
    int32_t move;
    int32_t action; // ACTION_NONE where the label is unknown
} GoldMove;

typedef struct {
    int length;
    size_t first_word;        // the words before it in the corpus
    const int32_t *features;  // [length, FEATURES]
    const int32_t *spellings; // [length, SPELLING_LENGTH], padded; only for a model that reads characters
    const GoldMove *gold;     // [2 * length]
} ParserExample;

// All zeros is empty.
typedef struct {
    ParserExample *examples; // one for each sentence of a treebank
    int count, longest;
    size_t words, untagged_words;
    int lifted_trees, lifted_arcs;
    int32_t *features, *spellings;
    GoldMove *gold;
} ParserCorpus;

// Sets all but what follows from the trees. Free the corpus even if this fails.
MUST_CHECK Status parser_corpus_encode(const Treebank *treebank, const ParserVocabulary *vocabulary,
                                       ParserCorpus *corpus);
// Then the oracle's moves, for the trees made projective. `learn` is as for parser_action_number.
MUST_CHECK Status parser_corpus_add_gold(const Treebank *treebank, ParserVocabulary *vocabulary,
                                         TransitionSystem system, bool learn, ParserCorpus *corpus);
// Puts the examples in order of length, the longest first.
void parser_corpus_sort(ParserCorpus *corpus);
void parser_corpus_free(ParserCorpus *corpus);

// Moves a share of the sentences to `held`, by a hash of their words. It may be none, but never all.
MUST_CHECK Status treebank_hold_out(Treebank *treebank, Treebank *held);
// Of all that the parser reads.
uint64_t treebank_hash(uint64_t key, const Treebank *treebank);

#endif
