/* The dot products of one row of a with the columns of b, for thin products whose operands both run
 * along the depth. Each column has two vectors of sums: for alternate vectors of a, or for a
 * complex a, for its real and its imaginary parts. */

CORE_INLINE VECTOR NAME(add)(VECTOR a, VECTOR b) {
#if KIND == KIND_BOOLEAN
    return a | b;
#else
    return a + b;
#endif
}

/* A vector whose first element is the sum of these elements. */
CORE_INLINE VECTOR NAME(total)(VECTOR sums) {
    UNROLLED for (int bytes = CPU_VECTOR_BYTES / 2; bytes >= PARTS * (int)sizeof(SCALAR);
                  bytes /= 2) {
        sums = NAME(add)(sums, (VECTOR)simd_move_down((simd_u64)sums, bytes));
    }
    return sums;
}

/* Adds one vector of each column, which is the first or the second of two. */
CORE_INLINE void NAME(dot_step)(VECTOR (*sums)[2], const SCALAR *a, const SCALAR *b,
                                int64_t b_column, int columns, int turn, bool partial,
                                int64_t lanes) {
    const VECTOR factor = NAME(load)(a, partial, lanes);
    UNROLLED for (int j = 0; j < columns; j++) {
        const VECTOR line = NAME(load)(b + j * b_column, partial, lanes);
#if KIND == KIND_COMPLEX
        (void)turn;
        sums[j][0] = simd_fma(simd_real_parts(factor), line, sums[j][0]);
        sums[j][1] = simd_fma(simd_real_parts(simd_swap_pairs(factor)), line, sums[j][1]);
#else
        sums[j][turn] = NAME(multiply_add)(factor, line, sums[j][turn]);
#endif
    }
}

CORE_INLINE void NAME(dot_group)(const cpu_gemm_call *call, int64_t repetition, int64_t first,
                                 int columns) {
    const int64_t length = call->depth * PARTS, b_column = call->b.column * PARTS;
    const SCALAR *a = (const SCALAR *)call->a.data + repetition * call->a.next * PARTS;
    const SCALAR *b = (const SCALAR *)call->b.data + repetition * call->b.next * PARTS;
    b += first * b_column;
    VECTOR sums[CPU_GEMM_DOT_COLUMNS][2], values[CPU_GEMM_DOT_COLUMNS];
    UNROLLED for (int j = 0; j < columns; j++) sums[j][0] = sums[j][1] = (VECTOR){0};

    int64_t i = 0;
#pragma GCC unroll 1
    for (; i + 2 * LANES <= length; i += 2 * LANES) {
        NAME(dot_step)(sums, a + i, b + i, b_column, columns, 0, false, 0);
        NAME(dot_step)(sums, a + i + LANES, b + i + LANES, b_column, columns, 1, false, 0);
    }
    if (i + LANES <= length) {
        NAME(dot_step)(sums, a + i, b + i, b_column, columns, 0, false, 0);
        i += LANES;
    }
    if (i < length) NAME(dot_step)(sums, a + i, b + i, b_column, columns, 1, true, length - i);

    UNROLLED for (int j = 0; j < columns; j++) {
#if KIND == KIND_COMPLEX
        values[j] = NAME(total)(NAME(combine)(call, sums[j][0], sums[j][1]));
#else
        values[j] = NAME(total)(NAME(add)(sums[j][0], sums[j][1]));
#endif
    }
    NAME(scale)(call, values, columns);
    UNROLLED for (int j = 0; j < columns; j++) {
        if (call->c.data) {
            const int64_t at = repetition * call->c.next + (first + j) * call->c.column;
            const SCALAR *c = (const SCALAR *)call->c.data + at * PARTS;
            const VECTOR old = {c[0], PARTS == 2 ? c[1] : 0};
            values[j] = NAME(add_scaled)(call, values[j], old);
        }
        const int64_t at = repetition * call->out.next + (first + j) * call->out.column;
        UNROLLED for (int p = 0; p < PARTS; p++)((SCALAR *)call->out.data)[at * PARTS + p] =
            NAME(canonical)(values[j])[p];
    }
}

static void NAME(dots)(const cpu_gemm_call *call) {
    for (int64_t repetition = 0; repetition < call->count; repetition++) {
        int64_t j = 0;
        for (; KIND >= KIND_REAL && j + CPU_GEMM_DOT_COLUMNS <= call->columns;
             j += CPU_GEMM_DOT_COLUMNS)
            NAME(dot_group)(call, repetition, j, CPU_GEMM_DOT_COLUMNS);
        for (; j < call->columns; j++) NAME(dot_group)(call, repetition, j, 1);
    }
}
