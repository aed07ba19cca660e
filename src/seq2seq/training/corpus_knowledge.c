#include "seq2seq/training/corpus_knowledge.h"

#include "seq2seq/text/habits_learn.h"
#include "seq2seq/text/task_learn.h"
#include "seq2seq/training/corpus_shape.h"
#include "seq2seq/training/ngrams_learn.h"

// The checkpoint to resume, or else the model to fine-tune, or NULL.
static const Archive *earlier_archive(const TrainingPlan *plan) {
    const Archive *checkpoint = training_plan_checkpoint(plan);
    return checkpoint ? checkpoint : plan->base.origin ? &plan->base.archive : NULL;
}

// A resumed run keeps what it had, even if that is nothing.
Status knowledge_learn_text(Model *model, const TrainingPlan *plan, const ParallelText *text) {
    const Archive *checkpoint = training_plan_checkpoint(plan);
    const Archive *earlier = earlier_archive(plan);
    if (earlier) {
        TRY(lexicon_from_archive(earlier, &model->lexicon));
        TRY(habits_from_archive(earlier, &model->habits));
    }
    if (checkpoint)
        return OK;
    const LineList *sources = &text->source, *targets = &text->target;
    Language before = earlier ? language_of(model->tokenizer, &model->lexicon, &model->habits) : (Language){0};
    TRY(lexicon_learn(&model->lexicon, sources, targets));
    TRY(habits_learn(&model->habits, earlier ? &before.rules : NULL, model->tokenizer, &model->lexicon, sources,
                     targets));
    bool word_list = !before.rules.running_text && is_word_list(line_shape(sources), line_shape(targets));
    return task_learn(&model->habits, before.task, word_list, sources, targets);
}

// The vocabulary does not tell a letter from a phone. A model that is trained further adds to those that it had noted.
static Status note_source_tokens(Model *model, const TrainingPlan *plan, const ExampleSet *set) {
    Habits *habits = &model->habits;
    size_t size = (size_t)tokenizer_size(model->tokenizer);
    if (training_plan_checkpoint(plan))
        return OK;
    if (!plan->base.origin && !habits->rules.running_text &&
        tokenizer_kind(model->tokenizer, SIDE_SOURCE) != TOKENS_SUBWORD) {
        TRY(ALLOCATE(habits->source_tokens, size));
        habits->token_count = size;
    }
    for (int i = 0; habits->token_count == size && i < set->count; i++)
        for (int k = 0; k < set->examples[i].source.length; k++)
            habits->source_tokens[set->examples[i].source.ids[k]] = true;
    return OK;
}

// A model that is trained further adds to its rows, and a resumed run has them all.
static Status learn_ngrams(Model *model, const TrainingPlan *plan, const ExampleSet *set, Observer *observer) {
    const Archive *earlier = earlier_archive(plan);
    int vocabulary = tokenizer_size(model->tokenizer);
    if (!recipe_has_ngrams(&plan->recipe))
        return OK;
    if (tokenizer_kind(model->tokenizer, SIDE_SOURCE) == TOKENS_SUBWORD)
        return fail(
            FAULT_INPUT,
            "--letter-ngrams is for word lists, whose sources have char or word tokens: add --letter-ngrams no");
    if (earlier && letter_ngrams_are_in(earlier))
        TRY(letter_ngrams_from_archive(earlier, vocabulary, &model->ngrams));
    if (training_plan_checkpoint(plan))
        return OK;
    TRY(letter_ngrams_learn(&model->ngrams, set->examples, (size_t)set->count, vocabulary));
    if (model->ngrams.rows.count)
        observer_note(observer,
                      "n-grams: of %zu pairs, which the model file may hold (--letter-ngrams no leaves them out)",
                      letter_ngrams_count_rows(&model->ngrams));
    else
        observer_note(observer, "warning: --letter-ngrams does nothing, since no pair goes letter by letter");
    return OK;
}

Status knowledge_learn_examples(Model *model, const TrainingPlan *plan, const ExampleSet *set, Observer *observer) {
    TRY(note_source_tokens(model, plan, set));
    return learn_ngrams(model, plan, set, observer);
}
