// Sentences in CoNLL-U, the format of Universal Dependencies.
#ifndef CLSEQ_IO_FORMATS_CONLLU_H
#define CLSEQ_IO_FORMATS_CONLLU_H

#include "io/text/lines.h"
#include "io/text/text_buffer.h"

#include <stdint.h>

enum { CONLLU_WORD_LIMIT = 10000 }; // in a sentence

typedef enum {
    CONLLU_ID,
    CONLLU_FORM,
    CONLLU_UPOS = 3,
    CONLLU_HEAD = 6,
    CONLLU_DEPREL,
    CONLLU_DEPS,
    CONLLU_COLUMNS = 10,
} ConlluColumn;

// Part of a line, with no NUL after it.
typedef struct {
    const char *text;
    size_t size;
} ConlluField;

typedef struct {
    int line;                   // among the sentence's lines
    int token_line, token_last; // the line and the last word of its token, which are its own outside a multiword token
    int head;                   // words count from 0, and the root's number is the sentence's length
} ConlluWord;

// The lines between two blank ones. With comments alone it has no words. All zeros is empty.
typedef struct {
    LineList lines;
    size_t first_line; // its number in the file
    ConlluWord *words;
    size_t capacity;
    int length;
} ConlluSentence;

// All zeros is an empty treebank.
typedef struct {
    ConlluSentence *sentences;
    size_t count, capacity, words;
} Treebank;

MUST_CHECK Status conllu_open(const char *path, const char *encoding, LineReader **reader);
// Appends the next sentence, or sets `*ended`. With `trees`, HEAD and DEPREL must give one tree with one root, and
// sentences without words are left out. Otherwise those columns may hold anything, and `head` is not set.
MUST_CHECK Status conllu_read(LineReader *reader, bool trees, Treebank *treebank, bool *ended);
// Reads the trees of a whole file, which must have one. Free the treebank even if this fails.
MUST_CHECK Status treebank_read(const char *path, const char *encoding, Treebank *treebank);
// Leaves it empty.
void treebank_free(Treebank *treebank);

// Of a line that is no comment.
ConlluField conllu_field(const ConlluSentence *sentence, int line, ConlluColumn column);
static inline ConlluField conllu_word_field(const ConlluSentence *sentence, int word, ConlluColumn column) {
    return conllu_field(sentence, sentence->words[word].line, column);
}

static inline bool conllu_fields_equal(ConlluField a, ConlluField b) {
    return a.size == b.size && memcmp(a.text, b.text, a.size) == 0;
}

// Whether a column has been left open.
static inline bool conllu_field_absent(ConlluField field) {
    return field.size == 0 || (field.size == 1 && *field.text == '_');
}

typedef struct {
    int head; // as in ConlluWord
    const char *label;
} Arc;

// Appends the sentence and a blank line, with an arc in each word's HEAD and DEPREL.
MUST_CHECK Status conllu_write(const ConlluSentence *sentence, const Arc *arcs, TextBuffer *output);

#endif
