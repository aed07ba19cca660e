// libclseq: trains and runs recurrent encoder-decoder models on any OpenCL device.
//
// Errors.  A call that can fail returns NULL, or an error that the caller frees. The library never prints or exits.
// Options. Set up each struct with its init call, passing its sizeof, then change the fields that you need. Later
//          versions add fields only at the end, so programs keep working. A field has the meaning and the default of
//          the command-line flag of its name; CLSEQ_AUTO or NULL asks for that default. Messages name the flags.
// Threads. One thread at a time uses a device and its models. Each thread may open a device of its own, even
//          on the same hardware. Errors, results and lists of devices belong to no thread.
// Text.    Strings are UTF-8, and need last only for the call that takes them.
#ifndef CLSEQ_H
#define CLSEQ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLSEQ_AUTO (-1)

const char *clseq_version(void);

// Errors

typedef enum {
    CLSEQ_OK = 0,
    CLSEQ_ERROR_INPUT = 1,   // a bad option or file
    CLSEQ_ERROR_DEVICE = 2,  // OpenCL failed
    CLSEQ_ERROR_SYSTEM = 3,  // the operating system refused: a full disk, say
    CLSEQ_ERROR_MEMORY = 4,  // on the host or the device
    CLSEQ_ERROR_COMPUTE = 5, // the numbers went wrong: training diverged, say
} clseq_status;

typedef struct clseq_error clseq_error;

// These three accept NULL, as does every call that frees or closes.
clseq_status clseq_error_status(const clseq_error *error);
const char *clseq_error_message(const clseq_error *error);
void clseq_error_free(clseq_error *error);

// Devices

typedef enum { CLSEQ_DEVICE_GPU = 0, CLSEQ_DEVICE_CPU = 1, CLSEQ_DEVICE_OTHER = 2 } clseq_device_kind;

typedef struct {
    const char *selector; // as the `device` option, with no `platform`, it opens this device
    const char *name, *vendor, *platform, *driver, *version;
    clseq_device_kind kind;
    int platform_index, device_index; // the device's index counts within its platform
    int compute_units, clock_mhz;
    size_t memory_bytes, buffer_limit_bytes, local_bytes, group_limit;
    bool is_default;
    const char *problem;    // NULL, or why it cannot be used
    const char *usual_name; // "Radeon RX 7900 XTX", where the driver's `name` is "gfx1100"
} clseq_device_info;

typedef struct clseq_devices clseq_devices;

// The OpenCL devices of this machine. Finding none is no error.
clseq_error *clseq_devices_list(clseq_devices **devices);
// NULL past the last. It lasts as long as `devices`.
const clseq_device_info *clseq_devices_at(const clseq_devices *devices, size_t index);
// NULL, or what to install or mend: there is no device, or a GPU that OpenCL does not show.
const char *clseq_devices_advice(const clseq_devices *devices);
void clseq_devices_free(clseq_devices *devices);

typedef struct {
    size_t size;
    const char *platform, *device; // an index or part of a name; the device may be "reference"
    const char *precision;         // auto, fp32 or bf16; or int8, to translate and score on a CPU
    const char *kernels;           // auto or portable
    int memory_limit;              // in MiB; 0 for all that the device has
} clseq_device_options;

typedef struct clseq_device clseq_device;

void clseq_device_options_init(clseq_device_options *options, size_t size);
// NULL options take the fastest-looking device.
clseq_error *clseq_device_open(const clseq_device_options *options, clseq_device **device);
const char *clseq_device_name(const clseq_device *device);
// NULL, or something that the user should know about this choice of device. It may change while the device works.
const char *clseq_device_warning(const clseq_device *device);
// Free its models first.
void clseq_device_close(clseq_device *device);

// Training

typedef enum {
    CLSEQ_EVENT_NOTE = 0,       // only `note` is set
    CLSEQ_EVENT_START = 1,      // the first update comes next
    CLSEQ_EVENT_STEP = 2,       // after each update
    CLSEQ_EVENT_VALIDATION = 3, // the `valid_` fields are new
    CLSEQ_EVENT_END = 4,        // the run is complete, and the `valid_` fields are those of the model kept
} clseq_event;

typedef struct {
    clseq_event event; // ignore those that you do not know
    const char *note;  // a line for the user
    int step, steps;
    double epoch;
    double loss, tokens_per_second, seconds_left; // refreshed every few steps; NaN until first known
    const char *valid_metric;                     // bleu, chrf, exact or loss
    int valid_step;
    double valid_loss, valid_score;
    bool valid_best; // this is now the folder's model
} clseq_progress;

// Return false to cancel: the run saves a checkpoint, and clseq_train returns NULL without CLSEQ_EVENT_END.
typedef bool (*clseq_progress_callback)(void *context, const clseq_progress *progress);

