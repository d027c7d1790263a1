/* A map whose task is a run of consecutive elements along the innermost axis. With BATCH, a run is
 * one pack of PACK elements, and a lane loads for BATCH tasks before it stores any. */
#include "gpu/kernels/map/map_body.h"

/* Any run, an element at a time. For a CPU's long runs, the compiler vectorises this loop. */
FUNCTION void map_run(const gpu_map_job *job, GLOBAL char *const *bases, GLOBAL const gpu_axis *far,
                      index_type task) {
    offset_type offsets[OPERANDS] = {0};
    index_type where[2];
    locate(offsets, OPERANDS, where, task, &job->space, far, RANK);
    const int count = (int)LESSER((index_type)job->inner.length - where[0] * job->run, job->run);
#pragma unroll 1
    for (int k = 0; k < count; k++) {
        gpu_bits inputs[INPUTS];
#pragma unroll
        for (int i = 1; i < OPERANDS; i++) {
            const offset_type step = step_of(ACCESS(i), job->inner.steps[i]);
            inputs[i - 1] = ACCESS(i) == GPU_COUNTED
                                ? fetch(job, i, bases[i], advance(offsets[i], k, step))
                                : fetch(job, i, bases[i], offsets[i] + k * step);
        }
        const offset_type offset = offsets[0] + k * step_of(ACCESS(0), job->inner.steps[0]);
        store_bits(bases[0] + bytes_of(offset, FORMAT(0)), FORMAT(0), evaluate(job, inputs, 1));
    }
}

#if BATCH
FUNCTION void map_batch(const gpu_map_job *job, GLOBAL char *const *bases,
                        GLOBAL const gpu_axis *far, index_type task) {
    gpu_bits inputs[BATCH][INPUTS * PACK];
    offset_type targets[BATCH];
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        offset_type offsets[OPERANDS] = {0};
        index_type where[2];
        locate(offsets, OPERANDS, where, task + n * GROUP_SIZE, &job->space, far, RANK);
        targets[n] = offsets[0];
#pragma unroll
        for (int i = 1; i < OPERANDS; i++) {
            gpu_bits *pack = inputs[n] + (i - 1) * PACK;
            const offset_type step = (offset_type)job->inner.steps[i];
            if (ACCESS(i) < GPU_CONSTANT) {
                load_many(pack, PACK, bases[i], offsets[i], step, FORMAT(i), ACCESS(i));
                continue;
            }
#pragma unroll
            for (int k = 0; k < PACK; k++)
                pack[k] = fetch(job, i, bases[i], advance(offsets[i], k, step));
        }
    }
#pragma unroll
    for (int n = 0; n < BATCH; n++) {
        gpu_bits results[PACK];
#pragma unroll
        for (int k = 0; k < PACK; k++) results[k] = evaluate(job, inputs[n] + k, PACK);
        store_many(results, PACK, bases[0], targets[n], job->inner.steps[0], FORMAT(0), ACCESS(0));
    }
}
#endif

KERNEL map(MAP_PARAMETERS) {
    const gpu_map_job *job = &given;
    GLOBAL char *const bases[GPU_OPERANDS] = MAP_BASES;
    GLOBAL const gpu_axis *axes = POINTER(const gpu_axis, far);
    const index_type end = end_of_tasks(&job->tasks);
    index_type task = first_task(&job->tasks) + LOCAL_ID;
#if BATCH
    /* Only a space of one axis can end in a partial pack. */
    const index_type whole = RANK == 1 ? LESSER(end, (index_type)job->inner.length / PACK) : end;
#pragma unroll 1
    for (; task + (BATCH - 1) * GROUP_SIZE < whole; task += BATCH * GROUP_SIZE)
        map_batch(job, bases, axes, task);
#endif
#pragma unroll 1
    for (; task < end; task += GROUP_SIZE) map_run(job, bases, axes, task);
}
