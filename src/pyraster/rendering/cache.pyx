"""What a renderer keeps between frames, under one memory budget. What was used longest ago goes first.

There is no lock, which a fork could leave held. Each change is one list operation, which the GIL makes atomic, and
each search runs over a copy. So another thread, or a finaliser that runs in the middle, can at worst cause a miss.
"""

cimport cython


@cython.final
@cython.freelist(8)
cdef class Entry:
    cdef str kind
    cdef object key, value
    cdef size_t nbytes


cdef class Cache:
    """A value is filed under a kind, such as "workspace", and a key. Keys are compared with ==, and may repeat."""

    cdef list entries  # the oldest first
    cdef readonly size_t budget
    cdef object __weakref__

    def __cinit__(self, size_t budget):
        self.entries, self.budget = [], budget

    @property
    def nbytes(self):
        return self.total(None)

    def clear(self):
        self.entries = []
        self.entries = []  # freeing a shadow map hands its memory back

    def take(self, str kind, key=None):
        """Removes a value and returns it, so that the caller alone may change it. None if there is none."""
        cdef Entry entry = self.search(kind, key)
        return entry.value if entry is not None and self.remove(entry) else None

    def find(self, str kind, key):
        """A value that nobody changes. It stays in the cache, and counts as used just now. None if there is none."""
        cdef Entry entry = self.search(kind, key)
        if entry is None:
            return None
        if self.remove(entry):
            self.entries.append(entry)
        return entry.value

    def keep(self, str kind not None, key, value, size_t nbytes, most_bytes=None):
        """Adds a value if it fits the budget. With `most_bytes`, all the values of its kind stay within that too."""
        cdef size_t limit = self.budget if most_bytes is None else min(<size_t>most_bytes, self.budget)
        if nbytes > limit:
            return
        cdef Entry entry = Entry.__new__(Entry)
        entry.kind, entry.key, entry.value, entry.nbytes = kind, key, value, nbytes
        self.entries.append(entry)
        if most_bytes is not None:
            self.shrink(kind, limit)
        self.shrink(None, self.budget)

    cdef Entry search(self, str kind, key):
        cdef Entry entry = self.entries[-1] if self.entries else None
        if entry is not None and entry.kind is kind and entry.key is key:  # as in a loop of like frames
            return entry
        for entry in self.entries[::-1]:
            if entry.kind == kind and entry.key == key:
                return entry
        return None

    cdef bint remove(self, Entry entry) except -1:
        """False if it has gone already."""
        cdef Py_ssize_t i
        for i in range(len(self.entries) - 1, -1, -1):
            if self.entries[i] is entry:
                del self.entries[i]
                return True
        return False

    cdef size_t total(self, str kind) except? 0:
        """Of one kind, or with None of all."""
        cdef Entry entry
        cdef size_t nbytes = 0
        for entry in self.entries:
            if kind is None or entry.kind == kind:
                nbytes += entry.nbytes
        return nbytes

    cdef int shrink(self, str kind, size_t limit) except -1:
        cdef Entry entry
        cdef size_t nbytes = self.total(kind)
        if nbytes <= limit:
            return 0
        for entry in self.entries[:]:
            if nbytes > limit and (kind is None or entry.kind == kind) and self.remove(entry):
                nbytes -= min(entry.nbytes, nbytes)
        return 0
