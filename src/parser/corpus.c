#include "parser/corpus.h"

#include "base/random.h"
#include "parser/oracle.h"

#include <limits.h>

enum { HELD_OUT_ONE_IN = 20, MOST_HELD_OUT = 1000 };

static int32_t number_of(const StringTable *table, ConlluField text) {
    size_t index;
    return string_table_find(table, text.text, text.size, &index) ? (int32_t)index : FEATURE_UNKNOWN;
}

static Status encode_sentence(const ConlluSentence *sentence, const ParserVocabulary *vocabulary,
                              WordFeatures *features, ParserCorpus *corpus) {
    int32_t *numbers = corpus->features + corpus->words * FEATURES;
    int32_t *spellings = corpus->spellings ? corpus->spellings + corpus->words * SPELLING_LENGTH : NULL;
    corpus->examples[corpus->count++] = (ParserExample){sentence->length, corpus->words, numbers, spellings, NULL};
    corpus->words += (size_t)sentence->length;
    corpus->longest = max_int(corpus->longest, sentence->length);
    for (int word = 0; word < sentence->length; word++) {
        TRY(features_of_word(sentence, word, features));
        corpus->untagged_words += conllu_field_absent(features->texts[FEATURE_TAG]);
        for (int feature = vocabulary->inputs.first; feature < vocabulary->inputs.end; feature++)
            numbers[word * FEATURES + feature] = number_of(&vocabulary->features[feature], features->texts[feature]);
        for (int i = 0; spellings && i < features->character_count; i++)
            spellings[word * SPELLING_LENGTH + i] = number_of(&vocabulary->characters, features->characters[i]);
    }
    return OK;
}

Status parser_corpus_encode(const Treebank *treebank, const ParserVocabulary *vocabulary, ParserCorpus *corpus) {
    if (treebank->words > INT_MAX / 2)
        return fail(FAULT_INPUT, "%zu words are more than the limit of %d", treebank->words, INT_MAX / 2);
    TRY(ALLOCATE(corpus->examples, treebank->count));
    TRY(ALLOCATE(corpus->features, treebank->words * FEATURES));
    if (vocabulary->inputs.characters)
        TRY(ALLOCATE(corpus->spellings, treebank->words * SPELLING_LENGTH));
    WordFeatures features = {0};
    Status status = OK;
    for (size_t i = 0; !status && i < treebank->count; i++)
        status = encode_sentence(&treebank->sentences[i], vocabulary, &features, corpus);
    features_free(&features);
    return status;
}

typedef struct {
    ParserVocabulary *vocabulary;
    TransitionSystem system;
    bool learn;
    int32_t *heads, *configuration;
} Oracle;

static Status follow_oracle(const Oracle *oracle, const ConlluSentence *sentence, GoldMove *gold, int *lifted) {
    for (int word = 0; word < sentence->length; word++)
        oracle->heads[word] = sentence->words[word].head;
    TRY(tree_lift(oracle->heads, sentence->length, lifted));
    Configuration *now = configuration_start(oracle->configuration, sentence->length);
    for (int step = 0; step < 2 * sentence->length; step++) {
        Move move = oracle_move(now, oracle->system, oracle->heads);
        int dependent = move_link(now, oracle->system, move).dependent;
        ConlluField label =
            dependent < 0 ? (ConlluField){"", 0} : conllu_word_field(sentence, dependent, CONLLU_DEPREL);
        gold[step].move = (int32_t)move;
        TRY(parser_action_number(oracle->vocabulary, move, label, oracle->learn, &gold[step].action));
        configuration_move(now, oracle->system, move, step);
    }
    return OK;
}

Status parser_corpus_add_gold(const Treebank *treebank, ParserVocabulary *vocabulary, TransitionSystem system,
                              bool learn, ParserCorpus *corpus) {
    Oracle oracle = {.vocabulary = vocabulary, .system = system, .learn = learn};
    TRY(ALLOCATE(corpus->gold, 2 * corpus->words));
    TRY(ALLOCATE(oracle.heads, corpus->longest + configuration_words(corpus->longest)));
    oracle.configuration = oracle.heads + corpus->longest;
    Status status = OK;
    for (int i = 0; !status && i < corpus->count; i++) {
        GoldMove *gold = corpus->gold + 2 * corpus->examples[i].first_word;
        int lifted = 0;
        status = follow_oracle(&oracle, &treebank->sentences[i], gold, &lifted);
        corpus->examples[i].gold = gold;
        corpus->lifted_arcs += lifted;
        corpus->lifted_trees += lifted > 0;
    }
    free(oracle.heads);
    return status;
}

static int compare_examples(const void *left, const void *right) {
    const ParserExample *a = left, *b = right;
    return a->length != b->length ? b->length - a->length
                                  : (a->first_word > b->first_word) - (a->first_word < b->first_word);
}

void parser_corpus_sort(ParserCorpus *corpus) {
    qsort(corpus->examples, (size_t)corpus->count, sizeof *corpus->examples, compare_examples);
}

void parser_corpus_free(ParserCorpus *corpus) {
    free(corpus->examples);
    free(corpus->features);
    free(corpus->spellings);
    free(corpus->gold);
    *corpus = (ParserCorpus){0};
}

static uint64_t hash_column(uint64_t key, const ConlluSentence *sentence, ConlluColumn column) {
    for (int word = 0; word < sentence->length; word++) {
        ConlluField field = conllu_word_field(sentence, word, column);
        key = hash_bytes(key, field.text, field.size);
    }
    return key;
}

Status treebank_hold_out(Treebank *treebank, Treebank *held) {
    size_t count = treebank->count;
    size_t one_in = count > (size_t)HELD_OUT_ONE_IN * MOST_HELD_OUT ? count / MOST_HELD_OUT : HELD_OUT_ONE_IN;
    TRY(RESERVE(held->sentences, held->capacity, count));
    treebank->count = treebank->words = 0;
    for (size_t i = 0; i < count; i++) {
        ConlluSentence sentence = treebank->sentences[i];
        bool holds = hash_column(0, &sentence, CONLLU_FORM) % one_in == 0 && held->count < count / 2;
        Treebank *to = holds ? held : treebank;
        to->sentences[to->count++] = sentence;
        to->words += (size_t)sentence.length;
    }
    return OK;
}

uint64_t treebank_hash(uint64_t key, const Treebank *treebank) {
    static const ConlluColumn columns[] = {CONLLU_FORM, CONLLU_UPOS, CONLLU_HEAD, CONLLU_DEPREL};
    for (size_t i = 0; i < treebank->count; i++)
        for (size_t column = 0; column < COUNT_OF(columns); column++)
            key = hash_column(key, &treebank->sentences[i], columns[column]);
    return key;
}
