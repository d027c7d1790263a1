# A script: writes OUTPUT, a C file that holds the text of FILES, which are relative to ROOT.
set(arrays "")
set(rows "")
foreach(name IN LISTS FILES)
  string(MAKE_C_IDENTIFIER ${name} identifier)
  file(READ ${ROOT}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${identifier}[] = {\n${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", ${identifier}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"gpu/runtime/embedded.h\"\n${arrays}"
                     "const gpu_file gpu_files[] = {\n${rows}    {0, 0}};\n")
