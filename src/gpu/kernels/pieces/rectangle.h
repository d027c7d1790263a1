/* Copying a rectangle of elements with a team of lanes.
 *
 * The whole has the dtype whose suffix is S. With CASTS, SPLIT is the direction and PIECE_DTYPE the
 * pieces' dtype, or 0 if each names its own. If PACKED, PACK elements of the widest dtype make up
 * to 16 bytes. A general kernel, which takes every dtype, is not PACKED. */
#if CASTS
#include "gpu/kernels/common/casts.h"
DEFINE_READER(read_whole, S)
DEFINE_WRITER(write_whole, S)
#endif

/* A corner, and the distances in bytes to the next row and the next column. */
typedef struct {
    GLOBAL char *at;
    int64_t pitch, step;
} side;

typedef struct {
    side to, from;
    uint32_t rows, columns;
    uint32_t dtype;   /* the piece's, or 0 for a fill */
    uint32_t crossed; /* one side runs along the rows, and the other down the columns */
    gpu_bits fill;
} rectangle;

#if CASTS
#define OTHER_DTYPE(dtype) (PIECE_DTYPE ? PIECE_DTYPE : (dtype))
#define PIECE_FORMAT(area) FORMAT_OF(OTHER_DTYPE((area)->dtype))
#define FROM_FORMAT(area) (SPLIT ? WHOLE_FORMAT : PIECE_FORMAT(area))
#define TO_FORMAT(area) (SPLIT ? PIECE_FORMAT(area) : WHOLE_FORMAT)
FUNCTION gpu_bits convert(uint32_t dtype, gpu_bits bits) {
    return SPLIT ? write_whole(VALUE_OF(S, bits), OTHER_DTYPE(dtype))
                 : BITS_OF(S, read_whole(bits, OTHER_DTYPE(dtype)));
}
#else
#define PIECE_FORMAT(area) WHOLE_FORMAT
#define FROM_FORMAT(area) WHOLE_FORMAT
#define TO_FORMAT(area) WHOLE_FORMAT
#define convert(dtype, bits) (bits)
#endif

FUNCTION int is_dense(const rectangle *area) {
    return area->to.step == bytes_of(1, TO_FORMAT(area)) &&
           (!area->dtype || area->from.step == bytes_of(1, FROM_FORMAT(area)));
}

#if GROUP_SIZE == 1
#include "gpu/kernels/pieces/rectangle_serial.h"
#else
#include "gpu/kernels/pieces/rectangle_team.h"
#endif
