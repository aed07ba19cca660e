// The text layer on strings: what a model is shown of a line, and what becomes of what it writes.
#include "support/pretend_model.h"
#include "support/testing.h"

#include "base/random.h"

#include <stdio.h>

// The same text, with its habits and as release 0.1 saved it. Its stand-ins are Tom, Anna, 20 and 1999.
static PretendModel models[2];
static PretendModel *const model = &models[0];

static int train(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        pretend_add(&models[i], 40, "Tom sees 20 dogs.", "Tom sieht 20 Hunde.");
        pretend_add(&models[i], 30, "Anna was running in 1999, and so on.", "Anna rannte 1999, und so weiter.");
        pretend_add(&models[i], 30, "A dog runs in the street.", "Ein Hund rennt auf der Straße.");
        pretend_add(&models[i], 30, "Two men sit, and 3 cats run!", "Zwei Männer sitzen, und drei Katzen rennen!");
        pretend_add(&models[i], 30, "The NASA man's red hat is in Munich (so \"two\" say)?",
                    "Der Hut-Mann ist in München.");
        pretend_add(&models[i], 1, "Pia sees Oslo and IBM run.", "Pia sieht Oslo und IBM rennen.");
        pretend_add(&models[i], 3, "Two cats resp. dogs sit.", "Zwei Katzen bzw. Hunde sitzen.");
        pretend_train(&models[i], TOKENS_SUBWORD, i == 0);
    }
    return 0;
}

static int forget(void **state) {
    (void)state;
    pretend_free(&models[0]);
    pretend_free(&models[1]);
    return 0;
}

typedef const char *const Cases[][2];

// A case without a second string is shown as it is.
static void assert_read(PretendModel *reader, Cases cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_string_equal(pretend_read(reader, cases[i][0]), cases[i][1] ? cases[i][1] : cases[i][0]);
}

static void sentences_end_in_any_script(void **state) {
    (void)state;
    static Cases cases = {
        {"A dog runs. Two men sit.", "A dog runs. | Two men sit."},
        {"a dog runs. two men sit. 3 cats run", "a dog runs. | two men sit. | 3 cats run"},
        {"A dog! \"Two men?\" (A hat.) The dog", "A dog! | \"Two men?\" | (A hat.) | The dog"},
        {"A hat is on. Dogs run. It is 3. The dog runs.", "A hat is on. | Dogs run. | It is 3. | The dog runs."},
        {"Type ? for help? the dog runs", "Type ? for help? | the dog runs"},
        {"A dog runs.A man is red!A dog.A(men)", "A dog runs. | A man is red! | A dog.A(men)"},
        {"A dog runs። Two men sit，and run！", "A dog runs. | Two men sit,and run!"},
        {"A dog runs\tA man\tis in\tMunich", "A dog runs | A man is in Munich"},
        {"Er kam am 3. Mai. Dann ging er.", "Er kam am 3. Mai. | Dann ging er."},
        {"Mr. Smith and J. R. Red, e.g. the men, say \"Run!\" and sit ... in No. 3 at 3.5 p.m. or so."},
        {"ሰላም ነው። እንዴት ነህ፧ደህና", "ሰላም ነው። | እንዴት ነህ፧ | ደህና"},
        {"မင်္ဂလာပါ။ နေကောင်းလား။", "မင်္ဂလာပါ။ | နေကောင်းလား။"},
        {"犬だ。猫だ！「はい。」と言った。", "犬だ。 | 猫だ！ | \"はい。\"と言った。"},
        {"A dog (red. Or so?) runs. Two men (sit. The end", "A dog (red. Or so?) runs. | Two men (sit. | The end"},
        {"A dog (it is red.) Two men :( so. The hat :)", "A dog (it is red.) | Two men :( so. | The hat :)"},
        {"犬（猫とも。赤）だ。猫だ。", "犬（猫とも。赤）だ。 | 猫だ。"},
        {"वह है। यह है।", "वह है। | यह है।"},
        {"هل هو؟ نعم. قال د. محمد", "هل هو؟ | نعم. | قال د. محمد"},
        {"Τι κάνεις; Καλά.", "Τι κάνεις; | Καλά."},
        {"Բարեւ։ Լավ եմ։", "Բարեւ։ | Լավ եմ։"},
        {"សួស្តី។ សុខ។", "សួស្តី។ | សុខ។"},
        {"ძაღლი გარბის. კაცი ზის.", "ძაღლი გარბის. | კაცი ზის."},
        {"네. 좋아요.", "네. | 좋아요."},
    };
    for (int i = 0; i < 2; i++) {
        models[i].options.cutting.protects = false;
        assert_read(&models[i], cases, COUNT_OF(cases));
        models[i].options.cutting.protects = true;
    }
    assert_string_equal(pretend_read(model, "Two cats resp. Munich dogs."), "Two cats resp. Munich dogs.");
}

