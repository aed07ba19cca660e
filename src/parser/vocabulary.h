// The numbers of a parser's features and labelled actions.
#ifndef CLSEQ_PARSER_VOCABULARY_H
#define CLSEQ_PARSER_VOCABULARY_H

#include "io/text/string_table.h"
#include "io/tokenizer/tokenizer.h"
#include "parser/features.h"
#include "store/archive.h"

enum { FEATURE_PAD = TOKEN_PAD, FEATURE_UNKNOWN, FEATURE_ROOT }; // the first values of every feature
enum { ACTION_NONE = TOKEN_PAD, PARSER_ATTACHMENTS = FEATURES + 1 };

// What a model reads of each word.
typedef struct {
    int first, end; // of the features
    bool characters;
} ParserInputs;

static inline ParserInputs parser_inputs_of(TokenKind tokens, bool tags) {
    static const Feature first[] = {
        [TOKENS_SUBWORD] = FEATURE_PREFIX_1, [TOKENS_CHAR] = FEATURE_TAG, [TOKENS_WORD] = FEATURE_WORD};
    return (ParserInputs){(int)first[tokens], tags ? FEATURES : FEATURE_TAG, tokens == TOKENS_CHAR};
}

// All zeros is empty.
typedef struct {
    ParserInputs inputs;
    StringTable features[FEATURES], characters; // once learnt, with the times that each was seen
    StringTable actions;                        // a move, and for an arc its label: "shift", "left nsubj"
} ParserVocabulary;

// Takes the features and characters that occur more than once, and starts the actions.
MUST_CHECK Status parser_vocabulary_learn(ParserVocabulary *vocabulary, const Treebank *treebank, ParserInputs inputs);
// With `learn`, a new action is added. Otherwise it is ACTION_NONE.
MUST_CHECK Status parser_action_number(ParserVocabulary *vocabulary, Move move, ConlluField label, bool learn,
                                       int32_t *action);
// Gives an action to each move of the system that has none, so that no parse gets stuck.
MUST_CHECK Status parser_actions_complete(ParserVocabulary *vocabulary, TransitionSystem system);
Move parser_action_move(const ParserVocabulary *vocabulary, int action);
const char *parser_action_label(const ParserVocabulary *vocabulary, int action);

Attachments parser_vocabulary_attach(const ParserVocabulary *vocabulary, StoredTensor tensors[PARSER_ATTACHMENTS]);
MUST_CHECK Status parser_vocabulary_load(ParserVocabulary *vocabulary, const Archive *archive, ParserInputs inputs,
                                         TransitionSystem system);
void parser_vocabulary_free(ParserVocabulary *vocabulary);

#endif
