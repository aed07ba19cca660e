// Attachment scores as the CoNLL 2018 shared task defines them: punctuation counts, and a label's subtype does not.
#ifndef CLSEQ_PARSER_ACCURACY_H
#define CLSEQ_PARSER_ACCURACY_H

#include "io/formats/conllu.h"

typedef struct {
    size_t gold_words, system_words;
    size_t attached, labelled; // words with the right head; and with the right label too
} Accuracy;

// The two may cut one text into different words and sentences. The names are for messages.
MUST_CHECK Status accuracy_of_treebank(const Treebank *gold, const char *gold_name, const Treebank *system,
                                       const char *system_name, Accuracy *accuracy);
// `arcs` has one for each gold word.
Accuracy accuracy_of_arcs(const Treebank *gold, const Arc *arcs);

// The F1 of `attached` or `labelled`, from 0 to 100.
static inline double accuracy_score(Accuracy accuracy, size_t correct) {
    return 200.0 * (double)correct / (double)(accuracy.gold_words + accuracy.system_words);
}

#endif
