# tests/<folder>/test_<name>.c and .py each become the test <folder>/<name>.
# Tests run in the repository's root, and share a kernel cache in the build folder.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC clseq_library PkgConfig::CMOCKA)

set(CLSEQ_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "The tests' XDG_CACHE_HOME")
set(test_environment
    CLSEQ=$<TARGET_FILE:clseq>
    CLSEQ_BUILD=${PROJECT_BINARY_DIR}
    XDG_CACHE_HOME=${CLSEQ_TEST_CACHE}
    CLSEQ_TUNING=
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli
    PYTHONDONTWRITEBYTECODE=1)
if(CLSEQ_SANITIZE)
    # With a status of their own, so that a test that expects a failure does not pass on a report.
    # Only PoCL is loaded: Mesa leaks from a module that it unloads, which no suppression can name.
    # GCC 12's LeakSanitizer misreads the bounds of some thread-local blocks of a loaded driver, and crashes on them.
    list(APPEND test_environment
        OCL_ICD_VENDORS=pocl.icd
        ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:intercept_tls_get_addr=0
        UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
        LSAN_OPTIONS=exitcode=99:print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
endif()

# Only these may skip, by exit status 77 or in part. In any other test a skip is a failure.
set(need_a_gpu cli/persistent seq2seq/bf16_gradients)
set(need_a_download cli/real_languages parser/treebank)

# These start first, so that none is left to run alone at the end.
set(slow ops/opencl seq2seq/gradients cli/training portability/gpu_limits portability/oclgrind)

function(register_test file)
    string(REGEX REPLACE "test_([^/]*)\\.[a-z]+$" "\\1" name ${file})
    set(timeout 600)
    # Slow, or in need of the compilers that ci/portability installs: only run by ctest -C portability.
    if(name MATCHES "^portability/" OR name STREQUAL "ci/compile_kernels")
        set(only CONFIGURATIONS portability)
        set(timeout 1200)
    endif()
    add_test(NAME ${name} COMMAND ${ARGN} ${only} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT ${timeout})
    if(name IN_LIST slow)
        set_tests_properties(${name} PROPERTIES COST 1000)
    endif()
    if(name IN_LIST need_a_gpu OR name IN_LIST need_a_download)
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    else() # as unittest and cmocka report one
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "OK \\(skipped=;[0-9] SKIPPED TEST")
    endif()
endfunction()

file(GLOB_RECURSE c_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(file IN LISTS c_tests)
    # ops/test_check.c builds tests/ops_test_check.
    string(REGEX REPLACE "\\.c$" "" program ${file})
    string(REPLACE "/" "_" program ${program})
    add_executable(${program} ${file})
    target_link_libraries(${program} PRIVATE test_support)
    register_test(${file} ${program})
endforeach()

# Simulated graphics cards. One test links them, ahead of OpenCL; others preload them into the program.
add_library(simulated_cards SHARED cards/profiles.c cards/driver.c cards/limits.c cards/programs.c)
target_link_libraries(simulated_cards PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_include_directories(simulated_cards PRIVATE ${PROJECT_SOURCE_DIR}/src) # for the header that ci/lint adds
set_property(TARGET cards_test_plans PROPERTY LINK_LIBRARIES simulated_cards test_support)
add_dependencies(clseq simulated_cards)

add_executable(data_parallel_checks train/data_parallel_checks.c) # for train/test_data_parallel.py to start
target_link_libraries(data_parallel_checks PRIVATE test_support)

# With the first release's header, and nothing of ours but the shared library.
add_executable(promises_old_program promises/old_program.c)
target_link_libraries(promises_old_program PRIVATE clseq_shared PkgConfig::CMOCKA PkgConfig::LIBRARIES m)
target_include_directories(promises_old_program PRIVATE ${PROJECT_SOURCE_DIR}/src) # for the header that ci/lint adds
register_test(promises/old_program promises_old_program)

file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(file IN LISTS python_tests)
    register_test(${file} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()

# bench/<name>.c builds tests/<name>, a plain program for the benchmark and peer scripts.
file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
list(FILTER bench_sources EXCLUDE REGEX "/test_[^/]*$")
foreach(file IN LISTS bench_sources)
    get_filename_component(program ${file} NAME_WE)
    add_executable(${program} ${file})
    target_link_libraries(${program} PRIVATE clseq_library)
endforeach()
