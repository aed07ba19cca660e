// The choice among devices, and the advice where there is none.
#include "device/advice.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

static DeviceInfo devices[] = {
    {.name = "pthread-cpu", .platform = "Portable", .kind = DEVICE_CPU, .compute_units = 128, .clock_mhz = 4000},
    {.name = "Iris",
     .platform = "Intel",
     .platform_index = 1,
     .shares_host_memory = true,
     .compute_units = 96,
     .clock_mhz = 1400},
    {.name = "GTX 1080", .platform = "NVIDIA", .platform_index = 2, .compute_units = 20, .clock_mhz = 1700},
    {.name = "GTX 1050", .platform = "NVIDIA", .platform_index = 2, .device_index = 1, .compute_units = 5},
    {.name = "RX 580", .platform = "Clover", .platform_index = 3, .compute_units = 99, .problem = "it is too old"},
};
static const Catalog catalog = {.devices = devices, .count = 5, .platform_count = 4};

static const char *choice(const char *platform, const char *device) {
    const DeviceInfo *chosen = NULL;
    assert_ok(catalog_choose(&catalog, platform, device, &chosen));
    return chosen->name;
}

static void the_best_match_is_chosen(void **state) {
    (void)state;
    assert_string_equal(choice(NULL, NULL), "GTX 1080");
    assert_string_equal(choice(NULL, "1"), "Iris");
    assert_string_equal(choice("2", "1"), "GTX 1050");
    assert_string_equal(choice(NULL, "1050"), "GTX 1050");
    assert_string_equal(choice("portable", NULL), "pthread-cpu");
}

static void a_bad_choice_says_why(void **state) {
    (void)state;
    const DeviceInfo *chosen = NULL;
    assert_fails(catalog_choose(&catalog, "intel", "gtx", &chosen), FAULT_INPUT, "--platform intel --device gtx");
    assert_fails(catalog_choose(&catalog, NULL, "580", &chosen), FAULT_DEVICE, "RX 580: it is too old");
}

static void a_platform_without_devices_gets_advice(void **state) {
    (void)state;
    Catalog empty = {.platform_count = 1};
    advise(&empty);
    assert_non_null(strstr(empty.advice, "no OpenCL device found"));
    Catalog served = catalog;
    advise(&served);
    assert_string_equal(served.advice, "");
}

// The loader looks for drivers once, and nothing else here calls it.
static void no_platform_gets_advice(void **state) {
    setenv("OCL_ICD_VENDORS", scratch_path(*state, ""), 1);
    unsetenv("OCL_ICD_FILENAMES");
    Catalog found;
    const DeviceInfo *chosen = NULL;
    assert_ok(catalog_read(&found));
    assert_fails(catalog_choose(&found, NULL, NULL, &chosen), FAULT_DEVICE, "no OpenCL platform found");
    assert_non_null(strstr(found.advice, "pocl-opencl-icd"));
    assert_non_null(strstr(found.advice, "--device reference"));
    catalog_free(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_match_is_chosen),
        cmocka_unit_test(a_bad_choice_says_why),
        cmocka_unit_test(a_platform_without_devices_gets_advice),
        cmocka_unit_test_setup_teardown(no_platform_gets_advice, scratch_setup, scratch_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
