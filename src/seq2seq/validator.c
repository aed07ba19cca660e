#include "seq2seq/validator.h"

#include "seq2seq/metrics.h"
#include "seq2seq/translator.h"

#include <math.h>

struct Validator {
    const ExampleSet *set;
    const SlicedPass *pass;
    Translator *translator;
    ValidMetric metric;
    const char **references, **hypotheses;
    double *logprobs;
};

static Status prepare(Validator *validator, const Model *model, const ParallelText *text) {
    size_t count = text->target.count;
    TRY(ALLOCATE(validator->references, count));
    TRY(ALLOCATE(validator->hypotheses, count));
    TRY(ALLOCATE(validator->logprobs, count));
    if (validator->metric == METRIC_LOSS)
        return OK;
    for (size_t i = 0; i < count; i++)
        validator->references[i] = line_list_at(&text->target, i);
    TranslateOptions options = translate_options_unset();
    TRY(translate_options_complete(&options));
    TRY(translator_create(model, &validator->translator));
    return translator_prepare(validator->translator, &text->source, options);
}

Status validator_create(const Model *model, const Corpus *corpus, const SlicedPass *pass, ValidMetric metric,
                        Validator **validator) {
    TRY(ALLOCATE(*validator, 1));
    **validator = (Validator){&corpus->validation, pass, .metric = metric};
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
    validation->score = -validation->loss;
    if (validator->metric == METRIC_LOSS || !isfinite(validation->loss)) // on the latter the trainer stops
        return OK;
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
