// The figures are from the listings that each comment names. "Assumed" marks those that no listing of that card gave.
#include "profiles.h"

#define MIB(count) ((size_t)(count) << 20)

// Made up in PoCL's style, to share words with the cards.
static const HostCpu ryzen = {"pthread-znver3-AMD Ryzen 9 7900X 12-Core Processor", "AuthenticAMD"};
static const HostCpu ryzen_with_radeon = {"pthread-znver3-AMD Ryzen 7 5800H with Radeon Graphics", "AuthenticAMD"};
static const HostCpu core = {"pthread-skylake-Intel(R) Core(TM) i7-7700 CPU @ 3.60GHz", "GenuineIntel"};

#define NVIDIA                                                                                                         \
    .platform = "NVIDIA CUDA", .vendor = "NVIDIA Corporation", .vendor_id = 0x10de,                                    \
    .extension = "cl_nv_device_attribute_query", .local_bytes = 49152, .group_limit = 1024

const CardProfile card_profiles[CARD_PROFILES] = {
    // All from one clinfo listing on Ubuntu 18.04, whose address is not known. The name, units and clock are also in
    // https://github.com/krrishnarraj/clpeak/blob/32bdf39/results/NVIDIA_CUDA/GeForce_GTX_1080.log
    // The name has the prefix that current drivers add.
    {.key = "gtx1080",
     NVIDIA,
     .platform_version = "OpenCL 1.2 CUDA 10.2.95",
     .name = "NVIDIA GeForce GTX 1080",
     .version = "OpenCL 1.2 CUDA",
     .driver = "440.33.01",
     .units = 20,
     .clock_mhz = 1733,
     .capability = 61,
     .memory_bytes = 8510701568,
     .buffer_limit_bytes = 2127675392,
     .cpu = &core},
    // Names and versions: clinfo in https://github.com/roflcoopter/viseron/issues/246
    // Units and memory: https://github.com/hashcat/hashcat/issues/2473
    // Assumed: the nominal clock and capability, and the GTX 1080's local memory and work-groups.
    {.key = "rtx2060",
     NVIDIA,
     .platform_version = "OpenCL 1.2 CUDA 11.1.110",
     .name = "GeForce RTX 2060",
     .version = "OpenCL 1.2 CUDA",
     .driver = "455.38",
     .units = 30,
     .clock_mhz = 1680,
     .capability = 75,
     .memory_bytes = MIB(5934),
     .buffer_limit_bytes = MIB(1483),
     .cpu = &ryzen},
    // Names and versions: clinfo in https://github.com/hashcat/hashcat/issues/3039
    // Units and memory: a hashcat listing whose address is not known.
    // Assumed: the platform's version, the nominal clock and capability, and the GTX 1080's local memory and
    // work-groups.
    {.key = "rtx3060",
     NVIDIA,
     .platform_version = "OpenCL 3.0 CUDA",
     .name = "NVIDIA GeForce RTX 3060",
     .version = "OpenCL 3.0 CUDA",
     .driver = "496.49",
     .units = 28,
     .clock_mhz = 1777,
     .capability = 86,
     .memory_bytes = MIB(12037),
     .buffer_limit_bytes = MIB(3009),
     .cpu = &ryzen},
    // Units and clock: clinfo under Clover in https://github.com/JuliaGPU/AMDGPU.jl/issues/92
    // Assumed: the nominal memory; and the form of the name, the versions and the limits that rusticl gives an
    // RX 6700 XT in https://github.com/xmrig/xmrig/issues/3335
    {.key = "rx580",
     .platform = "rusticl",
     .platform_version = "OpenCL 3.0 ",
     .name = "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.7, DRM 3.54, 6.5.0-1-amd64)",
     .vendor = "AMD",
     .version = "OpenCL 3.0 ",
     .driver = "23.1.7-1",
     .extension = "",
     .vendor_id = 0x1002,
     .units = 36,
     .clock_mhz = 1366,
     .memory_bytes = MIB(8192),
     .buffer_limit_bytes = MIB(2048),
     .local_bytes = 65536,
     .group_limit = 1024,
     .cpu = &ryzen_with_radeon},
    // clinfo in https://github.com/vampireLibrarianMonk/amd-gpu-hello/blob/488a3a7/archive/raw_tf_torch_7900xtx.md
    // Assumed: the platform's version, from the driver's.
    {.key = "rx7900",
     .platform = "AMD Accelerated Parallel Processing",
     .platform_version = "OpenCL 2.1 AMD-APP (3602.0)",
     .name = "gfx1100",
     .board = "Radeon RX 7900 XTX",
     .vendor = "Advanced Micro Devices, Inc.",
     .version = "OpenCL 2.0 ",
     .driver = "3602.0 (HSA1.1,LC)",
     .extension = "cl_amd_device_attribute_query",
     .vendor_id = 0x1002,
     .units = 48,
     .clock_mhz = 2304,
     .memory_bytes = 25753026560,
     .buffer_limit_bytes = 21890072576,
     .local_bytes = 65536,
     .group_limit = 256,
     .cpu = &ryzen},
    // Versions: clinfo in https://github.com/intel/compute-runtime/issues/618
    // Names (clinfo), units and memory (Level Zero): a tutorial on https://christianjmills.com
    // Assumed: an A750's local memory and work-groups, from https://github.com/intel/compute-runtime/issues/586, and
    // other Arcs' clock and largest buffer, from https://github.com/intel/intel-extension-for-tensorflow/issues/28 and
    // 56
    {.key = "a770",
     .platform = "Intel(R) OpenCL HD Graphics",
     .platform_version = "OpenCL 3.0 ",
     .name = "Intel(R) Arc(TM) A770 Graphics",
     .vendor = "Intel(R) Corporation",
     .version = "OpenCL 3.0 NEO ",
     .driver = "22.49.25018.24",
     .extension = "cl_intel_subgroups",
     .vendor_id = 0x8086,
     .units = 512,
     .clock_mhz = 2400,
     .memory_bytes = 16225243136,
     .buffer_limit_bytes = 4294959104,
     .local_bytes = 65536,
     .group_limit = 1024,
     .cpu = &core},
};
