"""Lets Ctrl-C, or a failure in another thread, stop a frame."""

from pyraster._native.runtime cimport clock
from pyraster.raster.state cimport INTERRUPTED, fail, pr_load_flag

cdef extern from *:
    """
    /* Leaves a handler's exception set, for the caller of the pass to raise. */
    static int pr_signal_raised(void) {
        PyGILState_STATE state = PyGILState_Ensure();
        int raised = PyErr_CheckSignals();
        PyGILState_Release(state);
        return raised;
    }
    """
    int pr_signal_raised() noexcept nogil

cdef double POLL_SECONDS = 0.1  # taking the GIL can cost a wait of 5 ms, so a short frame never does


cdef bint should_continue(const Pass* p, const Worker* worker) noexcept nogil:
    if pr_load_flag(&p.control.failure):
        return False
    if not worker.polls:
        return True
    cdef double now = clock()
    if now < p.control.next_poll:
        return True
    cdef bint is_due = p.control.next_poll != 0
    p.control.next_poll = now + POLL_SECONDS
    return fail(p, INTERRUPTED) if is_due and pr_signal_raised() else True
