set(isas ${widest_isa})
target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
