// Cuts lines into the segments that a model translates one at a time.
#ifndef CLSEQ_SEQ2SEQ_TEXT_SEGMENTS_H
#define CLSEQ_SEQ2SEQ_TEXT_SEGMENTS_H

#include "seq2seq/text/protected_spans.h"
#include "seq2seq/text/sentence_list.h"

typedef struct {
    size_t line;
    int first_word, words; // between spaces: where it begins in its line, and how many the model is shown
    Spans spans;
} Segment;

// All zeros is empty.
typedef struct {
    SentenceList sentences;
    Segment *items; // one for each sentence
    size_t capacity;
    size_t *firsts; // [lines + 1]: line i has the segments from firsts[i] up to firsts[i + 1]
    size_t lines;
} Segments;

// A blank line has no segment. A line of more than `longest_source` tokens is cut at its sentence ends, and a sentence
// of more than twice that (and more than 32) between words. With a lexicon, spans give way to their stand-ins.
// Free the segments even if this fails.
MUST_CHECK Status segments_cut(const Tokenizer *tokenizer, const Lexicon *lexicon, int longest_source,
                               const LineList *lines, Segments *segments);
void segments_free(Segments *segments);

// True if the text ends in a full stop that no space follows, as in Chinese and Japanese.
bool ends_in_wide_stop(const char *text, size_t size);

#endif
