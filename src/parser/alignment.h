// Pairs the words of two treebanks over one text, by the rules of the CoNLL 2018 shared task. Words pair up if they
// cover the same characters. Where a multiword token is involved, the longest common subsequence of the forms decides.
#ifndef CLSEQ_PARSER_ALIGNMENT_H
#define CLSEQ_PARSER_ALIGNMENT_H

#include "io/formats/conllu.h"

typedef struct TextWord {
    const ConlluSentence *sentence;
    int index;
    bool multiword;
    size_t start, end;              // of its token, in the characters
    const struct TextWord *partner; // the gold word of a system word, or NULL
} TextWord;

// Start from the name.
typedef struct {
    const char *name;
    TextBuffer characters; // of all tokens, composed and without spaces
    TextWord *words;
    size_t count;
} WordText;

MUST_CHECK Status word_text_build(const Treebank *treebank, WordText *text);
// Refuses texts whose characters differ.
MUST_CHECK Status word_texts_align(const WordText *gold, WordText *system);
void word_text_free(WordText *text);

#endif