static void the_model_is_shown_text_like_its_own(void **state) {
    (void)state;
    static Cases cases = {
        {"A DOG RUNS IN MUNICH. THE NASA MAN'S HAT!", "A dog runs in Munich. | The NASA man's hat!"},
        {"A RED dog sees NASA.", "A red dog sees NASA."},
        {"  \tA  dog\u00a0runs\u3000\tin the\u2009 street.", "A dog runs in the street."},
        {"The man’s “red” ha\u00adt – a hat…", "The man's \"red\" hat - a hat..."},
        {"- A dog runs.", "A dog runs."},
        {"the dogs see -40 and $1250.", "the dogs see 20 and 1999."},
        {"%s, <b>dogs</b> run 🙂.", "Tom, dogs run."},
        {"%s, {0} dogs see %s:%s", "Tom, Anna dogs see Tom"},
        {"A dog<br/>runs.</p><p>The <b>d</b>og&#39;s hat", "A dog runs. | The dog's hat"},
        {"the 21st dog sees 12, 48, 96, 7 and 3 cats", "the 20st dog sees 1999 and 3 cats"},
        {"dogs run in a.example/b?c. Two men sit.", "dogs run in Tom. | Two men sit."},
    };
    for (int i = 0; i < 2; i++)
        assert_read(&models[i], cases, COUNT_OF(cases));
}

// clang-format off
static const char *const SPANS[] = {
    "%s", "%1$-8.2f", "%(name)s", "%lu", "%<PRIu64>", "%%", "%1", "%@", "%PATH%", "%{a}", "{}", "{0:>5}",
    "{{a b}}", "${a}", "$HOME", "$(CC)", "#{a}", "<%= a %>", "<ph12/>", "-40", "−3,5", "+1", "$250", "-€3",
    "75%", "75 %", ".75", "10mg", "5km/h", "5 µm", "90 km/h", "81 ㎡", "3m²", "20 °C", "10:30", "1\u202f000",
    "#7", "٣٤", "https://a.example/x_(y)?q=%20", "bo@a.example", "WWW.A.EXAMPLE", "/etc/a.conf", "C:\\a\\b.txt",
    "v1.2.3", "US$5", "R$ 10", "10^3", "2*3", "3 a²", "--dry-run", "max_size", "@bo", "`a b`", "<b>", "</B>", "<a href=\"a>b\" c>", "<br />", "<!-- a > b -->",
    "[/b]", "{\\an8}", "{% if a %}", "&amp;", "&#x27;", "\\n", "\x1b[1m", "🙂", "👩🏽‍🔬", "🇩🇪",
    "1️⃣", "❤️", "→",
};
// clang-format on

static void spans_are_found_whole(void **state) {
    (void)state;
    static const char *const prose[] = {"e.g.", "(so)", "well-known", "dogs...run", "\"so\"", "a, b"};
    for (size_t i = 0; i < COUNT_OF(SPANS) + COUNT_OF(prose); i++) {
        bool is_span = i < COUNT_OF(SPANS);
        const char *text = is_span ? SPANS[i] : prose[i - COUNT_OF(SPANS)];
        char line[96];
        (void)snprintf(line, sizeof line, "dogs (see %s) or %s.", text, text);
        Spans found = {0};
        assert_ok(spans_find(&model->language, line, &found));
        if (found.count != (is_span ? 2 : 0))
            fail_msg("%zu spans in '%s'", found.count, line);
        for (size_t k = 0; k < found.count; k++)
            if (range_size(found.items[k].range) != strlen(text) ||
                strncmp(line + found.items[k].range.start, text, strlen(text)) != 0)
                fail_msg("'%.*s' of '%s'", (int)range_size(found.items[k].range), line + found.items[k].range.start,
                         line);
        free(found.items);
    }
}

typedef struct {
    const char *line, *script, *expected;
    unsigned warnings;
} Scripted;

