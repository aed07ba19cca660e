#include "io/tokenizer/subword_training.h"

#include "base/random.h"
#include "io/text/string_table.h"
#include "io/text/unicode.h"
#include "io/tokenizer/spm.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SAMPLE_BYTES = 32 << 20, // of running text
    WORD_BYTES = 2 << 20,    // of its distinct words, the most frequent first
    LONGEST_RUN = 1024,      // text without spaces is cut into runs that SentencePiece accepts
    SPM_SPACE_CODE = 0x2581,
    SPM_UNKNOWN_CODE = 0x2585, // SentencePiece drops a sentence that holds this
};

typedef struct {
    StringTable words, letters; // with their counts; a letter left out of the alphabet has the count 0
    size_t *word_order, *letter_order;
    size_t words_kept;
    LineList counted_words;
} Training;

static Status count_words(StringTable *words, const char *text) {
    while (*text && *text != '\t') {
        size_t size = strcspn(text, " \t");
        if (size)
            TRY(string_table_count(words, text, size, 1));
        text += size + (text[size] == ' ');
    }
    return OK;
}

static Status sample_words(Training *training, const LineList *const *texts, int text_count, int min_count) {
    size_t total = 0;
    for (int i = 0; i < text_count; i++)
        total += texts[i]->text_size;
    for (int i = 0; i < text_count; i++)
        for (size_t line = 0; line < texts[i]->count; line++)
            if (hash_combine(0, line) % at_least_one(total) < SAMPLE_BYTES)
                TRY(count_words(&training->words, line_list_at(texts[i], line)));
    TRY(string_table_rank(&training->words, &training->word_order));
    const LineList *words = &training->words.strings;
    for (size_t bytes = 0; bytes < WORD_BYTES && training->words_kept < words->count; training->words_kept++) {
        size_t index = training->word_order[training->words_kept];
        if (training->words.values[index] < (uint64_t)min_count)
            break;
        bytes += line_list_size_at(words, index);
    }
    if (words->count && !training->words_kept)
        return fail(FAULT_INPUT, "no word comes as often as --subword-min-count %d", min_count);
    return OK;
}

// Keeps at most `room` letters. SentencePiece's own coverage setting cannot go low enough for a small vocabulary.
static Status choose_alphabet(Training *training, size_t room) {
    for (size_t rank = 0; rank < training->words_kept; rank++) {
        size_t index = training->word_order[rank], size = line_list_size_at(&training->words.strings, index);
        const char *word = line_list_at(&training->words.strings, index);
        for (size_t at = 0, step; at < size; at += step) {
            int32_t code;
            step = unicode_next(word + at, size - at, &code);
            if (code >= ' ' && code != SPM_SPACE_CODE && code != SPM_UNKNOWN_CODE)
                TRY(string_table_count(&training->letters, word + at, step, training->words.values[index]));
        }
    }
    TRY(string_table_rank(&training->letters, &training->letter_order));
    for (size_t rank = room; rank < training->letters.strings.count; rank++)
        training->letters.values[training->letter_order[rank]] = 0;
    return OK;
}

static Status add_run(Training *training, const char *run, size_t size, uint64_t count) {
    if (!size)
        return OK;
    char line[LONGEST_RUN + 32];
    int written = snprintf(line, sizeof line, "%.*s\t%" PRIu64, (int)size, run, count);
    return line_list_add(&training->counted_words, line, (size_t)written);
}

// Adds the parts of a word that lie between letters outside the alphabet.
static Status add_word(Training *training, size_t index) {
    const char *word = line_list_at(&training->words.strings, index);
    size_t size = line_list_size_at(&training->words.strings, index), start = 0;
    uint64_t count = training->words.values[index];
    for (size_t at = 0, step; at < size; at += step) {
        int32_t code;
        size_t letter;
        step = unicode_next(word + at, size - at, &code);
        bool known =
            string_table_find(&training->letters, word + at, step, &letter) && training->letters.values[letter];
        if (!known || at + step - start > LONGEST_RUN) {
            TRY(add_run(training, word + start, at - start, count));
            start = known ? at : at + step;
        }
    }
    return add_run(training, word + start, size - start, count);
}

static Status prepare(Training *training, const LineList *const *texts, int text_count, int size, int min_count) {
    TRY(sample_words(training, texts, text_count, min_count));
    TRY(choose_alphabet(training, (size_t)(size - SUBWORDS_FIXED) * 3 / 4)); // the rest is for merges
    for (size_t rank = 0; rank < training->words_kept; rank++)
        TRY(add_word(training, training->word_order[rank]));
    if (!training->counted_words.count) // SentencePiece would end the process
        return fail(FAULT_INPUT, "there is no text to learn subwords from");
    return OK;
}

Status subwords_train(const LineList *const *texts, int text_count, int size, int min_count, char **model,
                      size_t *model_size) {
    Training training = {0};
    Status status = prepare(&training, texts, text_count, size, min_count);
    string_table_free(&training.words);
    string_table_free(&training.letters);
    free(training.word_order);
    free(training.letter_order);
    if (!status)
        status = spm_train(&training.counted_words, size, model, model_size);
    line_list_free(&training.counted_words);
    return status;
}
