#include "seq2seq/training/validator_ranking.h"

#include "seq2seq/decode/search.h"

#include <math.h>
#include <string.h>

enum { MOST_SCORED_PER_RANK = 8 };

Status ranking_open(size_t lines, const TranslateOptions *options, Ranking *ranking) {
    *ranking = (Ranking){lines, (size_t)options->n_best, .length_penalty = options->length_penalty};
    return ALLOCATE(ranking->doubts, lines * ranking->ranks);
}

void ranking_close(Ranking *ranking) {
    free(ranking->doubts);
    string_table_free(&ranking->scored);
}

static Sentence sentence_of(IdList list) {
    return (Sentence){list.ids, (int)list.count};
}

static Status find_logprob(StringTable *scored, const LetterNgrams *ngrams, size_t line, const Translation *found,
                           float *logprob) {
    int32_t key[1 + LONGEST_ALIGNED] = {(int32_t)line};
    size_t length = found->target.count, known = scored->strings.count, index = 0;
    *logprob = -INFINITY;
    if (!length || length > LONGEST_ALIGNED)
        return OK;
    memcpy(key + 1, found->target.ids, length * sizeof *key);
    TRY(string_table_intern(scored, (const char *)key, (1 + length) * sizeof *key, &index));
    if (index < known) {
        memcpy(logprob, &scored->values[index], sizeof *logprob);
        return OK;
    }
    *logprob = letter_ngrams_logprob(ngrams, sentence_of(found->source), sentence_of(found->target));
    memcpy(&scored->values[index], logprob, sizeof *logprob);
    return OK;
}

Status ranking_doubt(Ranking *ranking, const LetterNgrams *ngrams, const Translation *translations) {
    if (ranking->scored.strings.count > MOST_SCORED_PER_RANK * ranking->lines * ranking->ranks)
        string_table_free(&ranking->scored);
    for (size_t line = 0; line < ranking->lines; line++) {
        size_t first = line * ranking->ranks;
        for (size_t i = first; i < first + ranking->ranks; i++)
            TRY(find_logprob(&ranking->scored, ngrams, line, &translations[i], &ranking->doubts[i]));
        logprobs_to_doubts(ranking->doubts + first, (int)ranking->ranks);
    }
    return OK;
}

void ranking_pick(const Ranking *ranking, const Translation *translations, double ngram_weight, const char **texts) {
    for (size_t line = 0; line < ranking->lines; line++) {
        size_t first = line * ranking->ranks;
        double highest = -INFINITY;
        for (size_t i = first; i < first + ranking->ranks && translations[i].text; i++) {
            double score = hypothesis_score(translations[i].logprob - ngram_weight * ranking->doubts[i],
                                            (int)translations[i].target.count, ranking->length_penalty);
            if (i == first || score > highest) {
                highest = score;
                texts[line] = translations[i].text;
            }
        }
    }
}
