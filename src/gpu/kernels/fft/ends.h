/* Between the rows in memory and a tile. A lane works on AHEAD points at a time, and reads them
 * with no branch, so that their loads overlap: an index past the end is clamped, and its value then
 * dropped. */

#define SOURCE NIBBLE(FORM, GPU_FFT_SOURCE)
#define SINK NIBBLE(FORM, GPU_FFT_SINK)
#define FACTOR NIBBLE(FORM, GPU_FFT_FACTOR)
#define HAS(flag) ((FORM & (flag)) != 0)
#define PARTED HAS(GPU_FFT_PARTED)
#define CONVOLVES (HAS(GPU_FFT_CHIRPED) && !PARTED)
#define STORES_REALS (SINK == GPU_FFT_REAL || SINK == GPU_FFT_PAIRS)
#define IS_GIVEN(i) (!HAS(GPU_FFT_SHORT) || (i) < (index_type)job->given)

/* An operand of one of the tile's lines. */
#define OF_LINE(operand) notes[(operand)*GPU_FFT_MOST_LINES + line]

FUNCTION point root_at(const gpu_fft_job *job, GLOBAL const char *table, const gpu_fft_roots *roots,
                       index_type k) {
    if (!PARTED) return IN_TABLE(point, roots->coarse)[k];
    const point coarse = IN_TABLE(point, roots->coarse)[k >> roots->shift];
    const point fine = IN_TABLE(point, roots->fine)[k & (((index_type)1 << roots->shift) - 1)];
    return plus(coarse, times(coarse, fine));
}

/* Take reals in pairs, as a complex sequence of `points`. Point k of its spectrum follows from
 * points k and points - k of the reals' spectrum, and with `unfolding` the reverse holds, but
 * doubled. */
FUNCTION point fold(const gpu_fft_job *job, GLOBAL const char *table, index_type k, point own,
                    point mirror, int unfolding) {
    const point even = plus(own, conjugate(mirror));
    const point odd =
        over_i(times(minus(own, conjugate(mirror)), root_at(job, table, &job->fold_roots, k)));
    return unfolding ? plus(even, odd) : minus(even, odd);
}

FUNCTION point real_if(int condition, point z) { return make_point(z.x, condition ? 0 : z.y); }
FUNCTION point zero_if(int condition, point z) {
    return make_point(condition ? 0 : z.x, condition ? 0 : z.y);
}

FUNCTION offset_type offset_in_x(const gpu_fft_job *job, offset_type row, index_type i) {
    return row + (offset_type)(IS_GIVEN(i) ? i : 0) * (offset_type)job->x_step;
}

FUNCTION real read_real(const gpu_fft_job *job, GLOBAL const real *x, offset_type row,
                        index_type i) {
    const real value = x[offset_in_x(job, row, i)];
    return IS_GIVEN(i) ? value : 0;
}

FUNCTION point read_point(const gpu_fft_job *job, GLOBAL const real *x, offset_type row,
                          index_type i) {
    GLOBAL const real *at = x + 2 * (int64_t)offset_in_x(job, row, i);
    const point z = WHOLE_POINTS ? *(GLOBAL const point *)at : make_point(at[0], at[1]);
    return zero_if(!IS_GIVEN(i),
                   make_point(z.x, z.y * (job->conjugate_x ? REAL(-1.0) : REAL(1.0))));
}

/* Point `index` of the sequence that a row stands for. */
FUNCTION point input_at(const gpu_fft_job *job, GLOBAL const char *table, GLOBAL const real *x,
                        offset_type row, index_type index) {
    const index_type points = (index_type)job->points;
    const index_type i = HAS(GPU_FFT_CHIRPED) ? LESSER(index, points - 1) : index;
    point z;
    if (SOURCE == GPU_FFT_COMPLEX) {
        z = read_point(job, x, row, i);
    } else if (SOURCE == GPU_FFT_REAL) {
        z = make_point(read_real(job, x, row, i), 0);
    } else if (SOURCE == GPU_FFT_PAIRS) {
        z = make_point(read_real(job, x, row, 2 * i), read_real(job, x, row, 2 * i + 1));
    } else if (SOURCE == GPU_FFT_HALF) {
        const point near = real_if(i == 0, read_point(job, x, row, LESSER(i, points - i)));
        z = make_point(near.x, 2 * i > points ? -near.y : near.y);
    } else if (SOURCE == GPU_FFT_FOLDED) {
        z = fold(job, table, i, real_if(i == 0, read_point(job, x, row, i)),
                 real_if(i == 0, read_point(job, x, row, points - i)), 0);
    } else {
        const index_type k = LESSER(i, points);
        const int end = k == 0 || k == points;
        z = real_if(end, fold(job, table, k, read_point(job, x, row, end ? 0 : k),
                              read_point(job, x, row, end ? 0 : points - k), 1));
    }
    if (!HAS(GPU_FFT_CHIRPED)) return z;
    return zero_if(index >= points, times(z, IN_TABLE(point, job->chirp)[i]));
}

