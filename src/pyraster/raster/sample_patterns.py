"""Where a pixel's samples lie."""

# Vulkan's standard sample locations, in sixteenths of a pixel from its top-left corner, as hexadecimal x and y.
_LOCATIONS = {
    1: "88",
    2: "cc 44",
    4: "62 e6 2a ae",
    8: "95 7b d9 53 3d 17 bf f1",
    16: "99 75 5a c7 36 ad db b3 6e 81 42 2c 08 f4 ef 10",
}
# In 256ths of a pixel from its centre.
SAMPLE_OFFSETS = {
    count: tuple((16 * int(x, 16) - 128, 16 * int(y, 16) - 128) for x, y in map(tuple, locations.split()))
    for count, locations in _LOCATIONS.items()
}