static void assert_translated(PretendModel *translator, const Scripted *cases, size_t count) {
    for (const Scripted *test = cases; test < cases + count; test++) {
        const Translation *found = pretend_translate(translator, test->line, test->script);
        assert_string_equal(found->text, test->expected);
        if (found->warnings.kinds != test->warnings || !found->warnings.count != !test->warnings)
            fail_msg("'%s' has warnings of kinds %u", test->line, found->warnings.kinds);
    }
}

static void what_is_no_sentence_stays_as_it_is(void **state) {
    (void)state;
    static const Scripted cases[] = {
        {"---", "Hund@0", "---", 0},
        {"  42 \t 7...", "Hund@0", "  42 \t 7...", 0},
        {"🙂", "Hund@0", "🙂", 0},
        {"<b>%s</b>: 10mg", "Hund@0", "<b>%s</b>: 10mg", 0},
        {"", "Hund@0", "", 0},
        {"\t  A dog.   A dog. 42", "Hund@1 ~.@2", "\t  Hund. Hund. 42", 0},
        {"## 🙂 <i>A dog.</i> <br> 2) A dog", "Hund@1", "## 🙂 <i>Hund</i> <br> 2) Hund", 0},
        {"A dog. A dog.", "犬@1 ~。@2", "犬。犬。", 0},
        {"THE DOG SEES 10mg.", "Straße@1 sieht@2 20@3 ~.@4", "STRASSE SIEHT 10mg.", 0},
        {"A RED dog", "ein@0 roter@1 Hund@2", "ein ROTER Hund", 0},
        {"A DOG", "kırmızı@0 it@1", "KIRMIZI İT", 0},
    };
    assert_translated(model, cases, COUNT_OF(cases));
}

static void each_slot_comes_once(void **state) {
    (void)state;
    static const Scripted cases[] = {
        {"{a} sees -47 dogs.", "20@2 Hunde@3 sieht@1 Tom@0 ~.@4", "-47 Hunde sieht {a}.", 0},
        {"Zo Qui sees dogs", "Toms@0 Hunde@2", "Zo Quis Hunde", 0},
        {"{a} sees dogs", "Toms@0 Hunde@2", "{a} Hunde", 0},
        {"{a} sees dogs", "Tom@0 ~-@0 ~Mann@0 sieht@1", "{a} sieht", 0},
        {"{a} and dogs", "Tom@0 ~-@0 und@1 Hunde@2", "{a} und Hunde", 0},
        {"men see 47 dogs", "Männer@0 zwanzig@2 Hunde@3 120@1", "Männer 47 Hunde 120", 0},
        {"men see 47 dogs", "Männer@0 20@2 ~,@2 20@2 ~,@2 21@2 Hunde@3", "Männer 47 Hunde", 0},
        {"men see 47 dogs", "Männer@0 Hunde@3 | Männer@0 20@2 Katzen@3", "Männer 47 Katzen", 0},
        {"men see 47 dogs", "Männer@0 sehen@1 Hunde@3", "Männer sehen 47 Hunde", WARNING_LOST},
        {"men see {a}.", "Männer@0 sehen@1 ~.@3", "Männer sehen {a}.", WARNING_LOST},
        {"men see 4711 dogs in 2020", "20er@2 Hunde@3 1999@5", "4711 Hunde 2020", 0},
        {"men see 3 dogs", "Männer@0 drei@2 Hunde@3", "Männer drei Hunde", 0},
        {"men see 3 dogs", "Männer@0 4@2 Hunde@3", "Männer 3 Hunde", 0},
        {"men see 3 dogs", "Männer@0 Hunde@3", "Männer 3 Hunde", WARNING_LOST},
        {"men see 20 dogs", "Männer@0 dreißig@2 Hunde@3", "Männer 20 Hunde", 0},
        {"%2$s sees %1$d dogs", "20@2 sieht@1 Tom@0", "%1$d sieht %2$s", 0},
        {"%s sees %d dogs", "20@2 sieht@1 Tom@0", "%s sieht %d", WARNING_LOST},
        {"%s sees %d dogs", "20@2 sieht@1 Tom@0 | Tom@0 hat@1 20@2", "%s hat %d", 0},
        {"the men see 東京タワー and dogs", "Männer@1 sehen@2 Tom@3 und@4 Hunde@5", "Männer sehen 東京タワー und Hunde",
         0},
        {"the men see αβ, γ in 47 dogs", "Männer@1 sehen@2 20@5 Tom@3", "Männer sehen 47 αβ, γ", 0},
        {"the men see كلب.", "Männer@1 sehen@2 ~.@4", "Männer sehen كلب.", WARNING_LOST},
        {"%s sees dogs", "%d@2 sieht@1", "%s sieht", 0},
        {"A dog sees %s", "", "A dog sees %s", WARNING_LOST},
    };
    assert_translated(&models[0], cases, COUNT_OF(cases));
    assert_translated(&models[1], cases, COUNT_OF(cases));
}

