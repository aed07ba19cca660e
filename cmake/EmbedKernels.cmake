# Writes the files under KERNEL_DIR into OUTPUT, as the table that device/sources.h declares. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE "${KERNEL_DIR}" "${KERNEL_DIR}/*.cl")
list(SORT names)
set(arrays "")
set(table "")
foreach(name IN LISTS names)
    string(MAKE_C_IDENTIFIER "${name}" symbol)
    file(READ "${KERNEL_DIR}/${name}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const unsigned char ${symbol}[] = {${bytes}0};\n")
    string(APPEND table "    {\"${name}\", (const char *)${symbol}},\n")
endforeach()
file(WRITE "${OUTPUT}"
    "#include \"device/sources.h\"\n${arrays}const KernelSource kernel_sources[] = {\n${table}    {0, 0},\n};\n")
