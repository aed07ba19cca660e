// Safetensors files that carry a checksum of all they hold.
#ifndef CLSEQ_STORE_SAFETENSORS_H
#define CLSEQ_STORE_SAFETENSORS_H

#include "base/status.h"

enum { STORED_MAX_RANK = 4, SAFETENSORS_HEADER_LIMIT = 16 << 20 };

typedef enum { STORED_F32, STORED_I32, STORED_U8 } StoredType;

typedef struct {
    const char *name;
    StoredType type;
    int rank;
    size_t shape[STORED_MAX_RANK];
    const void *data; // row-major; once read, aligned for its type
} StoredTensor;

typedef struct {
    const char *key, *value; // UTF-8
} MetadataEntry;

// The number of elements.
size_t stored_count(const StoredTensor *tensor);

// Replaces `path` in one step, and adds the metadata key "checksum". The bytes depend on the content alone, not on the
// order of the arguments.
MUST_CHECK Status safetensors_write(const char *path, const StoredTensor *tensors, size_t tensor_count,
                                    const MetadataEntry *metadata, size_t metadata_count);

typedef struct Safetensors Safetensors;

// Reads and verifies a whole file. Damage or a missing checksum is FAULT_INPUT. Whatever the calls below return lasts
// until safetensors_free.
MUST_CHECK Status safetensors_read(const char *path, Safetensors **file);
// The same for a file's bytes, which come from malloc and are taken over. `path` is for messages.
MUST_CHECK Status safetensors_parse(const char *path, char *bytes, size_t size, Safetensors **file);
void safetensors_free(Safetensors *file);

size_t safetensors_count(const Safetensors *file);
const StoredTensor *safetensors_at(const Safetensors *file, size_t index);
// NULL if there is none.
const StoredTensor *safetensors_find(const Safetensors *file, const char *name);
// NULL if there is none.
const char *safetensors_metadata(const Safetensors *file, const char *key);
// The data of the tensor with the name, type and shape of `wanted`, or an error that says what differs.
MUST_CHECK Status safetensors_expect(const Safetensors *file, StoredTensor wanted, const void **data);

#endif
