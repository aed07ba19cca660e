#include "pair_reading.h"

#include "base/random.h"

static const char *const CLEAN = "Hi.>Hallo!|Go on.>Weiter.|";

static PairFiles aligned(void **state, const char *source, const char *target) {
    return (PairFiles){.source = scratch_write(*state, "src", source, strlen(source)),
                       .target = scratch_write(*state, "tgt", target, strlen(target))};
}

static void aligned_files_must_match(void **state) {
    expect(aligned(state, "Hi.\r\nGo on.\r\n\r\n \r\n", "Hallo!\nWeiter."), CLEAN, "");
    expect(aligned(state, "a\n\n\nd\te\n", "\nx\n\nz\n"), "a>|>x|>|d e>z|", "");
    TextBuffer lines = {0};
    append(&lines, "a\n", 100);
    append(&lines, "\n", 2);
    refuse(aligned(state, lines.text, lines.text + 2), "src has 100 lines but ");
    refuse(aligned(state, lines.text, lines.text + 2), "tgt has 99,");
    refuse(aligned(state, "a\n", lines.text), "tgt has 100,");
    free(lines.text);
    refuse((PairFiles){.source = "-", .target = "-"}, "both be standard input");
    refuse((PairFiles){.source = "a"}, "a source and a target");
}

static void an_empty_corpus_is_refused(void **state) {
    refuse(aligned(state, "", ""), "empty or blank");
    refuse(aligned(state, "\n \n", "\n"), "empty or blank");
    refuse(table(state, "", AUTO), "empty or blank");
    refuse(table(state, "\t\n\n", AUTO), "empty or blank");
    refuse(table(state, "source,target\n", AUTO), "empty or blank");
    expect(table(state, "", (TableOptions){.source_only = true}), "", "");
}

