// What a long-lived host program relies on: threads that do not disturb each other, and no leaks.
#include "api/handles.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINES = 3, ROUNDS = 20, WARM_UP_CYCLES = 50, CYCLES = 1000 };

static const char *const SOURCES[LINES] = {"red", "green", "red blue"};

typedef struct {
    const char *name, *targets[LINES];
    const char *pairs, *folder;
    const char *device; // NULL for the default
    int right;          // translations
    clseq_error *error;
} Language;

static Language languages[] = {{.name = "de", .targets = {"rot", "grün", "blau rot"}},
                               {.name = "fr", .targets = {"rouge", "vert", "bleu et rouge"}}};

static clseq_error *open_device(const char *name, clseq_device **device) {
    clseq_device_options options;
    clseq_device_options_init(&options, sizeof options);
    options.device = name;
    return clseq_device_open(&options, device);
}

static void *train(void *untyped) {
    Language *language = untyped;
    clseq_train_options options;
    clseq_train_options_init(&options, sizeof options);
    options.pairs = language->pairs;
    options.out = language->folder;
    options.tokens = "word";
    options.layers = 1;
    options.width = 16;
    options.dropout = 0;
    options.lr = 0.03;
    options.max_steps = 150;
    clseq_device *device = NULL;
    language->error = open_device(language->device, &device);
    if (!language->error)
        language->error = clseq_train(device, &options);
    clseq_device_close(device);
    return NULL;
}

static clseq_error *load_translate_free(clseq_device *device, Language *language) {
    clseq_model *model = NULL;
    clseq_results *results = NULL;
    clseq_translate_options options;
    clseq_translate_options_init(&options, sizeof options);
    options.beam = 2;
    options.max_length = 5;
    clseq_error *error = clseq_model_load(device, language->folder, &model);
    if (!error)
        error = clseq_translate(model, SOURCES, LINES, &options, &results);
    for (size_t line = 0; !error && line < LINES; line++)
        language->right += strcmp(clseq_results_at(results, line, 0)->text, language->targets[line]) == 0;
    clseq_results_free(results);
    clseq_model_free(model);
    return error;
}

// The device is opened anew each time, so that one thread closes while the other works.
static void *translate(void *untyped) {
    Language *language = untyped;
    for (int round = 0; round < ROUNDS && !language->error; round++) {
        clseq_device *device = NULL;
        language->error = open_device(language->device, &device);
        if (!language->error)
            language->error = load_translate_free(device, language);
        clseq_device_close(device);
    }
    return NULL;
}

static void in_two_threads(void *(*work)(void *), const char *device) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        languages[i].device = device;
        languages[i].right = 0;
        languages[i].error = NULL;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &languages[i]), 0);
    }
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < 2; i++)
        assert_ok(status_of(languages[i].error));
}

static int train_both(void **state) {
    if (scratch_setup(state) != 0)
        return -1;
    for (int i = 0; i < 2; i++) {
        char table[256], name[16];
        int size = 0;
        for (int line = 0; line < LINES; line++)
            size += snprintf(table + size, sizeof table - (size_t)size, "%s\t%s\n", SOURCES[line],
                             languages[i].targets[line]);
        (void)snprintf(name, sizeof name, "%s.tsv", languages[i].name);
        languages[i].pairs = scratch_write(*state, name, table, (size_t)size);
        languages[i].folder = scratch_path(*state, languages[i].name);
    }
    in_two_threads(train, "reference");
    return 0;
}

// The threads are the first in this process to touch OpenCL.
static void two_models_translate_in_two_threads(void **state) {
    (void)state;
    in_two_threads(translate, NULL);
    for (int i = 0; i < 2; i++)
        assert_int_equal(languages[i].right, ROUNDS * LINES);
}

static double heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static int lowest_free_descriptor(void) {
    FILE *file = fopen("/dev/null", "r");
    assert_non_null(file);
    int descriptor = fileno(file);
    assert_int_equal(fclose(file), 0);
    return descriptor;
}

// The heap holds a CPU driver's buffers and events too. The smallest leak would take 32 bytes a cycle.
static void cycle(const char *name) {
    clseq_device *device = NULL;
    assert_ok(status_of(open_device(name, &device)));
    for (int i = 0; i < WARM_UP_CYCLES; i++)
        assert_ok(status_of(load_translate_free(device, &languages[0])));
    int descriptor = lowest_free_descriptor();
    size_t held = ops_of(device)->held_bytes;
    double heap = heap_bytes();
    languages[0].right = 0;
    for (int i = 0; i < CYCLES; i++)
        assert_ok(status_of(load_translate_free(device, &languages[0])));
    double growth = heap_bytes() - heap;
    print_message("%s: the heap grew by %.0f bytes\n", clseq_device_name(device), growth);
    assert_true(growth < 8 * CYCLES);
    assert_int_equal(ops_of(device)->held_bytes, held);
    assert_int_equal(lowest_free_descriptor(), descriptor);
    assert_int_equal(languages[0].right, CYCLES * LINES);
    clseq_device_close(device);
}

static void a_thousand_cycles_leak_nothing(void **state) {
    (void)state;
    cycle("reference");
    cycle(NULL);
}

static void the_listed_default_is_what_opens(void **state) {
    (void)state;
    clseq_devices *devices = NULL;
    clseq_device *unnamed = NULL, *selected = NULL;
    assert_ok(status_of(clseq_devices_list(&devices)));
    assert_ok(status_of(clseq_device_open(NULL, &unnamed)));
    const clseq_device_info *info = NULL;
    for (size_t i = 0; (info = clseq_devices_at(devices, i)); i++) {
        if (!info->is_default)
            continue;
        assert_null(selected);
        assert_ok(status_of(open_device(info->selector, &selected)));
        assert_non_null(strstr(clseq_device_name(selected), info->usual_name));
        assert_string_equal(clseq_device_name(selected), clseq_device_name(unnamed));
    }
    assert_non_null(selected);
    clseq_device_close(selected);
    clseq_device_close(unnamed);
    clseq_devices_free(devices);
}

#ifdef __SANITIZE_ADDRESS__
// PoCL's compiler gives a thread a signal stack from the heap, which the sanitizer would unmap when the thread ends.
const char *__asan_default_options(void) {
    return "use_sigaltstack=0";
}
#endif

// Blocks in malloc's per-thread caches would count as in use. With a second driver, the loader would start both under
// its own lock, and hide the race in PoCL's start.
static int run_again_plainly(const char *program) {
    setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", 1);
    if (access("/etc/OpenCL/vendors/pocl.icd", R_OK) == 0)
        setenv("OCL_ICD_VENDORS", "pocl.icd", 0);
    return execl(program, program, "again", (char *)NULL);
}

int main(int argc, char **argv) {
    if (argc == 1)
        return run_again_plainly(argv[0]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_models_translate_in_two_threads),
        cmocka_unit_test(a_thousand_cycles_leak_nothing),
        cmocka_unit_test(the_listed_default_is_what_opens),
    };
    return cmocka_run_group_tests(tests, train_both, scratch_teardown);
}
