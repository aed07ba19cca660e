// A program written for release 0.1: it knows only that release's header, and runs on today's shared library.
// It calls every function there. Change it only to check more.
#include "../fixtures/release-0.1/clseq.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 128, GUARD_SIZE = 256, GUARD_BYTE = 0xa5, STEPS = 40 };

static const char MODEL[] = "tests/fixtures/format-1/lstm-subwords";
static const char PAIRS[] = "tests/fixtures/format-1/lstm-subwords/pairs.tsv";
static const char TABLE[] = "tests/fixtures/release-0.1/subwords/pairs.tsv";
static const char *const LINES[] = {"Tom has one two", "Tom has 1729 two"};
// What the release makes of the first line.
static const char TRANSLATION[] = "Tom hat zwei eins";
static const int32_t SOURCE_IDS[] = {264, 272, 285, 286, 3}, TARGET_IDS[] = {264, 273, 290, 287, 3};
static const int32_t ALIGNMENT[] = {3, 0, 0, 0};
static const double LOGPROB = -2.60115695;

static char folder[] = "/tmp/clseq-old-program-XXXXXX";
static clseq_device *device;

// What follows an old program's struct is no field: the library must neither change it nor act on it.
#define GUARDED(type, name)                                                                                            \
    struct {                                                                                                           \
        type options;                                                                                                  \
        unsigned char guard[GUARD_SIZE];                                                                               \
    } name##_room;                                                                                                     \
    memset(&name##_room, GUARD_BYTE, sizeof name##_room);                                                              \
    type##_init(&name##_room.options, sizeof(type));                                                                   \
    assert_untouched(name##_room.guard);                                                                               \
    type *const name = &name##_room.options // NOLINT(bugprone-macro-parentheses): a declaration

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-4)

static void assert_untouched(const unsigned char *guard) {
    for (int i = 0; i < GUARD_SIZE; i++)
        assert_int_equal(guard[i], GUARD_BYTE);
}

static void assert_no_error(clseq_error *error) {
    if (error)
        fail_msg("%s", clseq_error_message(error));
}

static void assert_input_error(clseq_error *error, const char *text) {
    assert_int_equal(clseq_error_status(error), CLSEQ_ERROR_INPUT);
    if (!strstr(clseq_error_message(error), text))
        fail_msg("'%s' lacks '%s'", clseq_error_message(error), text);
    clseq_error_free(error);
}

static const char *in_folder(char *path, const char *name) {
    assert_in_range(snprintf(path, PATH_SIZE, "%s/%s", folder, name), 1, PATH_SIZE - 1);
    return path;
}

// The run's config has these keys, with these values.
static void assert_config(const char *run, const char *expected_text) {
    char path[2 * PATH_SIZE];
    assert_in_range(snprintf(path, sizeof path, "%s/config.json", run), 1, sizeof path - 1);
    json_t *config = json_load_file(path, 0, NULL), *expected = json_loads(expected_text, 0, NULL), *value;
    assert_true(config && expected);
    const char *key;
    json_object_foreach(expected, key, value) {
        if (!json_equal(json_object_get(config, key), value))
            fail_msg("%s has another value for %s", path, key);
    }
    json_decref(config);
    json_decref(expected);
}

static void devices_are_listed_and_opened(void **state) {
    (void)state;
    assert_in_range(clseq_version()[0], '0', '9');
    clseq_devices *devices = NULL;
    assert_no_error(clseq_devices_list(&devices));
    const char *advice = clseq_devices_advice(devices);
    assert_true(!advice || advice[0]);
    int defaults = 0;
    const clseq_device_info *info;
    for (size_t i = 0; (info = clseq_devices_at(devices, i)); i++) {
        if (!info->is_default)
            continue;
        defaults++;
        assert_true(info->vendor[0] && info->platform[0] && info->driver[0] && strstr(info->version, "OpenCL"));
        assert_true(info->kind <= CLSEQ_DEVICE_OTHER && !info->problem);
        assert_in_range(info->platform_index, 0, 64);
        assert_in_range(info->device_index, 0, i);
        assert_in_range(info->compute_units, 1, 4096);
        assert_in_range(info->clock_mhz, 0, 10000);
        assert_in_range(info->group_limit, 1, info->local_bytes);
        assert_in_range(info->buffer_limit_bytes, info->local_bytes, info->memory_bytes);

        GUARDED(clseq_device_options, options);
        options->device = info->selector;
        options->precision = "fp32";
        options->kernels = "portable";
        options->memory_limit = 256;
        clseq_device *opened = NULL;
        assert_no_error(clseq_device_open(options, &opened));
        assert_non_null(strstr(clseq_device_name(opened), info->name));
        const char *warning = clseq_device_warning(opened);
        assert_true(!warning || warning[0]);
        clseq_device_close(opened);
        options->device = NULL;
        options->platform = "no-such-platform";
        assert_input_error(clseq_device_open(options, &opened), "no-such-platform");
    }
    assert_int_equal(defaults, 1);
    clseq_devices_free(devices);
}

typedef struct {
    int cancel_at, notes;
    clseq_progress last[CLSEQ_EVENT_END + 1]; // of each event
    bool by_chrf;
} Watch;

static bool watch(void *context, const clseq_progress *progress) {
    Watch *seen = context;
    if (progress->event <= CLSEQ_EVENT_END)
        seen->last[progress->event] = *progress;
    if (progress->event == CLSEQ_EVENT_NOTE)
        seen->notes += progress->note[0] != '\0';
    if (progress->event == CLSEQ_EVENT_VALIDATION)
        seen->by_chrf = strcmp(progress->valid_metric, "chrf") == 0;
    return progress->event != CLSEQ_EVENT_STEP || progress->step != seen->cancel_at;
}

static void a_run_reports_is_cancelled_and_resumes(void **state) {
    (void)state;
    char out[PATH_SIZE];
    Watch seen = {.cancel_at = 17};
    GUARDED(clseq_train_options, options);
    options->pairs = options->valid_pairs = PAIRS;
    options->out = in_folder(out, "resumed");
    options->tokens = "word";
    options->valid_metric = "chrf";
    options->width = 8;
    options->batch = 6;
    options->lr = 0.03;
    options->max_steps = options->valid_every = STEPS;
    options->progress = watch;
    options->progress_context = &seen;
    assert_no_error(clseq_train(device, options));
    assert_true(seen.notes > 0 && seen.last[CLSEQ_EVENT_STEP].step == 17 && seen.last[CLSEQ_EVENT_END].step == 0);

    seen = (Watch){.cancel_at = -1};
    assert_input_error(clseq_train(device, options), "--resume");
    options->resume = true;
    assert_no_error(clseq_train(device, options));
    const clseq_progress *step = &seen.last[CLSEQ_EVENT_STEP], *valid = &seen.last[CLSEQ_EVENT_VALIDATION];
    assert_int_equal(seen.last[CLSEQ_EVENT_START].step, 17);
    assert_true(step->step == STEPS && step->steps == STEPS);
    assert_near(step->epoch, STEPS / 2.0); // 12 pairs, in batches of 6
    assert_true(valid->loss > 0 && valid->loss < 5 && valid->tokens_per_second > 5 && !(valid->seconds_left > 0));
    assert_true(seen.by_chrf && valid->valid_step == STEPS && valid->valid_best);
    assert_true(valid->valid_loss > 0 && valid->valid_loss < 5 && valid->valid_score > 5 && valid->valid_score <= 100);
    assert_near(seen.last[CLSEQ_EVENT_END].valid_score, valid->valid_score);
}

// No two numbers are alike, so a field that moved shows.
static void every_setting_reaches_the_run(void **state) {
    (void)state;
    static const char SETTINGS[] =
        "{\"encoding\": \"utf-8\", \"normalize\": \"nfd\", \"columns\": \"2,1\", \"separator\": \"tab\","
        " \"header\": \"yes\", \"quotes\": \"no\", \"valid-metric\": \"loss\", \"src-tokens\": \"char\","
        " \"tgt-tokens\": \"word\", \"vocab\": 99, \"max-length\": 77, \"cell\": \"rnn\", \"activation\": \"relu\","
        " \"attention\": \"dot\", \"layers\": 2, \"width\": 6, \"unidirectional\": true, \"input-feed\": false,"
        " \"residual\": true, \"layer-norm\": false, \"batch\": 31, \"epochs\": 1, \"warmup\": 3, \"valid-every\": 4,"
        " \"patience\": 5, \"save-every\": 7, \"lr\": 0.01, \"weight-decay\": 0.02, \"clip\": 3.5, \"average\": 0.9,"
        " \"dropout\": 0.03, \"word-dropout\": 0.04, \"consistency\": 0.07, \"label-smoothing\": 0.08, \"seed\": 123}";
    char first[PATH_SIZE], second[PATH_SIZE];
    GUARDED(clseq_train_options, options);
    options->pairs = TABLE;
    options->encoding = "utf-8";
    options->normalize = "nfd";
    options->columns = "2,1";
    options->separator = "tab";
    options->header = "yes";
    options->quotes = "no";
    options->out = in_folder(first, "settings");
    options->valid_metric = "loss";
    options->src_tokens = "char";
    options->tgt_tokens = "word";
    options->vocab = 99;
    options->max_length = 77;
    options->cell = "rnn";
    options->activation = "relu";
    options->attention = "dot";
    options->layers = 2;
    options->width = 6;
    options->unidirectional = options->residual = true;
    options->batch = 31;
    options->epochs = 1;
    options->warmup = 3;
    options->valid_every = 4;
    options->patience = 5;
    options->save_every = 7;
    options->lr = 0.01;
    options->weight_decay = 0.02;
    options->clip = 3.5;
    options->average = 0.9;
    options->dropout = 0.03;
    options->word_dropout = 0.04;
    options->consistency = 0.07;
    options->label_smoothing = 0.08;
    options->seed = 123;
    assert_no_error(clseq_train(device, options));
    assert_config(first, SETTINGS);

    GUARDED(clseq_train_options, repeat);
    repeat->config = first;
    repeat->out = in_folder(second, "repeated");
    assert_no_error(clseq_train(device, repeat));
    assert_config(second, SETTINGS);
}

static void other_models_and_files_reach_the_run(void **state) {
    (void)state;
    char out[PATH_SIZE];
    GUARDED(clseq_train_options, options);
    options->src = options->tgt = options->valid_src = options->valid_tgt = PAIRS;
    options->valid_metric = "loss";
    options->max_steps = 2;
    options->init = MODEL;
    options->out = in_folder(out, "tuned");
    assert_no_error(clseq_train(device, options));
    assert_config(out, "{\"width\": 16, \"max-steps\": 2}");

    options->init = NULL;
    options->vocab_from = MODEL;
    options->width = 4;
    options->input_feed = options->layer_norm = true;
    options->subword_dropout = 0.05;
    options->both_ways = 0.5;
    options->out = in_folder(out, "same-vocabulary");
    assert_no_error(clseq_train(device, options));
    assert_config(out, "{\"input-feed\": true, \"layer-norm\": true, \"residual\": false, \"subword-dropout\": 0.05,"
                       " \"both-ways\": 0.5}");
    clseq_model *ensemble = NULL; // which needs one vocabulary
    assert_no_error(clseq_model_load_ensemble(device, (const char *[]){MODEL, out}, 2, &ensemble));
    clseq_model_free(ensemble);

    options->vocab_from = NULL;
    options->out = in_folder(out, "refused");
    options->spm = "no-such-subwords";
    assert_input_error(clseq_train(device, options), "no-such-subwords");
    options->spm = NULL;
    options->valid_tgt = "no-such-targets";
    assert_input_error(clseq_train(device, options), "no-such-targets");
}

static void assert_first_line(const clseq_result *result) {
    assert_near(result->logprob, LOGPROB);
    assert_true(result->source_length == 5 && result->target_length == 5 && !result->cut_short);
    assert_memory_equal(result->source_ids, SOURCE_IDS, sizeof SOURCE_IDS);
    assert_memory_equal(result->target_ids, TARGET_IDS, sizeof TARGET_IDS);
}

static clseq_results *translate(const char *const *lines, size_t count, const clseq_translate_options *options) {
    clseq_model *model = NULL;
    clseq_results *results = NULL;
    assert_no_error(clseq_model_load(device, MODEL, &model));
    assert_no_error(clseq_translate(model, lines, count, options, &results));
    clseq_model_free(model);
    return results;
}

static void a_search_gives_what_it_gave(void **state) {
    (void)state;
    GUARDED(clseq_translate_options, options);
    options->beam = 3;
    options->n_best = 2;
    options->batch = 1;
    options->length_penalty = 0.5;
    options->alignments = true;
    clseq_results *results = translate(LINES, 2, options);
    const clseq_result *best = clseq_results_at(results, 0, 0);
    assert_string_equal(best->text, TRANSLATION);
    assert_first_line(best);
    assert_near(best->score, LOGPROB / sqrt(5));
    assert_int_equal(best->alignment_length, 4);
    assert_memory_equal(best->alignment, ALIGNMENT, sizeof ALIGNMENT);
    assert_string_equal(clseq_results_at(results, 0, 1)->text, "Tom hat eins eins");
    assert_true(!clseq_results_at(results, 0, 2) && !clseq_results_at(results, 2, 0));
    assert_non_null(strstr(clseq_results_at(results, 1, 0)->text, "1729"));
    clseq_results_free(results);

    options->no_repeat_ngram = 1;
    options->no_copy = true;
    results = translate(LINES, 2, options);
    assert_string_not_equal(clseq_results_at(results, 0, 1)->text, "Tom hat eins eins");
    assert_null(strstr(clseq_results_at(results, 1, 0)->text, "1729"));
    clseq_results_free(results);

    options->max_length = 2;
    results = translate(LINES, 1, options);
    assert_string_equal(clseq_results_at(results, 0, 0)->text, "Tom hat");
    assert_true(clseq_results_at(results, 0, 0)->cut_short);
    clseq_results_free(results);
}

static double sample_logprob(size_t count, const clseq_translate_options *options) {
    clseq_results *results = translate((const char *[]){LINES[0], LINES[0]}, count, options);
    double logprob = clseq_results_at(results, count - 1, 0)->logprob;
    clseq_results_free(results);
    return logprob;
}

static void a_sample_follows_its_seed_line_and_temperature(void **state) {
    (void)state;
    GUARDED(clseq_translate_options, options);
    options->sample = true;
    options->temperature = 5;
    options->seed = 9;
    double first = sample_logprob(1, options), second = sample_logprob(2, options);
    assert_true(first < 4 * LOGPROB && fabs(first - second) > 0.01);
    options->first_line = 1;
    assert_near(sample_logprob(1, options), second);
    options->seed = 10;
    assert_true(fabs(sample_logprob(1, options) - second) > 0.01);
}

static void an_ensemble_scores(void **state) {
    (void)state;
    clseq_model *model = NULL;
    assert_input_error(clseq_model_load(device, "no-such-model", &model), "no-such-model");
    assert_int_equal(clseq_error_status(NULL), CLSEQ_OK);
    assert_no_error(clseq_model_load_ensemble(device, (const char *[]){MODEL, MODEL}, 2, &model));
    clseq_results *results = NULL;
    assert_no_error(clseq_score(model, LINES, (const char *[]){TRANSLATION}, 1, &results));
    assert_first_line(clseq_results_at(results, 0, 0));
    assert_null(clseq_results_at(results, 0, 0)->text);
    clseq_results_free(results);
    clseq_model_free(model);
}

static int set_up(void **state) {
    (void)state;
    GUARDED(clseq_device_options, options);
    options->device = "reference";
    assert_no_error(clseq_device_open(options, &device));
    return !mkdtemp(folder);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    clseq_device_close(device);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_are_listed_and_opened),
        cmocka_unit_test(a_run_reports_is_cancelled_and_resumes),
        cmocka_unit_test(every_setting_reaches_the_run),
        cmocka_unit_test(other_models_and_files_reach_the_run),
        cmocka_unit_test(a_search_gives_what_it_gave),
        cmocka_unit_test(a_sample_follows_its_seed_line_and_temperature),
        cmocka_unit_test(an_ensemble_scores),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
