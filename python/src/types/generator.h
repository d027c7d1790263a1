/* The object that stands for a random stream, and how a draw takes its part of that.
 *
 * A draw claims its counters while it holds the GIL, and the library then works on a private
 * tn_rng. So threads need no lock, and none can be held across a fork. */
#ifndef TENON_PYTHON_TYPES_GENERATOR_H
#define TENON_PYTHON_TYPES_GENERATOR_H

#include "base/call.h"

typedef struct {
    PyObject base;
    tn_rng *stream; /* `own`, or the owner's */
    tn_rng own;
    PyObject *owner; /* NULL, unless this is the alias that a compiled function's body is given */
    PyObject *weak_references;
} py_generator;

typedef struct {
    tn_rng rng; /* for the library to advance */
    tn_rng *stream;
    uint64_t start, count;
} py_claim;

/* Takes the next `count` counters of a generator, which must outlive the claim. */
static inline void py_claim_part(py_claim *claim, PyObject *generator, uint64_t count) {
    tn_rng *stream = ((py_generator *)generator)->stream;
    *claim = (py_claim){*stream, stream, stream->counter, count};
    stream->counter += count;
}

/* Gives back what the library has not drawn, unless another thread has claimed more since. */
static inline void py_settle(const py_claim *claim) {
    if (claim->stream->counter == claim->start + claim->count)
        claim->stream->counter = claim->rng.counter;
}

#endif
