// Kneser-Ney smoothing, and letter n-grams of words whose ids are their ASCII codes.
#include "support/testing.h"

#include "base/random.h"
#include "seq2seq/training/ngrams_learn.h"

#include <math.h>
#include <string.h>

enum { VOCABULARY = 128, ROOM = 100 };

static double chance_after(const KneserNey *model, NgramWalk walk, int32_t number) {
    return exp(kneser_ney_step(model, (NgramWalk){walk.context, 0}, number).logprob);
}

static void chances_are_those_of_the_formula(void **state) {
    (void)state;
    static const int32_t ROWS[] = {0, 1, 0, 1, 0, 2, 0};
    KneserNey model = {0};
    assert_ok(kneser_ney_learn(&model, ROWS, COUNT_OF(ROWS)));
    assert_int_equal(model.count, 10); // the empty one, 0, 1, 2, 01, 02, 10, 20, 010 and 020
    // Alone, 1 and 2 follow one number each and the end two, with discounts of 1/2 and 2: each gets 1/4 from those.
    double alone = 0.5 / 4 + 0.25, end_alone = 0.25;
    // Of two numbers, three n-grams have a count of 1 and "0 1" has 2, with discounts of 3/5 and 2.
    NgramWalk start = kneser_ney_start(&model);
    assert_close(chance_after(&model, start, 1), (0 + 2.6 * alone) / 3, 1e-6);
    assert_close(chance_after(&model, start, 2), (0.4 + 2.6 * alone) / 3, 1e-6);
    assert_close(chance_after(&model, start, 0), 2.6 * end_alone / 3, 1e-6);
    assert_true(chance_after(&model, start, 3) == 0);
    kneser_ney_free(&model);
}

static void chances_sum_to_one_after_any_numbers(void **state) {
    (void)state;
    enum { NUMBERS = 12, LENGTH = 20000 };
    static int32_t rows[LENGTH];
    Random random = {1};
    for (int i = 1; i < LENGTH - 1; i++)
        rows[i] = (int32_t)random_below(&random, NUMBERS);
    KneserNey model = {0};
    assert_ok(kneser_ney_learn(&model, rows, LENGTH));
    assert_true(model.slot_count > (size_t)4 * LENGTH); // the table grew
    NgramWalk walk = kneser_ney_start(&model);
    for (int i = 1; i < 1000; i++) {
        double sum = 0;
        for (int32_t number = 0; number < NUMBERS; number++)
            sum += chance_after(&model, walk, number);
        assert_close(sum, 1, 1e-5);
        int32_t next = i < 500 ? rows[i] : (int32_t)random_below(&random, NUMBERS);
        walk = next == ROW_BOUNDARY ? kneser_ney_start(&model) : kneser_ney_step(&model, walk, next);
    }
    kneser_ney_free(&model);
}

static Sentence spell(const char *text, int32_t *ids) {
    int length = (int)strlen(text);
    for (int i = 0; i < length; i++)
        ids[i] = (unsigned char)text[i];
    ids[length] = TOKEN_EOS;
    return (Sentence){ids, length + 1};
}

// `c` is S before `i` and else K, `h` is silent, and `x` is K S.
static LetterNgrams learn_sounds(void) {
    static const char *const PAIRS[][2] = {{"ci", "SI"},   {"ca", "KA"},    {"cib", "SIB"}, {"cab", "KAB"},
                                           {"aci", "ASI"}, {"ica", "IKA"},  {"hab", "AB"},  {"hi", "I"},
                                           {"ax", "AKS"},  {"bix", "BIKS"}, {"ba", "BA"},   {"bi", "BI"}};
    int32_t ids[COUNT_OF(PAIRS)][2][ROOM];
    Example examples[COUNT_OF(PAIRS)];
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        examples[i] = (Example){spell(PAIRS[i][0], ids[i][0]), spell(PAIRS[i][1], ids[i][1])};
    LetterNgrams ngrams = {0};
    assert_ok(letter_ngrams_learn(&ngrams, examples, COUNT_OF(PAIRS), VOCABULARY));
    return ngrams;
}

