/* Lets Python's collector see an Array's hold on the object whose memory it uses, so that an
 * ndarray subclass that keeps a Tenon view of itself is collected.
 *
 * Each import of such an object is a loan: a buffer, inside the library, that holds one reference
 * to it. Views share a loan, so no single Array may report that reference. An anchor reports the
 * loans of one object, and each Array on that memory refers to the anchor. Anything else that keeps
 * the memory past a call must pin the anchor, which then reports nothing. */
#ifndef TENON_PYTHON_BASE_ANCHOR_H
#define TENON_PYTHON_BASE_ANCHOR_H

#include "base/errors.h"

/* How many anchors have loans. While there is none, no array needs to be looked up. */
extern size_t py_anchor_count;

bool py_make_anchor_type(void);

/* Counts a loan from `lender` of the memory at `handle`. *counted is its anchor, or NULL. */
bool py_begin_loan(PyObject **counted, PyObject *lender, const void *handle);
/* Comes before the loan's reference to its lender is given up. */
void py_end_loan(PyObject *counted);

/* A borrowed reference to the anchor of x's memory, or NULL. */
PyObject *py_anchor_of(const tn_array *x);
/* For whoever keeps x other than in an Array object. */
void py_pin(const tn_array *x);
/* For a recording, which may keep any array that its body meets. What is lent during one is pinned
 * too. */
void py_pin_all(void);

#endif
