/* The long double functions that the tests take expected values from, computed by GCC's
 * libquadmath. MinGW-w64's own reduce large arguments wrongly, and miss special cases of complex
 * numbers. */
#include <quadmath.h>

#define REFERENCE(type, name)                                                                      \
    type name##l(type x);                                                                          \
    type name##l(type x) { return (type)name##q(x); }
#define REAL(name) REFERENCE(long double, name)
#define COMPLEX(name) REFERENCE(long double _Complex, c##name)
#define BOTH(name) REAL(name) COMPLEX(name)

/* clang-format off */
BOTH(sin) BOTH(cos) BOTH(tan) BOTH(sinh) BOTH(cosh) BOTH(tanh)
BOTH(asin) BOTH(acos) BOTH(atan) BOTH(asinh) BOTH(acosh) BOTH(atanh)
REAL(erf) REAL(erfc) REAL(expm1) REAL(log1p) COMPLEX(exp) COMPLEX(log) COMPLEX(sqrt)

long double _Complex cpowl(long double _Complex x, long double _Complex y);
/* clang-format on */
long double _Complex cpowl(long double _Complex x, long double _Complex y) { return cpowq(x, y); }

long double powl(long double x, long double y);
long double powl(long double x, long double y) { return (long double)powq(x, y); }