FUNCTION void load_tile(LOCAL point *tile, LOCAL const offset_type *notes, const gpu_fft_job *job,
                        GLOBAL const char *table, GLOBAL const real *x) {
    const uint32_t count = job->lines.value * job->length.value;
    for (uint32_t first = LOCAL_ID; first < count; first += AHEAD * GROUP_SIZE) {
        point values[AHEAD];
        uint32_t slots[AHEAD];
#pragma unroll
        for (int a = 0; a < AHEAD; a++) {
            /* Past the end a lane repeats its first point. A compiler would move the load of a
             * point that may be skipped into the branch, where it waits alone. */
            const uint32_t i = first + a * GROUP_SIZE < count ? first + a * GROUP_SIZE : first;
            uint32_t line;
            const uint32_t j = find_item(&line, i, job->lines, job->length, job->load_across);
            const index_type index =
                PARTED ? (index_type)OF_LINE(GPU_FFT_FROM) + j * (index_type)job->from_step : j;
            values[a] = input_at(job, table, x, OF_LINE(GPU_FFT_X), index);
            slots[a] = line * job->pitch + SLOT(j);
        }
#pragma unroll
        for (int a = 0; a < AHEAD; a++) tile[slots[a]] = values[a];
    }
}

/* Result k of a line, which is point `index` of the sequence. */
FUNCTION point result_at(LOCAL const point *tile, LOCAL const offset_type *notes,
                         const gpu_fft_job *job, GLOBAL const char *table, uint32_t line,
                         uint32_t k, index_type index) {
    const uint32_t slot = HAS(GPU_FFT_SCRAMBLED) ? IN_TABLE(uint16_t, job->slots)[k] : SLOT(k);
    const point z = tile[line * job->pitch + slot];
    if (FACTOR == GPU_FFT_BY_ROOT)
        return times(z, root_at(job, table, &job->roots, (index_type)OF_LINE(GPU_FFT_POWER) * k));
    if (FACTOR == GPU_FFT_BY_FILTER)
        return conjugate(times(z, IN_TABLE(point, job->filter)[index]));
    if (FACTOR == GPU_FFT_BY_CHIRP) return times(conjugate(z), IN_TABLE(point, job->chirp)[index]);
    return z;
}

/* What is stored as a line's result k, before it is scaled. */
FUNCTION point output_at(LOCAL const point *tile, LOCAL const offset_type *notes,
                         const gpu_fft_job *job, GLOBAL const char *table, uint32_t line,
                         uint32_t k, index_type index) {
    if (SINK != GPU_FFT_FOLDED) {
        return real_if(SINK == GPU_FFT_HALF && index == 0,
                       result_at(tile, notes, job, table, line, k, index));
    }
    const int end = k == 0 || k == (uint32_t)job->points;
    const uint32_t own = end ? 0 : k, mirror = end ? 0 : (uint32_t)job->points - k;
    return real_if(end, fold(job, table, k, result_at(tile, notes, job, table, line, own, own),
                             result_at(tile, notes, job, table, line, mirror, mirror), 1));
}

FUNCTION void write_output(GLOBAL real *out, const gpu_fft_job *job, offset_type at, point z) {
    if (STORES_REALS) {
        out[at] = z.x;
        if (SINK == GPU_FFT_PAIRS) out[at + (offset_type)job->out_step] = z.y;
    } else if (WHOLE_POINTS) {
        ((GLOBAL point *)out)[at] = z;
    } else {
        out[2 * (int64_t)at] = z.x;
        out[2 * (int64_t)at + 1] = z.y;
    }
}

/* Only the first `live` lines are stored. */
FUNCTION void store_tile(GLOBAL real *out, LOCAL const point *tile, LOCAL const offset_type *notes,
                         const gpu_fft_job *job, GLOBAL const char *table, uint32_t live) {
    const real scale = REAL_FROM_BITS(job->scale), y_scale = job->conjugate_out ? -scale : scale;
    const offset_type step = (offset_type)job->out_step * (SINK == GPU_FFT_PAIRS ? 2 : 1);
    const uint32_t count = job->lines.value * job->results.value;
    for (uint32_t first = LOCAL_ID; first < count; first += AHEAD * GROUP_SIZE) {
        point values[AHEAD];
        offset_type offsets[AHEAD];
        int wanted[AHEAD];
#pragma unroll
        for (int a = 0; a < AHEAD; a++) {
            const uint32_t i = first + a * GROUP_SIZE;
            uint32_t line;
            const uint32_t k =
                find_item(&line, LESSER(i, count - 1), job->lines, job->results, job->store_across);
            const index_type whole =
                PARTED ? (index_type)OF_LINE(GPU_FFT_TO) + k * (index_type)job->to_step : k;
            const index_type index = PARTED ? LESSER(whole, (index_type)job->kept - 1) : k;
            const point z = output_at(tile, notes, job, table, line, k, index);
            values[a] = make_point(z.x * scale, z.y * y_scale);
            offsets[a] = OF_LINE(GPU_FFT_OUT) + (offset_type)index * step;
            wanted[a] = (i < count) & (line < live) & (index == whole);
        }
#pragma unroll
        for (int a = 0; a < AHEAD; a++) {
            if (wanted[a]) write_output(out, job, offsets[a], values[a]);
        }
    }
}
