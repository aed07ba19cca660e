extern "C" {
#include "device/clblast_parameter.h"
}

#include <clblast.h>

#include <exception>

int clblast_read_parameters(void *device, const char *kernel, const char *const *names, int *values, size_t count) {
    try {
        std::unordered_map<std::string, size_t> found;
        auto code =
            clblast::RetrieveParameters(static_cast<cl_device_id>(device), kernel, clblast::Precision::kSingle, found);
        for (size_t i = 0; i < count && code == clblast::StatusCode::kSuccess; i++)
            values[i] = static_cast<int>(found.at(names[i]));
        return static_cast<int>(code);
    } catch (const std::exception &) {
        return static_cast<int>(clblast::StatusCode::kDatabaseError);
    }
}