static void numbers_are_converted_where_training_did_so(void **state) {
    (void)state;
    PretendModel other = {0};
    pretend_add(&other, 40, "we see 12 dogs and 8 cats in 1875", "wir sehen 12 Hunde und 8 Katzen 1875");
    pretend_add(&other, 30, "we run at 5 PM", "wir rennen um 17 Uhr");
    pretend_add(&other, 30, "we run 1875 era 8", "wir rennen 1875");
    pretend_add(&other, 100, "we jump 12月", "wir rennen im Dezember");
    pretend_add(&other, 30, "we jump 8月", "wir rennen im August");
    pretend_add(&other, 30, "we sit era 12, era 300 or era 1875", "wir sitzen");
    pretend_add(&other, 100, "we run 300m", "wir rennen 300 Meter");
    pretend_add(&other, 10, "we see 12 miles", "wir sehen 19 Kilometer");
    pretend_train(&other, TOKENS_SUBWORD, true);
    static const Scripted cases[] = {
        {"we see 12月", "wir@0 sehen@1 Dezember@2", "wir sehen Dezember", 0},
        {"we see 12月", "wir@0 sehen@1 Dezember@1", "wir sehen Dezember", 0},
        {"we see 47月", "wir@0 sehen@1 Dezember@2", "wir sehen 47", 0}, // a number that it never saw
        {"we sit era 12", "wir@0 sitzen@1 elf@3", "wir sitzen 12", 0},  // not routinely, and of two digits
        {"we see 12 dogs", "wir@0 sehen@1 Dezember@2 Hunde@3", "wir sehen 12 Hunde", 0},
        {"we run at 8 PM", "wir@0 rennen@1 um@2 20@3 Uhr@4", "wir rennen um 20 Uhr", WARNING_LOST},
        {"we run era 8", "wir@0 rennen@1", "wir rennen", WARNING_LOST},
        {"we run era 8", "wir@0 rennen@1 8@3 8@3", "wir rennen 8", 0},
        {"we run era 8", "wir@0 rennen@1 | wir@0 rennen@1 acht@3", "wir rennen acht", 0},
        {"we run 500m", "wir@0 rennen@1 50@2 Meter@3", "wir rennen 500 Meter", 0},
        {"we see 12 miles", "wir@0 sehen@1 19@2", "wir sehen 12", 0}, // seen too seldom to be trusted
    };
    assert_translated(&other, cases, COUNT_OF(cases));
    // No stand-in goes where the model would convert it.
    static Cases shown = {
        {"we see 8 PM"}, {"we see 4711 PM", "we see 300 PM"}, {"we see 4711月", "we see 300月"}, {"we run era 47111"}};
    assert_read(&other, shown, COUNT_OF(shown));
    pretend_free(&other);
}

static void the_dash_of_a_range_is_no_sign(void **state) {
    (void)state;
    PretendModel other = {0};
    pretend_add(&other, 40, "（1305年-1358年）は（？-1358年）です。", "It is (1305 - 1358) or ? - 1358 here.");
    pretend_train(&other, TOKENS_SUBWORD, true);
    static Cases cases = {{"（1305年-1358年）です。"},
                          {"年（？-1358年）です。"},
                          {"年は-1305です。", "年は1358です。"},
                          {"1305年-47です。", "1305年1358です。"}};
    assert_read(&other, cases, COUNT_OF(cases));
    pretend_free(&other);
}

