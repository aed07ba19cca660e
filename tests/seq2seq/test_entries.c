// The text layer of a model of words, on strings: case, lookups in a lexicon, and what training never showed.
#include "support/pretend_model.h"
#include "support/testing.h"

#include "seq2seq/text/task_learn.h"

typedef const char *const Cases[][2];

static Cases SMALL = {{"hello", "HH AH0 L OW1"},
                      {"bread", "B R EH1 D"},
                      {"o'neil", "OW0 N IY1 L"},
                      {"sofa", "S OW1 F AH0"},
                      {"about", "AH0 B AW1 T"}};
static Cases CAPITALS = {{"HELLO", "h ə l oʊ"}, {"BREAD", "b ɹ ɛ d"}, {"STRASSEN", "s t ɹ a s n"}};
static Cases FORMS = {{"sing\tV\tPST", "sang"}, {"bring\tV\tPRS", "brings"}, {"big saga\tN\tPL", "big sagas"}};

// Without `habits`, it is a model of release 0.1.
static void learn(PretendModel *model, Cases pairs, size_t count, TokenKind target_kind, bool habits) {
    *model = (PretendModel){0};
    for (size_t i = 0; i < count; i++)
        pretend_add(model, 5, pairs[i][0], pairs[i][1]);
    pretend_train(model, TOKENS_CHAR, habits);
    tokenizer_free(model->tokenizer);
    assert_ok(tokenizer_train((TokenizerOptions){{TOKENS_CHAR, target_kind}, .vocab = 1000}, &model->sources,
                              &model->targets, &model->tokenizer));
    if (habits)
        assert_ok(task_learn(&model->habits, (TaskRules){0}, true, &model->sources, &model->targets));
    model->language = language_of(model->tokenizer, &model->lexicon, &model->habits);
    model->options.tagged = strchr(pairs[0][0], '\t') != NULL;
}

static void assert_read(Cases pairs, size_t count, TokenKind target_kind, bool habits, Cases cases, size_t case_count) {
    PretendModel model;
    learn(&model, pairs, count, target_kind, habits);
    for (size_t i = 0; i < case_count; i++)
        assert_string_equal(pretend_read(&model, cases[i][0]), cases[i][1]);
    pretend_free(&model);
}

#define LIST(cases) cases, COUNT_OF(cases)

static void entries_take_the_case_of_training(void **state) {
    (void)state;
    static Cases lowered = {{"HELLO", "hello"}, {"Bread", "bread"}, {"BLD", "bld"}, {"O'Neil BOB", "o'neil | bob"}};
    static Cases raised = {{"hello", "HELLO"}, {"Bread", "BREAD"}, {"straße", "STRASSE"}};
    static Cases tagged = {{"SING\tV\tPST", "sing\tV\tPST"}};
    static Cases turkish = {{"kız", "k ɯ z"}, {"iki", "i c i"}}, dotless = {{"KIZİ", "kızi"}};
    static Cases greek = {{"σοφος", "s o f o s"}}, final = {{"ΣΟΦΟΣ", "σοφος"}};
    for (int habits = 0; habits < 2; habits++) {
        assert_read(LIST(SMALL), TOKENS_WORD, habits, LIST(lowered));
        assert_read(LIST(CAPITALS), TOKENS_WORD, habits, LIST(raised));
        assert_read(LIST(FORMS), TOKENS_CHAR, habits, LIST(tagged));
        assert_read(LIST(turkish), TOKENS_WORD, habits, LIST(dotless));
        assert_read(LIST(greek), TOKENS_WORD, habits, LIST(final));
    }
    static Cases names = {{"Anna-Lena", "Анна-Лена"}, {"Nele", "Неле"}};
    static Cases named = {{"ANNA-LENA", "Anna-Lena"}, {"nele", "Nele"}, {"A", "A"}};
    assert_read(LIST(names), TOKENS_CHAR, true, LIST(named));
}

