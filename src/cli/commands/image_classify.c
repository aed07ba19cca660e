#include "base/memory.h"
#include "cli/commands.h"
#include "cli/workspace.h"
#include "image/cnn_pass.h"
#include "ops/budget.h"

enum { IMAGES_AT_ONCE = 256 };

typedef struct {
    const char *model, *images, *labels;
    bool json;
    clseq_device_options device;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"model", OPTION_TEXT, FIELD(model), "M", "a model file or run folder of `clseq image train`"},
    {"images", OPTION_TEXT, FIELD(images), "FILE", "IDX, plain or gzip, of the size that the model was trained on"},
    {"labels", OPTION_TEXT, FIELD(labels), "FILE", "the right classes: prints the accuracy on standard error"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "one object an image: label, probability"},
    {0},
};

typedef struct {
    Workspace workspace;
    Cnn cnn;
    ImageSet set;
    CnnPass pass;
    Prediction *predictions;
    Tally tally;
} Job;

static Status print_prediction(Prediction prediction, bool json, Console *console) {
    if (json)
        return console_print_json(
            console, json_pack("{s:i, s:f}", "label", prediction.label, "probability", (double)prediction.probability));
    fprintf(console->results, "%d\n", prediction.label);
    return OK;
}

static Status predict(void *context) {
    Job *job = context;
    job->tally = (Tally){0};
    TRY(cnn_pass_open(&job->cnn, min_int(job->set.count, IMAGES_AT_ONCE), &job->pass));
    return cnn_pass_classify(&job->pass, (ImageList){&job->set, NULL, job->set.count}, job->predictions, &job->tally);
}

static void close_pass(void *context) {
    cnn_pass_close(&((Job *)context)->pass);
}

static Status classify(Job *job, const Arguments *arguments, Console *console) {
    const ImageSet *set = &job->set;
    TRY(image_set_read(arguments->images, arguments->labels, &job->set));
    TRY(workspace_open(arguments->device, &job->workspace));
    TRY(cnn_load(&job->cnn, ops_of(job->workspace.device), arguments->model));
    TRY(image_set_expect(set, job->cnn.design.image, arguments->model));
    TRY(ALLOCATE(job->predictions, set->count));
    workspace_announce(&job->workspace);
    if (set->classes > job->cnn.design.classes)
        tell("warning: %s has labels up to %d, but the model's end at %d", arguments->labels, set->classes - 1,
             job->cnn.design.classes - 1);
    const Pool *weights = &job->cnn.parameters.pool;
    TRY(budget_retry_and_warn(weights->ops, (Attempt){predict, close_pass, job, weights->largest_bytes}));
    workspace_report_replays(&job->workspace);
    Tally tally = job->tally;
    if (tally.overflowed)
        return fail(FAULT_COMPUTE,
                    "the scores of %d images are not finite: are their pixels on the training set's scale?",
                    tally.overflowed);
    for (int i = 0; i < set->count; i++)
        TRY(print_prediction(job->predictions[i], arguments->json, console));
    TRY(console_flush(console));
    if (set->labels)
        tell("accuracy: %.2f%% (%d of %d)", 100.0 * tally.correct / set->count, tally.correct, set->count);
    return OK;
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    if (!arguments->model || !arguments->images)
        return fail(FAULT_INPUT, "name a model with --model, and an IDX file with --images");
    Job job = {0};
    Status status = classify(&job, arguments, console);
    free(job.predictions);
    cnn_pass_close(&job.pass);
    cnn_release(&job.cnn);
    image_set_free(&job.set);
    workspace_close(&job.workspace);
    return status;
}

const Command IMAGE_CLASSIFY_COMMAND = {
    .name = "image classify",
    .summary = "Print the class of each image",
    .usage = "--model M --images FILE [OPTIONS]",
    .groups = {{"Options", .options = OPTIONS}, DEVICE_GROUP(FIELD(device))},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
