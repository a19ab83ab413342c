"""Matrices in shaders."""

from __future__ import annotations

import functools
import operator

from pyraster.errors import ShaderError
from pyraster.shading.values import Operand, Value, as_value, componentwise, matrix_size, vector_of


def _matrix(size: int, parts: tuple[Operand, ...]) -> Value:
    cells = [(row, column) for row in range(size) for column in range(size)]
    if len(parts) == size:
        columns = [vector_of(f"a column of mat{size}", part, size)._scalars for part in parts]
        return Value((columns[column][row] for row, column in cells), (size, size))
    if len(parts) == size * size:
        return _matrix(size, tuple(parts[start : start + size] for start in range(0, len(parts), size)))
    if len(parts) != 1:
        raise ShaderError(f"mismatched sizes: mat{size} takes {size} columns, {size * size} numbers or one matrix")
    given = as_value(parts[0])
    if not given._shape:
        return Value((given._scalars[0] if row == column else 0.0 for row, column in cells), (size, size))
    own = matrix_size(f"mat{size} of one argument", given)
    scalars = (given._scalars[r * own + c] if max(r, c) < own else float(r == c) for r, c in cells)
    return Value(scalars, (size, size))


def mat2(*parts: Operand) -> Value:
    """As `mat3`."""
    return _matrix(2, parts)


def mat3(*parts: Operand) -> Value:
    """As in GLSL: from columns, from numbers column by column, from a diagonal, or from another matrix's corner."""
    return _matrix(3, parts)


def mat4(*parts: Operand) -> Value:
    """As `mat3`."""
    return _matrix(4, parts)


def outer_product(column: Operand, row: Operand) -> Value:
    """The matrix whose entry [i, j] is column[i] * row[j]."""
    first = vector_of("an argument of outer_product", column, 2, 3, 4)
    return as_value([part * vector_of("the second argument of outer_product", row, len(first)) for part in first])


def matrix_comp_mult(a: Operand, b: Operand) -> Value:
    """The product of two matrices, component by component."""
    return componentwise("multiply", a, b)


def transpose(matrix: Operand) -> Value:
    """The matrix with its rows as columns."""
    return as_value(matrix).T


def _cofactor(rows: list[list[Value]], row: int, column: int) -> Value:
    minor = _determinant([[*cells[:column], *cells[column + 1 :]] for cells in (*rows[:row], *rows[row + 1 :])])
    return -minor if (row + column) % 2 else minor


def _determinant(rows: list[list[Value]]) -> Value:
    if len(rows) == 1:
        return rows[0][0]
    return functools.reduce(operator.add, (cell * _cofactor(rows, 0, i) for i, cell in enumerate(rows[0])))


def _cells(user: str, matrix: Operand) -> list[list[Value]]:
    value = as_value(matrix)
    size = matrix_size(user, value)
    return [[Value((scalar,)) for scalar in value._scalars[row * size : (row + 1) * size]] for row in range(size)]


def determinant(matrix: Operand) -> Value:
    """The determinant of a square matrix: a scalar."""
    return _determinant(_cells("determinant", matrix))


def inverse(matrix: Operand) -> Value:
    """The inverse of a square matrix."""
    rows = _cells("inverse", matrix)
    adjugate = [[_cofactor(rows, column, row) for column in range(len(rows))] for row in range(len(rows))]
    return as_value(adjugate) / _determinant(rows)
