/* Mends floating products that left their dtype's range on the way.
 *
 * A lane or a leaf can overflow or vanish though the whole product does not, and an overflow that
 * meets a zero gives NaN. So a slice whose product is not a normal number is multiplied again, with
 * the exponent kept apart, and rounded at the end. Finite factors then never give a real NaN, and
 * give a zero of the right sign if one of them is zero. */
#include "cpu/reduce/leaf.h"
#include "cpu/reduce/scaled.h"
#include "plan/simplify.h"

#include <float.h>
#include <math.h>

enum {
    /* Factors that are converted at a time, within the first cache. A multiple of LANES. */
    BATCH = 1024,
    /* A slice that is taken alone is dealt into this many products, which are joined at the end. */
    LANES = 32,
    /* That pays if its innermost axis has this many elements, or it has fewer neighbours than this.
     */
    LONG_LINE = 256,
    FEW_SLICES = 8,
    /* Any fraction times 2 to this power overflows, and times its inverse vanishes. */
    FAR_EXPONENT = 2200
};

typedef struct {
    const plan_reduce *plan;
    int64_t parts; /* of an element: 2 if it is complex */
    cpu_scaled_kernel *multiply;
    cpu_scaled products;
    _Alignas(CORE_CACHE_LINE) double factors[2 * BATCH];
    double cast[2 * BATCH];
} mender;

CORE_INLINE double real_at(const char *state, tn_dtype dtype, int64_t i) {
    return core_real_dtype(dtype) == TN_FLOAT32 ? ((const float *)state)[i]
                                                : ((const double *)state)[i];
}

CORE_INLINE bool is_normal(const char *state, tn_dtype dtype, int64_t i) {
    const double size = core_is_complex(dtype) ? fabs(real_at(state, dtype, 2 * i)) +
                                                     fabs(real_at(state, dtype, 2 * i + 1))
                                               : fabs(real_at(state, dtype, i));
    return (size >= (core_real_dtype(dtype) == TN_FLOAT32 ? FLT_MIN : DBL_MIN)) & (size <= DBL_MAX);
}

bool cpu_products_are_normal(const char *state, tn_dtype dtype, int64_t width) {
    int normal = 1;
    for (int64_t i = 0; i < width; i++) normal &= is_normal(state, dtype, i);
    return normal;
}

/* Factors from -1 to 1 cannot bring back a partial product that has vanished. */
CORE_INLINE bool is_sound(const char *state, const char *least, const char *greatest,
                          tn_dtype dtype, int64_t i) {
    const bool normal = is_normal(state, dtype, i);
    if (!least) return normal;
    const double product = real_at(state, dtype, i);
    const double low = real_at(least, dtype, i), high = real_at(greatest, dtype, i);
    return normal | ((product == 0) & (low >= -1) & (high <= 1));
}

static void start_products(mender *work, int64_t width) {
    cpu_scaled *products = &work->products;
    for (int64_t i = 0; i < width; i++)
        products->re[i] = 1, products->im[i] = 0, products->exponents[i] = 0;
}

/* Puts `rows` elements of one line, of each of `width` slices, into the factors from `at` on. */
static void fetch(mender *work, int64_t at, int64_t slice, int64_t width, int64_t element,
                  int64_t rows) {
    const plan_reduce *plan = work->plan;
    const int64_t offset = plan_offset(&plan->kept, plan->x.strides, slice) +
                           plan_offset(&plan->reduced, plan->x_reduced, element);
    cpu_rows from = {plan->x.data + offset * core_item_size(plan->x.dtype), plan->x.dtype,
                     cpu_inner_stride(&plan->reduced, plan->x_reduced),
                     cpu_kept_stride(plan, &plan->x)};
    if (from.dtype != plan->dtype) {
        const cpu_rows cast = {(char *)work->cast, plan->dtype, width, 1};
        cpu_copy_rows(cast, from, rows, width);
        from = cast;
    }
    const tn_dtype wide = work->parts == 2 ? TN_COMPLEX128 : TN_FLOAT64;
    cpu_copy_rows((cpu_rows){(char *)(work->factors + at * work->parts), wide, width, 1}, from,
                  rows, width);
}

