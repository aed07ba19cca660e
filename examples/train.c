// Usage: train PAIRS FOLDER [DEVICE]
// Trains a small model on a table of pairs, and stops as soon as it gets the whole validation set right.
#include <clseq.h>
#include <stdio.h>

static bool on_progress(void *context, const clseq_progress *progress) {
    if (progress->event != CLSEQ_EVENT_VALIDATION)
        return true;
    fprintf(context, "step %d: %.1f%% exact\n", progress->step, progress->valid_score);
    return progress->valid_score < 100;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fputs("usage: train PAIRS FOLDER [DEVICE]\n", stderr);
        return 2;
    }
    clseq_device_options where;
    clseq_device_options_init(&where, sizeof where);
    where.device = argc == 4 ? argv[3] : NULL;

    clseq_train_options options;
    clseq_train_options_init(&options, sizeof options);
    options.pairs = argv[1];
    options.out = argv[2];
    options.tokens = "word";
    options.width = 32;
    options.lr = 0.02;
    options.dropout = 0;
    options.valid_metric = "exact";
    options.progress = on_progress;
    options.progress_context = stdout;

    clseq_device *device = NULL;
    clseq_error *error = clseq_device_open(&where, &device);
    if (!error)
        error = clseq_train(device, &options);

    int failed = error != NULL;
    if (failed)
        fprintf(stderr, "%s\n", clseq_error_message(error));
    clseq_error_free(error);
    clseq_device_close(device);
    return failed;
}
