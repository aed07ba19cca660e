// Lines in, lines out: cuts long lines, sorts by length, runs the search in batches and puts the results in order.
#ifndef CLSEQ_SEQ2SEQ_TRANSLATOR_H
#define CLSEQ_SEQ2SEQ_TRANSLATOR_H

#include "seq2seq/model.h"

// Each may be UNSET.
typedef struct {
    int beam, n_best;
    int batch;      // the most sentences searched at once
    int max_length; // tokens in a sentence's translation, in place of the model's cap
} TranslateOptions;

// Checks the options, and fills in those that are UNSET, but for `max_length`.
MUST_CHECK Status translate_options_complete(TranslateOptions *options);

typedef struct {
    char *text; // NULL where a line has fewer translations than were asked for; it always has one
    double logprob;
    int tokens;     // EOS included; 0 for a blank line
    bool cut_short; // by the cap on its length
} Translation;

typedef struct Translator Translator;

// Borrows the model.
MUST_CHECK Status translator_create(const Model *model, Translator **translator);
void translator_free(Translator *translator);

// Tokenises clean lines and allocates the device memory for them. The options are complete.
MUST_CHECK Status translator_prepare(Translator *translator, const LineList *lines, TranslateOptions options);
// Translates the prepared lines with the weights as they are now. `*translations` gets [lines, n_best], best first.
MUST_CHECK Status translator_run(Translator *translator, Translation **translations);
void translations_free(Translation *translations, size_t count);

#endif