static void multiply_neighbours(mender *work, int64_t slice, int64_t width) {
    const plan_space *reduced = &work->plan->reduced;
    const int64_t extent = cpu_inner_extent(reduced);
    start_products(work, width);
    for (int64_t element = 0, rows = 0; element < reduced->size; element += rows) {
        rows = core_min(BATCH / width, extent - element % extent);
        fetch(work, 0, slice, width, element, rows);
        work->multiply(&work->products, work->factors, rows, width);
    }
}

/* Leaves the slice's product in the first place. */
static void multiply_alone(mender *work, int64_t slice) {
    const plan_space *reduced = &work->plan->reduced;
    const int64_t extent = cpu_inner_extent(reduced), parts = work->parts;
    cpu_scaled *products = &work->products;
    start_products(work, LANES);
    for (int64_t first = 0; first < reduced->size; first += BATCH) {
        const int64_t count = core_min(BATCH, reduced->size - first), rest = count % LANES;
        for (int64_t at = 0, run = 0; at < count; at += run) {
            run = core_min(count - at, extent - (first + at) % extent);
            fetch(work, at, slice, 1, first + at, run);
        }
        work->multiply(products, work->factors, count / LANES, LANES);
        work->multiply(products, work->factors + (count - rest) * parts, 1, rest);
    }
    for (int64_t half = LANES / 2; half > 0; half /= 2) {
        for (int64_t i = 0; i < half; i++) {
            work->factors[i * parts] = products->re[half + i];
            if (parts == 2) work->factors[2 * i + 1] = products->im[half + i];
            products->exponents[i] += products->exponents[half + i];
        }
        work->multiply(products, work->factors, 1, half);
    }
}

/* Rounds product `from` into place `to` of the state. */
static void deliver(const mender *work, char *state, int64_t to, int64_t from) {
    const cpu_scaled *products = &work->products;
    const int exponent =
        (int)core_max(-FAR_EXPONENT, core_min(products->exponents[from], FAR_EXPONENT));
    for (int64_t part = 0; part < work->parts; part++) {
        const double fraction = (part ? products->im : products->re)[from];
        const double value = fraction == 0 ? fraction : ldexp(fraction, exponent);
        if (core_real_dtype(work->plan->dtype) == TN_FLOAT32) {
            ((float *)state)[to * work->parts + part] = (float)value;
        } else {
            ((double *)state)[to * work->parts + part] = value;
        }
    }
}

/* The choice follows from the plan alone, and so do the bits. For a contiguous row it follows from
 * the length, as the order of its first product did. */
static bool takes_slices_alone(const cpu_reduction *job) {
    const plan_reduce *plan = job->plan;
    if (plan->reduced.ndim == 1 && plan->x_reduced[0] == 1) return plan->reduced.size >= LONG_LINE;
    return (job->walk <= CPU_WALK_STACKED && cpu_inner_extent(&plan->reduced) >= LONG_LINE) ||
           (cpu_inner_extent(&plan->kept) < FEW_SLICES && plan->reduced.size > LANES);
}

void cpu_mend_products(const cpu_reduction *job, cpu_tile tile, char *state, const char *least,
                       const char *greatest) {
    const plan_reduce *plan = job->plan;
    const cpu_scaled_kernels *kernels = CPU_ISA_PICK(cpu_scaled_kernels);
    mender work;
    work.plan = plan;
    work.parts = core_is_complex(plan->dtype) ? 2 : 1;
    work.multiply = work.parts == 2 ? kernels->complex_factors : kernels->real_factors;
    const bool alone = takes_slices_alone(job);
    for (int64_t first = 0, width = 1; first < tile.width; first += width) {
        width = 1;
        if (is_sound(state, least, greatest, plan->dtype, first)) continue;
        if (alone) {
            multiply_alone(&work, tile.position + first);
        } else {
            width = core_min(CPU_SCALED_WIDTH, tile.width - first);
            multiply_neighbours(&work, tile.position + first, width);
        }
        for (int64_t i = 0; i < width; i++)
            if (!is_sound(state, least, greatest, plan->dtype, first + i))
                deliver(&work, state, first + i, i);
    }
}
