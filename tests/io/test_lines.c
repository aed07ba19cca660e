#include "fixtures.h"

#include "io/text/lines.h"

#include <stdio.h>
#include <zlib.h>

static const TextOptions DEFAULTS = {0};

// Each line of `expected` ends in '|'.
static void expect_file(const char *path, TextOptions options, const char *expected) {
    LineList lines = {0};
    assert_ok(lines_read_all(path, options, &lines));
    TextBuffer joined = {0};
    append(&joined, "", 1);
    for (size_t i = 0; i < lines.count; i++) {
        assert_int_equal(line_list_size_at(&lines, i), strlen(line_list_at(&lines, i)));
        append(&joined, line_list_at(&lines, i), 1);
        append(&joined, "|", 1);
    }
    assert_string_equal(joined.text, expected);
    free(joined.text);
    line_list_free(&lines);
}

static void expect(void **state, Bytes input, TextOptions options, const char *expected) {
    expect_file(scratch_write(*state, "in.txt", input.bytes, input.size), options, expected);
}

static void refuse_file(const char *path, TextOptions options, const char *message) {
    LineList lines = {0};
    assert_fails(lines_read_all(path, options, &lines), FAULT_INPUT, message);
    line_list_free(&lines);
}

static void refuse(void **state, Bytes input, TextOptions options, const char *message) {
    refuse_file(scratch_write(*state, "in.txt", input.bytes, input.size), options, message);
}

static void expect_next(LineReader *reader, const char *expected) {
    Line line;
    assert_ok(lines_next(reader, &line));
    if (expected)
        assert_string_equal(line.text, expected);
    else
        assert_null(line.text);
}

// Appends a member to the file, and returns the whole file.
static TextBuffer gzip_member(const char *path, const char *text) {
    gzFile file = gzopen(path, "ab");
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
    TextBuffer packed = {0};
    assert_ok(file_read(path, &packed.text, &packed.size));
    return packed;
}

