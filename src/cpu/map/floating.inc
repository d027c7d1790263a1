/* The loops of real and complex numbers, of the kind that the includer wants; see rows.inc. */
#define MAP_DTYPE TN_FLOAT32
#define MAP_SUFFIX f32
#define MAP_COLUMN MAP_REALS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_FLOAT64
#define MAP_SUFFIX f64
#define MAP_COLUMN MAP_REALS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_COMPLEX64
#define MAP_SUFFIX c64
#define MAP_COLUMN MAP_COMPLEXES
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_COMPLEX128
#define MAP_SUFFIX c128
#define MAP_COLUMN MAP_COMPLEXES
#include "cpu/map/rows.inc"

static void enter_floating(void) {
    enter_f32();
    enter_f64();
    enter_c64();
    enter_c128();
}
