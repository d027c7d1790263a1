/* The loops of bool and unsigned integers, of the kind that the includer wants; see rows.inc.
 */
#define MAP_DTYPE TN_BOOL
#define MAP_SUFFIX b8
#define MAP_COLUMN MAP_BOOLS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_UINT8
#define MAP_SUFFIX u8
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_UINT16
#define MAP_SUFFIX u16
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_UINT32
#define MAP_SUFFIX u32
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

#define MAP_DTYPE TN_UINT64
#define MAP_SUFFIX u64
#define MAP_COLUMN MAP_INTEGERS
#include "cpu/map/rows.inc"

static void enter_unsigned(void) {
    enter_b8();
    enter_u8();
    enter_u16();
    enter_u32();
    enter_u64();
}