static void marks_follow_their_words(void **state) {
    (void)state;
    static const Scripted cases[] = {
        {"<b>Two men</b> see <i>dogs</i>.", "Hunde@3 sehen@2 zwei@0 Männer@1 ~.@4",
         "<i>Hunde</i> sehen <b>zwei Männer</b>.", 0},
        {"the <a>red <b>dog</b></a> runs", "rennt@3 Hund@2 rot@1", "rennt <a><b>Hund</b> rot</a>", 0},
        {"the <b>dog</b> runs", "der@1 Hund@1 rennt@2", "der <b>Hund</b> rennt", 0},
        {"the <b>dog</b> runs", "der@0 rennt@2", "der <b>rennt</b>", WARNING_LOST},
        {"**A dog runs**.", "Hund@3 rennt@3 ~.@3", "**Hund rennt**.", 0},
        {"see [the dog](a.html) run", "Hund@2 rennt@3", "[Hund](a.html) rennt", 0},
        {"the dog <x1/> runs<br>in 🙂.", "der@0 Hund@1 rennt@2 in@3 ~.@4", "der Hund <x1/> rennt<br>in 🙂.", 0},
        {"the <b>dog</b> runs", "犬@1 ~走@2", "<b>犬</b>走", 0},
        {"the <b>{a}</b> runs", "rennt@2 Hund@1 | rennt@2 Tom@1", "rennt <b>{a}</b>", 0},
        {"A <b>dog. A</b> dog.", "ein@0 Hund@1 ~.@2", "ein <b>Hund. ein</b> Hund.", 0},
    };
    assert_translated(&models[1], cases, COUNT_OF(cases));
}

static void a_document_keeps_its_markup_when_nothing_else_is_copied(void **state) {
    (void)state;
    model->options.cutting.protects = false;
    assert_string_equal(pretend_read(model, "{a} sees <b>47</b>"), "{a} sees <b>47</b>");
    model->options.cutting.markup = true;
    assert_string_equal(pretend_read(model, "{a} sees <b>47</b>"), "Tom sees 47");
    model->options.cutting.markup = false;
    model->options.cutting.protects = true;
}

static void doubtful_translations_get_a_warning(void **state) {
    (void)state;
    static const Scripted cases[] = {
        {"A dog runs", "Hund@1 und@2 Hund@1 und@2 Hund@1 und@2", "Hund und Hund und Hund und", WARNING_LOOP},
        {"dog dog dog dog", "Hund@0 Hund@1 Hund@2 Hund@3", "Hund Hund Hund Hund", 0},
        {"le chien", "ein@0 roter@1 Hund@1 rennt@1", "ein roter Hund rennt", WARNING_UNKNOWN},
        {"犬が", "Hund@1", "Hund", WARNING_UNKNOWN},
        {"A dog runs in the street, and two men sit", "Hund@1 rennt@2", "Hund rennt", WARNING_LOST},
        {"{n, plural, other {# dogs}}", "Hund@0", "{n, plural, other {# dogs}}", WARNING_LOST},
        {"{0,number,#}", "Hund@0", "{0,number,#}", 0},
        {"Zorblat", "Hund@0", "Zorblat", WARNING_UNKNOWN},
        {"Zo Qui runs", "Tom@0 rennt@1", "Zo Qui rennt", 0},
    };
    assert_translated(model, cases, COUNT_OF(cases));
    model->options.cutting.longest_source = 4;
    model->options.cutting.most_tokens = 8;
    const char *line = "A dog runs in the street, and two men sit.";
    assert_string_equal(pretend_read(model, line), "A dog runs in the street, | and two men sit.");
    assert_translated(model, &(Scripted){line, NULL, line, WARNING_SEVERED}, 1);
    model->options.cutting.longest_source = 100;
    model->options.cutting.most_tokens = 200;
}

static void ranks_are_distinct_and_samples_need_not_be(void **state) {
    (void)state;
    model->options.n_best = 3;
    const Translation *found = pretend_translate(model, "A DOG", "Hund@1 | hund@1 | Katze@1");
    assert_string_equal(found[0].text, "HUND");
    assert_string_equal(found[1].text, "KATZE");
    assert_null(found[2].text);
    model->options.sampled = true;
    assert_string_equal(pretend_translate(model, "A DOG", "Hund@1 | hund@1 | Katze@1")[1].text, "HUND");
    model->options.sampled = false;
    model->options.n_best = 1;
}

static void alignments_count_the_words_of_the_line(void **state) {
    (void)state;
    model->options.aligned = true;
    const Translation *found = pretend_translate(model, "  - Zo  Qui <b>sees</b> dogs 🙂", "Hunde@2 sieht@1 Tom@0");
    model->options.aligned = false;
    assert_string_equal(found->text, "  - Hunde <b>sieht</b> Zo Qui 🙂");
    assert_int_equal(found->alignment.count, 6);
    assert_memory_equal(found->alignment.ids, ((int32_t[]){0, 4, 3, 1, 2, 5}), 6 * sizeof(int32_t));
}

