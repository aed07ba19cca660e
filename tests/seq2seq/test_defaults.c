// Which network a corpus gets, with and without flags.
#include "support/testing.h"

#include "base/memory.h"
#include "seq2seq/training/recipe.h"

#include <string.h>

static const char *const SENTENCE[] = {
    "The old man who lives by the river walks to the market with his two dogs every morning, whatever the weather.",
    "Der alte Mann, der am Fluss wohnt, geht bei jedem Wetter morgens mit seinen zwei Hunden zum Markt."};
static const char *const MISSPELLED[] = {"The old man wlaks to the market evry morning.",
                                         "The old man walks to the market every morning."};
static const char *const WORD[] = {"reading", "R IY1 D IH0 NG"};
static const char *const FORM[] = {"wander\tV\tPST", "wandered"};
enum { FEW_PAIRS = 2000, MANY_PAIRS = 20000, GREAT_MANY_PAIRS = 250000 };

typedef struct {
    Recipe recipe;
    NetworkOptions network;
    bool advises_blocks;
} Chosen;

static bool hear(void *context, const Progress *progress) {
    *(bool *)context |= strstr(progress->note, "--architecture blocks") != NULL;
    return true;
}

static Chosen choose(Recipe flags, const char *const pair[2], int rows) {
    ParallelText text = {0};
    for (int i = 0; i < rows; i++) {
        assert_ok(line_list_add(&text.source, pair[0], strlen(pair[0])));
        assert_ok(line_list_add(&text.target, pair[1], strlen(pair[1])));
    }
    Chosen chosen = {.recipe = flags};
    (void)recipe_recognise_words(&chosen.recipe, &text);
    recipe_choose_defaults(&chosen.recipe, &text, false,
                           &(Observer){.report = hear, .context = &chosen.advises_blocks});
    assert_ok(recipe_check(&chosen.recipe));
    chosen.network = chosen.recipe.model.network;
    parallel_text_free(&text);
    return chosen;
}

