/* Products with a tiny b, given SUFFIX, SCALAR and VECTOR. A row of out is one chain of
 * multiply-adds for each vector, which the processor overlaps with those of the next rows.
 *
 * A row that is longer than a vector has a second one, which ends at the last column. One that is
 * shorter is still stored as a whole vector if the excess falls on rows that are yet to come. */

#define LANES SIMD_LANES(SCALAR)

CORE_INLINE void NAME(multiply)(const cpu_gemm_tiny_call *given, int depth, int vectors) {
    const cpu_gemm_tiny_call call = *given;
    const int64_t width = call.columns, second = width - LANES;
    const bool dense = (call.rows == 1 || call.out.row == width) &&
                       (call.count == 1 || call.out.next == call.rows * width);
    /* The elements from the next row on that are sure to be written. */
    int64_t room = second == 0 ? INT64_MAX : dense ? call.count * call.rows * width : 0;
    VECTOR lines[CPU_GEMM_TINY][2] = {{{0}}};
    for (int64_t matrix = 0; matrix < call.count; matrix++) {
        const SCALAR *a = (const SCALAR *)call.a.data + matrix * call.a.next;
        const SCALAR *b = (const SCALAR *)call.b.data + matrix * call.b.next;
        SCALAR *out = (SCALAR *)call.out.data + matrix * call.out.next;
        if (matrix == 0 || call.b.next != 0) {
            UNROLLED for (int k = 0; k < depth; k++, b += call.b.row) {
                lines[k][0] = vectors > 1 ? simd_load(VECTOR, b) : simd_load_part(VECTOR, b, width);
                if (vectors > 1) lines[k][1] = simd_load(VECTOR, b + second);
            }
        }
        for (int64_t i = call.rows; i > 0; i--, a += call.a.row, out += call.out.row) {
            VECTOR sums[2] = {{0}};
            UNROLLED for (int k = 0; k < depth; k++) {
                const VECTOR factor = simd_splat(VECTOR, a[k * call.a.column]);
                UNROLLED for (int v = 0; v < vectors; v++) {
                    sums[v] = simd_fma(factor, lines[k][v], sums[v]);
                }
            }
            if (vectors > 1 || (OVERRUNS && CORE_LIKELY(room >= LANES)))
                simd_store(out, sums[0]);
            else
                simd_store_part(out, sums[0], width);
            if (vectors > 1) simd_store(out + second, sums[1]);
            room -= width;
        }
    }
}

#define KERNEL(depth)                                                                              \
    static void NAME(depth_##depth)(const cpu_gemm_tiny_call *call) {                              \
        if (LANES < CPU_GEMM_TINY && call->columns > LANES)                                        \
            NAME(multiply)(call, depth, 2);                                                        \
        else                                                                                       \
            NAME(multiply)(call, depth, 1);                                                        \
    }

/* clang-format off */
KERNEL(1) KERNEL(2) KERNEL(3) KERNEL(4) KERNEL(5) KERNEL(6) KERNEL(7) KERNEL(8)

static const cpu_gemm_tiny_kernels NAME(kernels) = {
    .columns = 2 * LANES < CPU_GEMM_TINY ? 2 * LANES : CPU_GEMM_TINY,
    .of_depth = {NAME(depth_1), NAME(depth_2), NAME(depth_3), NAME(depth_4),
                 NAME(depth_5), NAME(depth_6), NAME(depth_7), NAME(depth_8)}};
/* clang-format on */

#undef SUFFIX
#undef SCALAR
#undef VECTOR