static void terms_come_out_as_the_glossary_says(void **state) {
    (void)state;
    static Cases entries = {{"dog", "Köter"},       {"dog", "Töle"},      {"Dog", "Dogge"},
                            {"dog", "Köter"},       {"red dog", "Fuchs"}, {"dog runs in", "Auslauf"},
                            {"Café", "Kaffeehaus"}, {"c++", "C-plus"},    {"京都", "Kyoto"},
                            {"hat 747", "Jumbo"},   {"b", "Be"}};
    static const Scripted cases[] = {
        {"the DOG sees dogs", NULL, "the Köter sees dogs", 0},
        {"the Dog, the red  dog", NULL, "the Dogge, the Fuchs", 0},
        {"the red dog runs in the street", NULL, "the red Auslauf the street", 0},
        {"the Cafe\u0301 sees the café", NULL, "the Kaffeehaus sees the café", 0},
        {"the C++ hat 747 in <b>hat 7478</b>", NULL, "the C-plus Jumbo in <b>hat 7478</b>", 0},
        {"the dog runs", "der@1 Hund@1 rennt@2", "der Köter rennt", 0},
        {"the dog runs", "der@0 Hund@1 | der@0 Köter@1 rennt@2", "der Köter", 0},
        {"dog, dog!", "Hund@0", "Köter, Köter!", 0},
        {"  DOG", "Hund@0", "  Köter", 0},
        {"the men see Café", "sehen@2 Anna@3 | haben@2 Tom@3", "sehen Kaffeehaus", 0},
        {"the 京都 men", "die@0 Tom@1 Männer@2", "die Kyoto Männer", 0},
    };
    Glossary *glossary = NULL;
    assert_ok(glossary_create(&glossary));
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        assert_ok(glossary_add(glossary, entries[i][0], entries[i][1]));
    models[1].options.cutting.glossary = glossary;
    assert_translated(&models[1], cases, COUNT_OF(cases));
    models[1].options.n_best = 5;
    const Translation *found = pretend_translate(&models[1], "Dog", "Töle@0 | Hund@0");
    static const char *const ranks[] = {"Dogge", "Köter", "Töle", "Hund"};
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        assert_string_equal(found[i].text, ranks[i]);
        assert_int_equal(found[i].target.count > 0, i == 3);
    }
    assert_null(found[4].text);
    models[1].options.n_best = 1;
    models[1].options.cutting.glossary = NULL;
    glossary_free(glossary);
}

static void assert_learned(const char *source, const char *target, const char *line, const char *shown) {
    PretendModel other = {0};
    pretend_add(&other, 40, source, target);
    pretend_add(&other, 40, "tom sees 20 dogs", "tom sieht 20 hunde");
    pretend_train(&other, TOKENS_SUBWORD, true);
    assert_string_equal(pretend_read(&other, line), shown ? shown : line);
    pretend_free(&other);
}

static void a_model_is_given_what_it_learned(void **state) {
    (void)state;
    assert_learned("Dogs run. Dogs sit.", "Hunde rennen. Hunde sitzen.", "Dogs run. Dogs sit. Dogs run.",
                   "Dogs run. Dogs sit. | Dogs run.");
    assert_learned("DOGS RUN FAST", "HUNDE RENNEN SCHNELL", "DOGS RUN", NULL);
    assert_learned("dogs run fast", "hunde rennen schnell", "DOGS RUN", "dogs run");
    assert_learned("die Straße ist groß", "the street is big", "DIE STRASSE", "die Straße");
    assert_learned("Kız iyi bir kız", "the girl is good", "İYİ KIZ", "iyi kız");
    assert_learned("1 + 2", "3 or so", "2 + 1", NULL);
    assert_learned("h i   y o u", "h a l l o   d u", "y o   h i", NULL);
    assert_learned("<de> dogs run fast", "hunde rennen schnell", "<de> dogs <b>run</b>", "<de> dogs run");
    assert_learned("%s has %d dogs", "%s hat %d hunde", "%s sees {0} and %5.1f dogs", "%s sees %s and %d dogs");
    assert_learned("หมาวิ่งอยู่ในสวนสาธารณะกับแมวสองตัว", "a dog runs in the park", "หมา  <b>วิ่ง</b>", "หมา วิ่ง");
}

static void a_frequent_noun_stands_in_after_an_article(void **state) {
    (void)state;
    PretendModel other = {0};
    for (int i = 0; i < 26; i++) {
        char source[32];
        (void)snprintf(source, sizeof source, "we see the zo%c now", 'a' + i);
        pretend_add(&other, 1, source, "wir sehen das Ding");
    }
    pretend_add(&other, 40, "we see the dog now", "wir sehen den Hund");
    pretend_add(&other, 40, "we see Tom", "wir sehen den Tom");
    pretend_train(&other, TOKENS_SUBWORD, true);
    assert_string_equal(pretend_read(&other, "{0} see the {1} now"), "Tom see the dog now");
    assert_string_equal(pretend_translate(&other, "we see the {1} now", "den@2 Hund@3")->text, "den {1}");
    pretend_free(&other);
}

