/* The loops that go one element at a time, and so serve every instruction set. */
#include "cpu/map/element.h"

CORE_INLINE void run_plain(map_element *element, map_sizes sizes, bool hot, char *out,
                           const char *a, const char *b, const char *c, const char *d,
                           int64_t count, unsigned constants) {
    (void)hot;
    if (sizes.b == 0) constants = 0;
    for (; count > 0; count--) {
        element(out, a, b, c, d, 0);
        out += sizes.out;
        a += constants & 1 ? 0 : sizes.a;
        if (sizes.b) b += constants & 2 ? 0 : sizes.b;
        if (sizes.c) c += constants & 4 ? 0 : sizes.c;
        if (sizes.d) d += constants & 8 ? 0 : sizes.d;
    }
}

#define MAP_RUN run_plain
#define MAP_WANTED CPU_MAP_PLAIN
#include "cpu/map/floating.inc"
#include "cpu/map/signed.inc"
#include "cpu/map/unsigned.inc"

void cpu_map_enter_plain(void) {
    enter_signed();
    enter_unsigned();
    enter_floating();
}
