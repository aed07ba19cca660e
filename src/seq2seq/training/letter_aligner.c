#include "seq2seq/training/letter_aligner.h"

#include "base/memory.h"

#include <string.h>

enum { WIDTHS = UNIT_IDS, ROUNDS = 8, SAMPLE_ROWS = 5000 };
// By the number of target tokens. Without it, a few letters would take all the tokens and leave their neighbours
// silent.
static const double WIDTH_PRIOR[WIDTHS] = {0.3, 1, 0.1, 0.01};

typedef struct {
    int32_t ids[WIDTHS];
    size_t size; // in bytes
} UnitKey;

// All ways to align a pair. A step (i, j, width) gives letter i the target tokens from j.
typedef struct {
    int letters, tokens;
    int units[LONGEST_ALIGNED][LONGEST_ALIGNED][WIDTHS]; // of each step; -1 for none
    double reached[LONGEST_ALIGNED][LONGEST_ALIGNED];    // the chance that i letters give the first j tokens
} Lattice;

static bool fits(Example example) {
    return example.source.length <= LONGEST_ALIGNED && example.target.length <= LONGEST_ALIGNED;
}

static UnitKey unit_key(Example example, int letter, int token, int width) {
    UnitKey key = {{example.source.ids[letter]}, (size_t)(1 + width) * sizeof(int32_t)};
    memcpy(key.ids + 1, example.target.ids + token, (size_t)width * sizeof(int32_t));
    return key;
}

static Status add_units(StringTable *units, Example example) {
    for (int i = 0; i < example.source.length - 1; i++)
        for (int j = 0; j < example.target.length; j++)
            for (int width = 0; width < WIDTHS && j + width < example.target.length; width++) {
                UnitKey key = unit_key(example, i, j, width);
                TRY(string_table_count(units, (const char *)key.ids, key.size, 1));
            }
    return OK;
}

// The chance of all paths that end with the step.
static double through_step(const LetterAligner *aligner, const Lattice *lattice, int i, int j, int width) {
    int unit = lattice->units[i][j][width];
    return unit < 0 ? 0 : lattice->reached[i][j] * aligner->chances[unit] * WIDTH_PRIOR[width];
}

// False if no path spells the pair.
static bool fill_lattice(const LetterAligner *aligner, Example example, Lattice *lattice) {
    if (!fits(example))
        return false;
    lattice->letters = example.source.length - 1;
    lattice->tokens = example.target.length - 1;
    memset(lattice->reached, 0, (size_t)example.source.length * sizeof *lattice->reached);
    lattice->reached[0][0] = 1;
    for (int i = 0; i < lattice->letters; i++)
        for (int j = 0; j <= lattice->tokens; j++)
            for (int width = 0; width < WIDTHS && j + width <= lattice->tokens; width++) {
                UnitKey key = unit_key(example, i, j, width);
                size_t unit;
                bool known = lattice->reached[i][j] > 0 &&
                             string_table_find(&aligner->units, (const char *)key.ids, key.size, &unit);
                lattice->units[i][j][width] = known ? (int)unit : -1;
                lattice->reached[i + 1][j + width] += through_step(aligner, lattice, i, j, width);
            }
    return lattice->reached[lattice->letters][lattice->tokens] > 0;
}

// Sends a weight of 1 back from the pair's end, and adds what passes through each step to its unit's count.
static void count_uses(const LetterAligner *aligner, const Lattice *lattice, double *counts) {
    double after[LONGEST_ALIGNED] = {0}; // the weight at each token, after the letter in hand
    after[lattice->tokens] = 1;
    for (int i = lattice->letters - 1; i >= 0; i--) {
        double before[LONGEST_ALIGNED] = {0};
        for (int end = 0; end <= lattice->tokens; end++)
            for (int width = 0; width < WIDTHS && width <= end && after[end] > 0; width++) {
                double chance = through_step(aligner, lattice, i, end - width, width);
                if (chance == 0)
                    continue;
                double weight = after[end] * (chance / lattice->reached[i + 1][end]);
                counts[lattice->units[i][end - width][width]] += weight;
                before[end - width] += weight;
            }
        memcpy(after, before, sizeof after);
    }
}

static int32_t letter_of(const LetterAligner *aligner, size_t unit) {
    int32_t letter;
    memcpy(&letter, line_list_at(&aligner->units.strings, unit), sizeof letter);
    return letter;
}

// `counts` is [units + vocabulary], and starts at zero: each unit's, then each letter's.
static void improve(LetterAligner *aligner, const Example *examples, size_t count, size_t stride, double *counts) {
    size_t units = aligner->units.strings.count;
    Lattice lattice;
    for (size_t row = 0; row < count; row += stride)
        if (fill_lattice(aligner, examples[row], &lattice))
            count_uses(aligner, &lattice, counts);
    double *totals = counts + units;
    for (size_t unit = 0; unit < units; unit++)
        totals[letter_of(aligner, unit)] += counts[unit];
    for (size_t unit = 0; unit < units; unit++)
        aligner->chances[unit] = counts[unit] > 0 ? counts[unit] / totals[letter_of(aligner, unit)] : 0;
}

size_t letter_aligner_stride(size_t count) {
    return 1 + count / SAMPLE_ROWS;
}

Status letter_aligner_learn(LetterAligner *aligner, const Example *examples, size_t count, size_t stride,
                            int vocabulary) {
    for (size_t row = 0; row < count; row += stride)
        if (fits(examples[row]))
            TRY(add_units(&aligner->units, examples[row]));
    size_t units = aligner->units.strings.count;
    TRY(ALLOCATE(aligner->chances, units));
    for (size_t unit = 0; unit < units; unit++)
        aligner->chances[unit] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        double *counts;
        TRY(ALLOCATE(counts, units + (size_t)vocabulary));
        improve(aligner, examples, count, stride, counts);
        free(counts);
    }
    return OK;
}

void letter_aligner_free(LetterAligner *aligner) {
    string_table_free(&aligner->units);
    free(aligner->chances);
    *aligner = (LetterAligner){0};
}

// From the last letter back, each takes the likeliest width.
bool letter_aligner_align(const LetterAligner *aligner, Example example, AlignedLetter letters[LONGEST_ALIGNED]) {
    Lattice lattice = {0};
    if (!fill_lattice(aligner, example, &lattice))
        return false;
    for (int i = lattice.letters - 1, end = lattice.tokens; i >= 0; i--) {
        int best = 0;
        for (int width = 1; width < WIDTHS && width <= end; width++)
            if (through_step(aligner, &lattice, i, end - width, width) >
                through_step(aligner, &lattice, i, end - best, best))
                best = width;
        end -= best;
        letters[i] = (AlignedLetter){lattice.units[i][end][best], end};
    }
    return true;
}
