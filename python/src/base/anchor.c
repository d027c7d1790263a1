/* Anchors, and the table that finds one by the address of its memory. The GIL guards both. */
#include "base/anchor.h"

/* 8 KiB, which keeps the chains short for thousands of lenders. */
enum { BUCKET_BITS = 10 };

typedef struct anchor {
    PyObject base;
    PyObject *lender; /* borrowed from the loans */
    const void *handle;
    size_t loans; /* each holds a reference to the lender, and one to the anchor */
    bool pinned;
    struct anchor *next;
} anchor;

size_t py_anchor_count;

static PyTypeObject *anchor_type;
static anchor *buckets[1 << BUCKET_BITS];

/* The link that leads to the handle's anchor, or the empty one where that would go. */
static anchor **link_of(const void *handle) {
    anchor **link =
        &buckets[(uint64_t)(uintptr_t)handle * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    while (*link && (*link)->handle != handle) link = &(*link)->next;
    return link;
}

bool py_begin_loan(PyObject **counted, PyObject *lender, const void *handle) {
    /* Allocating may run the collector, which may change the table, so it comes first. */
    anchor *fresh = (anchor *)PyType_GenericAlloc(anchor_type, 0);
    if (!fresh) return false;
    anchor **link = link_of(handle);
    if (!*link) {
        fresh->lender = lender;
        fresh->handle = handle;
        *link = fresh;
        py_anchor_count++;
    }
    *counted = (*link)->lender == lender ? Py_NewRef(&(*link)->base) : NULL;
    if (*counted) (*link)->loans++;
    (*link)->pinned |= tn_is_recording();
    Py_DECREF(&fresh->base);
    return true;
}

void py_end_loan(PyObject *counted) {
    anchor *self = (anchor *)counted;
    if (--self->loans == 0) {
        *link_of(self->handle) = self->next;
        py_anchor_count--;
    }
    Py_DECREF(counted);
}

PyObject *py_anchor_of(const tn_array *x) {
    tn_memory memory = {.struct_size = sizeof memory};
    if (tn_is_recording() || tn_device_of(x) != tn_cpu() || tn_memory_of(&memory, x) != TN_OK)
        return NULL;
    return (PyObject *)*link_of(memory.handle);
}

void py_pin(const tn_array *x) {
    anchor *found = py_anchor_count ? (anchor *)py_anchor_of(x) : NULL;
    if (found) found->pinned = true;
}

void py_pin_all(void) {
    for (size_t i = 0; py_anchor_count && i < 1 << BUCKET_BITS; i++) {
        for (anchor *next = buckets[i]; next; next = next->next) next->pinned = true;
    }
}

static int traverse(PyObject *object, visitproc visit, void *arg) {
    const anchor *self = (anchor *)object;
    Py_VISIT(anchor_type);
    for (size_t i = 0; !self->pinned && i < self->loans; i++) {
        Py_VISIT(object);
        Py_VISIT(self->lender);
    }
    return 0;
}

static void deallocate(PyObject *self) {
    PyObject_GC_UnTrack(self);
    PyObject_GC_Del(self);
    Py_DECREF((PyObject *)anchor_type);
}

bool py_make_anchor_type(void) {
    PyType_Slot slots[] = {{Py_tp_traverse, traverse}, {Py_tp_dealloc, deallocate}, {0}};
    PyType_Spec spec = {"tenon._Anchor", sizeof(anchor), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_HAVE_GC |
                            Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        slots};
    anchor_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return anchor_type;
}
