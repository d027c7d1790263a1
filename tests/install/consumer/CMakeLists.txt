# An outside project that uses Tenon from C and from C++, shared and static.
cmake_minimum_required(VERSION 3.20)
project(consumer C CXX)

if(TENON_URL)
  include(FetchContent)
  FetchContent_Declare(tenon GIT_REPOSITORY ${TENON_URL} GIT_TAG ${TENON_COMMIT})
  FetchContent_MakeAvailable(tenon)
else()
  find_package(tenon 0.1 REQUIRED)
endif()

configure_file(main.c main.cpp COPYONLY)
foreach(library tenon static)
  add_executable(c_${library} main.c)
  add_executable(cxx_${library} ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
  target_link_libraries(c_${library} PRIVATE tenon::${library})
  target_link_libraries(cxx_${library} PRIVATE tenon::${library})
endforeach()
