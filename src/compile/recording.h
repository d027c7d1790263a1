/* A recording: what a replay needs, and nothing of the call that made it. It never changes.
 *
 * Its plans lie in one `image` of words. Whatever differs from call to call is a base: the address
 * of an argument, an arena of temporaries or a result, or the bits of a scalar. A patch sets one
 * word of the image to a base plus an offset. Each call works on a frame (replay/frame.h), which
 * has its own copy of the image. */
#ifndef TENON_COMPILE_RECORDING_H
#define TENON_COMPILE_RECORDING_H

#include "compile/memory.h"
#include "core/array.h"
#include "plan/formula.h"
#include "plan/run.h"

/* The flags that are part of a signature. */
enum { COMPILE_FLAGS = CORE_UNWRITABLE | CORE_WEAK };

/* What an argument must be like. Its base is its number. */
typedef struct {
    uint64_t likeness;
    uint64_t address_mask; /* 0 if its address does not matter, else all ones */
    tn_device *device;
    const int64_t *dims;
    uint8_t dtype, ndim, flags;
} compile_parameter;

/* A recording holds only while a weak argument has these bits, or is an integer in this range. */
typedef struct {
    int32_t argument;
    bool ties;
    scalar_value bits;
    tn_integer_info range;
} compile_guard;

/* Two bases are a weak argument, rounded to one dtype and then held in another. */
typedef struct {
    int32_t argument, base;
    tn_dtype rounded, computed;
} compile_conversion;

/* Two bases are a generator's counter and seed, and then it advances. The generator is at `place`,
 * which counts from an argument's address unless that is -1. */
typedef struct {
    int32_t argument, base;
    int32_t checks; /* how many host plans come before it */
    uintptr_t place;
    uint64_t count;
} compile_draw;

/* Memory from `low` to `high`, counted from an argument's address, or from 0 if that is -1. */
typedef struct {
    int32_t argument;
    int32_t device; /* its number among the recording's */
    uint64_t low, high;
} compile_region;

/* An argument that overlaps other arrays lies `gap` from one of them, or from 0 if that is -1. */
typedef struct {
    int32_t argument, leader;
    uint64_t gap;
} compile_tie;

typedef struct {
    int32_t word, base;
    uint64_t offset;
} compile_patch;

enum { COMPILE_FORMULA = PLAN_KIND_COUNT };

/* One plan. Its patches are a run of the recording's: addresses first, then values. */
typedef struct {
    int kind; /* a plan_kind, or COMPILE_FORMULA */
    int32_t plan;
    int32_t first_patch, first_value_patch, end_patch;
    bool keeps_table; /* pieces whose table stays on their GPU, as a joint's does */
    tn_device *device;
} compile_item;

/* In the image, a formula is followed by its words and values; pieces and a transfer by their
 * table, and pieces by its words; and this by the facts. */
typedef struct {
    plan_host plan;
    core_layout layouts[PLAN_HOST_ARRAYS];
    tn_device *devices[PLAN_HOST_ARRAYS]; /* NULL where there is no array */
    uint8_t flags[PLAN_HOST_ARRAYS];
} compile_host_plan;

/* An array that each call makes anew, like `model`, which is a header without elements. */
typedef struct {
    tn_array *model;
    int32_t base;
} compile_block_plan;

typedef enum { COMPILE_IS_HELD, COMPILE_IN_ARGUMENT, COMPILE_IN_BLOCK } compile_result_kind;

/* `model` is the result itself if that is held. Otherwise the result is the argument or block
 * `index` if model is NULL, or else a view of it like that header. */
typedef struct {
    compile_result_kind kind;
    int32_t index;
    int64_t offset;
    tn_array *model;
    bool takes_block; /* it is the block, and the last result that needs it */
} compile_result;

/* Why a recording is not to be replayed. */
typedef enum {
    COMPILE_SOUND,
    COMPILE_UNFIT,  /* the body met an error, did not run, or there was no memory to record it */
    COMPILE_KEPT,   /* it has kept an argument, or an array that it made */
    COMPILE_FOREIGN /* it wrote or returned memory that it had wrapped, and may have made */
} compile_doubt;

enum { COMPILE_SPARE_FRAMES = 8 };

struct tn_recording {
    int32_t parameter_count, guard_count, conversion_count, draw_count, region_count, tie_count;
    int32_t item_count, block_count, result_count, base_count, image_words;
    const compile_parameter *parameters;
    const compile_guard *guards;
    const compile_conversion *conversions;
    const compile_draw *draws;
    const compile_region *regions; /* no two may meet; none if overlap changes nothing */
    const compile_tie *ties;
    const compile_item *items;
    const compile_patch *patches;
    const uint64_t *image;
    compile_block_plan *blocks; /* the arenas, and the results' memory */
    compile_result *results;
    struct {
        atomic_bool taken;
        struct compile_frame *frame; /* made by the first to take it */
    } spares[COMPILE_SPARE_FRAMES];

    COMPILE_LIST(tn_array *) held;     /* a reference to each */
    COMPILE_LIST(tn_device *) devices; /* likewise */
    int64_t elements, snapshot_bytes;
    compile_doubt doubt;
    /* For the next recording: the addresses that were wrapped. */
    COMPILE_LIST(uintptr_t) suspects;
    COMPILE_LIST(char) text;
    compile_memory memory;
};

#endif
