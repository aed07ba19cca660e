#include "base/random.h"

#include <math.h>
#include <string.h>

// SplitMix64 (Steele, Lea and Flood, 2014).
uint64_t random_next(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

uint64_t random_below(Random *random, uint64_t bound) {
    return random_next(random) % bound;
}

float random_uniform(Random *random) {
    return (float)(random_next(random) >> 40) * 0x1p-24F;
}

float random_normal(Random *random) {
    float radius = sqrtf(-2 * logf(1 - random_uniform(random)));
    return radius * cosf(6.2831853F * random_uniform(random));
}

uint64_t hash_combine(uint64_t key, uint64_t value) {
    Random mixed = {random_next(&(Random){key}) ^ value};
    return random_next(&mixed);
}

uint64_t hash_bytes(uint64_t key, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < 8 ? size - at : 8);
        key = hash_combine(key, word);
    }
    return hash_combine(key, size);
}
