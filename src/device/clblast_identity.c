#define _GNU_SOURCE // NOLINT: for dladdr
#include "device/clblast_identity.h"

#include "base/random.h"

#include <clblast_c.h>
#include <dlfcn.h>
#include <sys/stat.h>

uint64_t clblast_identity(void) {
    Dl_info loaded;
    struct stat file;
    if (!dladdr((const void *)CLBlastClearCache, &loaded) || stat(loaded.dli_fname, &file) != 0)
        return 0;
    return hash_combine((uint64_t)file.st_size, (uint64_t)file.st_mtime);
}
