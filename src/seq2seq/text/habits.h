// What a training text shows of how it is written, and so of what its model can be given.
#ifndef CLSEQ_SEQ2SEQ_TEXT_HABITS_H
#define CLSEQ_SEQ2SEQ_TEXT_HABITS_H

#include "seq2seq/text/lexicon.h"

// Model files hold these bits.
typedef enum {
    TRAIT_CAPITAL = 1,      // inside a sentence it begins with a capital
    TRAIT_UPPER = 2,        // it is written in capitals
    TRAIT_ABBREVIATION = 4, // a dot follows it inside a sentence
    TRAIT_OPENER = 8,       // with a capital, it mostly opens a sentence
    TRAIT_REWRITTEN = 16,   // a span that targets do not copy, such as a tag that names their language
    TRAIT_BEFORE_NOUN = 32, // such as an article or an adjective
    TRAIT_CONVERTS = 64,    // one of the NumberSettings, in which most numbers are not copied
    TRAIT_ROUTINE = 128,    // one in which that happens so often that the model is trusted with it
} Trait;

typedef struct {
    uint32_t hash, traits; // word_hash, and Trait bits
} WordTraits;

enum { NOUNS = 4, NOUN_BYTES = 32 };

// A frequent word that stands where rare ones do, and that has one translation.
typedef struct {
    char source[NOUN_BYTES], target[NOUN_BYTES];
} Noun;

// Bytes alone, saved as they lie.
typedef struct {
    uint8_t running_text;
    uint8_t sentences;                            // the most that the model is given at once
    uint8_t capitals;                             // it learned text in capitals
    uint8_t lower_case;                           // its sources have no capitals
    uint8_t letterless;                           // it learned to change lines without letters
    uint8_t irregular_spaces;                     // its sources have runs of spaces
    uint8_t dotless;                              // its targets capitalise i as İ
    uint8_t least_percent;                        // of a source's tokens; a translation with fewer has lost something
    char placeholders[STAND_INS][STAND_IN_BYTES]; // that it learned to carry, most frequent first
    Noun nouns[NOUNS];                            // the same
} HabitRules;

// Model files hold these bits.
typedef enum { CASE_NONE = 0, CASE_LOWER = 1, CASE_UPPER = 2, CASE_MIXED = 4 } CaseForm;

enum { WINDOW_UNIT = 4 }; // characters

// What sets a task apart from translating sentences. Bytes alone, saved as they lie.
typedef struct {
    uint8_t corrects;          // its targets are its sources, but for a few characters. Then:
    uint8_t window;            //   the most text that it is given at once, in WINDOW_UNITs
    uint8_t most_growth;       //   the characters that a sentence may gain or lose
    uint8_t most_edit_percent; //   see edit_percent
    uint8_t case_forms;        // of a model of words: a CaseForm bit for each that it learned; none if unknown
    uint8_t usual_form;        //   the most frequent of those
    uint8_t keeps_letters;     //   its targets are spelled with its sources' letters
    uint8_t tags_optional;     // some sources had tags, and some had none
} TaskRules;

// How much of a text of `length` characters changes at that cost. One edit is no large part of even the shortest.
static inline int edit_percent(int cost, int length) {
    return 100 * cost / (length + 20);
}

// Two tags of one source, by their word_hash.
typedef struct {
    uint32_t earlier, later;
} TagPair;

// All zeros is a model that kept no habits.
typedef struct {
    HabitRules rules;
    WordTraits *words; // by rising hash; only those that have a trait
    size_t word_count;
    bool has_task;
    TaskRules task;
    uint8_t *source_tokens; // [token_count]: true for each that a source held. Only a model of words may have it
    size_t token_count;
    TagPair *tag_pairs; // in rising order. Only a model of words may have them
    size_t tag_pair_count;
} Habits;

enum {
    HABIT_TENSORS = 5,
    SHORTEST_MEASURED = 8, // tokens in a source to which `least_percent` applies
};

unsigned habits_traits(const Habits *habits, const char *word, size_t size);
unsigned habits_traits_by_hash(const Habits *habits, uint32_t hash);
void habits_free(Habits *habits);

// The habits as tensors that borrow from them, and back. Returns their number: none for a model that kept none.
size_t habits_attach(const Habits *habits, StoredTensor tensors[HABIT_TENSORS]);
MUST_CHECK Status habits_from_archive(const Archive *archive, Habits *habits);

#endif
