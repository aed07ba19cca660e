cmake_minimum_required(VERSION 3.20)
project(clseq VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Train and run recurrent encoder-decoder models on any OpenCL device")

option(CLSEQ_WERROR "Treat warnings as errors" OFF)
option(CLSEQ_PROGRAM "Build the program, and not the libraries alone" ON)
option(CLSEQ_TESTS "Build the tests" OFF)
option(CLSEQ_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${CLSEQ_WERROR}>:-Werror>)
# Our constants are enums, which in C are plain ints.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-enum-float-conversion>)
add_compile_definitions(_XOPEN_SOURCE=700 CL_TARGET_OPENCL_VERSION=120 CLSEQ_VERSION="${PROJECT_VERSION}")
if(CLSEQ_SANITIZE)
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -O2 -g1 -fno-omit-frame-pointer -UNDEBUG)
    add_link_options(${sanitizers})
endif()

find_package(Iconv REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  clblast expat gumbo icu-i18n icu-uc jansson libutf8proc sentencepiece zlib)
find_library(SENTENCEPIECE_TRAIN sentencepiece_train REQUIRED)

# Makes TABLE.c of the files in a folder.
function(embed folder pattern header type table)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/${pattern})
    add_custom_command(
        OUTPUT ${table}.c
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DPATTERN=${pattern} -DHEADER=${header}
                -DTYPE=${type} -DTABLE=${table} -DOUTPUT=${table}.c -P ${PROJECT_SOURCE_DIR}/cmake/WriteTable.cmake
        DEPENDS ${files} cmake/WriteTable.cmake
        COMMENT "Embedding ${folder}/" VERBATIM)
endfunction()
embed(cl *.cl device/sources.h KernelSource kernel_sources)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cc)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.c src/server/*.c)
list(REMOVE_ITEM library_sources ${program_sources})

# With every symbol visible, for the program and the tests. The installed libraries are made from its objects.
add_library(clseq_library STATIC ${library_sources} kernel_sources.c)
set_target_properties(clseq_library PROPERTIES OUTPUT_NAME clseq_internal POSITION_INDEPENDENT_CODE ON)
target_compile_options(clseq_library PRIVATE -fno-semantic-interposition)
target_include_directories(clseq_library PUBLIC include src)
target_link_libraries(clseq_library PUBLIC
    ${SENTENCEPIECE_TRAIN} PkgConfig::LIBRARIES Iconv::Iconv OpenCL::OpenCL Threads::Threads m)

include(cmake/Mpi.cmake)
include(cmake/Libraries.cmake)
if(NOT CLSEQ_PROGRAM)
    return()
endif()

# The server is the program's alone, so the libraries do not need libmicrohttpd.
pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
embed(src/server/assets * server/assets.h Asset server_assets)
add_executable(clseq ${program_sources} server_assets.c)
target_link_libraries(clseq PRIVATE clseq_library PkgConfig::MICROHTTPD)
set_property(SOURCE src/cli/usage/version.c APPEND PROPERTY COMPILE_DEFINITIONS
    "BUILT_CLBLAST=\"${LIBRARIES_clblast_VERSION}\"" "BUILT_SENTENCEPIECE=\"${LIBRARIES_sentencepiece_VERSION}\""
    "BUILT_GUMBO=\"${LIBRARIES_gumbo_VERSION}\"")

include(cmake/Install.cmake)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    include(cmake/Package.cmake)
endif()

if(CLSEQ_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
