/* Transfers, through four pinned pages of 4 MiB. Small stages share a page. Pages are filled in
 * turn, and one event for each, not one for each upload, says when it may be filled again. */
#include "gpu/runtime/memory.h"
#include "gpu/runtime/state.h"

#include <stdlib.h>

enum {
    /* Also the size of a large transfer's chunks: about 100 µs on PCIe 5, beside which the cost of
     * queueing one is small. */
    PAGE_BYTES = 4 << 20,
    /* Pinned together on first use, so that a warm loop never pins. The host fills one page while
     * the others are queued. */
    PAGE_COUNT = 4
};

struct gpu_page {
    TAILQ_ENTRY(gpu_page) link;
    void *pinned;
    char *host;
    size_t bytes, used;
    int holders;
    bool extra;        /* for a stage larger than a page, or for when all pages are held */
    bool clearing;     /* its one holder is waiting for its earlier transfers */
    uint64_t commands; /* that had been queued with its last transfer */
    void *event;       /* follows them, or is NULL */
};

static gpu_page *current_page(gpu_state *state) { return TAILQ_LAST(&state->pages, gpu_pages); }

static void forget_event(gpu_state *state, gpu_page *page) {
    if (page->event) state->driver->forget(&state->link, page->event);
    page->event = NULL;
}

static void free_page(gpu_state *state, gpu_page *page) {
    if (page->commands > state->finished) gpu_drain(state);
    forget_event(state, page);
    state->driver->unpin(&state->link, page->pinned, page->host);
    TAILQ_REMOVE(&state->pages, page, link);
    free(page);
}

static void free_unheld_pages(gpu_state *state, bool only_extra) {
    for (gpu_page *page = TAILQ_FIRST(&state->pages), *next; page; page = next) {
        next = TAILQ_NEXT(page, link);
        if (page->holders == 0 && (page->extra || !only_extra)) free_page(state, page);
    }
}

void gpu_staging_trim(gpu_state *state) { free_unheld_pages(state, false); }

/* The new page is the first in the list. */
static gpu_outcome add_page(gpu_state *state, size_t bytes, bool extra) {
    gpu_page *page = calloc(1, sizeof *page);
    if (!page) return GPU_NO_HOST_MEMORY;
    core_count(gpu_base(state), TN_COUNTER_ALLOCATIONS, 1);
    const gpu_outcome outcome = state->driver->pin(&state->link, bytes, &page->pinned, &page->host);
    if (outcome.status) {
        free(page);
        return outcome;
    }
    page->bytes = bytes;
    page->extra = extra;
    TAILQ_INSERT_HEAD(&state->pages, page, link);
    return GPU_DONE;
}

/* Marks the end of a page's transfers, once no more can come. Without an event, reuse waits for the
 * whole queue. */
static void seal(gpu_state *state, gpu_page *page) {
    if (page->holders > 0 || page == current_page(state)) return;
    if (page->event || page->commands <= state->finished) return;
    if (state->driver->mark(&state->link, false, &page->event).status) page->event = NULL;
}

/* The page used longest ago that fits and that no thread holds. */
static gpu_outcome choose_page(gpu_state *state, size_t bytes, gpu_page **chosen) {
    int regular = 0;
    gpu_page *page;
    TAILQ_FOREACH(page, &state->pages, link) regular += !page->extra;
    for (; regular < PAGE_COUNT; regular++) {
        const gpu_outcome outcome = add_page(state, PAGE_BYTES, false);
        if (outcome.status) return outcome;
    }
    TAILQ_FOREACH(*chosen, &state->pages, link) {
        if ((*chosen)->holders == 0 && (*chosen)->bytes >= bytes) return GPU_DONE;
    }
    free_unheld_pages(state, true);
    const gpu_outcome outcome =
        add_page(state, (size_t)core_round_up((int64_t)bytes, PAGE_BYTES), true);
    *chosen = TAILQ_FIRST(&state->pages);
    return outcome;
}

/* Waits until a page's transfers are done. It may give up the lock meanwhile. */
static gpu_outcome clear(gpu_state *state, gpu_page *page) {
    bool done = page->commands <= state->finished;
    gpu_outcome outcome = GPU_DONE;
    if (!done && page->event) outcome = state->driver->poll(&state->link, page->event, &done);
    if (!done && !outcome.status) {
        core_count(gpu_base(state), TN_COUNTER_WAITS, 1);
        page->clearing = true;
        page->holders++;
        outcome = gpu_await(state, page->event, page->commands);
        page->holders--;
        page->clearing = false;
    }
    if (outcome.status) return outcome;
    forget_event(state, page);
    page->used = 0;
    return GPU_DONE;
}

static gpu_outcome turn_page(gpu_state *state, size_t bytes) {
    gpu_page *page = NULL;
    gpu_outcome outcome = choose_page(state, bytes, &page);
    if (!outcome.status) outcome = clear(state, page);
    if (outcome.status) return outcome;
    gpu_page *previous = current_page(state);
    TAILQ_REMOVE(&state->pages, page, link);
    TAILQ_INSERT_TAIL(&state->pages, page, link);
    seal(state, previous);
    return GPU_DONE;
}

