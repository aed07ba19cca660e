// Which corpora are taken for word lists.
#include "support/testing.h"

#include "io/text/lines.h"
#include "seq2seq/training/corpus_shape.h"

#include <stdlib.h>
#include <string.h>

typedef const char *const Pairs[][2];

static void assert_lists(Pairs pairs, size_t count, bool wanted) {
    for (size_t i = 0; i < count; i++) {
        LineList sides[2] = {0};
        for (int side = 0; side < 2; side++)
            assert_ok(line_list_add(&sides[side], pairs[i][side], strlen(pairs[i][side])));
        if (is_word_list(line_shape(&sides[0]), line_shape(&sides[1])) != wanted)
            fail_msg("'%s' and '%s' are taken for %s", pairs[i][0], pairs[i][1], wanted ? "text" : "entries");
        line_list_free(&sides[0]);
        line_list_free(&sides[1]);
    }
}

static void entries_are_recognised_in_any_script(void **state) {
    (void)state;
    static Pairs pairs = {
        {"READING", "R IY1 D IH0 NG"},
        {"R IY1 D IH0 NG", "reading"},
        {"r e a d", "R IY1 D"},
        {"sing\tV\tPST", "have sung"},
        {"học sinh", "h a w k ˧˨ʔ s ï ŋ ˧˧"},
        {"học sinh", "hawk˧˨ʔ sïŋ˧˧"},
        {"កេនយ៉ា", "keːnjaː"},
        {"张秀英敏", "zhang xiu ying min"},
        {"李秀丽", "Li Xiuli"},
        {"Li Xiuli", "李秀丽"},
        {"خالد عبد الله", "Khalid Abd Allah"},
        {"Анна Петрова", "Anna Petrova"},
        {"Кузнецов Александр Владимирович", "Kuznetsov Aleksandr Vladimirovich"},
        {"ИВАНОВ ИВАН", "IVANOV IVAN"},
        {"Иванов И. И.", "Ivanov I. I."},
        {"فاطمة الزهراء", "Fatima al-Zahra"},
        {"გიორგი ბერიძე", "Giorgi Beridze"},
        {"アレクサンダー・ハミルトン", "Alexander Hamilton"},
        {"give up\tV\tPST", "gave up"},
        {"parler\tV\tCOND", "nous aurions été parlé"},
        {"communication", "コミュニケーション"},
    };
    assert_lists(pairs, sizeof pairs / sizeof *pairs, true);
}

static void short_sentences_are_not(void **state) {
    (void)state;
    static Pairs pairs = {
        {"Go.", "Geh."},
        {"Ask them.", "Frag sie."},
        {"我很忙。", "I am busy."},
        {"Hello.", "你 好 。"},
        {"快跑！", "走れ！"},
        {"we are late", "wir sind spät dran"},
        {"save file\tde", "Datei speichern"},
        {"I AM.", "ICH BIN ES."},
        {"Save File", "Datei speichern"},
        {"मैं ठीक हूँ भाई", "আমি ভালো আছি ভাই"},
    };
    assert_lists(pairs, sizeof pairs / sizeof *pairs, false);
}

static void a_stem_may_be_one_syllable(void **state) {
    (void)state;
    static Pairs pairs = {{"먹다", "먹었어요"}, {"見る", "見ます"}, {"山", "やま"}};
    for (size_t i = 0; i < 3; i++) {
        LineList sides[2] = {0};
        for (int side = 0; side < 2; side++)
            assert_ok(line_list_add(&sides[side], pairs[i][side], strlen(pairs[i][side])));
        assert_int_equal(targets_repeat_sources(&sides[0], &sides[1], true), i < 2);
        line_list_free(&sides[0]);
        line_list_free(&sides[1]);
    }
}

static LineShape shape_in(Normalization form, const char *text) {
    char *line = NULL;
    LineList lines = {0};
    assert_ok(line_clean(text, form, &line));
    assert_ok(line_list_add(&lines, line, strlen(line)));
    LineShape shape = line_shape(&lines);
    line_list_free(&lines);
    free(line);
    return shape;
}

static void hangul_has_one_shape_composed_or_not(void **state) {
    (void)state;
    static const char *const texts[] = {"가", "힣", "대 한 민 국", "먹었어요.", "LG전자"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        LineShape composed = shape_in(NORMALIZE_NFC, texts[i]), decomposed = shape_in(NORMALIZE_NFD, texts[i]);
        assert_memory_equal(&composed, &decomposed, sizeof composed);
        assert_true(composed.hangul == 1);
    }
    assert_true(shape_in(NORMALIZE_NFC, "韓国 かな ㅎ ㅏ ㄴ").hangul == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_are_recognised_in_any_script),
        cmocka_unit_test(short_sentences_are_not),
        cmocka_unit_test(a_stem_may_be_one_syllable),
        cmocka_unit_test(hangul_has_one_shape_composed_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
