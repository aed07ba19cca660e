// Inputs for the tests of the readers.
#ifndef CLSEQ_TESTS_IO_FIXTURES_H
#define CLSEQ_TESTS_IO_FIXTURES_H

#include "support/scratch.h"
#include "support/testing.h"

#include "base/file.h"
#include "io/text/text_buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// A string literal, which may hold NULs.
#define LITERAL(text) ((Bytes){text, sizeof(text) - 1})
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

static inline void append(TextBuffer *buffer, const char *text, size_t times) {
    for (size_t i = 0; i < times; i++)
        assert_ok(text_buffer_add(buffer, text, strlen(text)));
}

static inline const char *make_fifo(Scratch *scratch) {
    const char *path = scratch_path(scratch, "fifo");
    assert_int_equal(mkfifo(path, 0600), 0);
    return path;
}

static inline void send_bytes(int descriptor, Bytes bytes) {
    assert_int_equal(write(descriptor, bytes.bytes, bytes.size), bytes.size);
}

#endif
