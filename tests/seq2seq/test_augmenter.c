#include "support/testing.h"
#include "support/unigram_model.h"

#include "base/random.h"
#include "seq2seq/text/sentence_list.h"
#include "seq2seq/training/augmenter.h"

#include <stdio.h>
#include <string.h>

enum { PAIRS = 400, REVERSED_UNTIL = 7 };

typedef struct {
    LineList text[SIDE_COUNT];
    Tokenizer *tokenizer;
    SentenceList sentences[SIDE_COUNT];
    Example examples[PAIRS];
    int indices[PAIRS];
    LengthSummary lengths;
    Augmenter augmenter;
} Fixture;

// Targets are twice as long as sources.
static void write_text(LineList *lines, Side side) {
    static const char *const words[] = {"the", "there", "other", "another", "Mädchen", "über", "thereafter", "her"};
    Random random = {side};
    for (int i = 0; i < PAIRS; i++) {
        char line[256];
        int size = 0;
        for (int word = 0; word < (1 + i % 8) * (1 + (int)side); word++)
            size += snprintf(line + size, sizeof line - (size_t)size, "%s%s", word ? " " : "",
                             words[random_below(&random, COUNT_OF(words))]);
        assert_ok(line_list_add(lines, line, (size_t)size));
    }
}

static void set_up_with(Fixture *f, TokenizerOptions options, Augmentation settings) {
    *f = (Fixture){0};
    for (Side side = 0; side < SIDE_COUNT; side++)
        write_text(&f->text[side], side);
    assert_ok(tokenizer_train(options, &f->text[0], &f->text[1], &f->tokenizer));
    for (Side side = 0; side < SIDE_COUNT; side++)
        assert_ok(sentence_list_encode(&f->sentences[side], f->tokenizer, side, &f->text[side]));
    for (size_t i = 0; i < PAIRS; i++) {
        f->examples[i] = (Example){sentence_list_at(&f->sentences[0], i), sentence_list_at(&f->sentences[1], i)};
        f->indices[i] = (int)i;
    }
    lengths_add(&f->lengths, f->examples, PAIRS);
    assert_ok(augmenter_create(&f->augmenter, f->tokenizer, settings, PAIRS, f->examples, &f->lengths));
}

static void set_up(Fixture *f, TokenKind kind, Augmentation settings) {
    set_up_with(f, (TokenizerOptions){{kind, kind}, .vocab = 400}, settings);
}

static void tear_down(Fixture *f) {
    augmenter_release(&f->augmenter);
    tokenizer_free(f->tokenizer);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        sentence_list_free(&f->sentences[side]);
        line_list_free(&f->text[side]);
    }
}

static const Example *batch_at(Fixture *f, int number, int first) {
    Step step = {.number = number, .key = (uint64_t)number, .examples = f->indices + first, .count = PAIRS - first};
    return augmenter_batch(&f->augmenter, f->examples, &step);
}

static void assert_spells(const Fixture *f, Sentence sentence, Side side, size_t line) {
    char *text = NULL;
    assert_ok(tokenizer_decode(f->tokenizer, side, sentence.ids, (size_t)sentence.length, &text));
    assert_string_equal(text, line_list_at(&f->text[side], line));
    assert_int_equal(sentence.ids[sentence.length - 1], TOKEN_EOS);
    free(text);
}

// Checks that every pair keeps its text and its planned bounds, and counts those that were reversed.
static int check_batch(const Fixture *f, const Example *batch) {
    int reversals = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        bool reversed = batch[i].source.ids[0] == TOKEN_BOS;
        assert_spells(f, batch[i].source, reversed ? SIDE_TARGET : SIDE_SOURCE, i);
        assert_spells(f, batch[i].target, reversed ? SIDE_SOURCE : SIDE_TARGET, i);
        assert_true(batch[i].source.length <= f->lengths.longest_source);
        assert_true(batch[i].target.length <= f->lengths.longest_target);
        reversals += reversed;
    }
    return reversals;
}