static void each_language_has_its_rules_of_case(void **state) {
    (void)state;
    static Cases turkish = {{"KIZ", "k ɯ z"}, {"İKİ", "i c i"}}, dotted = {{"kızi", "KIZİ"}};
    static Cases printed = {{"ΣΟΦΟΣ", "s o f o s"}}, bare = {{"σοφός", "ΣΟΦΟΣ"}};
    static Cases converted = {{"ΣΟΦΌΣ", "s o f o s"}}, accented = {{"σοφός", "ΣΟΦΌΣ"}};
    static Cases names = {{"Άννα", "Anna"}, {"Ανά", "Ana"}}, titled = {{"άννα", "Άννα"}, {"ΆΝΝΑ", "Άννα"}};
    static Cases vietnamese = {{"học đi", "h a w k ɗ i"}}, syllables = {{"HỌC ĐI", "học đi"}, {"Đi Học", "đi học"}};
    static Cases marked = {{"ẹ́kọ̀", "ɛ k ɔ"}}, marks = {{"Ẹ́KỌ̀", "ẹ́kọ̀"}};
    static Cases russian = {{"ёж", "j o ʂ"}}, cyrillic = {{"ЁЖ", "ёж"}}, foreign = {{"İSO", "iso"}, {"Σofa", "Σofa"}};
    assert_read(LIST(turkish), TOKENS_WORD, true, LIST(dotted));
    assert_read(LIST(printed), TOKENS_WORD, true, LIST(bare));
    assert_read(LIST(converted), TOKENS_WORD, true, LIST(accented));
    assert_read(LIST(names), TOKENS_CHAR, true, LIST(titled));
    assert_read(LIST(vietnamese), TOKENS_WORD, true, LIST(syllables));
    assert_read(LIST(marked), TOKENS_WORD, true, LIST(marks));
    assert_read(LIST(russian), TOKENS_WORD, true, LIST(cyrillic));
    assert_read(LIST(SMALL), TOKENS_WORD, true, LIST(foreign));
    static Cases english = {
        {"abcdefghijklm", "A"}, {"nopqrstuvwxyz", "A"}, {"mlkjihgfedcba", "A"}, {"zyxwvutsrqpon", "A"}, {"bakır", "A"}};
    static Cases plain = {{"HILL", "hill"}};
    assert_read(LIST(english), TOKENS_WORD, true, LIST(plain));
}

static void tags_take_the_case_of_training(void **state) {
    (void)state;
    static Cases raised = {{"sing\tv\tPst", "sing\tV\tPST"}, {"sing\tv\tFut", "sing\tV\tFut"}};
    static Cases both = {{"sing\tV\tpast", "sang"}, {"sing\tv", "sings"}};
    static Cases lowered = {{"sing\tv\tPAST", "sing\tv\tpast"}};
    assert_read(LIST(FORMS), TOKENS_CHAR, true, LIST(raised));
    assert_read(LIST(both), TOKENS_CHAR, true, LIST(lowered));
}

static void typeset_signs_are_read_as_plain_ones(void **state) {
    (void)state;
    static Cases typeset = {
        {"o’neil", "o'neil"}, {"so\u00adfa\u200b", "sofa"}, {"hello\u00a0sofa", "hello | sofa"}, {"so‐fa", "so‐fa"}};
    static Cases forms = {{"o'big saga\tN", "o'big sagas"}};
    static Cases copied = {{"big\u00a0saga\tN", "big saga\tN"}, {"o’big\tN", "o’big\tN"}};
    assert_read(LIST(SMALL), TOKENS_WORD, true, LIST(typeset));
    assert_read(LIST(forms), TOKENS_CHAR, true, LIST(copied));
}

static void a_case_that_has_a_meaning_stays(void **state) {
    (void)state;
    static Cases german = {{"Weg", "v eː k"}, {"weg", "v ɛ k"}, {"gehen", "g eː n"}};
    static Cases nouns = {{"Weg", "Weg"}, {"weg", "weg"}, {"WEG", "weg"}, {"Gehen", "gehen"}};
    assert_read(LIST(german), TOKENS_WORD, true, LIST(nouns));
    static Cases scheme = {{"kRSNa", "कृष्ण"}, {"rAma", "राम"}}, spelled = {{"RNA", "RNA"}, {"mara", "mara"}};
    assert_read(LIST(scheme), TOKENS_CHAR, true, LIST(spelled));
}

static void an_inflected_name_keeps_its_capital(void **state) {
    (void)state;
    PretendModel model;
    learn(&model, LIST(FORMS), TOKENS_CHAR, true);
    assert_string_equal(pretend_translate(&model, "Saga\tN\tPL", "sagas@0")->text, "Sagas");
    assert_string_equal(pretend_translate(&model, "sing Saga\tN\tPL", "sings sagas@0")->text, "sings Sagas");
    assert_string_equal(pretend_translate(&model, "BigSaga\tN\tPL", "bigsagas@0")->text, "BigSagas");
    assert_string_equal(pretend_translate(&model, "İsa\tN\tPL", "isas@0")->text, "İsas");
    assert_string_equal(pretend_translate(&model, "SAGA\tN\tPL", "sagas@0")->text, "sagas");
    pretend_free(&model);
    learn(&model, LIST(CAPITALS), TOKENS_WORD, true);
    assert_string_equal(pretend_translate(&model, "Bread", "b@0 d@0")->text, "b d");
    pretend_free(&model);
}

