#include "support/scratch.h"

#include "base/memory.h"
#include "base/text.h"
#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>

struct Scratch {
    char *folder;
    char **paths;
    size_t count, capacity;
};

int scratch_setup(void **state) {
    Scratch *scratch;
    assert_ok(ALLOCATE(scratch, 1));
    const char *parent = getenv("TMPDIR");
    scratch->folder = text_format("%s/clseq-test-XXXXXX", parent && *parent ? parent : "/tmp");
    assert_non_null(scratch->folder);
    assert_non_null(mkdtemp(scratch->folder));
    *state = scratch;
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int scratch_teardown(void **state) {
    enum { OPEN_FOLDERS = 16 };
    Scratch *scratch = *state;
    int result = nftw(scratch->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < scratch->count; i++)
        free(scratch->paths[i]);
    free(scratch->paths);
    free(scratch->folder);
    free(scratch);
    return result;
}

const char *scratch_path(Scratch *scratch, const char *name) {
    assert_ok(RESERVE(scratch->paths, scratch->capacity, scratch->count + 1));
    char *path = text_format("%s/%s", scratch->folder, name);
    assert_non_null(path);
    return scratch->paths[scratch->count++] = path;
}

const char *scratch_write(Scratch *scratch, const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(scratch, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}