typedef struct {
    size_t size;
    const char *src, *tgt, *pairs; // paths: two aligned files, or one table
    const char *valid_src, *valid_tgt, *valid_pairs;
    const char *encoding, *normalize, *columns, *separator, *header, *quotes;
    const char *out;                        // the run folder
    bool resume;                            // settings left at their default are then those of the saved run
    const char *config, *init, *vocab_from; // paths of saved settings, a model to fine-tune, a model's vocabulary
    const char *valid_metric;

    const char *tokens, *src_tokens, *tgt_tokens, *spm;
    int vocab, max_length;

    const char *cell, *activation, *attention;
    int layers, width;
    bool unidirectional, input_feed, residual, layer_norm;

    int batch, epochs, max_steps, warmup, valid_every, patience, save_every;
    double lr, weight_decay, clip, average;
    double dropout, word_dropout, subword_dropout, both_ways, consistency, label_smoothing;
    int64_t seed;

    clseq_progress_callback progress;
    void *progress_context;

    double minutes; // counted from the call

    // A switch that is false takes its value from `config`. Those named here, as in "residual,layer-norm", stay off.
    const char *switches_off;

    int reading; // 1 reads the corpus by the rules of clseq 0.1
    int subword_min_count;

    const char *copy_head; // "yes" or "no"
    double synthetic;

    const char *architecture; // "stack" or "blocks"
    int heads, feed_forward;  // of blocks

    // Asked during a validation, where `progress` is silent, with the same context. True cancels the run.
    bool (*interrupted)(void *context);

    int batch_tokens; // in place of `batch`

    double spliced;
    const char *letter_ngrams; // "yes" or "no"
} clseq_train_options;

void clseq_train_options_init(clseq_train_options *options, size_t size);
clseq_error *clseq_train(clseq_device *device, const clseq_train_options *options);

// Translating and scoring

typedef struct clseq_model clseq_model;

// `path` is a model file or a run folder.
clseq_error *clseq_model_load(clseq_device *device, const char *path, clseq_model **model);
// An ensemble, which translates and scores by the mean of its members' probabilities. They need the same vocabulary.
clseq_error *clseq_model_load_ensemble(clseq_device *device, const char *const *paths, size_t count,
                                       clseq_model **model);
void clseq_model_free(clseq_model *model);
// From now on, a call that translates or scores with this model asks `interrupted` some ten times a second. True ends
// that call with CLSEQ_ERROR_SYSTEM, and the model stays usable. NULL stops the asking.
void clseq_model_watch(clseq_model *model, bool (*interrupted)(void *context), void *context);

typedef enum {
    CLSEQ_WARNING_LOST = 1,      // the model lost a placeholder, tag, number or term, or wrote too little
    CLSEQ_WARNING_CAPPED = 2,    // as `cut_short`
    CLSEQ_WARNING_SEVERED = 4,   // a sentence was too long, and was translated in parts
    CLSEQ_WARNING_LOOP = 8,      // the translation repeats itself
    CLSEQ_WARNING_UNKNOWN = 16,  // most of a sentence is unknown to the model
    CLSEQ_WARNING_UNSEEN = 32,   // training never showed one of the line's characters or tags, or that order of tags
    CLSEQ_WARNING_UNTAGGED = 64, // the model was trained with tags, and the line has none
} clseq_warning_kind;

typedef struct {
    const char *text; // the translation; NULL from clseq_score
    double logprob;   // natural logarithm, the end of the sentence included
    double score;   // ranks translations: logprob, less any penalty of letter n-grams, / target_length ^ length_penalty
    bool cut_short; // the translation reached the cap on its length
    // The token ids that the model read and wrote, with an end-of-sentence id after each sentence. In a translation,
    // stand-ins take the place of what was copied. A line that the model was not asked for has none.
    const int32_t *source_ids, *target_ids;
    size_t source_length, target_length;
    // If asked for: for each word of the translation, the source word that it came from, or -1. Words lie between
    // spaces, and count from 0.
    const int32_t *alignment;
    size_t alignment_length;

    // What may be wrong with the translation, for the user to see. None if all is well.
    const char *const *warnings;
    size_t warning_count;
    unsigned warning_kinds; // a bit for each clseq_warning_kind among them
} clseq_result;

typedef struct clseq_results clseq_results;

// Every line has a result of rank 0, its best. NULL past the last line or rank, or without results. It lasts as long as
// `results`.
const clseq_result *clseq_results_at(const clseq_results *results, size_t line, size_t rank);
void clseq_results_free(clseq_results *results);

// Terms that come out as a table says. It serves any model, and any number of threads at once.
typedef struct clseq_glossary clseq_glossary;

