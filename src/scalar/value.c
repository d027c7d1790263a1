/* Casts of single elements on the host. */
#include "scalar/value.h"

#include "core/dtype.h"
#include "scalar/scalar.h"

#include <string.h>

/* Stores x, of a carrier's type, as to_dtype. */
#define STORE_CASE(dtype, suffix, carrier)                                                         \
    case dtype: {                                                                                  \
        const scalar_##suffix result = scalar_from_##carrier##_##suffix(x);                        \
        memcpy(to, &result, sizeof result);                                                        \
        break;                                                                                     \
    }

static void store_signed(void *to, tn_dtype to_dtype, int64_t x) {
    switch (to_dtype) {
#define SCALAR_DTYPE(dtype, suffix) STORE_CASE(dtype, suffix, i64)
#include "scalar/dtypes.def"
    default: break;
    }
}

static void store_unsigned(void *to, tn_dtype to_dtype, uint64_t x) {
    switch (to_dtype) {
#define SCALAR_DTYPE(dtype, suffix) STORE_CASE(dtype, suffix, u64)
#include "scalar/dtypes.def"
    default: break;
    }
}

static void store_floating(void *to, tn_dtype to_dtype, scalar_c128 x) {
    switch (to_dtype) {
#define SCALAR_DTYPE(dtype, suffix) STORE_CASE(dtype, suffix, c128)
#include "scalar/dtypes.def"
    default: break;
    }
}

void scalar_convert(void *to, tn_dtype to_dtype, const void *from, tn_dtype from_dtype) {
    /* The commonest cast, that of a weak float, is spared the way through a complex number. */
    if (from_dtype == TN_FLOAT64 && to_dtype == TN_FLOAT32) {
        double x;
        memcpy(&x, from, sizeof x);
        const float rounded = (float)x;
        memcpy(to, &rounded, sizeof rounded);
        return;
    }
    switch (from_dtype) {
#define SCALAR_DTYPE(dtype, suffix)                                                                \
    case dtype: {                                                                                  \
        scalar_##suffix x;                                                                         \
        memcpy(&x, from, sizeof x);                                                                \
        if (to_dtype == (dtype))                                                                   \
            memcpy(to, &x, sizeof x);                                                              \
        else if (core_is_floating(dtype))                                                          \
            store_floating(to, to_dtype, SCALAR_CAST(c128, suffix, x));                            \
        else if ((dtype) == TN_UINT64)                                                             \
            store_unsigned(to, to_dtype, SCALAR_CAST(u64, suffix, x));                             \
        else                                                                                       \
            store_signed(to, to_dtype, SCALAR_CAST(i64, suffix, x));                               \
        break;                                                                                     \
    }
#include "scalar/dtypes.def"
    default: break;
    }
}
