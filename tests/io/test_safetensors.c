#include "fixtures.h"

#include "store/safetensors.h"

#include <stdint.h>

static const float WEIGHTS[] = {1, 2, 3, 4, 5, -6.5F};
static const int32_t STEP = 7;
static const StoredTensor TENSORS[] = {
    {"a.bytes", STORED_U8, 1, {3}, "xyz"},
    {"weight", STORED_F32, 2, {2, 3}, WEIGHTS},
    {"empty", STORED_U8, 1, {0}, NULL},
    {"step", STORED_I32, 0, {0}, &STEP},
};
static const MetadataEntry METADATA[] = {{"settings", "{\"ü\": 1}"}, {"format", "1"}};

static TextBuffer saved(const char *path, const StoredTensor *tensors, const MetadataEntry *metadata) {
    assert_ok(safetensors_write(path, tensors, COUNT_OF(TENSORS), metadata, COUNT_OF(METADATA)));
    TextBuffer bytes = {0};
    assert_ok(file_read(path, &bytes.text, &bytes.size));
    return bytes;
}

static void refuse(void **state, const char *bytes, size_t size, const char *message) {
    Safetensors *file;
    assert_fails(safetensors_read(scratch_write(*state, "bad", bytes, size), &file), FAULT_INPUT, message);
}

static void reads_what_it_wrote(void **state) {
    const char *path = scratch_path(*state, "model");
    free(saved(path, TENSORS, METADATA).text);
    Safetensors *file;
    assert_ok(safetensors_read(path, &file));
    assert_int_equal(safetensors_count(file), COUNT_OF(TENSORS));
    assert_string_equal(safetensors_at(file, 0)->name, "a.bytes");
    const void *data;
    for (size_t i = 0; i < COUNT_OF(TENSORS); i++) {
        assert_ok(safetensors_expect(file, TENSORS[i], &data));
        size_t width = TENSORS[i].type == STORED_U8 ? 1 : 4;
        assert_int_equal((uintptr_t)data % width, 0);
        assert_memory_equal(data, TENSORS[i].data, stored_count(&TENSORS[i]) * width);
    }
    assert_string_equal(safetensors_metadata(file, "settings"), METADATA[0].value);
    assert_null(safetensors_metadata(file, "other"));
    assert_fails(safetensors_expect(file, (StoredTensor){.name = "bias"}, &data), FAULT_INPUT, "bias is missing");
    assert_fails(safetensors_expect(file, (StoredTensor){"weight", STORED_F32, 2, {3, 2}, NULL}, &data), FAULT_INPUT,
                 "is F32 [2, 3], and should be F32 [3, 2]");
    safetensors_free(file);
}

static void the_bytes_depend_on_the_content_alone(void **state) {
    const char *path = scratch_path(*state, "model");
    TextBuffer first = saved(path, TENSORS, METADATA);
    TextBuffer second = saved(path, (StoredTensor[]){TENSORS[3], TENSORS[2], TENSORS[1], TENSORS[0]},
                              (MetadataEntry[]){METADATA[1], METADATA[0]});
    assert_int_equal(first.size, second.size);
    assert_memory_equal(first.text, second.text, first.size);
    free(first.text);
    free(second.text);
    assert_fails(safetensors_write(path, (StoredTensor[]){TENSORS[0], TENSORS[0]}, 2, NULL, 0), FAULT_INPUT, "twice");
}

static void finds_every_cut_and_every_flipped_bit(void **state) {
    TextBuffer bytes = saved(scratch_path(*state, "model"), TENSORS, METADATA);
    refuse(state, "", 0, "empty");
    for (size_t size = 1; size < bytes.size; size++)
        refuse(state, bytes.text, size, "truncated");
    refuse(state, bytes.text, bytes.size + 1, "checksum does not match");
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        unsigned char *byte = (unsigned char *)bytes.text + bit / 8;
        *byte ^= (unsigned char)(1U << bit % 8);
        refuse(state, bytes.text, bytes.size, "corrupt");
        *byte ^= (unsigned char)(1U << bit % 8);
    }
    free(bytes.text);
}

static void checks_the_header_before_it_trusts_it(void **state) {
    static const char *const cases[][2] = {
        {"\"F32\",\"shape\":[4611686018427387904,4],\"data_offsets\":[0,0]", "shape and offsets"},
        {"\"F32\",\"shape\":[1],\"data_offsets\":[-4,0]", "shape and offsets"},
        {"\"F32\",\"shape\":[1],\"data_offsets\":[1,5]", "shape and offsets"},
        {"\"U8\",\"shape\":[1,1,1,1,1],\"data_offsets\":[0,1]", "shape and offsets"},
        {"\"U8\",\"shape\":[9],\"data_offsets\":[0,9]", "truncated"},
        {"\"F16\",\"shape\":[1],\"data_offsets\":[0,2]", "a type other than"},
        {"\"U8\",\"shape\":[8],\"data_offsets\":[0,8]", "no checksum"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        enum { HEADER = 120 };
        TextBuffer bytes = {0};
        assert_ok(text_buffer_set(&bytes, (char[8]){HEADER}, 8));
        append(&bytes, "{\"t\":{\"dtype\":", 1);
        append(&bytes, cases[i][0], 1);
        append(&bytes, "}}", 1);
        append(&bytes, " ", 8 + HEADER + 8 - bytes.size);
        refuse(state, bytes.text, bytes.size, cases[i][1]);
        free(bytes.text);
    }
    refuse(state, "\0\0\0\2\0\0\0\0{}", 10, "over the limit");
    refuse(state, "Just some text.\n", 16, "not a safetensors file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_what_it_wrote),
        SCRATCH_TEST(the_bytes_depend_on_the_content_alone),
        SCRATCH_TEST(finds_every_cut_and_every_flipped_bit),
        SCRATCH_TEST(checks_the_header_before_it_trusts_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
