// A temporary folder for one test. Any failure here fails the test.
#ifndef CLSEQ_TESTS_SUPPORT_SCRATCH_H
#define CLSEQ_TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>

typedef struct Scratch Scratch;

// For cmocka_unit_test_setup_teardown: the test's `*state` is a Scratch. Teardown removes the folder and its contents.
int scratch_setup(void **state);
int scratch_teardown(void **state);

// The path of `name` within the folder, valid until teardown.
const char *scratch_path(Scratch *scratch, const char *name);
// Writes a file, and returns its path.
const char *scratch_write(Scratch *scratch, const char *name, const void *bytes, size_t size);

#endif
