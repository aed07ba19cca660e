// Aligned letters and spliced rows, on words whose ids are their ASCII codes.
#include "support/testing.h"

#include "base/memory.h"
#include "seq2seq/training/letter_aligner.h"
#include "seq2seq/training/splicer.h"

#include <ctype.h>
#include <string.h>

enum { VOCABULARY = 128, ROOM = 200, ROWS = 200, LONGEST_WORD = 7, DRAWS = 5 };

typedef struct {
    int32_t ids[ROWS][2][ROOM];
    Example examples[ROWS];
} Corpus;

// `h` is silent, `x` is K S, and any other letter is its capital.
static Sentence pronounce(Sentence word, int32_t *sounds) {
    int count = 0;
    for (int i = 0; i < word.length - 1; i++) {
        if (word.ids[i] == 'x')
            sounds[count++] = 'K';
        if (word.ids[i] != 'h')
            sounds[count++] = word.ids[i] == 'x' ? 'S' : toupper(word.ids[i]);
    }
    sounds[count] = TOKEN_EOS;
    return (Sentence){sounds, count + 1};
}

static void set_row(Corpus *corpus, int row, const char *text) {
    int32_t *ids = corpus->ids[row][0];
    int length = (int)strlen(text);
    for (int i = 0; i < length; i++)
        ids[i] = (unsigned char)text[i];
    ids[length] = TOKEN_EOS;
    Sentence word = {ids, length + 1};
    corpus->examples[row] = (Example){word, pronounce(word, corpus->ids[row][1])};
}

static Corpus *make_corpus(void) {
    static const char LETTERS[] = "aiobkmnshx";
    Corpus *corpus;
    assert_ok(ALLOCATE(corpus, 1));
    Random random = {1};
    for (int row = 0; row < ROWS; row++) {
        char word[LONGEST_WORD + 1] = {0};
        for (int i = 0; i < LONGEST_WORD - row % 4; i++)
            word[i] = LETTERS[random_below(&random, sizeof LETTERS - 1)];
        set_row(corpus, row, word);
    }
    return corpus;
}

static bool same(Sentence a, Sentence b) {
    return a.length == b.length && !memcmp(a.ids, b.ids, (size_t)a.length * sizeof *a.ids);
}

static void letters_get_none_one_or_two_sounds(void **state) {
    (void)state;
    Corpus *corpus = make_corpus();
    set_row(corpus, 0, "haxoh");
    LetterAligner aligner = {0};
    assert_ok(letter_aligner_learn(&aligner, corpus->examples, ROWS, 1, VOCABULARY));
    AlignedLetter letters[LONGEST_ALIGNED];
    assert_true(letter_aligner_align(&aligner, corpus->examples[0], letters));
    const int starts[] = {0, 0, 1, 3, 4};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        assert_int_equal(letters[i].target_start, starts[i]);
    assert_int_equal(letters[0].unit, letters[4].unit);
    assert_int_not_equal(letters[0].unit, letters[1].unit);
    letter_aligner_free(&aligner);
    free(corpus);
}

static void spliced_rows_are_new_and_follow_the_rules(void **state) {
    (void)state;
    Corpus *corpus = make_corpus();
    Splicer splicer = {0};
    assert_ok(splicer_learn(&splicer, corpus->examples, ROWS, VOCABULARY));
    Random random = {2};
    int changed = 0;
    for (int draw = 0; draw < ROWS * DRAWS; draw++) {
        int32_t room[ROOM], sounds[ROOM];
        Example made = splicer_draw(&splicer, corpus->examples, draw % ROWS, &random, room);
        assert_true(same(made.target, pronounce(made.source, sounds)));
        assert_in_range(made.source.length, 2, LONGEST_WORD + 1);
        assert_true(made.target.length <= splicer.longest_target);
        Example own = corpus->examples[draw % ROWS];
        assert_in_range(made.source.length, own.source.length - 1, own.source.length + 1);
        assert_in_range(made.target.length, own.target.length - 1, own.target.length + 1);
        changed += !same(made.source, own.source);
    }
    assert_in_range(changed, ROWS * DRAWS * 9 / 10, ROWS * DRAWS);
    splicer_free(&splicer);
    free(corpus);
}

static void rows_that_cannot_be_aligned_stay_whole(void **state) {
    (void)state;
    Corpus *corpus = make_corpus();
    char overlong[LONGEST_ALIGNED + 1] = {0};
    set_row(corpus, 0, memset(overlong, 'a', LONGEST_ALIGNED));
    set_row(corpus, 1, "a");
    set_row(corpus, 2, "baba");
    corpus->examples[1].target = corpus->examples[2].target; // more sounds than a letter can have
    const size_t counts[] = {2, ROWS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        Splicer splicer = {0};
        assert_ok(splicer_learn(&splicer, corpus->examples, counts[i], VOCABULARY));
        for (int row = 0; row < 2; row++) {
            int32_t room[ROOM];
            Example made = splicer_draw(&splicer, corpus->examples, row, &(Random){3}, room);
            assert_ptr_equal(made.source.ids, corpus->examples[row].source.ids);
        }
        splicer_free(&splicer);
    }
    free(corpus);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letters_get_none_one_or_two_sounds),
        cmocka_unit_test(spliced_rows_are_new_and_follow_the_rules),
        cmocka_unit_test(rows_that_cannot_be_aligned_stay_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
