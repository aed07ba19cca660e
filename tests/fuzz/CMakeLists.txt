# A project of its own, because all of the library must be built with Clang's instrumentation. ./run drives it.
cmake_minimum_required(VERSION 3.20)
project(clseq_fuzz LANGUAGES C CXX)

set(CLSEQ_TESTS ON CACHE BOOL "For the program that writes the seeds")
add_compile_options(-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
add_subdirectory(../.. clseq)

add_executable(fuzzer fuzzer.c)
target_compile_definitions(fuzzer PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(fuzzer PRIVATE clseq_library)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
