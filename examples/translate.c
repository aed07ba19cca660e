// Usage: translate MODEL SENTENCE...
#include <clseq.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: translate MODEL SENTENCE...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 2;
    clseq_translate_options options;
    clseq_translate_options_init(&options, sizeof options);
    options.beam = 4;

    clseq_device *device = NULL;
    clseq_model *model = NULL;
    clseq_results *results = NULL;
    clseq_error *error = clseq_device_open(NULL, &device);
    if (!error)
        error = clseq_model_load(device, argv[1], &model);
    if (!error)
        error = clseq_translate(model, (const char *const *)argv + 2, count, &options, &results);
    for (size_t line = 0; !error && line < count; line++)
        puts(clseq_results_at(results, line, 0)->text);

    int failed = error != NULL;
    if (failed)
        fprintf(stderr, "%s\n", clseq_error_message(error));
    clseq_error_free(error);
    clseq_results_free(results);
    clseq_model_free(model);
    clseq_device_close(device);
    return failed;
}
