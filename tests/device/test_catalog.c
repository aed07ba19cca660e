// The choice among devices, and the advice where there is none.
#include "base/file.h"
#include "base/memory.h"
#include "device/advice.h"
#include "device/names.h"
#include "support/scratch.h"
#include "support/testing.h"

#include <stdio.h>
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

static DeviceInfo gpu(DeviceMaker maker, const char *reported, const char *board, int units) {
    DeviceInfo info = {.maker = maker, .compute_units = units, .clock_mhz = 2000};
    (void)snprintf(info.reported_name, sizeof info.reported_name, "%s", reported);
    name_device(&info, board);
    return info;
}

static void a_card_has_its_usual_name(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"gfx1100", "Radeon RX 7900 XTX", "Radeon RX 7900 XTX"},
        {"gfx1100", "", "gfx1100"},
        {"AMD Radeon RX 580 Series (radeonsi, polaris10, ACO, DRM 3.61, 6.12.9)", "", "AMD Radeon RX 580 Series"},
        {"AMD Radeon (TM) RX 480 (polaris10, LLVM 15.0.7, DRM 3.49, 6.1.0)", "", "AMD Radeon (TM) RX 480"},
        {"llvmpipe (LLVM 15.0.6, 256 bits)", "", "llvmpipe (LLVM 15.0.6, 256 bits)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        DeviceInfo info = gpu(MAKER_AMD, cases[i][0], cases[i][1], 1);
        assert_string_equal(info.name, cases[i][2]);
    }
}

static void a_name_means_no_other_card(void **state) {
    (void)state;
    DeviceInfo card = gpu(MAKER_NVIDIA, "GeForce RTX 3060", "", 28);
    strcpy(card.vendor, "NVIDIA Corporation");
    assert_true(name_means("nvidia rtx-3060", &card));
    static const char *const others[] = {"rtx 3060 ti", "rtx3060ti", "rtx 3070", "gtx", "amd", "cpu", "?", "rtx é"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(name_means(others[i], &card));
}

// Neither driver says here that the first is integrated, and ROCm counts the second's 16 units as 8.
static void a_separate_radeon_comes_before_an_integrated_one(void **state) {
    (void)state;
    DeviceInfo both[] = {gpu(MAKER_AMD, "AMD Radeon 780M (radeonsi, phoenix, ACO, DRM 3.61, 6.12.9)", "", 12),
                         gpu(MAKER_AMD, "gfx1034", "AMD Radeon RX 6500 XT", 8)};
    static const char *const names[] = {NULL, "amd", "radeon", "780m"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const DeviceInfo *chosen = NULL;
        assert_ok(catalog_choose(&(Catalog){.devices = both, .count = 2}, NULL, names[i], &chosen));
        assert_ptr_equal(chosen, &both[i < 3]);
    }
}

static void a_makers_name_expects_a_gpu(void **state) {
    (void)state;
    assert_true(catalog_expects_gpu(NULL, NULL) && catalog_expects_gpu(NULL, "AMD"));
    assert_false(catalog_expects_gpu(NULL, "amd ryzen") || catalog_expects_gpu("pocl", "amd"));
}

// For a machine whose one PCI device is this, and which has no OpenCL device.
static Catalog advice_for(Scratch *scratch, const char *class, const char *vendor, const char *device) {
    assert_ok(folder_create(scratch_path(scratch, "sys/bus/pci/devices/1")));
    scratch_write(scratch, "sys/bus/pci/devices/1/class", class, strlen(class));
    scratch_write(scratch, "sys/bus/pci/devices/1/vendor", vendor, strlen(vendor));
    scratch_write(scratch, "sys/bus/pci/devices/1/device", device, strlen(device));
    Catalog empty = {.platform_count = 1, .has_empty_pocl = true};
    advise(&empty, scratch_path(scratch, ""));
    assert_non_null(strstr(empty.advice, "or use --device reference")); // it was not cut short
    return empty;
}

static void the_advice_suits_the_card(void **state) {
    static const struct {
        const char *class, *vendor, *device, *said, *unsaid;
    } cases[] = {
        {"0x030000\n", "0x10de\n", "0x1b80\n", "580 or earlier with the proprietary", "570"},  // GTX 1080
        {"0x030200\n", "0x10de\n", "0x2503\n", "install nvidia-opencl-icd", "kernel modules"}, // RTX 3060
        {"0x030000\n", "0x10de\n", "0x2b85\n", "570 or later with the open", "580"},           // RTX 5090
        {"0x030000\n", "0x1002\n", "0x67df\n", "RUSTICL_ENABLE=radeonsi", "nvidia"},           // RX 580
        {"0x030000\n", "0x8086\n", "0x56a0\n", "Debian 13 lacks", "nvidia"},                   // Arc A770
        {"0x060000\n", "0x8086\n", "0x1237\n", "install your card's driver", "Intel GPU"},     // a host bridge
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Catalog told = advice_for(*state, cases[i].class, cases[i].vendor, cases[i].device);
        assert_non_null(strstr(told.advice, cases[i].said));
        assert_null(strstr(told.advice, cases[i].unsaid));
    }
    assert_ok(folder_create(scratch_path(*state, "usr/lib")));
    scratch_write(*state, "usr/lib/libnvidia-opencl.so.1", "", 0);
    Catalog told = advice_for(*state, "0x030000\n", "0x10de\n", "0x2b85\n");
    assert_non_null(strstr(told.advice, "nvidia.icd"));
    assert_non_null(strstr(told.advice, "open kernel modules"));
}

static void a_platform_without_devices_gets_advice(void **state) {
    (void)state;
    Catalog empty = {.platform_count = 1};
    advise(&empty, "");
    assert_non_null(strstr(empty.advice, "no OpenCL device found"));
    Catalog served = catalog;
    advise(&served, "");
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
        cmocka_unit_test(a_card_has_its_usual_name),
        cmocka_unit_test(a_name_means_no_other_card),
        cmocka_unit_test(a_separate_radeon_comes_before_an_integrated_one),
        cmocka_unit_test(a_makers_name_expects_a_gpu),
        cmocka_unit_test_setup_teardown(the_advice_suits_the_card, scratch_setup, scratch_teardown),
        cmocka_unit_test(a_platform_without_devices_gets_advice),
        cmocka_unit_test_setup_teardown(no_platform_gets_advice, scratch_setup, scratch_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
