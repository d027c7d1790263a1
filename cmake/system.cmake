# Includes the one file of systems/ that knows the target's linker and loader. Each sets
#   TENON_OS              the folder of src/os to build, as a cache entry
#   TENON_OS_SHARED       further folders of src/os that it rests on
#   TENON_SYSTEM_LINKS    the system's libraries that Tenon needs
#   TENON_ORIGIN          what a run path calls the folder of the file that has it
#   TENON_MODULE_SUFFIX   the ending of a Python extension for the stable ABI
#   TENON_MODULE_OPTIONS  the options that compile it
# and defines
#   tenon_export(TARGET)        makes a shared library export the tn_ functions alone
#   tenon_seal(OBJECT LIBRARY)  joins a static library into one object, whose other names are local
if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/systems/${CMAKE_SYSTEM_NAME}.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/systems/${CMAKE_SYSTEM_NAME}.cmake)
else()
  set(TENON_OS generic CACHE STRING "The folder of src/os to build")
  include(${CMAKE_CURRENT_LIST_DIR}/systems/Linux.cmake)
endif()
