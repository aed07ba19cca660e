// What the reader and the writer of safetensors share. A file is the size of its header in 8 little-endian bytes, a
// JSON header, and the data. The checksum is the CRC-32 of the whole file with the checksum's own digits set to '0'.
#ifndef CLSEQ_STORE_SAFETENSORS_FORMAT_H
#define CLSEQ_STORE_SAFETENSORS_FORMAT_H

#include "store/safetensors.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored as they lie in memory");

#define METADATA_KEY "__metadata__"
#define CHECKSUM_KEY "checksum"
#define CHECKSUM_KIND "crc32:"
#define CHECKSUM_BLANK "00000000"

enum { SIZE_FIELD = 8, CHECKSUM_DIGITS = sizeof CHECKSUM_BLANK - 1, STORED_TYPE_COUNT = STORED_U8 + 1 };

static inline const char *stored_type_name(StoredType type) {
    static const char *const names[STORED_TYPE_COUNT] = {"F32", "I32", "U8"};
    return names[type];
}

static inline size_t stored_type_size(StoredType type) {
    return type == STORED_U8 ? 1 : 4;
}

// NULL if the header has no checksum.
static inline char *find_checksum_digits(char *header, size_t size) {
    static const char opening[] = "\"" CHECKSUM_KEY "\":\"" CHECKSUM_KIND;
    for (size_t end = sizeof opening - 1; end + CHECKSUM_DIGITS <= size; end++)
        if (!memcmp(header + end - (sizeof opening - 1), opening, sizeof opening - 1))
            return header + end;
    return NULL;
}

#endif
