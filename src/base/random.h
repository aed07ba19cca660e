// Seeded random numbers and hashes. Saved runs depend on these exact sequences.
#ifndef CLSEQ_BASE_RANDOM_H
#define CLSEQ_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; // any value is a good seed
} Random;

uint64_t random_next(Random *random);
// In [0, bound), bound > 0.
uint64_t random_below(Random *random, uint64_t bound);
// In [0, 1).
float random_uniform(Random *random);
float random_normal(Random *random);

// A new key from a key and a counter, for streams such as (seed, step, site).
uint64_t hash_combine(uint64_t key, uint64_t value);
// Not cryptographic. Hash several pieces by passing each result on as the next key.
uint64_t hash_bytes(uint64_t key, const void *bytes, size_t size);

#endif
