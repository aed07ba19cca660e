#include "support/scratch.h"
#include "support/testing.h"

#include "base/file.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_content(const char *path, const char *expected) {
    char *bytes;
    size_t size;
    assert_ok(file_read(path, &bytes, &size));
    assert_int_equal(size, strlen(expected));
    assert_string_equal(bytes, expected);
    free(bytes);
}

static void replaces_and_reuses_a_leftover(void **state) {
    const char *path = scratch_write(*state, "file", "old content", 11);
    const char *leftover = scratch_write(*state, "file.partial", "from a killed process", 21);
    assert_ok(file_replace(path, (Bytes[]){{"ne", 2}, {NULL, 0}, {"w", 1}}, 3));
    expect_content(path, "new");
    assert_int_equal(access(leftover, F_OK), -1);
}

static void a_private_file_stays_private(void **state) {
    const char *path = scratch_write(*state, "file", "old", 3);
    struct stat info;
    assert_int_equal(chmod(path, 0600), 0);
    assert_ok(file_replace(path, &(Bytes){"new", 3}, 1));
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);
}

static void a_failed_write_keeps_the_old_content(void **state) {
    const char *path = scratch_write(*state, "file", "old", 3);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    Status status = file_replace(path, &(Bytes){"too much", 8}, 1);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, FAULT_SYSTEM, "cannot write");
    expect_content(path, "old");
    assert_int_equal(access(scratch_path(*state, "file.partial"), F_OK), -1);
}

static void touches_only_regular_files(void **state) {
    const char *fifo = scratch_path(*state, "fifo");
    assert_int_equal(mkfifo(fifo, 0600), 0);
    char *bytes;
    size_t size;
    assert_fails(file_read(fifo, &bytes, &size), FAULT_INPUT, "not a regular file");
    assert_fails(file_read(scratch_path(*state, "."), &bytes, &size), FAULT_INPUT, "a folder");
    assert_fails(file_read(scratch_path(*state, "absent"), &bytes, &size), FAULT_INPUT, "No such file");
    assert_fails(file_replace(fifo, NULL, 0), FAULT_INPUT, "not a regular file");
}

static void creates_missing_parents(void **state) {
    assert_ok(folder_create(scratch_path(*state, "a/b//c/")));
    assert_ok(folder_create(scratch_path(*state, "a/b")));
    const char *file = scratch_path(*state, "a/b/c/file");
    assert_ok(file_replace(file, NULL, 0));
    expect_content(file, "");
    assert_fails(folder_create(scratch_path(*state, "a/b/c/file/d")), FAULT_INPUT, "is a file, not a folder");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(replaces_and_reuses_a_leftover, scratch_setup, scratch_teardown),
        cmocka_unit_test_setup_teardown(a_private_file_stays_private, scratch_setup, scratch_teardown),
        cmocka_unit_test_setup_teardown(a_failed_write_keeps_the_old_content, scratch_setup, scratch_teardown),
        cmocka_unit_test_setup_teardown(touches_only_regular_files, scratch_setup, scratch_teardown),
        cmocka_unit_test_setup_teardown(creates_missing_parents, scratch_setup, scratch_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