static void assert_warned(PretendModel *model, const char *line, unsigned kinds, const char *quoted) {
    const Warnings *warnings = &pretend_translate(model, line, "s@0")->warnings;
    assert_int_equal(warnings->kinds, kinds);
    assert_int_equal(warnings->count, quoted != NULL);
    if (quoted)
        assert_non_null(strstr(warnings->messages[0], quoted));
}

static void what_training_never_showed_is_named(void **state) {
    (void)state;
    for (int habits = 0; habits < 2; habits++) {
        PretendModel model;
        learn(&model, LIST(FORMS), TOKENS_CHAR, habits);
        assert_warned(&model, "sing\tV\tPST", 0, NULL);
        assert_warned(&model, "SING\tV\tPST", 0, NULL);
        assert_warned(&model, "", 0, NULL);
        assert_warned(&model, "sïngïng\tV\tPST", WARNING_UNSEEN, "character 'ï' (U+00EF)");
        assert_warned(&model, "siΩng\tV\tPST", WARNING_UNSEEN, "character 'Ω' (U+03A9)");
        assert_warned(&model, "sin\u0308g\tV\tPST", WARNING_UNSEEN, "(U+0308)");
        assert_warned(&model, "sing\tV\tFUT", WARNING_UNSEEN, "tag 'FUT'");
        assert_warned(&model, "sing", WARNING_UNTAGGED, "after a tab");
        pretend_free(&model);
    }
    static Cases some_tags = {{"sing\tPST", "sang"}, {"ring", "rings"}};
    PretendModel model;
    learn(&model, LIST(some_tags), TOKENS_CHAR, true);
    assert_warned(&model, "sing", 0, NULL);
    pretend_free(&model);
}

static void tags_in_another_order_are_named(void **state) {
    (void)state;
    PretendModel model;
    learn(&model, LIST(FORMS), TOKENS_CHAR, true);
    assert_warned(&model, "sing\tpst\tv", WARNING_UNSEEN, "tag 'pst' only after 'v'");
    assert_warned(&model, "sing\tPL\tV\tN", WARNING_UNSEEN, "tag 'PL' only after 'N'");
    assert_warned(&model, "sing\tPL\tV", 0, NULL);
    LineList more = {0};
    assert_ok(line_list_add(&more, "sing\tV\tPL", strlen("sing\tV\tPL")));
    assert_ok(task_learn(&model.habits, model.habits.task, true, &more, &more));
    assert_warned(&model, "sing\tPL\tV", WARNING_UNSEEN, "tag 'PL' only after 'V'");
    assert_warned(&model, "sing\tPST\tV", WARNING_UNSEEN, "tag 'PST' only after 'V'");
    line_list_free(&more);
    pretend_free(&model);
    static Cases from_and_to = {{"sang\tPST\tPRS", "sings"}, {"sings\tPRS\tPST", "sang"}, {"sing\tINF\tPST", "sang"}};
    learn(&model, LIST(from_and_to), TOKENS_CHAR, true);
    assert_warned(&model, "sang\tPST\tINF", 0, NULL);
    pretend_free(&model);
}

static void assert_looked_up(Cases pairs, size_t count, Cases entries, size_t entry_count, Cases cases,
                             size_t case_count) {
    PretendModel model;
    learn(&model, pairs, count, TOKENS_WORD, true);
    Glossary *glossary = NULL;
    assert_ok(glossary_create(&glossary));
    for (size_t i = 0; i < entry_count; i++)
        assert_ok(glossary_add(glossary, entries[i][0], entries[i][1]));
    model.options.cutting.glossary = glossary;
    for (size_t i = 0; i < case_count; i++)
        assert_string_equal(pretend_translate(&model, cases[i][0], "S@0")->text, cases[i][1]);
    glossary_free(glossary);
    pretend_free(&model);
}

