# Only Open MPI's header and its library's name are taken here. The library is loaded when mpirun starts several ranks,
# so neither the program nor the package depends on it.
option(CLSEQ_MPI "Work under mpirun, if Open MPI is installed" ON)
if(CLSEQ_MPI)
    pkg_check_modules(OPEN_MPI QUIET ompi-c)
endif()
if(CLSEQ_MPI AND OPEN_MPI_FOUND)
    list(GET OPEN_MPI_LINK_LIBRARIES 0 mpi_link)
    file(REAL_PATH ${mpi_link} mpi_file)
    string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" mpi_library ${mpi_file})
    list(TRANSFORM OPEN_MPI_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
    set_source_files_properties(src/collective/transport.c PROPERTIES
        COMPILE_DEFINITIONS "CLSEQ_MPI_LIBRARY=\"${mpi_library}\"" COMPILE_OPTIONS "${mpi_includes}")
    set_property(SOURCE src/cli/usage/version.c APPEND PROPERTY COMPILE_DEFINITIONS "BUILT_OPEN_MPI=\"${OPEN_MPI_VERSION}\"")
    message(STATUS "With Open MPI ${OPEN_MPI_VERSION}: ${mpi_library}")
else()
    message(STATUS "Without Open MPI: clseq will not work under mpirun")
endif()
