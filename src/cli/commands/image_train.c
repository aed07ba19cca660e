#include "cli/commands.h"
#include "cli/training.h"
#include "image/training.h"

typedef struct {
    ImageRequest request;
    TrainingFlags training;
} Arguments;

#define FIELD(field) offsetof(Arguments, request.field)
static const Option FILE_OPTIONS[] = {
    {"images", OPTION_TEXT, FIELD(images), "FILE", "IDX, plain or gzip: number, height, width, and channels if any"},
    {"labels", OPTION_TEXT, FIELD(labels), "FILE", "IDX: the class of each image, from 0"},
    {"valid-images", OPTION_TEXT, FIELD(valid_images), "FILE", "validation images (a tenth is held out, up to 5000)"},
    {"valid-labels", OPTION_TEXT, FIELD(valid_labels), "FILE", "their classes"},
    {0},
};

static void init(void *untyped) {
    Arguments *arguments = untyped;
    settings_unset(IMAGE_SETTINGS, &arguments->request.recipe);
    training_flags_init(&arguments->training);
}

static Status train(Run *run, void *request) {
    return image_train(run, request);
}

static Status run(void *untyped, Console *console) {
    Arguments *arguments = untyped;
    ImageRequest *request = &arguments->request;
    if (!request->images || !request->labels)
        return fail(FAULT_INPUT, "name the training set with --images and --labels");
    if (!request->valid_images != !request->valid_labels)
        return fail(FAULT_INPUT, "--valid-images and --valid-labels go together");
    return training_run(&arguments->training, (TrainingCommand){train, request, "images", "image classify"}, console);
}

const Command IMAGE_TRAIN_COMMAND = {
    .name = "image train",
    .summary = "Train a small convolutional network to classify images",
    .usage = "--images FILE --labels FILE --out DIR [OPTIONS]\n\n"
             "A default that is not in brackets follows from the images. A run starts by printing them all.",
    .groups = {{"Files", .options = FILE_OPTIONS},
               {"Model", .settings.table = IMAGE_SETTINGS, .offset = FIELD(recipe)},
               TRAINING_GROUPS(offsetof(Arguments, training))},
    .arguments_size = sizeof(Arguments),
    .collective = true,
    .init = init,
    .run = run,
};