static void saved_forms_read_as_the_clean_file(void **state) {
    const Bytes forms[] = {
        LITERAL("a b\nc ü\n"),
        LITERAL("a b\r\nc ü\r\n"),
        LITERAL("a b\r\r\nc ü"),
        LITERAL("a b\rc ü\r"),
        LITERAL("  a b\xc2\xa0\nc ü\t\n"),
        LITERAL("\357\273\277a b\n\357\273\277c ü\n"),
        LITERAL("\377\376a\0 \0b\0\r\0\n\0c\0 \0\374\0"),
        LITERAL("\376\377\0a\0 \0b\0\n\0c\0 \0\374\0\n"),
        LITERAL("\377\376\0\0a\0\0\0 \0\0\0b\0\0\0\n\0\0\0c\0\0\0 \0\0\0\374\0\0\0"),
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        expect(state, forms[i], DEFAULTS, "a b|c ü|");
    expect(state, LITERAL(""), DEFAULTS, "");
    expect(state, LITERAL("\n   \nx\n\n"), DEFAULTS, "||x||");
}

static void odd_separators_count_as_spaces(void **state) {
    expect(state, LITERAL("a\rb\n"), DEFAULTS, "a b|");
    expect(state, LITERAL("a\342\200\250b\302\205c\fd\te\0f\342\200\251g\vh\n"), DEFAULTS, "a b c d e f g h|");
    expect(state, LITERAL("a\0b\n"), DEFAULTS, "a b|");
    expect(state, LITERAL(" a\tb\f\t\r\n"), (TextOptions){.verbatim = true}, " a\tb \t|");
}

static void normalises_as_asked(void **state) {
    const Bytes mixed = LITERAL("Ma\314\210dchen ä 한 m² …\n");
    expect(state, mixed, DEFAULTS, "Mädchen ä 한 m² …|");
    expect(state, mixed, (TextOptions){.normalization = NORMALIZE_NFD},
           "Ma\314\210dchen a\314\210 \341\204\222\341\205\241\341\206\253 m² …|");
    expect(state, mixed, (TextOptions){.normalization = NORMALIZE_NONE}, "Ma\314\210dchen ä 한 m² …|");
    char *clean;
    assert_ok(line_clean(" a\314\210\nb\t", NORMALIZE_NFC, &clean));
    assert_string_equal(clean, "ä b");
    free(clean);
    assert_fails(line_clean("\xff", NORMALIZE_NFC, &clean), FAULT_INPUT, "not UTF-8");
}

static void other_encodings_need_naming(void **state) {
    const Bytes windows = LITERAL("ok\nM\344dchen \200\n");
    const TextOptions cp1252 = {.encoding = "cp1252"};
    refuse(state, windows, DEFAULTS,
           "in.txt, line 2: byte 0xe4 is not UTF-8; name the file's encoding, as in --encoding");
    expect(state, windows, cp1252, "ok|Mädchen €|");
    expect(state, LITERAL("caf\351"), (TextOptions){.encoding = "latin-1"}, "café|");
    expect(state, LITERAL("\223\372\226\173\n"), (TextOptions){.encoding = "shift_jis"}, "日本|");
    expect(state, LITERAL("Mädchen\n"), cp1252, "Mädchen|");
    expect(state, LITERAL("\377\376\344\0"), cp1252, "ä|");
    refuse(state, LITERAL("a\nb\n\201\n"), cp1252, "line 3: not valid cp1252");
    refuse(state, windows, (TextOptions){.encoding = "nonesuch"}, "'nonesuch' is unknown");
    refuse(state, LITERAL("\377\376a\0\n\0b"), DEFAULTS, "line 2: not valid UTF-16LE");
    refuse(state, LITERAL("a\0b\0\n\0c\0\n\0"), DEFAULTS, "--encoding utf-16le");
    expect(state, LITERAL("a\0b\0\n\0c\0\n\0"), (TextOptions){.encoding = "utf-16le"}, "ab|c|");
}

static void reads_gzip_and_finds_every_cut(void **state) {
    const char *path = scratch_path(*state, "in.gz");
    TextBuffer first = gzip_member(path, "a b\r\nc"), both = gzip_member(path, " d\n");
    expect_file(path, DEFAULTS, "a b|c d|");
    for (size_t size = 2; size < both.size; size++)
        if (size != first.size)
            refuse(state, (Bytes){both.text, size}, DEFAULTS, "the gzip data is truncated");
    expect(state, (Bytes){both.text, both.size + 1}, DEFAULTS, "a b|c d|"); // padded with a zero
    both.text[both.size - 6] ^= 1;
    refuse(state, (Bytes){both.text, both.size}, DEFAULTS, "the gzip data is corrupt");
    free(first.text);
    free(both.text);
}

static void large_inputs_cross_buffers_intact(void **state) {
    enum { LINES = 150000 };
    TextBuffer input = {0}, expected = {0};
    append(&expected, "größe 🙂|", LINES);
    append(&input, "größe 🙂\r", LINES);
    const char *path = scratch_path(*state, "in.gz");
    free(gzip_member(path, input.text).text);
    expect_file(path, DEFAULTS, expected.text);
    append(&input, "a\nb", 1);
    refuse(state, (Bytes){input.text, input.size}, DEFAULTS, "line 150001: a line feed follows");

    assert_ok(text_buffer_set(&input, "\377\376", 2));
    const Bytes wide = LITERAL("g\0r\0\366\0\337\0e\0 \0\x3d\xd8\x42\xde\n\0");
    for (int i = 0; i < LINES; i++)
        assert_ok(text_buffer_add(&input, wide.bytes, wide.size));
    expect(state, (Bytes){input.text, input.size}, DEFAULTS, expected.text);
    free(input.text);
    free(expected.text);
}

static void refuses_what_is_not_text(void **state) {
    refuse_file(scratch_path(*state, "."), DEFAULTS, "is a folder");
    refuse_file(scratch_path(*state, "absent"), DEFAULTS, "absent: No such file");
    refuse(state, LITERAL("PK\3\4\24\0\6\0"), DEFAULTS, "xlsx");
    refuse(state, LITERAL("\3757zXZ\0"), DEFAULTS, "xzcat");
    char noise[1000];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)(i * 37);
    refuse(state, (Bytes){noise, sizeof noise}, (TextOptions){.encoding = "latin1"}, "binary");
}

static void limits_the_line(void **state) {
    TextBuffer input = {0};
    append(&input, "a\r\n", 1);
    append(&input, "x", LINE_LIMIT);
    append(&input, "\r\n", 1);
    LineList lines = {0};
    assert_ok(lines_read_all(scratch_write(*state, "full", input.text, input.size), DEFAULTS, &lines));
    assert_int_equal(line_list_size_at(&lines, 1), LINE_LIMIT);
    input.text[input.size - 2] = 'x';
    refuse(state, (Bytes){input.text, input.size}, DEFAULTS, "line 2: the line is longer than the limit of 1 MiB");
    input.size = 0;
    append(&input, "\314\201\314\243", 1000);
    refuse(state, (Bytes){input.text, input.size}, DEFAULTS, "combining marks");
    line_list_free(&lines);
    free(input.text);
}