static double growth(const Fixture *f, const Example *batch) {
    LengthSummary before = {0}, after = {0};
    lengths_add(&before, f->examples, PAIRS);
    lengths_add(&after, batch, PAIRS);
    return (double)(after.target_tokens - before.target_tokens) / (double)(before.target_tokens - PAIRS);
}

static void splitting_keeps_the_text_and_follows_its_rate(void **state) {
    (void)state;
    static const float rates[] = {0, 0.1F, 0.5F};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        Fixture f;
        set_up(&f, TOKENS_SUBWORD, (Augmentation){.split_rate = rates[i]});
        const Example *batch = batch_at(&f, 0, 0);
        assert_int_equal(check_batch(&f, batch), 0);
        assert_true(growth(&f, batch) >= 0.8 * rates[i] && growth(&f, batch) <= 1.7 * rates[i]);
        tear_down(&f);
    }
}

static void a_users_unigrams_are_split_too(void **state) {
    static const char *const pieces[] = {"<unk>", "▁the",        "▁there", "▁other", "▁another", "▁Mädchen",
                                         "▁über", "▁thereafter", "▁her",   "re",     "after"};
    Fixture f;
    TokenizerOptions options = {{TOKENS_SUBWORD, TOKENS_SUBWORD},
                                .vocab = 400,
                                .spm_path = write_unigram_model(*state, pieces, COUNT_OF(pieces))};
    set_up_with(&f, options, (Augmentation){.split_rate = 0.5F});
    const Example *batch = batch_at(&f, 0, 0);
    assert_int_equal(check_batch(&f, batch), 0);
    assert_true(growth(&f, batch) > 0);
    tear_down(&f);
}

static void words_and_characters_are_not_split(void **state) {
    (void)state;
    for (TokenKind kind = TOKENS_CHAR; kind <= TOKENS_WORD; kind++) {
        Fixture f;
        set_up(&f, kind, (Augmentation){.split_rate = 0.5F});
        assert_true(growth(&f, batch_at(&f, 0, 0)) == 0);
        tear_down(&f);
    }
}

static void half_of_the_pairs_are_reversed_until_the_given_step(void **state) {
    (void)state;
    Fixture f;
    set_up(&f, TOKENS_SUBWORD, (Augmentation){0.5F, .reversed_until = REVERSED_UNTIL});
    assert_in_range(check_batch(&f, batch_at(&f, REVERSED_UNTIL - 1, 0)), 2 * PAIRS / 5, 3 * PAIRS / 5);
    assert_int_equal(check_batch(&f, batch_at(&f, REVERSED_UNTIL, 0)), 0);
    tear_down(&f);
}

static uint64_t hash_of(const Example *batch, int count) {
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        hash = hash_bytes(hash, batch[i].source.ids, (size_t)batch[i].source.length * sizeof(int32_t));
        hash = hash_bytes(hash, batch[i].target.ids, (size_t)batch[i].target.length * sizeof(int32_t));
    }
    return hash;
}

static void forms_change_with_the_step_but_not_with_the_share(void **state) {
    (void)state;
    enum { FIRST = 123 };
    Fixture f;
    set_up(&f, TOKENS_SUBWORD, (Augmentation){0.2F, REVERSED_UNTIL, .synthetic = 0.5F, .hide_rate = 0.1F});
    uint64_t in_whole = hash_of(batch_at(&f, 1, 0) + FIRST, PAIRS - FIRST);
    assert_true(hash_of(batch_at(&f, 1, FIRST), PAIRS - FIRST) == in_whole);
    assert_true(hash_of(batch_at(&f, 2, FIRST), PAIRS - FIRST) != in_whole);
    tear_down(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_keeps_the_text_and_follows_its_rate),
        cmocka_unit_test_setup_teardown(a_users_unigrams_are_split_too, scratch_setup, scratch_teardown),
        cmocka_unit_test(words_and_characters_are_not_split),
        cmocka_unit_test(half_of_the_pairs_are_reversed_until_the_given_step),
        cmocka_unit_test(forms_change_with_the_step_but_not_with_the_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
