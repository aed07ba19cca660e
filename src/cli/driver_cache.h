// PoCL shows no device if it cannot write its cache, as under a read-only home.
#ifndef CLSEQ_CLI_DRIVER_CACHE_H
#define CLSEQ_CLI_DRIVER_CACHE_H

// In that case, points POCL_CACHE_DIR at a private temporary folder. Call it before any thread starts.
void driver_cache_provide(void);

#endif
