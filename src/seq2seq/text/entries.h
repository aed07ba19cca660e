// The text layer of a model of words, whose lines are entries of a list: their case, and what the model never saw.
#ifndef CLSEQ_SEQ2SEQ_TEXT_ENTRIES_H
#define CLSEQ_SEQ2SEQ_TEXT_ENTRIES_H

#include "seq2seq/text/draft.h"
#include "seq2seq/text/glossary.h"

// 0 for a text without a letter that has case.
CaseForm case_form_of(const char *text, size_t size);
// The forms that a model is taken to have learned, where its file does not say.
TaskRules case_forms_guess(const Tokenizer *tokenizer);

// What a model is given for a curly apostrophe, odd space or the like that it never saw; or NULL for the sign itself.
const char *entry_plain_sign(Language *language, const char *sign);
// Gives an entry, which has no tags yet, a case that training had.
MUST_CHECK Status entry_fold(Language *language, Draft *shown);
// Appends the tags, each of which follows a tab. For a model of words they take a case that training had.
MUST_CHECK Status entry_add_tags(Language *language, const char *tags, Origin origin, Draft *shown);
// A model that keeps its sources' letters was shown `shown` for the entry: gives `written` the capitals that it lost.
MUST_CHECK Status entry_restore_capitals(const char *entry, size_t size, const char *shown, Draft *written);

// As glossary_look_up. For a model of words, an entry also serves in a case that the model does not tell from its own,
// and the text's tags in the case of training.
MUST_CHECK Status entry_look_up(Language *language, const Glossary *glossary, const char *text, const char **variants,
                                size_t most, size_t *count);
// Adds the entries that stand between the spaces of a line, as terms.
MUST_CHECK Status entries_find(Language *language, const Glossary *glossary, const char *line, Spans *spans);

#endif
