#include "fixtures.h"

#include "base/random.h"
#include "io/text/unicode.h"
#include "io/tokenizer/spm.h"
#include "io/tokenizer/tokenizer.h"
#include "support/unigram_model.h"

#include <stdio.h>

static const TokenizerOptions SUBWORDS = {.vocab = 400};

static void add_line(LineList *lines, const char *text) {
    assert_ok(line_list_add(lines, text, strlen(text)));
}

static LineList sentences(int count) {
    static const char *const words[] = {"the", "cat", "cats", "sat", "on", "a", "mat.", "Mädchen", "sitzt", "über"};
    Random random = {7};
    LineList lines = {0};
    TextBuffer line = {0};
    for (int i = 0; i < count; i++, line.size = 0) {
        for (int word = 0; word < 8; word++) {
            append(&line, " ", word > 0);
            append(&line, words[random_below(&random, COUNT_OF(words))], 1 + random_below(&random, 2));
        }
        add_line(&lines, line.text);
    }
    free(line.text);
    return lines;
}

// Frees the lines.
static Tokenizer *train_on(TokenizerOptions options, LineList lines) {
    Tokenizer *tokenizer;
    assert_ok(tokenizer_train(options, &lines, &lines, &tokenizer));
    line_list_free(&lines);
    return tokenizer;
}

static Status train_pair(TokenizerOptions options, const char *source, const char *target, Tokenizer **tokenizer) {
    LineList sides[SIDE_COUNT] = {0};
    add_line(&sides[SIDE_SOURCE], source);
    add_line(&sides[SIDE_TARGET], target);
    Status status = tokenizer_train(options, &sides[SIDE_SOURCE], &sides[SIDE_TARGET], tokenizer);
    line_list_free(&sides[SIDE_SOURCE]);
    line_list_free(&sides[SIDE_TARGET]);
    return status;
}

// Each piece ends in '|'; NULL takes any pieces.
static void expect(const Tokenizer *tokenizer, Side side, const char *text, const char *pieces, const char *decoded) {
    IdList ids = {0};
    assert_ok(tokenizer_encode(tokenizer, side, text, &ids));
    TextBuffer shown = {0};
    append(&shown, "", 1);
    for (size_t i = 0; i < ids.count; i++) {
        assert_in_range(ids.ids[i], 1, tokenizer_size(tokenizer) - 1);
        append(&shown, tokenizer_piece(tokenizer, ids.ids[i]), 1);
        append(&shown, "|", 1);
    }
    if (pieces)
        assert_string_equal(shown.text, pieces);
    assert_ok(id_list_add(&ids, 3));
    char *back;
    assert_ok(tokenizer_decode(tokenizer, side, ids.ids, ids.count, &back));
    assert_string_equal(back, decoded);
    free(back);
    free(shown.text);
    free(ids.ids);
}

static void subwords_are_lossless(void **state) {
    (void)state;
    static const char *const texts[] = {
        "",           "m² … ， 🙂",   "क्\342\200\215ष 👩\342\200\215💻", "ქართული",
        "a  b   cat", "▁the a▁b ▁ ▅ cat@@", "<s> </s> <unk> <0x41>",         "a\302\240b \1"};
    Tokenizer *tokenizer = train_on(SUBWORDS, sentences(200));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(tokenizer, SIDE_TARGET, texts[i], NULL, texts[i]);
    expect(tokenizer, SIDE_SOURCE, "the Mädchen é", "▁the|▁Mädchen|▁|<0xC3>|<0xA9>|", "the Mädchen é");
    assert_string_equal(tokenizer_piece(tokenizer, 0), "<pad>");
    assert_string_equal(tokenizer_piece(tokenizer, 3), "</s>");
    tokenizer_free(tokenizer);
    for (size_t i = 1; i < COUNT_OF(texts); i++) {
        assert_ok(train_pair(SUBWORDS, texts[i], texts[i], &tokenizer));
        expect(tokenizer, SIDE_TARGET, texts[i], NULL, texts[i]);
        tokenizer_free(tokenizer);
    }
}

static void any_ids_decode_to_one_valid_line(void **state) {
    (void)state;
    Tokenizer *tokenizer = train_on(SUBWORDS, sentences(50));
    char *text;
    assert_ok(tokenizer_decode(tokenizer, SIDE_TARGET, (int32_t[]){2, 4 + 'a', 4 + '\n', 4, 4 + 0xc3, 0}, 6, &text));
    assert_string_equal(text, "a  \357\277\275");
    free(text);
    Random random = {1};
    for (int round = 0; round < 2000; round++) {
        int32_t ids[12], code;
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            ids[i] = (int32_t)random_below(&random, 420) - 2;
        assert_ok(tokenizer_decode(tokenizer, SIDE_TARGET, ids, COUNT_OF(ids), &text));
        for (size_t at = 0; text[at];) {
            at += unicode_next(text + at, strlen(text + at), &code);
            assert_true(code > 0 && code != '\n' && code != '\r');
        }
        free(text);
    }
    tokenizer_free(tokenizer);
}

