# libclseq.so and libclseq.a, from the objects of clseq_library. Both define only the clseq_ symbols.
set(objects $<TARGET_OBJECTS:clseq_library>)
get_target_property(dependencies clseq_library LINK_LIBRARIES)

add_library(clseq_shared SHARED ${objects})
target_link_libraries(clseq_shared PRIVATE ${dependencies})
target_link_options(clseq_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(clseq_shared PROPERTIES
    EXPORT_NAME clseq LINKER_LANGUAGE CXX LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Linked into one object, the inner symbols can be made local. C++'s section groups are dissolved first: the final link
# would drop those that the program has too, and leave our references to them dangling.
# Nor can objcopy make one of GCC's unique symbols local.
target_compile_options(clseq_library PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
add_custom_command(
    OUTPUT clseq.o
    COMMAND ${CMAKE_LINKER} -r -o clseq.o ${objects}
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --wildcard --keep-global-symbol=clseq_* clseq.o
    DEPENDS clseq_library
    COMMAND_EXPAND_LISTS VERBATIM
    COMMENT "Hiding the static library's inner symbols")
add_library(clseq_static STATIC ${PROJECT_BINARY_DIR}/clseq.o)
set(static_dependencies ${LIBRARIES_LDFLAGS} -lsentencepiece_train -lOpenCL -lstdc++ -lm -pthread)
if(NOT Iconv_IS_BUILT_IN)
    list(APPEND static_dependencies ${Iconv_LIBRARIES})
endif()
list(REMOVE_DUPLICATES static_dependencies)
target_link_libraries(clseq_static INTERFACE ${static_dependencies})
set_target_properties(clseq_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library clseq_shared clseq_static)
    add_dependencies(${library} clseq_library)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME clseq)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
add_library(clseq::clseq ALIAS clseq_shared)
add_library(clseq::static ALIAS clseq_static)
