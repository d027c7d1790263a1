/* From a position in an index space to each operand's offset. */

/* Adds to `offsets` those of a position among `rank` axes, from axis `first` on. `far` is the list
 * of all axes, which exists only if the job cannot hold them. The position's coordinates along the
 * first two of these axes go to `where`. */
FUNCTION void locate(offset_type *offsets, int operands, index_type *where, index_type position,
                     const gpu_space *space, GLOBAL const gpu_axis *far, uint32_t first,
                     uint32_t rank) {
    where[0] = where[1] = 0;
    for (uint32_t i = 0; i < rank; i++) {
        gpu_axis axis;
        if (first + i < GPU_NEAR_AXES)
            axis = space->near[first + i];
        else
            axis = far[first + i];
        index_type outer = 0;
        if (i + 1 < rank) {
#if WIDE
            outer = position / (index_type)axis.extent;
#else
            outer = (MULTIPLY_HIGH_32(position, axis.multiplier) + position) >> axis.shift;
#endif
        }
        const index_type coordinate = position - outer * (index_type)axis.extent;
        if (i == 0) where[0] = coordinate;
        if (i == 1) where[1] = coordinate;
#pragma unroll
        for (int k = 0; k < operands; k++) {
            offsets[k] =
                (offset_type)((index_type)offsets[k] + coordinate * (index_type)axis.strides[k]);
        }
        position = outer;
    }
}
