"""Runs prepared drawing without the GIL: one job on all the threads, or many small ones side by side."""

from cpython.exc cimport PyErr_Occurred
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from pyraster._native.runtime cimport parallel_for
from pyraster.raster.state cimport (
    MAX_ENTRIES, MAX_TILE_ENTRIES, MAX_TILE_FRAGMENTS, NO_FAILURE, NO_MEMORY, TOO_MANY_CLUSTERS, TOO_MANY_LAYERS,
)
from pyraster.raster.workspace cimport Workspace

from pyraster.errors import LimitError


cdef class Job:
    """The base of a raster pass, and of the update of a shadow map."""

    cdef void execute(self, Scratch* scratch, Control* control, int threads, bint polls) noexcept nogil:
        """Notes a failure in `control`. With `polls`, this is the thread that Python's signal handlers run in."""

    def run(self, Workspace workspace not None, int threads):
        cdef Control control = Control(NO_FAILURE, 0)
        with nogil:
            self.execute(&workspace.data, &control, max(threads, 1), True)
        check(&control)


cdef int check(const Control* control) except -1:
    if PyErr_Occurred():  # from a signal handler
        return -1
    if control.failure == NO_MEMORY:
        raise MemoryError("no memory to draw the frame: use fewer threads or samples, or a smaller scene")
    if control.failure == TOO_MANY_LAYERS:
        raise LimitError(
            f"a 64x64 tile may hold {MAX_TILE_FRAGMENTS:,} blocks of blended samples, which is "
            f"{MAX_TILE_FRAGMENTS // 512:,} full layers divided by the samples: make some surfaces opaque"
        )
    if control.failure == TOO_MANY_CLUSTERS:
        raise LimitError(
            f"a 64x64 tile may show {MAX_TILE_ENTRIES:,} clusters of up to 128 triangles, and all the tiles together "
            f"{MAX_ENTRIES:,}: hide some meshes, or draw a smaller image if they overlap"
        )
    return 0


cdef struct JobSet:
    PyObject* jobs
    PyObject* workspaces
    Control control


cdef extern from *:
    PyObject* item_of "PyList_GET_ITEM"(PyObject* items, Py_ssize_t index) noexcept nogil


cdef void run_alone(void* context, int64_t index, int worker) noexcept nogil:
    cdef JobSet* job_set = <JobSet*>context
    cdef PyObject* workspace = item_of(job_set.workspaces, worker)
    (<Job>item_of(job_set.jobs, index)).execute(
        &(<Workspace>workspace).data, &job_set.control, 1, worker == 0,
    )


def run_side_by_side(jobs, workspaces):
    """Gives each job one thread, which suits small frames. There is a thread for each workspace."""
    cdef list own_jobs = [<Job?>each for each in jobs if each is not None]
    cdef list own_workspaces = [<Workspace?>each for each in workspaces if each is not None]
    cdef Py_ssize_t count = len(own_jobs), threads = len(own_workspaces)
    cdef JobSet job_set = JobSet(<PyObject*>own_jobs, <PyObject*>own_workspaces, Control(NO_FAILURE, 0))
    if count and not threads:
        raise ValueError("there must be at least one workspace")
    with nogil:
        parallel_for(count, threads, run_alone, &job_set)
    check(&job_set.control)
