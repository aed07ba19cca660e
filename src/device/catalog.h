// The OpenCL platforms and devices of this machine, and the choice among them.
#ifndef CLSEQ_DEVICE_CATALOG_H
#define CLSEQ_DEVICE_CATALOG_H

#include "base/status.h"

#include <stdbool.h>

#define POCL_PLATFORM "Portable Computing Language"

enum { PCI_NVIDIA = 0x10de, PCI_AMD = 0x1002, PCI_INTEL = 0x8086 };

typedef enum { DEVICE_GPU, DEVICE_CPU, DEVICE_OTHER } DeviceKind;
typedef enum { MAKER_OTHER, MAKER_NVIDIA, MAKER_AMD, MAKER_INTEL } DeviceMaker;

typedef struct {
    void *id;                         // a cl_device_id
    int platform_index, device_index; // the device's index counts within its platform
    char name[192];                   // the usual one: "Radeon RX 7900 XTX"
    char reported_name[192];          // CL_DEVICE_NAME: "gfx1100"
    char platform[128], platform_version[256], vendor[128], driver[128], version[128];
    DeviceKind kind;
    DeviceMaker maker; // of a GPU, under any driver; MAKER_OTHER for every CPU
    bool shares_host_memory;
    int compute_units, clock_mhz; // from gfx1010 on, ROCm counts two units as one
    int nvidia_capability;        // 90 for sm_90; 0 outside NVIDIA's driver
    size_t memory_bytes, buffer_limit_bytes, local_bytes, group_limit;
    const char *problem; // NULL, or why this device cannot serve and what to do about it
} DeviceInfo;

typedef struct {
    DeviceInfo *devices;
    size_t count;
    int platform_count;
    bool has_empty_pocl; // PoCL is there without a device, as when it cannot write its cache
    char advice[512];    // empty, or what to install or mend: there is no device, or a GPU that OpenCL does not show
} Catalog;

// Finding nothing is no error: see `advice`.
MUST_CHECK Status catalog_read(Catalog *catalog);
void catalog_free(Catalog *catalog);

// `platform` and `device` are each an index, a name (see names.h), or NULL. Among the matches it takes the
// fastest-looking GPU, and a CPU only if there is none. Without a platform, a device index counts through the whole
// catalog.
MUST_CHECK Status catalog_choose(const Catalog *catalog, const char *platform, const char *device,
                                 const DeviceInfo **chosen);
// Whether a user who asked so would be surprised to get a CPU: no choice was made, or only of a maker that has both.
bool catalog_expects_gpu(const char *platform, const char *device);

#endif