// Asserts that one of the two has none.
static float doubt_of_second(const char *word, const char *first, const char *second) {
    LetterNgrams ngrams = learn_sounds();
    int32_t ids[3][ROOM];
    Sentence source = spell(word, ids[0]);
    float doubts[] = {letter_ngrams_logprob(&ngrams, source, spell(first, ids[1])),
                      letter_ngrams_logprob(&ngrams, source, spell(second, ids[2]))};
    logprobs_to_doubts(doubts, 2);
    letter_ngrams_free(&ngrams);
    assert_true(fminf(doubts[0], doubts[1]) == 0);
    return doubts[1] - doubts[0];
}

static void a_sound_that_does_not_suit_its_neighbours_is_doubted(void **state) {
    (void)state;
    assert_in_range(doubt_of_second("bacix", "BASIKS", "BAKIKS"), 1, 9);
    assert_in_range(-doubt_of_second("hicab", "ISAB", "IKAB"), 1, 9);
}

static void what_no_units_spell_has_the_most_doubt(void **state) {
    (void)state;
    assert_true(doubt_of_second("cab", "KAB", "SEABEE") == 10);
    assert_true(doubt_of_second("cab", "KAB", "") == 10);
}

static void a_word_that_they_cannot_read_is_left_to_the_network(void **state) {
    (void)state;
    assert_true(doubt_of_second("ciz", "SIZ", "KIZ") == 0);
    char word[LONGEST_ALIGNED + 1] = {0}, sounds[LONGEST_ALIGNED + 1] = {0};
    memset(word, 'a', LONGEST_ALIGNED - 1);
    memset(sounds, 'A', LONGEST_ALIGNED - 1);
    assert_true(doubt_of_second(word, sounds, "A") == 10);
    word[LONGEST_ALIGNED - 1] = 'h';
    assert_true(doubt_of_second(word, sounds, "A") == 0);
}

static void rare_letters_of_a_long_list_are_kept_and_later_rows_join(void **state) {
    (void)state;
    enum { ROWS = 12000, LETTERS = ROWS / 2 };
    static int32_t ids[ROWS][3];
    static Example examples[ROWS];
    for (int row = 0; row < ROWS; row++) {
        memcpy(ids[row], (int32_t[]){TOKEN_EOS + 1, TOKEN_EOS + 1 + row / 2, TOKEN_EOS}, sizeof *ids);
        examples[row] = (Example){{ids[row], 3}, {ids[row] + 1, 2}};
    }
    LetterNgrams whole = {0}, joined = {0};
    assert_ok(letter_ngrams_learn(&whole, examples, ROWS, 2 * LETTERS));
    assert_int_equal(letter_ngrams_count_rows(&whole), ROWS);
    assert_ok(letter_ngrams_learn(&joined, examples, 100, 2 * LETTERS));
    assert_ok(letter_ngrams_learn(&joined, examples + 100, ROWS - 100, 2 * LETTERS));
    assert_int_equal(joined.rows.count, whole.rows.count);
    assert_memory_equal(joined.rows.ids, whole.rows.ids, whole.rows.count * sizeof *whole.rows.ids);
    letter_ngrams_free(&whole);
    letter_ngrams_free(&joined);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chances_are_those_of_the_formula),
        cmocka_unit_test(chances_sum_to_one_after_any_numbers),
        cmocka_unit_test(a_sound_that_does_not_suit_its_neighbours_is_doubted),
        cmocka_unit_test(what_no_units_spell_has_the_most_doubt),
        cmocka_unit_test(a_word_that_they_cannot_read_is_left_to_the_network),
        cmocka_unit_test(rare_letters_of_a_long_list_are_kept_and_later_rows_join),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
