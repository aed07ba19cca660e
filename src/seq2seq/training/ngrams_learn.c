#include "seq2seq/training/ngrams_learn.h"

#include "seq2seq/training/letter_aligner.h"

#include <string.h>

enum {
    MOST_ROWS = 250000, // each time that the model is loaded, they are counted again
    MOST_RARE_ROWS = 25000,
};

typedef struct {
    Example *rows;
    size_t count;
    int32_t *ids;          // of the rows that earlier n-grams had
    StringTable new_words; // the ids of the other rows' sources
    Example *sample;       // for the aligner
    LetterAligner aligner;
} Work;

static Status spell_earlier_rows(const LetterNgrams *earlier, Work *work) {
    TRY(ALLOCATE(work->ids, earlier->rows.count * UNIT_IDS));
    int32_t *source = work->ids, *target = work->ids + earlier->rows.count;
    Example row = {{source, 0}, {target, 0}};
    for (size_t i = 1; i < earlier->rows.count; i++) {
        bool ends = earlier->rows.ids[i] == ROW_BOUNDARY;
        const int32_t *unit = earlier->units.ids + (size_t)earlier->rows.ids[i] * UNIT_IDS;
        *source++ = ends ? TOKEN_EOS : unit[0];
        for (int k = 1; !ends && k < UNIT_IDS && unit[k] != TOKEN_PAD; k++)
            *target++ = unit[k];
        if (!ends)
            continue;
        *target++ = TOKEN_EOS;
        row.source.length = (int)(source - row.source.ids);
        row.target.length = (int)(target - row.target.ids);
        work->rows[work->count++] = row;
        row = (Example){{source, 0}, {target, 0}};
    }
    return OK;
}

static size_t bytes_of(Sentence word) {
    return (size_t)word.length * sizeof *word.ids;
}

// A list that was corrected or added to has most of the earlier rows again, and they must not count twice.
static Status drop_replaced_rows(const Example *examples, size_t count, Work *work) {
    size_t index = 0, kept = 0;
    for (const Example *row = examples; work->count && row < examples + count; row++)
        TRY(string_table_intern(&work->new_words, (const char *)row->source.ids, bytes_of(row->source), &index));
    for (const Example *row = work->rows; row < work->rows + work->count; row++)
        if (!string_table_find(&work->new_words, (const char *)row->source.ids, bytes_of(row->source), &index))
            work->rows[kept++] = *row;
    work->count = kept;
    return OK;
}

static Status gather_rows(const LetterNgrams *earlier, const Example *examples, size_t count, Work *work) {
    TRY(ALLOCATE(work->rows, earlier->rows.count + count));
    TRY(spell_earlier_rows(earlier, work));
    TRY(drop_replaced_rows(examples, count, work));
    memcpy(work->rows + work->count, examples, count * sizeof *examples);
    size_t all = work->count + count;
    work->count = all < MOST_ROWS ? all : MOST_ROWS;
    for (size_t row = 0; row < work->count; row++)
        work->rows[row] = work->rows[(uint64_t)row * all / work->count];
    return OK;
}

// A sample lacks the rare units of a large alphabet, so the rows that need those join it for a second time.
static Status learn_aligner(Work *work, int vocabulary) {
    size_t stride = letter_aligner_stride(work->count), taken = 0, rare = 0;
    TRY(letter_aligner_learn(&work->aligner, work->rows, work->count, stride, vocabulary));
    TRY(ALLOCATE(work->sample, work->count));
    for (size_t row = 0; row < work->count; row++) {
        AlignedLetter letters[LONGEST_ALIGNED];
        bool is_rare =
            row % stride && rare < MOST_RARE_ROWS && !letter_aligner_align(&work->aligner, work->rows[row], letters);
        rare += is_rare;
        if (is_rare || row % stride == 0)
            work->sample[taken++] = work->rows[row];
    }
    if (!rare)
        return OK;
    letter_aligner_free(&work->aligner);
    return letter_aligner_learn(&work->aligner, work->sample, taken, 1, vocabulary);
}

static Status add_rows(LetterNgrams *ngrams, const Work *work) {
    for (const Example *row = work->rows; row < work->rows + work->count; row++) {
        AlignedLetter letters[LONGEST_ALIGNED];
        if (!letter_aligner_align(&work->aligner, *row, letters))
            continue;
        int starts[LONGEST_ALIGNED];
        for (int i = 0; i < row->source.length; i++)
            starts[i] = i + 1 < row->source.length ? letters[i].target_start : row->target.length - 1;
        TRY(letter_ngrams_add_row(ngrams, row->source, row->target, starts));
    }
    return ngrams->rows.count ? letter_ngrams_finish(ngrams) : OK;
}

Status letter_ngrams_learn(LetterNgrams *ngrams, const Example *examples, size_t count, int vocabulary) {
    Work work = {0};
    Status status = gather_rows(ngrams, examples, count, &work);
    letter_ngrams_free(ngrams);
    if (!status)
        status = learn_aligner(&work, vocabulary);
    if (!status)
        status = add_rows(ngrams, &work);
    letter_aligner_free(&work.aligner);
    string_table_free(&work.new_words);
    free(work.rows);
    free(work.ids);
    free(work.sample);
    return status;
}
