#include "seq2seq/training/validator_metric.h"

#include <stdbool.h>

const char *const VALID_METRIC_NAMES[] = {"bleu", "chrf", "exact", "loss", NULL};

enum {
    BLEU_WORDS = 4,     // the longest run that BLEU counts
    ENTRY_LETTERS = 24, // a line with more is a phrase
    WIDE_LEAD = 0xe3,   // UTF-8 from here on is mostly ideographs and syllables
    WIDE_LETTERS = 3,   // what one of those is worth
};
static const double ENTRY_WORDS = 1.5;    // some entries of a word list are two words
static const double SYMBOL_LETTERS = 2.6; // phones such as "aː" or "AH0" are shorter on average, and words longer

// Of the average line, without its tags.
typedef struct {
    double words, letters;
} LineShape;

static LineShape average_shape(const LineList *lines) {
    size_t words = lines->count, letters = 0;
    for (size_t i = 0; i < lines->count; i++) {
        for (const char *at = line_list_at(lines, i); *at && *at != '\t'; at++) {
            unsigned char byte = (unsigned char)*at;
            if (byte == ' ')
                words += at[1] != ' ';
            else if ((byte & 0xc0) != 0x80)
                letters += byte >= WIDE_LEAD ? WIDE_LETTERS : 1;
        }
    }
    return (LineShape){(double)words / (double)lines->count, (double)letters / (double)lines->count};
}

static bool is_spelled_out(LineShape shape) {
    return shape.letters <= SYMBOL_LETTERS * shape.words;
}

static bool is_entry(LineShape shape) {
    return shape.letters <= ENTRY_LETTERS && (shape.words < ENTRY_WORDS || is_spelled_out(shape));
}

ValidMetric valid_metric_for(const LineList *sources, const LineList *targets) {
    LineShape source = average_shape(sources), target = average_shape(targets);
    if (is_entry(source) && is_spelled_out(target))
        return METRIC_EXACT;
    if (target.words >= BLEU_WORDS)
        return METRIC_BLEU;
    return target.letters > ENTRY_LETTERS ? METRIC_CHRF : METRIC_EXACT;
}
