/* Between bits and values. EACH_DTYPE(X, extra) lists the dtypes that the kernel may meet, as
 * X(number, suffix, extra), and FORMATS has every dtype's format. */
#include "scalar/scalar.h"

#define FORMAT_OF(dtype) NIBBLE(FORMATS, dtype)

#define DEFINE_VIEWS(number, suffix, extra)                                                        \
    enum { DTYPE_##suffix = number };                                                              \
    typedef union {                                                                                \
        gpu_bits bits;                                                                             \
        scalar_##suffix value;                                                                     \
    } view_##suffix;                                                                               \
    FUNCTION scalar_##suffix value_##suffix(gpu_bits bits) {                                       \
        const view_##suffix view = {bits};                                                         \
        return view.value;                                                                         \
    }                                                                                              \
    FUNCTION gpu_bits bits_##suffix(scalar_##suffix value) {                                       \
        view_##suffix view = {{0, 0}};                                                             \
        view.value = value;                                                                        \
        return view.bits;                                                                          \
    }
EACH_DTYPE(DEFINE_VIEWS, 0)

#define DTYPE_OF(suffix) SCALAR_JOIN(DTYPE_, suffix)
#define VALUE_OF(suffix, bits) SCALAR_JOIN(value_, suffix)(bits)
#define BITS_OF(suffix, value) SCALAR_JOIN(bits_, suffix)(value)

/* Defines name(bits, dtype), which casts an element of any dtype to that of `suffix`. */
#define READ_CASE(number, from, to)                                                                \
    case number:                                                                                   \
        return SCALAR_CAST(to, from, value_##from(bits));
#define DEFINE_READER(name, suffix)                                                                \
    FUNCTION SCALAR_TYPE(suffix) name(gpu_bits bits, uint32_t dtype) {                             \
        if (dtype != DTYPE_OF(suffix)) switch (dtype) {                                            \
                EACH_DTYPE(READ_CASE, suffix)                                                      \
            }                                                                                      \
        return VALUE_OF(suffix, bits);                                                             \
    }

/* Defines name(value, dtype), which casts the other way. */
#define WRITE_CASE(number, to, from)                                                               \
    case number:                                                                                   \
        return bits_##to(SCALAR_CAST(to, from, value));
#define DEFINE_WRITER(name, suffix)                                                                \
    FUNCTION gpu_bits name(SCALAR_TYPE(suffix) value, uint32_t dtype) {                            \
        if (dtype != DTYPE_OF(suffix)) switch (dtype) {                                            \
                EACH_DTYPE(WRITE_CASE, suffix)                                                     \
            }                                                                                      \
        return BITS_OF(suffix, value);                                                             \
    }
