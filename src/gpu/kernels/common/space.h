/* From a position in an index space to each operand's offset. */

FUNCTION gpu_axis near_axis(const gpu_space *space, uint32_t index) {
#if INDEXED_PARAMETERS
    return space->near[index];
#else
    /* Masks, since the compiler would turn a choice of values back into one of addresses. */
    gpu_axis axis = {0, 0, 0, {0}};
#pragma unroll
    for (uint32_t i = 0; i < GPU_NEAR_AXES; i++) {
        const int64_t mask = -(int64_t)(index == i);
        axis.extent |= space->near[i].extent & mask;
        axis.multiplier |= space->near[i].multiplier & (uint32_t)mask;
        axis.shift |= space->near[i].shift & (uint32_t)mask;
#pragma unroll
        for (int k = 0; k < GPU_OPERANDS; k++) axis.strides[k] |= space->near[i].strides[k] & mask;
    }
    return axis;
#endif
}

/* Adds to `offsets` those of a position among `rank` axes, from axis `first` on. `far` is the list
 * of all axes, which exists only if the job cannot hold them. The position's coordinates along the
 * first two of these axes go to `where`. `from_start` is a constant that says that `first` is 0:
 * the compiler then finds constant indices by unrolling. */
FUNCTION void locate_from(offset_type *offsets, int operands, index_type *where,
                          index_type position, const gpu_space *space, GLOBAL const gpu_axis *far,
                          uint32_t first, uint32_t rank, int from_start) {
    where[0] = where[1] = 0;
    for (uint32_t i = 0; i < rank; i++) {
        gpu_axis axis;
        if (first + i < GPU_NEAR_AXES)
            axis = from_start ? space->near[i] : near_axis(space, first + i);
        else
            axis = far[first + i];
        index_type outer = 0;
        if (i + 1 < rank) {
#if INDEX64
            outer = position / (index_type)axis.extent;
#else
            outer = (MULTIPLY_HIGH_32(position, axis.multiplier) + position) >> axis.shift;
#endif
        }
        const index_type coordinate = position - outer * (index_type)axis.extent;
        where[0] = i == 0 ? coordinate : where[0];
        where[1] = i == 1 ? coordinate : where[1];
#pragma unroll
        for (int k = 0; k < GPU_OPERANDS; k++) {
            if (k >= operands) continue;
            offsets[k] =
                (offset_type)((index_type)offsets[k] + coordinate * (index_type)axis.strides[k]);
        }
        position = outer;
    }
}

FUNCTION void locate(offset_type *offsets, int operands, index_type *where, index_type position,
                     const gpu_space *space, GLOBAL const gpu_axis *far, uint32_t rank) {
    locate_from(offsets, operands, where, position, space, far, 0, rank, 1);
}