static void a_noun_stands_in_for_a_subject_where_names_are_rare(void **state) {
    (void)state;
    PretendModel other = {0};
    for (int i = 0; i < 26; i++) {
        char source[32];
        (void)snprintf(source, sizeof source, "We see the zo%c now", 'a' + i);
        pretend_add(&other, 1, source, "Wir sehen das Ding");
    }
    pretend_add(&other, 40, "We see the dog now", "Wir sehen das Hund");
    pretend_add(&other, 4, "We see 20 Tom", "Wir sehen 20 Tom");
    pretend_train(&other, TOKENS_SUBWORD, true);
    assert_string_equal(pretend_read(&other, "%s see {count} and {0}"), "Dog see 20 and Tom");
    assert_string_equal(pretend_translate(&other, "%s see", "Ein@0 Hund@0 sieht@1")->text, "%s sieht");
    pretend_free(&other);
}

static void a_model_of_words_is_left_alone(void **state) {
    (void)state;
    static Cases cases = {{"42"}, {"a.b.c"}, {"<v>sing%s"}, {"don’t"}, {"sing\tV\tPST"}};
    for (int habits = 0; habits < 2; habits++) {
        PretendModel words = {0};
        pretend_add(&words, 20, "sing\tV\tPST", "s a n g");
        pretend_add(&words, 20, "read", "r e d");
        pretend_train(&words, TOKENS_CHAR, habits);
        words.options.tagged = true;
        assert_read(&words, cases, COUNT_OF(cases));
        Glossary *glossary = NULL;
        assert_ok(glossary_create(&glossary));
        assert_ok(glossary_add(glossary, "be\tV\tPST", "w a s"));
        assert_ok(glossary_add(glossary, "be", "b i"));
        words.options.cutting.glossary = glossary;
        assert_string_equal(pretend_translate(&words, "be\tV\tPST", NULL)->text, "w a s");
        assert_string_equal(pretend_translate(&words, "sing be read", NULL)->text, "sing b i read");
        glossary_free(glossary);
        pretend_free(&words);
    }
}

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static bool nests(const char *text) {
    char open[64];
    size_t depth = 0;
    for (; (text = strchr(text, '<')); text++) {
        if (text[1] == 'g')
            open[depth++] = text[2];
        else if (text[1] == '/' && (depth == 0 || open[--depth] != text[3]))
            return false;
    }
    return depth == 0;
}

static void babble_line(Random *random, char *line) {
    static const char *const parts[] = {"dogs",   "A",     "RUN", "Zo", "%s",  "%d",     "{a}",    " -47 ", "3 ",
                                        " 8.5 ",  ".",     ",",   "!",  "-",   "あ",     "。",     "🙂",  "<x1/>",
                                        "<ph1/>", "&amp;", "(",   "\"", "Mr.", "\u200b", "\u0301", "\t"};
    char open[32], next = 'a';
    size_t depth = 0;
    for (uint64_t left = 1 + random_below(random, 14); left > 0 || depth > 0; left -= left > 0) {
        uint64_t choice = left ? random_below(random, 8) : 1;
        if (choice == 0)
            line += sprintf(line, "<g%c>", open[depth++] = next++);
        else if (choice == 1 && depth > 0)
            line += sprintf(line, "</g%c>", open[--depth]);
        else
            line = stpcpy(line, parts[random_below(random, COUNT_OF(parts))]);
        line = stpcpy(line, left > 1 && random_below(random, 3) ? " " : "");
    }
}

