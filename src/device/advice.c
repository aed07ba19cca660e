#include "device/advice.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static bool has_usable_gpu(const Catalog *catalog) {
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->devices[i].kind == DEVICE_GPU && !catalog->devices[i].problem)
            return true;
    return false;
}

static bool exists(const char *pattern) {
    glob_t found;
    bool any = glob(pattern, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return any;
}

// By the PCI vendor of each graphics card.
static bool has_card(const char *vendor) {
    glob_t found;
    bool any = false;
    size_t count = glob("/sys/class/drm/card*/device/vendor", GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count && !any; i++) {
        char text[16];
        FILE *file = fopen(found.gl_pathv[i], "r");
        if (!file)
            continue;
        any = fgets(text, sizeof text, file) && strncmp(text, vendor, strlen(vendor)) == 0;
        (void)fclose(file);
    }
    globfree(&found);
    return any;
}

static const char *hidden_gpu_advice(void) {
    bool nvidia = exists("/dev/nvidiactl") || has_card("0x10de");
    if (nvidia && (exists("/usr/lib*/libnvidia-opencl.so.1") || exists("/usr/lib/*/libnvidia-opencl.so.1") ||
                   exists("/usr/local/nvidia/lib*/libnvidia-opencl.so.1")))
        return "NVIDIA's OpenCL driver is installed but shows no device; if /etc/OpenCL/vendors/nvidia.icd is missing, "
               "create it with the line libnvidia-opencl.so.1";
    if (nvidia)
        return "an NVIDIA card is present without its OpenCL driver: install nvidia-opencl-icd (Debian) or "
               "libnvidia-compute (Ubuntu)";
    if (has_card("0x1002"))
        return "an AMD card is present but OpenCL does not show it: install rocm-opencl-icd, or mesa-opencl-icd and "
               "set RUSTICL_ENABLE=radeonsi, and join the group 'render'";
    if (has_card("0x8086"))
        return "an Intel GPU is present but OpenCL does not show it: install intel-opencl-icd, and join the group "
               "'render'";
    return NULL;
}

void advise(Catalog *catalog) {
    const char *gpu = has_usable_gpu(catalog) ? NULL : hidden_gpu_advice();
    if (catalog->count > 0) {
        (void)snprintf(catalog->advice, sizeof catalog->advice, "%s", gpu ? gpu : "");
        return;
    }
    (void)snprintf(
        catalog->advice, sizeof catalog->advice, "no OpenCL %s found: %s; for the CPU %s, or use --device reference",
        catalog->platform_count ? "device" : "platform",
        gpu ? gpu
            : "install your card's driver (nvidia-opencl-icd, rocm-opencl-icd, mesa-opencl-icd or "
              "intel-opencl-icd)",
        catalog->has_empty_pocl ? "set POCL_CACHE_DIR to a folder that PoCL can write" : "install pocl-opencl-icd");
}
