/* The register tile, a block of sums that stays in registers: up to 6 rows by 2 vectors where there
 * are 16 registers, and by 4 where there are 32. Each step along the depth loads one row of b, and
 * multiplies it by one element from each row of a. Offsets here count SCALARs, two to a complex
 * element.
 *
 * Columns that do not fill the last vector need no mask: that vector moves back to end at the last
 * column, and computes a few elements of its neighbour again. */

/* Where vector v of a row starts. */
CORE_INLINE int64_t NAME(start)(int v, int vectors, int64_t width) {
    return v > 0 && v == vectors - 1 ? width - LANES : v * LANES;
}

CORE_INLINE void NAME(step)(VECTOR *sums, const SCALAR *a, int64_t a_row, const SCALAR *b, int rows,
                            int vectors, bool partial, int64_t width) {
    VECTOR line[TILE_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++) {
        line[v] = NAME(load)(b + NAME(start)(v, vectors, width), partial && !WHOLE_VECTORS, width);
    }
    UNROLLED for (int i = 0; i < rows * PARTS; i++) {
        const VECTOR factor = simd_splat(VECTOR, a[i / PARTS * a_row + i % PARTS]);
        UNROLLED for (int v = 0; v < vectors; v++) {
            sums[i * vectors + v] = NAME(multiply_add)(factor, line[v], sums[i * vectors + v]);
        }
#ifdef CPU_ISA_NEON
        /* GCC would load all six factors first, for which there are two registers too few. */
        if (vectors == TILE_VECTORS && i % 3 == 2) __asm__ volatile("");
#endif
    }
}

/* All of c is read before out is written, since overlapping vectors would see each other's work. */
CORE_INLINE void NAME(finish)(const cpu_gemm_call *call, int64_t repetition, VECTOR *sums, int rows,
                              int vectors, bool partial, int64_t width) {
#if KIND == KIND_COMPLEX
    UNROLLED for (int i = 0; i < rows * vectors; i++) {
        const int real = i + i / vectors * vectors;
        sums[i] = NAME(combine)(call, sums[real], sums[real + vectors]);
    }
#endif
    NAME(scale)(call, sums, rows * vectors);
    if (call->c.data) {
        const SCALAR *c = (const SCALAR *)call->c.data + repetition * call->c.next * PARTS;
        UNROLLED for (int i = 0; i < rows; i++, c += call->c.row * PARTS) {
            UNROLLED for (int v = 0; v < vectors; v++) {
                const VECTOR old = NAME(load)(c + NAME(start)(v, vectors, width), partial, width);
                sums[i * vectors + v] = NAME(add_scaled)(call, sums[i * vectors + v], old);
            }
        }
    }
    SCALAR *out = (SCALAR *)call->out.data + repetition * call->out.next * PARTS;
    const int64_t out_row = call->out.row * PARTS;
    UNROLLED for (int i = 0; i < rows; i++, out += out_row) {
        UNROLLED for (int v = 0; v < vectors; v++) {
            const VECTOR value = NAME(canonical)(sums[i * vectors + v]);
            if (partial) simd_store_part(out, value, width);
            if (!partial) simd_store(out + NAME(start)(v, vectors, width), value);
        }
    }
}

CORE_INLINE void NAME(prefetch_out)(const cpu_gemm_call *call, int64_t repetition) {
    const char *out = call->out.data + repetition * call->out.next * PARTS * sizeof(SCALAR);
    const int bytes = TILE_VECTORS * CPU_VECTOR_BYTES;
    UNROLLED for (int i = 0; i < TILE_ROWS; i++, out += call->out.row * PARTS * sizeof(SCALAR)) {
        UNROLLED for (int at = bytes - 1; at > 0; at -= CORE_CACHE_LINE) {
            simd_prefetch_for_write(out + at);
        }
    }
}

CORE_INLINE void NAME(tile)(const cpu_gemm_call *call, int rows, int vectors, tile_layout layout) {
    const bool partial = vectors == 0, bulk = layout != ANY_STRIDES;
    vectors += partial;
    const int64_t width =
        bulk || (vectors == 1 && !partial) ? vectors * LANES : call->columns * PARTS;
    const int64_t a_row = PARTS * (layout == A_IN_PANELS ? 1 : call->a.row);
    const int64_t a_column = PARTS * (layout == A_IN_PANELS ? rows : bulk ? 1 : call->a.column);
    const int64_t b_row = bulk ? width : call->b.row * PARTS;
    const int sum_count = rows * PARTS * vectors;
    const bool holds = KIND >= KIND_REAL && !bulk;

    for (int64_t repetition = 0; repetition < call->count; repetition++) {
        const SCALAR *a = (const SCALAR *)call->a.data + repetition * call->a.next * PARTS;
        const SCALAR *b = (const SCALAR *)call->b.data + repetition * call->b.next * PARTS;
        VECTOR sums[TILE_SUM_ROWS * TILE_VECTORS];
        UNROLLED for (int i = 0; i < sum_count; i++) sums[i] = (VECTOR){0};
        if (holds && CORE_UNLIKELY(call->resume)) {
            const VECTOR *held = (const VECTOR *)call->held + repetition * sum_count;
            UNROLLED for (int i = 0; i < sum_count; i++) sums[i] = simd_load(VECTOR, held + i);
        }
        int64_t left = call->depth;
        if (bulk) {
            NAME(prefetch_out)(call, repetition);
#pragma GCC unroll 4
            do {
                UNROLLED for (int at = 0; at < vectors * CPU_VECTOR_BYTES; at += CORE_CACHE_LINE) {
                    simd_prefetch((const char *)(b + PREFETCH_STEPS * b_row) + at);
                }
                NAME(step)(sums, a, a_row, b, rows, vectors, partial, width);
                a += a_column, b += b_row;
            } while (--left);
        } else {
#pragma GCC unroll 1
            do {
                NAME(step)(sums, a, a_row, b, rows, vectors, partial, width);
                a += a_column, b += b_row;
            } while (--left);
        }
        if (holds && CORE_UNLIKELY(call->suspend)) {
            VECTOR *held = (VECTOR *)call->held + repetition * sum_count;
            UNROLLED for (int i = 0; i < sum_count; i++) simd_store(held + i, sums[i]);
        } else {
            NAME(finish)(call, repetition, sums, rows, vectors, partial, width);
        }
    }
}
