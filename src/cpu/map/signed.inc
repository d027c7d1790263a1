/* The loops of signed integers, of the kind that the includer wants; see rows.inc. */
#define MAP_DTYPE TN_INT8
#define MAP_SUFFIX i8
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_INT16
#define MAP_SUFFIX i16
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_INT32
#define MAP_SUFFIX i32
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_INT64
#define MAP_SUFFIX i64
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

static void enter_signed(void) {
    enter_i8();
    enter_i16();
    enter_i32();
    enter_i64();
}
