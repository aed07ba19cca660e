// What the parser sees of a word: some affixes, the word in lower case, its shape, its tag and its characters.
#ifndef CLSEQ_PARSER_FEATURES_H
#define CLSEQ_PARSER_FEATURES_H

#include "io/formats/conllu.h"

// Those with one value a word, in such an order that any model reads an unbroken range.
typedef enum {
    FEATURE_PREFIX_1,
    FEATURE_PREFIX_3,
    FEATURE_PREFIX_5,
    FEATURE_SUFFIX_1,
    FEATURE_SUFFIX_2,
    FEATURE_SUFFIX_3,
    FEATURE_SUFFIX_4,
    FEATURE_WORD,
    FEATURE_SHAPE, // "Xx" for "Paris", "0.0" for "3.14"
    FEATURE_TAG,
    FEATURES,
} Feature;

enum { SPELLING_LENGTH = 16 }; // characters, of which a longer word keeps half from each end

extern const char *const FEATURE_NAMES[FEATURES];

// All zeros is ready for use. The texts last until the next word, or as long as the sentence if that is shorter.
typedef struct {
    ConlluField texts[FEATURES], characters[SPELLING_LENGTH];
    int character_count;
    TextBuffer composed, lowered, shape;
} WordFeatures;

MUST_CHECK Status features_of_word(const ConlluSentence *sentence, int word, WordFeatures *features);
void features_free(WordFeatures *features);

#endif