static void an_endless_line_is_refused_at_once(void **state) {
    const char *path = make_fifo(*state);
    LineReader *reader;
    assert_ok(lines_open(path, DEFAULTS, &reader));
    int writer = open(path, O_WRONLY);
    char block[4096];
    memset(block, 'x', sizeof block);
    for (size_t sent = 0; !lines_ready(reader); sent += sizeof block) {
        assert_true(sent <= LINE_LIMIT);
        send_bytes(writer, (Bytes){block, sizeof block});
    }
    Line line;
    assert_fails(lines_next(reader, &line), FAULT_INPUT, "line 1: the line is longer");
    close(writer);
    lines_close(reader);
}

static void a_line_on_an_open_pipe_comes_at_once(void **state) {
    const char *path = make_fifo(*state);
    LineReader *reader;
    assert_ok(lines_open(path, DEFAULTS, &reader));
    assert_false(lines_ready(reader));
    int writer = open(path, O_WRONLY);
    send_bytes(writer, LITERAL("\n"));
    expect_next(reader, "");
    send_bytes(writer, LITERAL("one\ntwo\nthr"));
    expect_next(reader, "one");
    assert_true(lines_ready(reader));
    expect_next(reader, "two");
    assert_false(lines_ready(reader));
    send_bytes(writer, LITERAL("ee"));
    close(writer);
    assert_true(lines_ready(reader));
    expect_next(reader, "three");
    expect_next(reader, NULL);
    expect_next(reader, NULL);
    lines_close(reader);
}

static void trickle(const char *path, Bytes input, TextOptions options) {
    LineReader *reader;
    assert_ok(lines_open(path, options, &reader));
    int writer = open(path, O_WRONLY);
    bool ready = false;
    for (size_t at = 0; at < input.size; at++) {
        send_bytes(writer, (Bytes){(const char *)input.bytes + at, 1});
        ready = lines_ready(reader);
    }
    assert_true(ready);
    expect_next(reader, "ä");
    close(writer);
    expect_next(reader, NULL);
    lines_close(reader);
}

static void bytes_may_arrive_one_at_a_time(void **state) {
    const char *path = make_fifo(*state);
    trickle(path, LITERAL("\357\273\277ä\r\n"), DEFAULTS);
    trickle(path, LITERAL("\377\376\344\0\n\0"), DEFAULTS);
    trickle(path, LITERAL("\344\n"), (TextOptions){.encoding = "cp1252"});
    trickle(path, LITERAL("ä\n"), (TextOptions){.encoding = "cp1252"});
    TextBuffer packed = gzip_member(scratch_path(*state, "in.gz"), "ä\n");
    trickle(path, (Bytes){packed.text, packed.size}, DEFAULTS);
    free(packed.text);
}

static void a_dash_is_standard_input(void **state) {
    const char *path = scratch_write(*state, "in.txt", "a\tb\nc\n", 6);
    assert_non_null(freopen(path, "r", stdin));
    LineReader *reader;
    assert_ok(lines_open("-", DEFAULTS, &reader));
    assert_string_equal(lines_name(reader), "standard input");
    assert_true(lines_come_from(reader, path));
    assert_false(lines_come_from(reader, scratch_write(*state, "other", "", 0)));
    for (size_t number = 1; number <= 2; number++) {
        Line line;
        assert_ok(lines_next(reader, &line));
        assert_int_equal(line.number, number);
        assert_int_equal(line.had_tab, number == 1);
    }
    lines_close(reader);
}

int main(void) {
    alarm(120); // a read that blocks is a failure
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(saved_forms_read_as_the_clean_file),
        SCRATCH_TEST(odd_separators_count_as_spaces),
        SCRATCH_TEST(normalises_as_asked),
        SCRATCH_TEST(other_encodings_need_naming),
        SCRATCH_TEST(reads_gzip_and_finds_every_cut),
        SCRATCH_TEST(large_inputs_cross_buffers_intact),
        SCRATCH_TEST(refuses_what_is_not_text),
        SCRATCH_TEST(limits_the_line),
        SCRATCH_TEST(an_endless_line_is_refused_at_once),
        SCRATCH_TEST(a_line_on_an_open_pipe_comes_at_once),
        SCRATCH_TEST(bytes_may_arrive_one_at_a_time),
        SCRATCH_TEST(a_dash_is_standard_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
