// Lifting and both oracles, on every small tree. Given files in CoNLL-U, it checks their trees instead.
#include "base/random.h"
#include "io/formats/conllu.h"
#include "parser/oracle.h"
#include "support/testing.h"

enum { LONGEST = 6 };

static bool dominates(const int32_t *heads, int length, int ancestor, int word) {
    for (int hops = 0; hops <= length && word != ancestor && word != length; hops++)
        word = heads[word];
    return word == ancestor;
}

static bool is_tree(const int32_t *heads, int length) {
    int roots = 0;
    for (int word = 0; word < length; word++) {
        if (heads[word] < 0 || !dominates(heads, length, length, word))
            return false;
        roots += heads[word] == length;
    }
    return roots == 1;
}

// Whether the head dominates all words between the two.
static bool reaches(const int32_t *heads, int length, int head, int word) {
    for (int between = min_int(head, word) + 1; between < max_int(head, word); between++)
        if (!dominates(heads, length, head, between))
            return false;
    return true;
}

static bool is_projective(const int32_t *heads, int length) {
    for (int word = 0; word < length; word++)
        if (!reaches(heads, length, heads[word], word))
            return false;
    return true;
}

// Follows the oracle towards `gold`, or without that makes random legal moves. The caller frees the heads.
static int32_t *parse(TransitionSystem system, int length, const int32_t *gold, Random *random) {
    int32_t *heads;
    assert_ok(ALLOCATE(heads, length + configuration_words(length)));
    memset(heads, -1, (size_t)length * sizeof *heads);
    Configuration *now = configuration_start(heads + length, length);
    for (int step = 0; step < 2 * length; step++) {
        int legal = configuration_moves(now, system);
        assert_int_not_equal(legal, 0);
        Move move = gold ? oracle_move(now, system, gold) : MOVE_NONE;
        while (!gold && !(legal >> move & 1))
            move = (Move)random_below(random, MOVE_KINDS);
        assert_true(legal >> move & 1);
        Link link = move_link(now, system, move);
        if (link.dependent >= 0) {
            assert_int_equal(heads[link.dependent], -1);
            heads[link.dependent] = link.head;
        }
        configuration_move(now, system, move, step);
    }
    assert_int_equal(configuration_moves(now, system), 0);
    return heads;
}

// Returns whether the tree is projective.
static bool check_tree(const int32_t *heads, int length) {
    size_t size = (size_t)length * sizeof *heads;
    int32_t *lifted;
    assert_ok(ALLOCATE(lifted, length));
    memcpy(lifted, heads, size);
    int count, changed = 0;
    assert_ok(tree_lift(lifted, length, &count));
    assert_true(is_tree(lifted, length) && is_projective(lifted, length));
    for (int word = 0; word < length; word++) {
        assert_true(dominates(heads, length, lifted[word], word));
        changed += lifted[word] != heads[word];
        for (int passed = heads[word]; passed != lifted[word]; passed = heads[passed])
            assert_false(reaches(lifted, length, passed, word));
    }
    assert_int_equal(count, changed);
    assert_int_equal(count == 0, is_projective(heads, length));
    for (int system = SYSTEM_HYBRID; system <= SYSTEM_EAGER; system++) {
        int32_t *rebuilt = parse((TransitionSystem)system, length, lifted, NULL);
        assert_memory_equal(rebuilt, lifted, size);
        free(rebuilt);
    }
    free(lifted);
    return count == 0;
}

// Counts in base length + 1. False after the last.
static bool next_heads(int32_t *heads, int length) {
    for (int word = 0; word < length; word++) {
        heads[word] = (heads[word] + 1) % (length + 1);
        if (heads[word])
            return true;
    }
    return false;
}

static void every_small_tree_is_lifted_and_rebuilt(void **state) {
    (void)state;
    static const int projective_trees[LONGEST + 1] = {0, 1, 2, 7, 30, 143, 728}; // C(3n - 2, n - 1) / n
    for (int length = 1; length <= LONGEST; length++) {
        int32_t heads[LONGEST] = {0};
        int projective = 0;
        while (next_heads(heads, length))
            projective += is_tree(heads, length) && check_tree(heads, length);
        assert_int_equal(projective, projective_trees[length]);
    }
}

static void any_legal_moves_give_one_projective_tree(void **state) {
    (void)state;
    Random random = {1};
    for (int trial = 0; trial < 2000; trial++) {
        int length = 1 + trial / 2 % 20;
        int32_t *heads = parse((TransitionSystem)(trial % 2), length, NULL, &random);
        assert_true(is_tree(heads, length) && check_tree(heads, length));
        free(heads);
    }
}

static void every_tree_of_the_files_is_lifted_and_rebuilt(void **state) {
    static int32_t heads[CONLLU_WORD_LIMIT];
    for (char **path = *state; *path; path++) {
        Treebank treebank = {0};
        assert_ok(treebank_read(*path, NULL, &treebank));
        size_t projective = 0;
        for (size_t i = 0; i < treebank.count; i++) {
            for (int word = 0; word < treebank.sentences[i].length; word++)
                heads[word] = treebank.sentences[i].words[word].head;
            projective += check_tree(heads, treebank.sentences[i].length);
        }
        print_message("%s: %zu projective trees and %zu lifted ones\n", *path, projective, treebank.count - projective);
        treebank_free(&treebank);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest on_files[] = {
        cmocka_unit_test_prestate(every_tree_of_the_files_is_lifted_and_rebuilt, argv + 1)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_tree_is_lifted_and_rebuilt),
        cmocka_unit_test(any_legal_moves_give_one_projective_tree),
    };
    return argc > 1 ? cmocka_run_group_tests(on_files, NULL, NULL) : cmocka_run_group_tests(tests, NULL, NULL);
}
