set(isas ${widest_isa})
