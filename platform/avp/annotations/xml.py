"""Parse XML annotations."""

from pathlib import Path
from xml.etree import ElementTree

from avp.errors import BadFileError
from avp.textfiles import MAX_TEXT, blaming


def read_xml(path: str | Path) -> ElementTree.Element:
    """The root of an XML file. The parser fetches nothing and bounds the growth of entities."""
    with blaming(path):
        if Path(path).stat().st_size > MAX_TEXT:
            raise BadFileError(path, f"it is larger than the limit of {MAX_TEXT // 2**20} MB")
        try:
            return ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise BadFileError(path, f"it is truncated or is not XML ({error})") from None
