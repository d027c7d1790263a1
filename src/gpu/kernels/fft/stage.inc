/* One stage of radix RADIX, in place in a tile. */

/* The transform of RADIX points in registers. It spoils v. */
FUNCTION void NAMED(butterfly_, RADIX)(point *result, point *v) {
#if RADIX % 2
    /* Points j and RADIX - j meet the same cosines, and opposite sines. */
    result[0] = v[0];
#pragma unroll
    for (int j = 1; j <= RADIX / 2; j++) {
        const point sum = plus(v[j], v[RADIX - j]);
        v[RADIX - j] = over_i(minus(v[j], v[RADIX - j]));
        v[j] = sum;
        result[0] = plus(result[0], sum);
    }
#pragma unroll
    for (int k = 1; k <= RADIX / 2; k++) {
        point even = v[0], odd = make_point(0, 0);
#pragma unroll
        for (int j = 1; j <= RADIX / 2; j++) {
            const int angle = j * k % RADIX, near = LESSER(angle, RADIX - angle);
            even = plus_scaled(even, COSINE(RADIX, near), v[j]);
            odd = plus_scaled(odd, angle == near ? SINE(RADIX, near) : -SINE(RADIX, near),
                              v[RADIX - j]);
        }
        result[k] = plus(even, odd);
        result[RADIX - k] = minus(even, odd);
    }
#else
#pragma unroll
    for (int level = 0; level < 1 + (RADIX > 2) + (RADIX > 4) + (RADIX > 8); level++) {
        const int span = RADIX / 2 >> level;
#pragma unroll
        for (int pair = 0; pair < RADIX / 2; pair++) {
            const int i = 2 * pair - pair % span;
            const point a = v[i], b = v[i + span];
            v[i] = plus(a, b);
            v[i + span] = turned(minus(a, b), pair % span * (8 / span));
        }
    }
#pragma unroll
    for (int k = 0; k < RADIX; k++)
        result[k] = v[((k & 1) << 3 | (k & 2) << 1 | (k & 4) >> 1 | k >> 3) / (16 / RADIX)];
#endif
}

FUNCTION void NAMED(stage_, RADIX)(LOCAL point *tile, const gpu_fft_job *job,
                                   const gpu_fft_stage *stage, GLOBAL const point *twiddles,
                                   int transposed) {
    const uint32_t stride = stage->stride.value;
    for (uint32_t i = LOCAL_ID; i < job->lines.value * stage->count.value; i += GROUP_SIZE) {
        uint32_t line;
        const uint32_t number = find_item(&line, i, job->lines, stage->count, job->work_across);
        const uint32_t block = quotient(number, stage->stride) * stride, phase = number - block;
        const uint32_t first = block * RADIX + phase;
        LOCAL point *own = tile + line * job->pitch, *at[RADIX];
        at[0] = own + SLOT(first);
#pragma unroll
        for (int j = 1; j < RADIX; j++) {
            /* An even radix has a power of two as its stride, so each bit of j adds its own gaps.
             */
            at[j] = RADIX % 2 ? own + SLOT(first + j * stride)
                              : at[j & (j - 1)] + SLOT((j & -j) * stride);
        }
        GLOBAL const point *factors = twiddles + GPU_FFT_TWIDDLE(RADIX, phase, 1);
        point v[RADIX], result[RADIX];
#pragma unroll
        for (int j = 0; j < RADIX; j++) v[j] = *at[j];
        if (stride > 1 && transposed) {
#pragma unroll
            for (int j = 1; j < RADIX; j++)
                v[j] = times(v[j], factors[GPU_FFT_TWIDDLE(RADIX, 0, j)]);
        }
        NAMED(butterfly_, RADIX)(result, v);
        *at[0] = result[0];
        if (stride > 1 && !transposed) {
#pragma unroll
            for (int k = 1; k < RADIX; k++)
                *at[k] = times(result[k], factors[GPU_FFT_TWIDDLE(RADIX, 0, k)]);
        } else {
#pragma unroll
            for (int k = 1; k < RADIX; k++) *at[k] = result[k];
        }
    }
}

#undef RADIX
