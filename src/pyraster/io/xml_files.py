"""Reads XML with no entities of the file's own, and the lists of numbers in it."""

from __future__ import annotations

import contextlib
import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pyraster.errors import LoadError
from pyraster.io.array_cleaning import Array
from pyraster.io.limits import WholeFileError
from pyraster.io.scanner import Scanner
from pyraster.io.table_scan import scan_numbers

ELEMENT_BYTES = 256  # roughly what a parsed element holds

_ERRORS = expat.errors
_CUT_SHORT = (_ERRORS.XML_ERROR_NO_ELEMENTS, _ERRORS.XML_ERROR_UNCLOSED_TOKEN, _ERRORS.XML_ERROR_PARTIAL_CHAR)
_COMMAS_SEPARATE = re.compile(r"\.|,\s|,[-+\d]*,")


@contextlib.contextmanager
def xml_parser() -> Iterator[expat.XMLParserType]:
    """A parser whose failures are LoadErrors. It gives names as they are written, since prefixes are often unbound."""

    def check_doctype(name: str, system_id: str | None, public_id: str | None, has_definitions: bool) -> None:
        if has_definitions:  # an entity can name another file, or expand to gigabytes
            raise WholeFileError("its DOCTYPE defines XML entities or other rules, which are never expanded: remove it")

    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartDoctypeDeclHandler = True, check_doctype
    try:
        yield parser
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause in _CUT_SHORT:
            raise WholeFileError(f"line {error.lineno}: the XML ends early: the file is truncated") from None
        raise WholeFileError(
            f"line {error.lineno}, column {error.offset + 1}: {cause}: "
            "it is not XML, or is not saved in the encoding that it declares"
        ) from None
    except (LookupError, ValueError) as error:
        raise WholeFileError(f"its encoding cannot be read, so save it as UTF-8: {error}") from None


def read_xml(data: bytes, *, keep_prefixes: bool = False) -> Element:
    """The root element. Tags lose their prefixes by default, and whatever follows the root is passed over."""
    builder = TreeBuilder()
    document = builder.start("document", {})
    with xml_parser() as parser:
        parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
        parser.CharacterDataHandler = builder.data
        try:
            parser.Parse(data.lstrip(), True)
        except expat.ExpatError:
            if not len(document) or builder.end("document") is not document:  # the root is still open
                raise
    for element in document.iter():
        if ":" in element.tag and not keep_prefixes:
            element.tag = element.tag.rpartition(":")[2]
    return document[0]


def numbers(text: str | None, count: int | None = None) -> Array:
    """Float64, and the first `count` if that is given. Programs in many locales write decimals with a comma."""
    text = text or ""
    if "," in text:
        text = text.replace(",", " " if _COMMAS_SEPARATE.search(text) else ".")
    data = text.encode()
    try:
        values = scan_numbers(Scanner(io.BytesIO(data), len(data)))
    except LoadError as error:  # its line is not the file's
        raise LoadError(str(error).partition(": ")[2].partition("; ")[0]) from None
    if count is not None and len(values) < count:
        raise LoadError(f"expected {count} numbers, found {len(values)}")
    return values[:count]
