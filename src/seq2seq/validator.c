#include "seq2seq/validator.h"

#include "seq2seq/metrics.h"
#include "seq2seq/translator.h"

#include <math.h>

typedef enum { METRIC_BLEU, METRIC_CHRF, METRIC_EXACT } Metric;

// BLEU counts runs of four words. Lines with fewer are phrases in a script without spaces, or if short, single words.
enum { BLEU_WORDS = 4, PHRASE_BYTES = 24 };

struct Validator {
    const ExampleSet *set;
    const SlicedPass *pass;
    Translator *translator;
    Metric metric;
    const char **references, **hypotheses;
    double *logprobs;
};

static Metric choose_metric(const LineList *targets) {
    size_t words = targets->count;
    for (size_t i = 0; i < targets->text_size; i++)
        words += targets->text[i] == ' ';
    if (words >= BLEU_WORDS * targets->count)
        return METRIC_BLEU;
    return targets->text_size > PHRASE_BYTES * targets->count ? METRIC_CHRF : METRIC_EXACT;
}

static Status prepare(Validator *validator, const Model *model, const ParallelText *text) {
    size_t count = text->target.count;
    TRY(ALLOCATE(validator->references, count));
    TRY(ALLOCATE(validator->hypotheses, count));
    TRY(ALLOCATE(validator->logprobs, count));
    for (size_t i = 0; i < count; i++)
        validator->references[i] = line_list_at(&text->target, i);
    TranslateOptions options = {.beam = UNSET, .n_best = 1, .batch = UNSET, .max_length = UNSET};
    TRY(translate_options_complete(&options));
    TRY(translator_create(model, &validator->translator));
    return translator_prepare(validator->translator, &text->source, options);
}

Status validator_create(const Model *model, const Corpus *corpus, const SlicedPass *pass, Validator **validator) {
    TRY(ALLOCATE(*validator, 1));
    **validator = (Validator){&corpus->validation, pass, .metric = choose_metric(&corpus->validation_text.target)};
    Status status = prepare(*validator, model, &corpus->validation_text);
    if (status) {
        validator_free(*validator);
        *validator = NULL;
    }
    return status;
}

void validator_free(Validator *validator) {
    if (!validator)
        return;
    translator_free(validator->translator);
    free(validator->references);
    free(validator->hypotheses);
    free(validator->logprobs);
    free(validator);
}

const char *validator_metric(const Validator *validator) {
    return validator->metric == METRIC_BLEU ? "bleu" : validator->metric == METRIC_CHRF ? "chrf" : "exact";
}

static Status measure_loss(Validator *validator, double *loss) {
    const ExampleSet *set = validator->set;
    TRY(sliced_pass_score(validator->pass, set->examples, (size_t)set->count, validator->logprobs));
    double logprob = 0, tokens = 0;
    for (int i = 0; i < set->count; i++) {
        logprob += validator->logprobs[i];
        tokens += set->examples[i].target.length;
    }
    *loss = -logprob / tokens;
    return OK;
}

Status validator_run(Validator *validator, Validation *validation) {
    TRY(measure_loss(validator, &validation->loss));
    if (!isfinite(validation->loss))
        return OK; // the trainer stops, and says why
    size_t count = (size_t)validator->set->count;
    Translation *translations = NULL;
    TRY(translator_run(validator->translator, &translations));
    for (size_t i = 0; i < count; i++)
        validator->hypotheses[i] = translations[i].text;
    Metrics metrics = {0};
    Status status = metrics_compute((MetricInput){count, 1, validator->hypotheses, validator->references},
                                    BLEU_TOKENIZE_13A, &metrics);
    translations_free(translations, count);
    const double scores[] = {
        [METRIC_BLEU] = metrics.bleu, [METRIC_CHRF] = metrics.chrf, [METRIC_EXACT] = metrics.exact};
    validation->score = scores[validator->metric];
    return status;
}
