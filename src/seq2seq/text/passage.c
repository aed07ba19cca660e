// Prepares a passage, and keeps the best of what the search offers.
#include "seq2seq/text/passage.h"

#include "seq2seq/text/entries.h"

enum { LONG_LINE = 2048 }; // in bytes: such a line is measured as it is cut

static Status part_tags(Passage *passage) {
    for (size_t i = 0; passage->options.tagged && i < passage->lines->count; i++) {
        const char *line = line_list_at(passage->lines, i);
        size_t size = strcspn(line, "\t");
        TRY(line_list_add(&passage->parted, line, size));
        TRY(line_list_add(&passage->parted, line + size, strlen(line + size)));
    }
    return OK;
}

// A line that is an entry of the glossary goes to the model only for further ranks, and without its terms.
static Status cut_line(Passage *passage, size_t index, bool measured) {
    const PassageOptions *options = &passage->options;
    const char *line = line_list_at(passage->lines, index), *variants[MOST_RANKS];
    CutRules rules = options->cutting;
    size_t count = 0;
    if (rules.glossary)
        TRY(entry_look_up(rules.language, rules.glossary, line, variants, options->n_best, &count));
    if (count == options->n_best)
        return OK;
    rules.glossary = count ? NULL : rules.glossary;
    rules.longest_source = measured || line_list_size_at(passage->lines, index) > LONG_LINE ? rules.longest_source : 0;
    if (!options->tagged)
        return segments_cut(&rules, line, "", &passage->segments);
    return segments_cut(&rules, line_list_at(&passage->parted, 2 * index),
                        line_list_at(&passage->parted, 2 * index + 1), &passage->segments);
}

// A sample is drawn from the first variant that has stand-ins.
static Status read_segment(Passage *passage, size_t index, size_t line, LineList *shown) {
    const Segment *segment = &passage->segments.items[index];
    int count = reading_variants(segment), first = passage->options.sampled && count == MOST_VARIANTS;
    count = passage->options.sampled ? min_int(count, first + 1) : count;
    passage->reading.shown.traced = false;
    for (int variant = first; variant < count; variant++) {
        TRY(reading_make(passage->options.cutting.language, segment, variant, &passage->reading));
        TRY(RESERVE(passage->variants, passage->variants_capacity, shown->count + 1));
        passage->variants[shown->count] = (Variant){index, line, variant};
        TRY(line_list_add(shown, passage->reading.shown.text.text, passage->reading.shown.text.size));
    }
    return OK;
}

static Status lay_out(Passage *passage, const bool *measured, LineList *shown) {
    segments_free(&passage->segments);
    sentence_list_free(&passage->sentences);
    line_list_clear(shown);
    for (size_t line = 0; line < passage->lines->count; line++) {
        TRY(cut_line(passage, line, measured[line]));
        passage->firsts[line + 1] = passage->segments.count;
        for (size_t i = passage->firsts[line]; i < passage->segments.count; i++)
            TRY(read_segment(passage, i, line, shown));
    }
    Language *language = passage->options.cutting.language;
    TRY(language_status(language));
    return sentence_list_encode(&passage->sentences, language->tokenizer, SIDE_SOURCE, shown);
}

// Tokenising all lines at once is much faster, so they are first cut on trust. Any that prove too long are cut again.
static Status prepare(Passage *passage, bool *measured, LineList *shown) {
    TRY(part_tags(passage));
    TRY(ALLOCATE(passage->firsts, passage->lines->count + 1));
    TRY(lay_out(passage, measured, shown));
    bool again = false;
    for (size_t i = 0; i < passage->sentences.count; i++) {
        size_t line = passage->variants[i].line;
        if (sentence_list_at(&passage->sentences, i).length > passage->options.cutting.longest_source &&
            line_list_size_at(passage->lines, line) <= LONG_LINE)
            again = measured[line] = true;
    }
    TRY(again ? lay_out(passage, measured, shown) : OK);
    return ALLOCATE(passage->shortlists, passage->segments.count);
}

Status passage_prepare(Passage *passage, const LineList *lines, PassageOptions options) {
    *passage = (Passage){options, .lines = lines};
    bool *measured = NULL;
    LineList shown = {0};
    TRY(ALLOCATE(measured, lines->count));
    Status status = prepare(passage, measured, &shown);
    free(measured);
    line_list_free(&shown);
    return status;
}

void passage_forget(Passage *passage) {
    for (size_t i = 0; passage->shortlists && i < passage->segments.count; i++)
        shortlist_free(&passage->shortlists[i]);
}

void passage_free(Passage *passage) {
    passage_forget(passage);
    free(passage->shortlists);
    line_list_free(&passage->parted);
    segments_free(&passage->segments);
    free(passage->firsts);
    sentence_list_free(&passage->sentences);
    free(passage->variants);
    reading_free(&passage->reading);
    *passage = (Passage){0};
}

bool passage_wants(const Passage *passage, size_t sentence, int round) {
    Variant variant = passage->variants[sentence];
    const Shortlist *list = &passage->shortlists[variant.segment];
    return variant.round == round &&
           (!list->count || list->items[0].rendition.repairs || list->items[0].rendition.flaws ||
            reading_compares_variants(passage->options.cutting.language, &passage->segments.items[variant.segment]));
}

bool passage_needs_attention(const Passage *passage, size_t sentence) {
    const Segment *segment = &passage->segments.items[passage->variants[sentence].segment];
    return !passage->options.cutting.language->task.corrects &&
           (passage->options.aligned || segment->spans.count || segment->shouts);
}

Status passage_offer(Passage *passage, size_t sentence, const Hypothesis *found, size_t count, int limit) {
    const PassageOptions *options = &passage->options;
    Language *language = options->cutting.language;
    Variant variant = passage->variants[sentence];
    const Segment *segment = &passage->segments.items[variant.segment];
    Shortlist *list = &passage->shortlists[variant.segment];
    Reading *reading = &passage->reading;
    TRY(shortlist_open(list, options->n_best, options->sampled));
    reading->shown.traced = options->aligned || rendition_needs_origins(language, segment);
    if (reading->shown.traced ||
        rendition_needs_reading(language, segment, sentence_list_at(&passage->sentences, sentence)))
        TRY(reading_make(language, segment, variant.round, reading));
    for (size_t i = 0; i < count && found[i].target.length && !shortlist_is_settled(list, found[i].score); i++) {
        Candidate candidate = {.sentence = sentence,
                               .logprob = found[i].logprob,
                               .penalty = found[i].penalty,
                               .score = found[i].score,
                               .cut_short = found[i].target.length == limit};
        Status status = rendition_make(language, segment, reading, sentence_list_at(&passage->sentences, sentence),
                                       &found[i], &candidate.rendition);
        if (!status)
            status = ids_append(&candidate.target, found[i].target.ids, (size_t)found[i].target.length);
        if (status || !candidate.rendition.draft.text.size)
            candidate_free(&candidate);
        else
            shortlist_add(list, &candidate);
        TRY(status);
    }
    return OK;
}
