#include "image/training.h"

#include "base/memory.h"
#include "base/random.h"
#include "image/cnn_pass.h"

#include <stdio.h>
#include <string.h>

enum {
    HELD_OUT_SHARE = 10, // one image in so many
    MOST_HELD_OUT = 5000,
    PIXELS_PER_SHIFT = 14,
    WANTED_STEPS = 4000, // a small set gets more epochs, up to this many steps
    FEWEST_EPOCHS = 10,
    MOST_EPOCHS = 60,
    FEWEST_VALID_STEPS = 50,
};

#define ROW(...) SETTING_ROW(ImageRecipe, __VA_ARGS__)
const Setting IMAGE_SETTINGS[] = {IMAGE_ROWS(ROW) SETTINGS_END};

typedef struct {
    Run *run;
    ImageRecipe recipe;
    ImageSet set, valid_set;
    int *order; // the training images of `set`, then those held out
    int *batch; // a step's images
    ImageList training, validation;
    Cnn cnn;
    CnnPass pass;
} Job;

static Status prepare(void *context, char *plan) {
    Job *job = context;
    TRY(ALLOCATE(job->batch, job->training.count));
    TRY(cnn_pass_open(&job->cnn, job->run->schedule.batch, &job->pass));
    size_t used = strlen(plan);
    (void)snprintf(plan + used, PLAN_SIZE - used, ", slices of up to %d images", job->pass.capacity);
    return OK;
}

static void release(void *context) {
    Job *job = context;
    cnn_pass_close(&job->pass);
    free(job->batch);
    job->batch = NULL;
}

static Status backward(void *context, const Step *step) {
    Job *job = context;
    for (int i = 0; i < step->count; i++)
        job->batch[i] = job->order[step->examples[i]];
    cnn_pass_train(&job->pass, (ImageList){&job->set, job->batch, step->count},
                   (Lesson){.key = step->key,
                            .first_example = step->first,
                            .shift = job->recipe.shift,
                            .dropout = (float)job->recipe.dropout,
                            .smoothing = (float)job->recipe.smoothing,
                            .gradient_scale = step->gradient_scale,
                            .loss = step->loss});
    return OK;
}

static Status validate(void *context, Validation *validation) {
    Job *job = context;
    Tally tally = {0};
    TRY(cnn_pass_classify(&job->pass, job->validation, NULL, &tally));
    validation->loss = tally.loss / job->validation.count;
    validation->score = 100.0 * tally.correct / job->validation.count;
    return OK;
}

static Status save_model(void *context, const char *path) {
    const Job *job = context;
    return cnn_save(&job->cnn, path);
}

// Spread over the whole file, which may be sorted, and the same for any seed.
static Status hold_out(Job *job, int wanted) {
    int count = job->set.count, kept = 0, held = 0;
    TRY(ALLOCATE(job->order, count));
    Random random = {0};
    for (int i = 0; i < count; i++) {
        bool holds = random_below(&random, (uint64_t)(count - i)) < (uint64_t)(wanted - held);
        job->order[holds ? count - wanted + held++ : kept++] = i;
    }
    job->training = (ImageList){&job->set, job->order, kept};
    job->validation = held ? (ImageList){&job->set, job->order + kept, held} : job->training;
    return OK;
}

static Status read_sets(Job *job, const ImageRequest *request) {
    TRY(image_set_read(request->images, request->labels, &job->set));
    if (!request->valid_images)
        return hold_out(job, min_int(job->set.count / HELD_OUT_SHARE, MOST_HELD_OUT));
    TRY(image_set_read(request->valid_images, request->valid_labels, &job->valid_set));
    TRY(image_set_expect(&job->valid_set, job->set.shape, request->images));
    TRY(hold_out(job, 0));
    job->validation = (ImageList){&job->valid_set, NULL, job->valid_set.count};
    return OK;
}

static void choose_defaults(Job *job) {
    Schedule *schedule = &job->run->schedule;
    settings_default(IMAGE_SETTINGS, &job->recipe);
    default_int(&job->recipe.shift, min_int(job->set.shape.height, job->set.shape.width) / PIXELS_PER_SHIFT);
    default_int(&schedule->batch, job->training.count < 10000 ? 32 : 128);
    default_real(&schedule->rate, 4e-3);
    default_real(&schedule->weight_decay, 0.05);
    default_real(&schedule->average, 0.995);
    int epoch = schedule_steps_per_epoch(schedule, job->training.count);
    if (schedule->max_steps == UNSET)
        default_int(&schedule->epochs, max_int(FEWEST_EPOCHS, min_int(MOST_EPOCHS, divide_up(WANTED_STEPS, epoch))));
    default_int(&schedule->valid_every, round_up(FEWEST_VALID_STEPS, epoch));
}

static Status create_network(Job *job) {
    CnnDesign *design = &job->cnn.design;
    *design = (CnnDesign){.image = job->set.shape,
                          .classes = max_int(job->set.classes, job->valid_set.classes),
                          .filters = job->recipe.filters};
    TRY(image_set_moments(&job->set, &design->mean, &design->deviation));
    TRY(cnn_create(&job->cnn, job->run->ops, true));
    return parameters_randomize(&job->cnn.parameters, run_weights_seed(job->run));
}

static Status train(Job *job, const ImageRequest *request) {
    Run *run = job->run;
    TRY(run_open(run, "image checkpoint", IMAGE_SETTINGS, &job->recipe));
    TRY(read_sets(job, request));
    choose_defaults(job);
    TRY(create_network(job));
    observer_note(run->observer, "images: %d for training and %d for validation, of %d x %d x %d, in %d classes",
                  job->training.count, job->validation.count, job->set.shape.height, job->set.shape.width,
                  job->set.shape.channels, job->cnn.design.classes);
    if (job->validation.indices == job->training.indices)
        observer_note(run->observer, "warning: too few images to hold any out, so validation uses the training set");
    Task task = {
        .context = job,
        .parameters = &job->cnn.parameters,
        .examples = job->training.count,
        .data_hash = image_set_hash(&job->valid_set, image_set_hash(&job->set, 0)),
        .metric = "accuracy",
        .items = "images",
        .validation_work = job->validation.count / 3.0, // a pass forward
        .prepare = prepare,
        .release = release,
        .backward = backward,
        .validate = validate,
        .save_model = save_model,
    };
    return run_train(run, task, job->validation.count);
}

Status image_train(Run *run, const ImageRequest *request) {
    Job job = {.run = run, .recipe = request->recipe};
    Status status = train(&job, request);
    release(&job);
    cnn_release(&job.cnn);
    free(job.order);
    image_set_free(&job.valid_set);
    image_set_free(&job.set);
    return status;
}
