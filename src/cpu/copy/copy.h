/* Casting and copying runs and blocks of elements on one thread. Strides are in elements, and the
 * two sides are disjoint. */
#ifndef TENON_CPU_COPY_COPY_H
#define TENON_CPU_COPY_COPY_H

#include "core/base.h"

/* to[i * to_stride] = from[i * from_stride], cast. from_stride may be 0. */
void cpu_copy_run(char *to, tn_dtype to_dtype, int64_t to_stride, const char *from,
                  tn_dtype from_dtype, int64_t from_stride, int64_t count);

/* The same over ndim (0 or more) axes, tiled where the two layouts disagree. */
void cpu_copy_block(int ndim, const int64_t *shape, char *to, tn_dtype to_dtype,
                    const int64_t *to_strides, const char *from, tn_dtype from_dtype,
                    const int64_t *from_strides);

/* The axis along which an operand of 1 or more axes moves least without standing still, or the last
 * if it stands still there. Any but the last means that its layout calls for tiles. */
int cpu_crossing_axis(int ndim, const int64_t *strides);

#endif