static void whatever_the_model_writes_spans_come_once_and_nest(void **state) {
    (void)state;
    static const char *const words[] = {"Tom", "Anna", "~s", "20", "1999", "3",  "Hund",
                                        "~.",  "!",    "~-", "~,", "あ",   "~あ"};
    static const char *const kept[] = {"%s",    "%d",     "{a}",   "-47", "8.5", "🙂",
                                       "<x1/>", "<ph1/>", "&amp;", "<g",  "</g"};
    Random random = {1};
    for (int round = 0; round < 20000; round++) {
        char line[512], script[256] = "", *end = script;
        babble_line(&random, line);
        for (uint64_t left = random_below(&random, 9); left > 0; left--)
            end += sprintf(end, "%s@%d ", words[random_below(&random, COUNT_OF(words))], (int)random_below(&random, 7));
        PretendModel *translator = &models[round % 2];
        translator->options.aligned = round % 3 == 0;
        translator->blind = round % 5 == 0;
        translator->options.cutting.longest_source = round % 7 ? 100 : 3;
        translator->options.cutting.most_tokens = round % 7 ? 200 : 6;
        const char *text = pretend_translate(translator, line, script)->text;
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            if (count_in(text, kept[i]) != count_in(line, kept[i]))
                fail_msg("'%s' of '%s' in '%s', from '%s'", kept[i], line, text, script);
        const char *string = strstr(line, "%s"), *number = strstr(line, "%d");
        if (!nests(text) || (string && number && (string < number) != (strstr(text, "%s") < strstr(text, "%d"))))
            fail_msg("'%s' of '%s' is out of order, from '%s'", text, line, script);
    }
}

static void any_signs_give_valid_text_with_a_link_for_each_word(void **state) {
    (void)state;
    static const char *const signs[] = {
        "<",      ">",      "/",      "[", "]",  "(", ")",    "{",  "}",  "%",   "$", "#",   "*",
        "**",     "~",      "&",      ";", "\\", "`", "'",    "\"", "=",  ".",   ":", "-",   "@",
        "_",      "!",      "b",      "s", "A",  "İ", "ß",    "1",  "0",  " ",   " ", "\t",  "\u00a0",
        "\u200d", "\ufe0f", "\u0301", "€", "°",  "–", "🙂", "。", "あ", "dog", "▁", "\x01"};
    Random random = {2};
    Glossary *glossary = NULL;
    assert_ok(glossary_create(&glossary));
    assert_ok(glossary_add(glossary, "dog", "ein Köter"));
    assert_ok(glossary_add(glossary, "b s", "-"));
    for (int round = 0; round < 20000; round++) {
        char line[128] = "", *end = line;
        for (uint64_t left = random_below(&random, 16); left > 0; left--)
            end = stpcpy(end, signs[random_below(&random, COUNT_OF(signs))]);
        PretendModel *translator = &models[round % 2];
        translator->blind = false;
        translator->options.aligned = true;
        translator->options.cutting = (CutRules){&translator->language, round % 3 ? NULL : glossary, true, 5, 9, false};
        const Translation *found =
            pretend_translate(translator, line, round % 5 ? NULL : "Tom@1 ~-@0 ~Hund@1 20@2 ~.@3");
        TextBuffer clean = {0};
        assert_ok(
            unicode_clean(found->text, strlen(found->text), (TextOptions){.normalization = NORMALIZE_NONE}, &clean));
        for (char *tab = found->text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        assert_int_equal(found->alignment.count, count_spaced_words(found->text, strlen(found->text)));
        free(clean.text);
    }
    models[0].options.cutting.glossary = models[1].options.cutting.glossary = NULL;
    glossary_free(glossary);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sentences_end_in_any_script),
        cmocka_unit_test(the_model_is_shown_text_like_its_own),
        cmocka_unit_test(spans_are_found_whole),
        cmocka_unit_test(what_is_no_sentence_stays_as_it_is),
        cmocka_unit_test(each_slot_comes_once),
        cmocka_unit_test(numbers_are_converted_where_training_did_so),
        cmocka_unit_test(the_dash_of_a_range_is_no_sign),
        cmocka_unit_test(marks_follow_their_words),
        cmocka_unit_test(a_document_keeps_its_markup_when_nothing_else_is_copied),
        cmocka_unit_test(doubtful_translations_get_a_warning),
        cmocka_unit_test(ranks_are_distinct_and_samples_need_not_be),
        cmocka_unit_test(alignments_count_the_words_of_the_line),
        cmocka_unit_test(terms_come_out_as_the_glossary_says),
        cmocka_unit_test(a_model_is_given_what_it_learned),
        cmocka_unit_test(a_frequent_noun_stands_in_after_an_article),
        cmocka_unit_test(a_noun_stands_in_for_a_subject_where_names_are_rare),
        cmocka_unit_test(a_model_of_words_is_left_alone),
        cmocka_unit_test(whatever_the_model_writes_spans_come_once_and_nest),
        cmocka_unit_test(any_signs_give_valid_text_with_a_link_for_each_word),
    };
    return cmocka_run_group_tests(tests, train, forget);
}
