#include "cli/driver_cache.h"

#include "base/text.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

// Whether the folder can be written, or else made. This cuts `path` down to the part that exists.
static bool is_writable(char *path) {
    while (access(path, W_OK | X_OK) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOENT || slash == path)
            return false;
        if (!slash)
            return access(".", W_OK) == 0;
        *slash = 0;
    }
    return true;
}

static bool has_usual_cache(void) {
    const char *cache = variable("XDG_CACHE_HOME", NULL), *home = variable("HOME", NULL);
    char *path = cache  ? text_format("%s/pocl/kcache", cache)
                 : home ? text_format("%s/.cache/pocl/kcache", home)
                        : NULL;
    bool writable = path && is_writable(path);
    free(path);
    return writable;
}

// The cache holds code that will run, so a folder that someone else could have filled is not used.
static bool make_private(const char *path) {
    struct stat found;
    return (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && lstat(path, &found) == 0 && S_ISDIR(found.st_mode) &&
           found.st_uid == geteuid() && !(found.st_mode & (S_IRWXG | S_IRWXO));
}

void driver_cache_provide(void) {
    if (variable("POCL_CACHE_DIR", NULL) || has_usual_cache())
        return;
    char *path = text_format("%s/clseq-pocl-%lu", variable("TMPDIR", "/tmp"), (unsigned long)geteuid());
    if (path && make_private(path))
        setenv("POCL_CACHE_DIR", path, 1);
    free(path);
}
