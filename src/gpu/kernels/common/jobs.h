/* What a launch tells its kernel. The host and the kernels both compile this file, so every struct
 * is free of pointers and of hidden padding. */
#ifndef TENON_GPU_KERNELS_COMMON_JOBS_H
#define TENON_GPU_KERNELS_COMMON_JOBS_H

/* The bytes of one element of any dtype, or of a pack of up to 16 bytes of them. */
typedef struct {
    uint64_t low, high;
} gpu_bits;

/* A format says how bits lie in memory: the log2 of their size, and GPU_HALVES if they are aligned
 * to only half of it, as complex numbers are. */
enum { GPU_SIZE_MASK = 7, GPU_HALVES = 8 };

/* How a kernel reaches consecutive elements of an operand. */
enum {
    GPU_STRIDED,
    GPU_ADJACENT, /* the step is 1 */
    GPU_PACKED,   /* and every pack is aligned to its size */
    GPU_REPEATED, /* the step is 0 */
    GPU_TILED,    /* along another axis, through local memory */
    GPU_CONSTANT,
    GPU_COUNTED /* the value is the offset itself */
};

enum { GPU_OPERANDS = 5, GPU_NEAR_AXES = 6 };

/* Below 2^31, n / extent is (n + the high half of n * multiplier) >> shift. */
typedef struct {
    int64_t extent;
    uint32_t multiplier, shift;
    int64_t strides[GPU_OPERANDS];
} gpu_axis;

/* Axes are listed innermost first. A job holds the near ones, and any others are uploaded. */
typedef struct {
    gpu_axis near[GPU_NEAR_AXES];
} gpu_space;

/* Group g does the tasks from g * share on, `share` of them or up to `count`. */
typedef struct {
    int64_t count, share;
} gpu_tasks;

/* The first two axes of a space may count runs or tiles of elements. This is such an axis in
 * elements. */
typedef struct {
    int64_t length;
    int64_t steps[GPU_OPERANDS];
} gpu_line;

/* Operand 0 is the output. dtypes and accesses have four bits for each operand. */
typedef struct {
    gpu_tasks tasks;
    gpu_line inner, cross;
    gpu_bits values[GPU_OPERANDS - 1];
    uint32_t rank, run, op, dtypes, accesses, padding;
    gpu_space space;
} gpu_map_job;

/* The operands are the dense side, the indexed side and the index. */
typedef struct {
    gpu_tasks tasks;
    gpu_line inner;
    int64_t extent, step;
    uint32_t rank, run, format, scatter;
    uint32_t lanes, padding; /* how many of a group work */
    gpu_space space;
} gpu_indexed_job;

/* A reduction or scan runs along `length` in each of `columns`. A task takes one part of the
 * length, `span` long, in one of the blocks of columns. Within its group, 2^along_shift lanes share
 * a column, and they are neighbours if along_first is set. */
typedef struct {
    gpu_tasks tasks;
    int64_t columns, blocks, length, span;
    int64_t part_stride; /* of the parts' results */
    gpu_bits identity;
    uint32_t kind, dtypes, along_shift, along_first;
} gpu_fold_job;

/* The operands are x, y (whose dtype is 0 if there is none) and the output. The reduced axes come
 * first. */
typedef struct {
    gpu_fold_job fold;
    int64_t y_step, out_step; /* within a pack */
    int64_t tail;             /* how many elements follow the last whole pack of a row */
    gpu_bits divisor;
    uint32_t reduced_rank, kept_rank;
    uint32_t divide, root;
    uint32_t first, last; /* which pass this is; one may be both */
    gpu_space space;
} gpu_reduce_job;

/* The operands are x, the output and the carries. `of_totals` says that x and the output are the
 * totals of another scan's parts, which have exponents if they are scaled. */
typedef struct {
    gpu_fold_job fold;
    int64_t x_step, out_step;
    uint32_t rank, of_totals;
    gpu_space space;
} gpu_scan_job;

/* How elements compare. For a floating dtype, `infinity` has the bits of that of one part. */
typedef struct {
    uint64_t infinity;
    uint32_t format, is_signed, descending, is_bool;
} gpu_order;

/* In a merge sort the first pass, whose `width` is 0, sorts tiles, and each later one merges runs
 * of `width`. A task is a tile: a part of one row, or tile_rows whole rows. In a radix sort a task
 * is `width` of a row, and the digit is the keys' byte from bit `shift` on. */
typedef struct {
    gpu_tasks tasks;
    gpu_order order;
    int64_t rows, length, width, row_tasks, tile_rows;
    uint32_t values, indices; /* which outputs this pass writes; neither unless it is the last */
    uint32_t shift, counting;
} gpu_sort_job;

enum { GPU_RADIX_DIGITS = 256 };

typedef struct {
    gpu_tasks tasks;
    gpu_order order;
    int64_t length;
    uint32_t right, padding;
} gpu_search_job;

/* A table of pieces is a list of 64-bit words: an entry for each piece, one more that ends the last
 * piece, and the blocks. An entry is a place, a start and an offset, of which the last two share a
 * word unless the entries are long.
 *
 * The place holds the piece's address and the fields below. The start is how many columns the
 * earlier pieces have; a block counts as enough columns to hold it. The offset is in the whole, or
 * for a block it is the word at which that begins: an offset, a length, and the plan's words.
 *
 * On a GPU, a block is crossed if the piece runs along another axis than the whole. That axis has
 * then been made the last but one. */
enum {
    GPU_PLACE_BUFFER = 48, /* 8 bits; on CUDA they are part of the address */
    GPU_PLACE_DTYPE = 56,  /* 4 bits; 0 for a fill */
    GPU_PLACE_BLOCK = 60,
    GPU_PLACE_CROSSED = 61
};

/* The columns are cut at the ends of pieces and at multiples of 2^chunk_shift, and the rows into
 * bands. A team of 2^team_shift lanes takes one such rectangle. The launch covers the pieces from
 * `first` to before `last`. */
typedef struct {
    gpu_tasks tasks;
    int64_t first, last, rows, pitch;
    gpu_bits fill;
    int64_t band_tasks;
    uint32_t band_rows;
    uint8_t chunk_shift, team_shift, split, layout;
} gpu_pieces_job;

/* The bits of `layout`. */
enum { GPU_TABLE_LONG = 1, GPU_TABLE_UPLOADED = 2 };

/* The tiles through which narrow pieces pass: the most columns, and the 32-bit words in all. */
enum { GPU_TILE_COLUMNS = 64, GPU_TILE_WORDS = 4160 };

#endif