static void a_lexicon_gives_whole_words_in_any_case(void **state) {
    (void)state;
    static Cases entries = {{"BREAD", "1"}, {"S", "2"}, {"NEW", "3"}, {"New York", "4"}, {"sofa", "5"}};
    static Cases cases = {{"bread", "1"},      {"SOFA", "5"},      {"sofa's", "S"},
                          {"bread-sofa", "S"}, {"hello s", "S 2"}, {"new  york hello about new", "4 S S 3"}};
    assert_looked_up(LIST(SMALL), LIST(entries), LIST(cases));
    static Cases both = {{"Weg", "S"}, {"weg", "S"}}, nouns = {{"Weg", "1"}};
    static Cases told_apart = {{"Weg", "1"}, {"weg", "S"}, {"WEG", "1"}};
    assert_looked_up(LIST(both), LIST(nouns), LIST(told_apart));
}

static void a_lexicon_tells_apart_what_only_capitals_confuse(void **state) {
    (void)state;
    static Cases entries = {{"kir", "1"},  {"kır", "2"},   {"sıra", "3"},   {"İZ", "4"},
                            {"maße", "5"}, {"masse", "6"}, {"straße", "7"}, {"πότε", "8"},
                            {"ποτέ", "9"}, {"οδός", "10"}, {"hill", "11"}};
    static Cases cases = {{"kır", "2"},  {"Kır", "2"},   {"KIR", "2"},
                          {"KİR", "1"},  {"Kir", "1"},   {"sira", "S"},
                          {"SİRA", "S"}, {"SIRA", "3"},  {"iz", "4"},
                          {"ız", "S"},   {"Masse", "6"}, {"MASSE", "6"},
                          {"Maße", "5"}, {"MAẞE", "5"},  {"STRASSE", "7"},
                          {"Ποτέ", "9"}, {"ΟΔΟΣ", "10"}, {"ΟΔΌΣ", "10"},
                          {"όδος", "S"}, {"HILL", "11"}, {"kır sira kir", "2 S 1"}};
    assert_looked_up(LIST(SMALL), LIST(entries), LIST(cases));
}

static void punctuation_does_not_hide_a_word_from_a_lexicon(void **state) {
    (void)state;
    static Cases entries = {{"bread", "1"}, {"st.", "2"}, {"st", "3"}, {"em", "4"}, {"new york", "5"}};
    static Cases cases = {{"Bread, (bread) “bread”!", "1 1 1"},
                          {"st. st,", "2 3"},
                          {"'em", "S"},
                          {"new york?", "5"},
                          {"bread\u00a0bread", "1 1"}};
    assert_looked_up(LIST(SMALL), LIST(entries), LIST(cases));
}

static void invisible_marks_do_not_hide_a_word_from_a_lexicon(void **state) {
    (void)state;
    static Cases entries = {{"bread", "1"}, {"\u200fשלום\u200f", "2"}, {"می\u200cرود", "3"}, {"\u200e", "4"}};
    static Cases cases = {{"br\u00adead", "1"}, {"\u200eBread\u200b hello", "1 S"},
                          {"שלום", "2"},        {"می\u200cرود", "3"},
                          {"میرود", "S"},       {"", ""},
                          {"\u200b", "\u200b"}};
    assert_looked_up(LIST(SMALL), LIST(entries), LIST(cases));
}

static void a_lexicon_takes_tags_in_any_case(void **state) {
    (void)state;
    static Cases german = {{"Weg\tN\tPL", "S"}, {"gehen\tV\tPST", "S"}}, entries = {{"Mann\tN\tPL", "1"}};
    static Cases cases = {{"Mann\tn\tpl", "1"}, {"mann\tn\tpl", "S"}, {"Mann\tn", "S"}};
    assert_looked_up(LIST(german), LIST(entries), LIST(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_take_the_case_of_training),
        cmocka_unit_test(each_language_has_its_rules_of_case),
        cmocka_unit_test(tags_take_the_case_of_training),
        cmocka_unit_test(typeset_signs_are_read_as_plain_ones),
        cmocka_unit_test(a_case_that_has_a_meaning_stays),
        cmocka_unit_test(an_inflected_name_keeps_its_capital),
        cmocka_unit_test(what_training_never_showed_is_named),
        cmocka_unit_test(tags_in_another_order_are_named),
        cmocka_unit_test(a_lexicon_gives_whole_words_in_any_case),
        cmocka_unit_test(a_lexicon_tells_apart_what_only_capitals_confuse),
        cmocka_unit_test(punctuation_does_not_hide_a_word_from_a_lexicon),
        cmocka_unit_test(invisible_marks_do_not_hide_a_word_from_a_lexicon),
        cmocka_unit_test(a_lexicon_takes_tags_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