// `path` is any table that `pairs` reads. `columns` is NULL, or as that option.
clseq_error *clseq_glossary_load(const char *path, const char *columns, clseq_glossary **glossary);

typedef struct {
    size_t size;
    const char *encoding, *columns, *separator, *header, *quotes;
    void (*note)(void *context, const char *note); // hears what was assumed or ignored, for the user to see
    void *note_context;
    const char *languages; // as in "en,de": the columns, if `columns` is NULL and the file has these
} clseq_glossary_options;

void clseq_glossary_options_init(clseq_glossary_options *options, size_t size);
// The same, with all the flags that describe a table. `options` may be NULL.
clseq_error *clseq_glossary_load_with(const char *path, const clseq_glossary_options *options,
                                      clseq_glossary **glossary);
void clseq_glossary_free(clseq_glossary *glossary);

typedef struct {
    size_t size;
    int beam, n_best, batch, max_length;
    double length_penalty;
    int no_repeat_ngram;
    bool alignments, no_copy, sample;
    double temperature;
    int64_t seed;
    // A sample depends on the seed and on the number of its line. For a text that takes several calls, set this to the
    // number of lines before these.
    uint64_t first_line;

    const clseq_glossary *glossary;
    bool raw;
    bool markup; // carry placeholders and tags even past a model of words, as documents need
} clseq_translate_options;

void clseq_translate_options_init(clseq_translate_options *options, size_t size);
// For a model that was trained with tags, they follow a tab, as in "sing\tV;PST".
// Many lines in one call are much faster than one at a time. `options` may be NULL.
clseq_error *clseq_translate(clseq_model *model, const char *const *lines, size_t count,
                             const clseq_translate_options *options, clseq_results **results);
// How likely the model finds each target, given its source.
clseq_error *clseq_score(clseq_model *model, const char *const *sources, const char *const *targets, size_t count,
                         clseq_results **results);

// Whole documents: subtitles, gettext catalogues and web pages

typedef struct clseq_document clseq_document;

typedef struct {
    size_t line; // of the document as it was read, from 1
    const char *message;
} clseq_document_warning;

// "srt", "vtt", "po" or "html", by the ending of a file's name. NULL for any other.
const char *clseq_document_format(const char *path);
// Checks a document, which needs no model. With a NULL `encoding` it is UTF-8, or what it says of itself.
clseq_error *clseq_document_read(const void *bytes, size_t size, const char *format, const char *encoding,
                                 clseq_document **document);
// The same for a file, which may be gzip. A NULL `format` follows from its name.
clseq_error *clseq_document_load(const char *path, const char *format, const char *encoding, clseq_document **document);
// Once for each document. `options` may be NULL, and must not ask for `raw`, `alignments` or an `n_best` above 1.
clseq_error *clseq_document_translate(clseq_model *model, clseq_document *document,
                                      const clseq_translate_options *options);
// The translated document, or NULL if there is none yet. It lasts as long as `document`, as do the warnings.
const char *clseq_document_text(const clseq_document *document);
// In the order of their lines. NULL past the last.
const clseq_document_warning *clseq_document_warning_at(const clseq_document *document, size_t index);
void clseq_document_free(clseq_document *document);

// Options by name, so that a binding to another language need not list them

typedef enum {
    CLSEQ_OPTIONS_DEVICE = 1,    // clseq_device_options
    CLSEQ_OPTIONS_TRAIN = 2,     // clseq_train_options
    CLSEQ_OPTIONS_TRANSLATE = 4, // clseq_translate_options
    CLSEQ_OPTIONS_GLOSSARY = 8,  // clseq_glossary_options
} clseq_options_kind;

typedef enum {
    CLSEQ_FIELD_INT = 0,
    CLSEQ_FIELD_INT64 = 1, // signed or not
    CLSEQ_FIELD_DOUBLE = 2,
    CLSEQ_FIELD_BOOL = 3,
    CLSEQ_FIELD_TEXT = 4,    // const char *
    CLSEQ_FIELD_POINTER = 5, // a callback, its context or a handle
} clseq_field_type;

typedef struct {
    clseq_options_kind owner;
    clseq_field_type type;
    size_t offset; // within the owner's struct
} clseq_field;

// The sizeof of that struct in this library; 0 if there is none.
size_t clseq_options_size(clseq_options_kind kind);
// `name` is a flag without its leading dashes, as "n-best" or "n_best", or a field that has no flag. `kinds` has a bit
// for each struct to look in. The error for an unknown name suggests a near one.
clseq_error *clseq_field_find(unsigned kinds, const char *name, clseq_field *field);

#ifdef __cplusplus
}
#endif

#endif