static void rare_words_are_spelled_but_do_not_shape_the_subwords(void **state) {
    (void)state;
    Tokenizer *tokenizer;
    assert_ok(train_pair((TokenizerOptions){.vocab = 400, .min_count = 1}, "ab ab", "ba", &tokenizer));
    expect(tokenizer, SIDE_SOURCE, "ab ba", "▁ab|▁ba|", "ab ba");
    tokenizer_free(tokenizer);
    assert_ok(train_pair((TokenizerOptions){.vocab = 400, .min_count = 2}, "ab ab", "ba", &tokenizer));
    expect(tokenizer, SIDE_SOURCE, "ab ba", "▁ab|▁|b|a|", "ab ba");
    tokenizer_free(tokenizer);
    assert_fails(train_pair((TokenizerOptions){.vocab = 400, .min_count = 3}, "ab ab", "ba", &tokenizer), FAULT_INPUT,
                 "--subword-min-count 3");
}

static void the_vocabulary_is_a_cap(void **state) {
    (void)state;
    Tokenizer *tokenizer = train_on((TokenizerOptions){.vocab = 8000}, sentences(50));
    assert_in_range(tokenizer_size(tokenizer), 300, 7999);
    tokenizer_free(tokenizer);
    tokenizer = train_on((TokenizerOptions){.vocab = 270}, sentences(50));
    assert_int_equal(tokenizer_size(tokenizer), 270);
    tokenizer_free(tokenizer);
    assert_fails(train_pair((TokenizerOptions){.vocab = 269}, "a", "b", &tokenizer), FAULT_INPUT, "at least 270");
    assert_fails(train_pair(SUBWORDS, "", "▁", &tokenizer), FAULT_INPUT, "no text");
    assert_ok(train_pair(SUBWORDS, "<s>", "<unk>", &tokenizer));
    expect(tokenizer, SIDE_SOURCE, "<s>", NULL, "<s>");
    tokenizer_free(tokenizer);
}

static void a_large_alphabet_falls_back_to_bytes(void **state) {
    (void)state;
    TextBuffer line = {0};
    for (int32_t code = 0x4e00; code < 0x4e00 + 3000; code++) {
        utf8proc_uint8_t letter[5] = {0};
        utf8proc_encode_char(code, letter);
        append(&line, (const char *)letter, 1);
        append(&line, "です", 1);
    }
    Tokenizer *tokenizer;
    assert_ok(train_pair((TokenizerOptions){.vocab = 2000}, line.text, "a", &tokenizer));
    assert_in_range(tokenizer_size(tokenizer), 1500, 2000);
    expect(tokenizer, SIDE_SOURCE, line.text, NULL, line.text);
    tokenizer_free(tokenizer);
    free(line.text);
}

static void characters_and_words_share_the_ids(void **state) {
    (void)state;
    Tokenizer *tokenizer;
    TokenizerOptions options = {{TOKENS_CHAR, TOKENS_WORD}, .vocab = 100};
    assert_ok(train_pair(options, "aü b", "a aː ▁x y@@", &tokenizer));
    assert_int_equal(tokenizer_size(tokenizer), 4 + 4 + 3);
    expect(tokenizer, SIDE_SOURCE, "b ü?", "b|▁|ü|<unk>|", "b ü<unk>");
    expect(tokenizer, SIDE_TARGET, "▁x  y@@ z aː", "▁x|y@@|<unk>|aː|", "▁x y@@ <unk> aː");
    tokenizer_free(tokenizer);
    options.vocab = 6;
    assert_ok(train_pair(options, "q", "rare often often", &tokenizer));
    expect(tokenizer, SIDE_TARGET, "q rare often", "q|<unk>|often|", "q <unk> often");
    tokenizer_free(tokenizer);
}

static void each_tag_is_one_token(void **state) {
    (void)state;
    static const char *const pieces[] = {"▁go|<V>|<PST>|<unk>|", "g|o|<V>|<PST>|<unk>|", "go|<V>|<PST>|<unk>|"};
    for (int kind = TOKENS_SUBWORD; kind <= TOKENS_WORD; kind++) {
        Tokenizer *tokenizer;
        TokenizerOptions options = {{(TokenKind)kind, TOKENS_SUBWORD}, .vocab = 400};
        assert_ok(train_pair(options, "go\tV\tPST", "went", &tokenizer));
        expect(tokenizer, SIDE_SOURCE, "go\tV\tPST\tNEW", pieces[kind],
               kind == TOKENS_WORD ? "go V PST <unk>" : "go V PST<unk>");
        expect(tokenizer, SIDE_TARGET, "went", "▁went|", "went");
        tokenizer_free(tokenizer);
    }
}