tn_status gpu_stage_begin(tn_device *device, size_t bytes, gpu_stage *stage) {
    gpu_state *state = gpu_state_of(device);
    if (gpu_lock(state)) return core_failed();
    bytes = (size_t)core_round_up((int64_t)bytes, GPU_ALIGNMENT);
    gpu_page *page = current_page(state);
    /* Starting over keeps the stages of a loop that waits in the processor's cache. */
    if (page && page->holders == 0 && page->commands <= state->finished) page->used = 0;
    gpu_outcome outcome = GPU_DONE;
    if (!page || page->clearing || page->event || bytes > page->bytes - page->used) {
        outcome = turn_page(state, bytes);
        page = current_page(state);
    }
    if (!outcome.status) {
        *stage = (gpu_stage){page->host + page->used, page};
        page->used += bytes;
        page->holders++;
    }
    gpu_unlock(state);
    return gpu_report(state, outcome);
}

/* These two run with the lock. A failed transfer counts as queued, since it may have been. */
static gpu_outcome note_transfer(gpu_state *state, gpu_stage *stage, gpu_outcome outcome) {
    ((gpu_page *)stage->record)->commands = ++state->queued;
    if (!outcome.status) core_count(gpu_base(state), TN_COUNTER_TRANSFERS, 1);
    return outcome;
}

static void end_stage(gpu_state *state, gpu_stage *stage) {
    gpu_page *page = stage->record;
    *stage = (gpu_stage){0};
    if (!page) return;
    page->holders--;
    seal(state, page);
}

tn_status gpu_stage_send(tn_device *device, gpu_stage *stage, char *to, size_t bytes) {
    gpu_state *state = gpu_state_of(device);
    os_lock_take(&state->lock);
    const gpu_outcome outcome = note_transfer(
        state, stage,
        state->driver->upload(&state->link, gpu_place_of(state, to), stage->host, bytes));
    end_stage(state, stage);
    gpu_unlock(state);
    return gpu_report(state, outcome);
}

void gpu_stage_cancel(tn_device *device, gpu_stage *stage) {
    gpu_state *state = gpu_state_of(device);
    os_lock_take(&state->lock);
    end_stage(state, stage);
    gpu_unlock(state);
}

static size_t chunk_at(size_t offset, size_t bytes) {
    return bytes - offset < PAGE_BYTES ? bytes - offset : PAGE_BYTES;
}

tn_status gpu_upload(tn_device *device, char *to, size_t bytes, core_stream *produce,
                     void *context) {
    for (size_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
        const size_t count = chunk_at(offset, bytes);
        gpu_stage stage;
        if (gpu_stage_begin(device, count, &stage)) return core_failed();
        produce(context, stage.host, offset, count);
        if (gpu_stage_send(device, &stage, to + offset, count)) return core_failed();
    }
    return TN_OK;
}

/* A chunk on its way to the host. */
typedef struct {
    gpu_stage stage;
    void *event; /* NULL for the last chunk, which waits for the queue itself */
    uint64_t commands;
} arrival;

static tn_status request(gpu_state *state, arrival *chunk, const char *from, size_t offset,
                         size_t bytes) {
    const size_t count = chunk_at(offset, bytes);
    if (gpu_stage_begin(gpu_base(state), count, &chunk->stage)) return core_failed();
    os_lock_take(&state->lock);
    const gpu_place place = gpu_place_of(state, from + offset);
    gpu_outcome outcome =
        note_transfer(state, &chunk->stage,
                      state->driver->download(&state->link, chunk->stage.host, place, count));
    chunk->commands = state->queued;
    if (!outcome.status && offset + count < bytes) {
        outcome = state->driver->mark(&state->link, false, &chunk->event);
    }
    gpu_unlock(state);
    return gpu_report(state, outcome);
}

static tn_status receive(gpu_state *state, const arrival *chunk) {
    os_lock_take(&state->lock);
    const gpu_outcome outcome = gpu_await(state, chunk->event, chunk->commands);
    gpu_unlock(state);
    return gpu_report(state, outcome);
}

static void dismiss(gpu_state *state, arrival *chunk) {
    if (chunk->event) state->driver->forget(&state->link, chunk->event);
    chunk->event = NULL;
    if (chunk->stage.record) gpu_stage_cancel(gpu_base(state), &chunk->stage);
}

/* The next chunk crosses while this one is consumed. */
tn_status gpu_download(tn_device *device, const char *from, size_t bytes, core_stream *consume,
                       void *context) {
    gpu_state *state = gpu_state_of(device);
    if (bytes == 0) return TN_OK;
    arrival now = {0}, next = {0};
    tn_status status = request(state, &now, from, 0, bytes);
    if (!status) core_count(device, TN_COUNTER_WAITS, 1);
    for (size_t offset = 0; offset < bytes && !status; offset += PAGE_BYTES) {
        if (bytes - offset > PAGE_BYTES) {
            status = request(state, &next, from, offset + PAGE_BYTES, bytes);
        }
        if (!status) status = receive(state, &now);
        if (!status) consume(context, now.stage.host, offset, chunk_at(offset, bytes));
        dismiss(state, &now);
        now = next;
        next = (arrival){0};
    }
    dismiss(state, &now);
    if (status) return status;
    os_lock_take(&state->lock);
    gpu_unlock_and_collect(state);
    return TN_OK;
}
