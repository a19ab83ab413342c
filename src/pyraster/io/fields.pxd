# Types are NumPy's character codes.
cdef struct Field:
    char stored, length  # the types in the file; `length` is 0 unless this is a list
    char kept  # 'B', 'i', 'f' or 'd'; 0 to skip
    bint rest_of_line  # as text, a list that has no length before it
    bint marks_floats  # as in table_field.py
    void* values  # the Columns
    void* lengths


cdef inline int size_of(char kind) noexcept:
    if kind == c'b' or kind == c'B':
        return 1
    return 2 if kind == c'h' or kind == c'H' else 8 if kind == c'd' or kind == c'q' or kind == c'Q' else 4


cdef inline bint is_kept_as_stored(const Field* field) noexcept:
    """An unsigned index that wraps below zero is refused with the others that are out of range."""
    return field.kept == field.stored or (field.kept == c'i' and field.stored == c'I')
