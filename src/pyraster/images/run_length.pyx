"""The run-length codings of Radiance pictures. Every index is checked, which is how a short file is noticed."""


cdef Py_ssize_t expand_channels(const unsigned char[::1] data, Py_ssize_t at, unsigned char[:, ::1] row) except -1:
    cdef Py_ssize_t channel, x, count, i
    cdef bint repeats
    for channel in range(4):
        x = 0
        while x < row.shape[0]:
            repeats = data[at] > 128
            count = data[at] - 128 * repeats
            if count == 0:
                raise IndexError
            for i in range(count):
                row[x + i, channel] = data[at + 1 + (0 if repeats else i)]
            x, at = x + count, at + 1 + (1 if repeats else count)
    return at


cdef Py_ssize_t expand_pixels(const unsigned char[::1] data, Py_ssize_t at, unsigned char[:, ::1] row) except -1:
    """Plain pixels, among which (1, 1, 1, n) repeats the one before."""
    cdef Py_ssize_t x = 0, channel, shift = 0, end
    while x < row.shape[0]:
        if x and data[at] == 1 and data[at + 1] == 1 and data[at + 2] == 1:
            end, shift = x + (<Py_ssize_t>data[at + 3] << shift), min(shift + 8, 16)
            while x < end:
                for channel in range(4):
                    row[x, channel] = row[x - 1, channel]
                x += 1
        else:
            for channel in range(4):
                row[x, channel] = data[at + channel]
            x, shift = x + 1, 0
        at += 4
    return at


def expand_scanlines(const unsigned char[::1] data, unsigned char[:, :, ::1] out):
    cdef Py_ssize_t at = 0, y = 0, width = out.shape[1]
    try:
        for y in range(out.shape[0]):
            if width >= 8 and data[at] == 2 and data[at + 1] == 2 and data[at + 2] < 128:
                if data[at + 2] * 256 + data[at + 3] != width:
                    raise IndexError
                at = expand_channels(data, at + 4, out[y])
            else:
                at = expand_pixels(data, at, out[y])
    except IndexError:
        raise ValueError(f"scanline {y + 1} of {out.shape[0]} is cut short or damaged") from None