static void the_family_follows_the_corpus(void **state) {
    (void)state;
    static const struct {
        const char *const *pair;
        int rows;
        const char *family;
    } CASES[] = {{SENTENCE, FEW_PAIRS, "stack"},
                 {SENTENCE, MANY_PAIRS, "blocks"},
                 {MISSPELLED, MANY_PAIRS, "stack"},
                 {WORD, 100, "stack"},
                 {WORD, 800, "blocks"},
                 {WORD, 100000, "blocks"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Chosen chosen = choose(recipe_unset(), CASES[i].pair, CASES[i].rows);
        assert_string_equal(chosen.network.architecture, CASES[i].family);
        assert_false(chosen.advises_blocks);
    }
}

static void a_flag_of_the_first_release_keeps_its_network_and_recipe(void **state) {
    (void)state;
    Recipe flags = recipe_unset();
    flags.model.network.layers = 3;
    Chosen chosen = choose(flags, SENTENCE, MANY_PAIRS);
    assert_string_equal(chosen.network.architecture, "stack");
    assert_int_equal(chosen.network.width, 512);
    assert_true(chosen.recipe.schedule.rate == 4e-3);
    assert_true(chosen.advises_blocks);
    assert_false(choose(flags, SENTENCE, FEW_PAIRS).advises_blocks);

    flags.model.network.architecture = "stack";
    assert_false(choose(flags, SENTENCE, MANY_PAIRS).advises_blocks);
}

static void blocks_that_are_asked_for_take_their_own_recipe(void **state) {
    (void)state;
    Recipe flags = recipe_unset();
    flags.model.network.architecture = "blocks";
    Chosen chosen = choose(flags, SENTENCE, FEW_PAIRS);
    assert_true(chosen.recipe.schedule.rate == 2e-3);
    assert_int_equal(chosen.network.feed_forward, 2 * chosen.network.width);

    flags.model.network.width = 64;
    assert_int_equal(choose(flags, SENTENCE, FEW_PAIRS).network.feed_forward, 0);
}

static void a_large_corpus_is_batched_by_tokens_unless_told(void **state) {
    (void)state;
    Recipe flags = recipe_unset();
    Recipe by_tokens = choose(flags, SENTENCE, GREAT_MANY_PAIRS).recipe;
    assert_int_equal(by_tokens.batch_tokens, 16000);
    assert_int_equal(by_tokens.schedule.batch, UNSET);

    flags.schedule.batch = 100;
    Recipe by_sentences = choose(flags, SENTENCE, GREAT_MANY_PAIRS).recipe;
    assert_int_equal(by_sentences.batch_tokens, 0);
    assert_int_equal(by_sentences.schedule.batch, 100);
    assert_in_range(by_sentences.schedule.epochs, by_tokens.schedule.epochs / 3, by_tokens.schedule.epochs / 2);

    flags = recipe_unset();
    flags.batch_tokens = 0;
    assert_in_range(choose(flags, SENTENCE, GREAT_MANY_PAIRS).recipe.schedule.batch, 400, 700);
}

static double both_ways(const char *const pair[2], int rows) {
    Recipe recipe = choose(recipe_unset(), pair, rows).recipe;
    recipe_choose_augmentation(&recipe, (size_t)rows, true);
    return recipe.both_ways;
}

static void only_a_short_list_of_forms_is_learned_both_ways(void **state) {
    (void)state;
    assert_true(both_ways(FORM, 100) == 1);
    assert_true(both_ways(FORM, 1000) == 0);
    assert_true(both_ways(WORD, 1000) == 0.7);
}

static bool has_ngrams(Recipe flags, const char *const pair[2], int rows) {
    Recipe recipe = choose(flags, pair, rows).recipe;
    return recipe_has_ngrams(&recipe);
}

static void only_a_long_list_that_goes_letter_by_letter_gets_ngrams(void **state) {
    (void)state;
    static const char *const SOUNDS[] = {"stand", "S T AE N D"};
    Recipe none = recipe_unset(), stack = none, by_loss = none;
    stack.model.network.width = 256;
    by_loss.valid_metric = "loss";
    assert_true(has_ngrams(none, SOUNDS, 10000));
    assert_false(has_ngrams(none, SOUNDS, 9999) || has_ngrams(stack, SOUNDS, 10000) ||
                 has_ngrams(by_loss, SOUNDS, 10000));
    assert_false(has_ngrams(none, FORM, 10000) || has_ngrams(none, SENTENCE, MANY_PAIRS));
}

static void the_smaller_model_keeps_the_network_and_the_copy_head(void **state) {
    (void)state;
    char flags[SUGGESTION_BYTES];
    Recipe blocks = choose(recipe_unset(), SENTENCE, GREAT_MANY_PAIRS).recipe;
    assert_string_equal(recipe_suggest_smaller(&blocks, flags),
                        "--architecture blocks --layers 1 --width 256 --batch-tokens 1500 --consistency 0");
    Recipe corrector = choose(recipe_unset(), MISSPELLED, MANY_PAIRS).recipe;
    assert_string_equal(recipe_suggest_smaller(&corrector, flags),
                        "--copy-head yes --layers 1 --width 256 --batch 64 --consistency 0");
    Recipe small = choose(recipe_unset(), SENTENCE, FEW_PAIRS).recipe;
    assert_null(recipe_suggest_smaller(&small, flags));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_family_follows_the_corpus),
        cmocka_unit_test(a_flag_of_the_first_release_keeps_its_network_and_recipe),
        cmocka_unit_test(blocks_that_are_asked_for_take_their_own_recipe),
        cmocka_unit_test(a_large_corpus_is_batched_by_tokens_unless_told),
        cmocka_unit_test(only_a_short_list_of_forms_is_learned_both_ways),
        cmocka_unit_test(only_a_long_list_that_goes_letter_by_letter_gets_ngrams),
        cmocka_unit_test(the_smaller_model_keeps_the_network_and_the_copy_head),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
