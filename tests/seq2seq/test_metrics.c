// Expected scores are worked out from the definitions. test_sacrebleu.py compares with sacreBLEU itself.
#include "seq2seq/metrics/metrics.h"

#include "base/memory.h"
#include "seq2seq/metrics/units.h"
#include "support/testing.h"

#include <math.h>
#include <string.h>

#define LINES(...) ((const char *const[]){__VA_ARGS__})

static const double TOLERANCE = 1e-9;

static Metrics score(MetricInput input, BleuTokenize tokenize) {
    Metrics metrics;
    assert_ok(metrics_compute(input, tokenize, &metrics));
    return metrics;
}

static Metrics score_pair(const char *hypothesis, const char *reference) {
    return score((MetricInput){1, 1, &hypothesis, &reference}, BLEU_TOKENIZE_13A);
}

static void assert_splits(const char *line, BleuTokenize tokenize, const char *bytes, size_t count) {
    Units units = {0};
    assert_ok(units_split(&units, line, tokenize));
    assert_int_equal(units.count, count);
    assert_int_equal(units.starts[count], strlen(bytes));
    assert_memory_equal(units.bytes, bytes, strlen(bytes));
    units_release(&units);
}

static void splits_as_13a(void **state) {
    (void)state;
    assert_splits("Hi, (you)!", BLEU_TOKENIZE_13A, "Hi , ( you ) ! ", 6);
    assert_splits("it's well-known", BLEU_TOKENIZE_13A, "it's well-known ", 2);
    assert_splits("1,000.5 in 3-4.", BLEU_TOKENIZE_13A, "1,000.5 in 3 - 4 . ", 6);
    assert_splits("a..5", BLEU_TOKENIZE_13A, "a . .5 ", 3);
    assert_splits("&quot;a<skipped>b&amp;lt;", BLEU_TOKENIZE_13A, "\" ab < ", 3);
    assert_splits("„ja“…", BLEU_TOKENIZE_13A, "„ja“… ", 1);
    assert_splits("......", BLEU_TOKENIZE_13A, ". . . . . . ", 6);
}

static void splits_at_unicode_spaces(void **state) {
    (void)state;
    assert_splits(" a,\u00a0b\u3000 c\u200bd\t", BLEU_TOKENIZE_NONE, "a, b c\u200bd ", 3);
    assert_splits("日本\u2009語 ä", BLEU_TOKENIZE_CHAR, "日本語ä", 4);
    assert_splits("x\xff\xe2", BLEU_TOKENIZE_CHAR, "x\xff\xe2", 3);
    assert_splits(" ", BLEU_TOKENIZE_NONE, "", 0);
}

static void spans_0_to_100(void **state) {
    (void)state;
    Metrics same = score_pair("a b  c d ", "a b c d");
    assert_close(same.bleu, 100, TOLERANCE);
    assert_close(same.chrf, 100, TOLERANCE);
    assert_close(same.exact, 100, TOLERANCE);
    const Metrics zeros[] = {score_pair("A B C D", "a b c d"), score_pair("", "a b c d"), score_pair("a b c d", ""),
                             score((MetricInput){.references_each = 1}, BLEU_TOKENIZE_13A)};
    for (size_t i = 0; i < COUNT_OF(zeros); i++)
        assert_close(zeros[i].bleu + zeros[i].chrf + zeros[i].exact, 0, 0);
}

static void bleu_clips_smooths_and_penalises_brevity(void **state) {
    (void)state;
    assert_close(score_pair("a b c d x", "a b c d e").bleu, 100 * pow(4. / 5 * 3 / 4 * 2 / 3 * 1 / 2, 0.25), TOLERANCE);
    assert_close(score_pair("a a a a", "a b a c").bleu, 100 * pow(2. / 4 * 0.5 / 3 * 0.25 / 2 * 0.125, 0.25),
                 TOLERANCE);
    assert_close(score_pair("a b c d", "a b c d e f").bleu, 100 * exp(1 - 6. / 4), TOLERANCE);
    assert_close(score_pair("a b c", "a b c").bleu, 0, 0);
}

static void bleu_sums_counts_over_the_corpus(void **state) {
    (void)state;
    Metrics metrics = score((MetricInput){2, 1, LINES("a b c d", "e x"), LINES("a b c d", "e f")}, BLEU_TOKENIZE_13A);
    assert_close(metrics.bleu, 100 * pow(5. / 6 * 3 / 4, 0.25), TOLERANCE);
    assert_close(metrics.exact, 50, TOLERANCE);
}

static void bleu_follows_the_tokenisation(void **state) {
    (void)state;
    MetricInput input = {1, 1, LINES("ab, cd."), LINES("a b,c d .")};
    assert_close(score(input, BLEU_TOKENIZE_CHAR).bleu, 100, TOLERANCE);
    assert_close(score(input, BLEU_TOKENIZE_13A).bleu,
                 100 * exp(1 - 6. / 4) * pow(2. / 4 * 0.5 / 3 * 0.25 / 2 * 0.125, 0.25), TOLERANCE);
    assert_close(score(input, BLEU_TOKENIZE_NONE).bleu, 0, 0);
    assert_close(score(input, BLEU_TOKENIZE_CHAR).exact, 0, 0);
}

static void chrf_favours_recall(void **state) {
    (void)state;
    double part = (2. / 3 + 1. / 2) / 2; // orders 1 and 2; only one side has a 3-gram
    assert_close(score_pair("äb", "ä bc").chrf, 100 * 5 * part / (4 + part), TOLERANCE);
    assert_close(score_pair("ä bc", "äb").chrf, 100 * 5 * part / (4 * part + 1), TOLERANCE);
}

static void uses_several_references(void **state) {
    (void)state;
    // Lengths 5 and 3 are as close to 4: the shorter counts, so there is no penalty. "a" matches once, not twice.
    Metrics tie = score((MetricInput){1, 2, LINES("a b c a"), LINES("a b c d e", "b c a")}, BLEU_TOKENIZE_13A);
    assert_close(tie.bleu, 100 * pow(3. / 4 * 0.5, 0.25), TOLERANCE);
    Metrics ragged =
        score((MetricInput){2, 2, LINES("a b c d", "e"), LINES("x", "a b c d", "e", NULL)}, BLEU_TOKENIZE_13A);
    assert_close(ragged.bleu, 100, TOLERANCE);
    assert_close(ragged.chrf, 100, TOLERANCE);
    assert_close(ragged.exact, 100, TOLERANCE);
}

static void refuses_bad_input(void **state) {
    (void)state;
    Metrics metrics;
    assert_fails(metrics_compute((MetricInput){2, 1, LINES("a", "b"), LINES("a", NULL)}, BLEU_TOKENIZE_13A, &metrics),
                 FAULT_INPUT, "sentence 2 has no reference");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_as_13a),
        cmocka_unit_test(splits_at_unicode_spaces),
        cmocka_unit_test(spans_0_to_100),
        cmocka_unit_test(bleu_clips_smooths_and_penalises_brevity),
        cmocka_unit_test(bleu_sums_counts_over_the_corpus),
        cmocka_unit_test(bleu_follows_the_tokenisation),
        cmocka_unit_test(chrf_favours_recall),
        cmocka_unit_test(uses_several_references),
        cmocka_unit_test(refuses_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