static void takes_a_users_model(void **state) {
    static const char *const pieces[] = {"▁a", "</s>", "▁",
                                         "b",  "▁a▁a", "<unk>"}; // the special ones are not where ours are
    Tokenizer *tokenizer;
    TokenizerOptions options = {.vocab = 8000, .spm_path = write_unigram_model(*state, pieces, COUNT_OF(pieces))};
    assert_ok(train_pair(options, "x", "y", &tokenizer));
    assert_int_equal(tokenizer_size(tokenizer), 8);
    assert_string_equal(tokenizer_piece(tokenizer, 4), "▁a");
    expect(tokenizer, SIDE_SOURCE, "a a b?", "▁a▁a|▁|b|<unk>|", "a a b<unk>");
    tokenizer_free(tokenizer);
    options.spm_path = scratch_write(*state, "own.vocab", "<unk>\t0\n", 8);
    assert_fails(train_pair(options, "x", "y", &tokenizer), FAULT_INPUT, "own.vocab: cannot load the tokeniser: not a");
}

static Status take_number(void *ids, int number) {
    return id_list_add(ids, number);
}

static void all_at_once_equals_sentencepiece_line_by_line(void **state) {
    (void)state;
    LineList lines = sentences(25000); // enough for two threads
    Tokenizer *tokenizer = train_on((TokenizerOptions){.vocab = 300}, sentences(100));
    Bytes blobs[TOKENIZER_BLOBS];
    tokenizer_save(tokenizer, blobs);
    Spm *spm;
    assert_ok(spm_load(blobs[1], &spm));
    IdList all = {0}, expected = {0};
    assert_ok(id_list_add(&all, 9));
    assert_ok(id_list_add(&expected, 9));
    size_t *ends;
    assert_ok(ALLOCATE(ends, lines.count));
    assert_ok(tokenizer_encode_all(tokenizer, SIDE_SOURCE, &lines, &all, ends));
    for (size_t i = 0; i < lines.count; i++) {
        assert_ok(
            spm_encode(spm, (Bytes){line_list_at(&lines, i), line_list_size_at(&lines, i)}, take_number, &expected));
        assert_int_equal(ends[i], expected.count);
    }
    assert_memory_equal(all.ids, expected.ids, expected.count * sizeof *all.ids);
    free(ends);
    free(all.ids);
    free(expected.ids);
    spm_free(spm);
    tokenizer_free(tokenizer);
    line_list_free(&lines);
}

// SentencePiece throws on this, where it otherwise returns a status.
static void a_piece_that_begins_with_nul_is_bad_input(void **state) {
    (void)state;
    static const char model[] = "\n\t\n\5<unk>\30\2\n\4\n\2\0x";
    Spm *spm = NULL;
    assert_fails(spm_load((Bytes){model, sizeof model - 1}, &spm), FAULT_INPUT, "SentencePiece failed");
}

static void saves_the_same_bytes_and_checks_them(void **state) {
    (void)state;
    const TokenizerOptions options = {{TOKENS_WORD, TOKENS_SUBWORD}, .vocab = 500};
    Tokenizer *first = train_on(options, sentences(100)), *second = train_on(options, sentences(100)), *loaded;
    Bytes blobs[TOKENIZER_BLOBS], again[TOKENIZER_BLOBS];
    tokenizer_save(first, blobs);
    tokenizer_save(second, again);
    for (size_t i = 0; i < TOKENIZER_BLOBS; i++) {
        assert_int_equal(blobs[i].size, again[i].size);
        assert_memory_equal(blobs[i].bytes, again[i].bytes, blobs[i].size);
        again[i].size--;
        assert_fails(tokenizer_load(again, &loaded), FAULT_INPUT, "cannot load the tokeniser");
        again[i].size++;
    }
    again[2] = LITERAL("a\na\n");
    assert_fails(tokenizer_load(again, &loaded), FAULT_INPUT, "repeated");
    again[0] = LITERAL("\7\0\0");
    assert_fails(tokenizer_load(again, &loaded), FAULT_INPUT, "settings");
    assert_ok(tokenizer_load(blobs, &loaded));
    assert_int_equal(tokenizer_size(loaded), tokenizer_size(first));
    tokenizer_free(first);
    tokenizer_free(second);
    assert_int_equal(tokenizer_kind(loaded, SIDE_SOURCE), TOKENS_WORD);
    expect(loaded, SIDE_SOURCE, "the cat", "the|cat|", "the cat");
    expect(loaded, SIDE_TARGET, "the cat", "▁the|▁cat|", "the cat");
    tokenizer_free(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subwords_are_lossless),
        cmocka_unit_test(any_ids_decode_to_one_valid_line),
        cmocka_unit_test(the_vocabulary_is_a_cap),
        cmocka_unit_test(rare_words_are_spelled_but_do_not_shape_the_subwords),
        cmocka_unit_test(a_large_alphabet_falls_back_to_bytes),
        cmocka_unit_test(characters_and_words_share_the_ids),
        cmocka_unit_test(each_tag_is_one_token),
        SCRATCH_TEST(takes_a_users_model),
        cmocka_unit_test(all_at_once_equals_sentencepiece_line_by_line),
        cmocka_unit_test(a_piece_that_begins_with_nul_is_bad_input),
        cmocka_unit_test(saves_the_same_bytes_and_checks_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