static void saved_tables_read_as_the_clean_one(void **state) {
    static const char *const forms[][2] = {
        {"Hi.\tHallo!\nGo on.\tWeiter.\n", "line 1 is data"},
        {"Hi.,Hallo!\r\nGo on.,Weiter.\r\n", "separator is comma"},
        {"Hi. ; Hallo!\nGo on. ; Weiter.", "separator is semicolon"},
        {"Hi. ||| Hallo!\nGo on. ||| Weiter.\n", "separator is pipe"},
        {"```csv\nHi.,Hallo!\nGo on.,Weiter.\n```\n", "line 2 is data"},
        {"sep=;\nHi.;Hallo!\nGo on.;Weiter.\n", "line 2 is data"},
        {"\"Hi.\", \"Hallo!\"\n\"Go\non.\",\"Weiter.\"\n", "quotes enclose"},
        {"\"Hi.\"\t\"Hallo!\"\n\"Go on.\"\t\"Weiter.\"\n", "quotes enclose"},
        {"English\tGerman\nHi.\tHallo!\nGo on.\tWeiter.\n", "line 1 is a header"},
        {"Target text,source_text\nHallo!,Hi.\nWeiter.,Go on.\n", "source is column 2 and the target column 1"},
        {"My words\nHi.\tHallo!\nGo on.\tWeiter.\n", "title at line 1"},
        {"My words;\n;\nen;de\nHi.;Hallo!\n;\n\nGo on.;Weiter.\n;\n", "line 3 is a header"},
        {"Lesson 1, part 2\n\nen,de\nHi.,Hallo!\nGo on.,Weiter.\n", "title at line 1"},
        {"Hi.\tHallo!\tCC-BY\nGo on.\tWeiter.\tCC-BY\n", "column 3 is ignored, though line 1"},
        {",Hi.,Hallo!,\n,Go on.,Weiter.,\n", "source is column 2"},
        {",left,right\n0,Hi.,Hallo!\n1,Go on.,Weiter.\n", "line 1 is a header"},
        {"n,left,right\n1,Hi.,Hallo!\n2,Go on.,Weiter.\n", "line 1 is a header"},
        {"17\tHi.\t90\tHallo!\n18\tGo on.\t91\tWeiter.\n", "source is column 2 and the target column 4"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        expect(table(state, forms[i][0], AUTO), CLEAN, forms[i][1]);
}

static void quotes_between_tabs_are_text_unless_all_valid(void **state) {
    expect(table(state, "\"Stop,\" he said.\t„Halt“, sagte er.\n", AUTO), "\"Stop,\" he said.>„Halt“, sagte er.|",
           "kept as text");
    expect(table(state, "\"No.\"\tNein.\nSay \"a\".\tb\n", AUTO), "\"No.\">Nein.|Say \"a\".>b|", "kept as text");
    expect(table(state, "\"One\tEins\ntwo\"\tzwei\n", AUTO), "\"One>Eins|two\">zwei|", "kept as text");
    expect(table(state, "\"Say \"\"a\"\".\"\tb\n", AUTO), "Say \"a\".>b|", "quotes enclose");
    expect(table(state, "\"No.\"\tNein.\n", (TableOptions){.quotes = CHOICE_NO}), "\"No.\">Nein.|", "");
}

static void quotes_far_into_a_table_are_judged_too(void **state) {
    TextBuffer text = {0}, pairs = {0};
    append(&text, "one\teins\n", 50000);
    append(&pairs, "one>eins|", 50000);
    append(&text, "\"a \"\"b\"\"\"\tc\n", 1);
    append(&pairs, "a \"b\">c|", 1);
    expect(table(state, text.text, AUTO), pairs.text, "quotes enclose");
    append(&text, "one\teins\n", 1000000);
    append(&text, "\"Stop,\" he said.\tHalt\n", 1);
    refuse(table(state, text.text, AUTO), "line 1050002: a quoted cell does not end at a separator");
    free(text.text);
    free(pairs.text);
}

static void separators_inside_text_do_not_mislead(void **state) {
    expect(table(state, "Yes, sir;Ja\nNo, sir;Nein\n", AUTO), "Yes, sir>Ja|No, sir>Nein|", "semicolon");
    expect(table(state, "\"a;b\",c\n\"d;e\",f\n", AUTO), "a;b>c|d;e>f|", "comma");
    expect(table(state, "\"Stop,\" he said.;Halt\n", AUTO), "\"Stop,\" he said.>Halt|", "semicolon");
    expect(table(state, "Why?;Γιατί\315\276\n", AUTO), "Why?>Γιατί;|", ""); // the Greek question mark
    expect(table(state, "a,b;c\n", (TableOptions){.separator = ";"}), "a,b>c|", "");
    expect(table(state, "read  r iy d\nit's ih t s\n", (TableOptions){.separator = "space"}),
           "read>r iy d|it's>ih t s|", "");
}

static void doubtful_tables_are_refused(void **state) {
    refuse(table(state, "\na,b;c\nd,e;f\n", AUTO), "table, line 2: either comma or semicolon");
    refuse(table(state, "a,b\nc,d\nYes, sir,Ja\n", AUTO), "table, line 3: 3 columns where others have 2");
    refuse(table(state, "Yes, sir,Ja\nNo, sir,Nein\na,b\n", AUTO), "line 3: 2 columns where others have 3");
    refuse(table(state, "\"a\",\"b\"\n\"c\",\"d\n", AUTO), "line 2: a quoted cell is never closed");
    refuse(table(state, "one two\nthree four\n", AUTO), "--separator space");
    refuse(table(state, "{\"en\": \"a\", \"de\": \"b\"}\n", (TableOptions){.labelled = true}), "JSON");
    refuse(table(state, "a\tb\n", (TableOptions){.separator = "tabs"}), "--separator takes");
    expect(table(state, "a,b\nc,d\ne,f,g\n", (TableOptions){.separator = "comma", .columns = "1,2"}), "a>b|c>d|e>f|",
           "column 3 is ignored");
}

static void in_doubt_row_one_is_data(void **state) {
    expect(table(state, "German\tDeutsch\nit\tes\n", AUTO), "German>Deutsch|it>es|", "line 1 is data");
    expect(table(state, "it\tes\nsource\tQuelle\n", AUTO), "it>es|source>Quelle|", "line 1 is data");
    expect(table(state, "a\t\nb\tc\nd\n", AUTO), "a>|b>c|d>|", "line 3 is the first without a separator");
    expect(table(state, "12\ttwelve\n7\tseven\n", AUTO), "12>twelve|7>seven|", "line 1 is data");
    expect(table(state, "en\tde\na\tb\n", (TableOptions){.header = CHOICE_NO}), "en>de|a>b|", "");
    expect(table(state, "Title\nmine\tyours\na\tb\n", (TableOptions){.header = CHOICE_YES}), "a>b|", "title");
}

static void tags_are_parted_in_any_script(void **state) {
    const char *typed = "sing\tsang\t\u200fV;\u00a0PST؛3；SG\u3000m.\u200cf\u200f\n";
    TableOptions options = {.columns = "1+3,2"};
    expect(table(state, typed, options), "sing\tV\tPST\t3\tSG\tm.\u200cf>sang|", "");
    options.first_reading = true;
    expect(table(state, "sing\tsang\tV;3\u00a0SG\n", options), "sing\tV\t3\u00a0SG>sang|", "");
}

static void columns_are_picked_and_joined(void **state) {
    const char *verbs = "sing\tsang\tV;PST\n", *named = "Verb,Past,Kind\nsing,sang,V\n";
    expect(table(state, verbs, AUTO), "sing>sang|", "--columns 1+3,2 joins");
    expect(table(state, "de,en\nja,yes\n", AUTO), "ja>yes|", "the first source is 'ja', and its target 'yes'");
    expect(table(state, verbs, (TableOptions){.columns = "1+3,2"}), "sing\tV\tPST>sang|", "");
    expect(table(state, verbs, (TableOptions){.columns = "2, 1"}), "sang>sing|", "");
    expect(table(state, named, (TableOptions){.columns = "past+Kind,1"}), "sang\tV>sing|", "line 1 is a header");
    refuse(table(state, named, (TableOptions){.columns = "Verb,Future", .header = CHOICE_YES}), "named 'Future'");
    refuse(table(state, verbs, (TableOptions){.columns = "1,4"}), "column 4, but the table has 3");
    refuse(table(state, verbs, (TableOptions){.columns = "0,1"}), "numbers from 1");
    refuse(table(state, verbs, (TableOptions){.columns = "1"}), "a source and a target");
    refuse(table(state, verbs, (TableOptions){.columns = "1,2,3"}), "1+3,2");
    expect(table(state, verbs, (TableOptions){.columns = "1+3", .source_only = true}), "sing\tV\tPST>|", "");
    expect(table(state, "a b\nc\n", (TableOptions){.source_only = true}), "a b>|c>|", "");
}

static void a_row_on_an_open_pipe_comes_at_once(void **state) {
    const char *path = make_fifo(*state);
    int writer = open(path, O_RDWR);
    send_bytes(writer, LITERAL("a\tb\n\n"));
    PairReader *reader;
    assert_ok(pairs_open(&(PairFiles){.table = path, .layout.source_only = true}, &reader));
    Pair pair;
    assert_ok(pairs_next(reader, &pair));
    assert_string_equal(pair.source, "a");
    assert_false(pairs_ready(reader));
    send_bytes(writer, LITERAL("c\td\n"));
    assert_true(pairs_ready(reader));
    assert_ok(pairs_next(reader, &pair));
    assert_string_equal(pair.source, "c");
    assert_int_equal(pair.line, 3);
    close(writer);
    pairs_close(reader);
}

static void any_table_gives_pairs_or_a_one_line_error(void **state) {
    static const char *const parts[] = {"a", "ü", "7", " ", "\t", ",", ";", "\"", "\n", "\n", "\r", "en", "de", "sep="};
    static const char *const columns[] = {NULL, NULL, "2,1", "1+3,2", "en,de"};
    Random random = {1};
    int accepted = 0;
    for (int round = 0; round < 3000; round++) {
        TextBuffer text = {0};
        append(&text, "", 1);
        for (uint64_t left = 1 + random_below(&random, 24); left; left--)
            append(&text, parts[random_below(&random, COUNT_OF(parts))], 1);
        TableOptions options = {.columns = columns[random_below(&random, COUNT_OF(columns))],
                                .header = (Choice)random_below(&random, 3),
                                .quotes = (Choice)random_below(&random, 3),
                                .source_only = random_below(&random, 2)};
        Reading reading = read_pairs(table(state, text.text, options));
        assert_null(strpbrk(reading.status ? status_message(reading.status) : reading.pairs.text, "\r\n"));
        if (reading.status)
            assert_fails(reading.status, FAULT_INPUT, "table");
        else
            accepted++;
        reading_free(&reading);
        free(text.text);
    }
    assert_in_range(accepted, 300, 2700);
}

int main(void) {
    alarm(300); // a read that blocks is a failure
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(aligned_files_must_match),
        SCRATCH_TEST(an_empty_corpus_is_refused),
        SCRATCH_TEST(saved_tables_read_as_the_clean_one),
        SCRATCH_TEST(quotes_between_tabs_are_text_unless_all_valid),
        SCRATCH_TEST(quotes_far_into_a_table_are_judged_too),
        SCRATCH_TEST(separators_inside_text_do_not_mislead),
        SCRATCH_TEST(doubtful_tables_are_refused),
        SCRATCH_TEST(in_doubt_row_one_is_data),
        SCRATCH_TEST(tags_are_parted_in_any_script),
        SCRATCH_TEST(columns_are_picked_and_joined),
        SCRATCH_TEST(a_row_on_an_open_pipe_comes_at_once),
        SCRATCH_TEST(any_table_gives_pairs_or_a_one_line_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
