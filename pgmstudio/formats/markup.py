"""XML, read with no document type, so that nothing in a file can expand or be fetched."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from pgmstudio.formats.pieces import encoded
from pgmstudio.formats.scanner import MAX_DEPTH, Scanner, too_deep
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError
from pgmstudio.model.watch import give_way

# The text is already decoded, and old XMLBIF spells its declaration in capitals.
_DECLARATION = re.compile(r"\s*+<\?(?i:xml)\s[^>]*+>")
_DOCTYPE = re.compile(r"<!DOCTYPE[^\[>]*+(?:\[[^\]]*+\]\s*+)?>")
_TAG = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(<)[^/]", re.DOTALL)
_FIRST_CHUNK, _CHUNKS_A_DOUBLING = 2**16, 12
"""expat reads an unfinished tag anew with each chunk, so they grow. Each stops all threads."""


class Markup(Scanner):
    """A place in this text is an element's `id`, since the fast parser keeps no positions."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._blank(_DECLARATION.match(text))
        if "!" in text:
            self._remove_document_type()
        self.root = self._parsed()
        if "xmlns" in text:
            for element in self.root.iter():
                element.tag = element.tag.rpartition("}")[2]

    def _remove_document_type(self) -> None:
        if (entity := self.text.find("<!ENTITY")) >= 0:
            reason = _("XML entities are not read, as they can expand.")
            raise Scanner(self.text).error(reason, entity)
        if (doctype := self.text.find("<!DOCTYPE")) >= 0:
            self._blank(_DOCTYPE.match(self.text, doctype))
        if (doctype := self.text.find("<!DOCTYPE")) >= 0:
            raise Scanner(self.text).error(_("This document type cannot be read."), doctype)

    def _blank(self, match: re.Match[str] | None) -> None:
        if match:
            lines = "\n" * match[0].count("\n")
            self.text = self.text[: match.start()] + lines + self.text[match.end() :]

    def _parsed(self) -> Element:
        builder = ElementTree.TreeBuilder()
        holder, parser = builder.start("file", {}), ElementTree.XMLParser(target=builder)
        start, size = 0, _FIRST_CHUNK
        try:
            while start < len(self.text):
                parser.feed(self.text[start : start + size])
                start, size = start + size, max(size, start // _CHUNKS_A_DOUBLING)
                give_way()
                self._check_depth(holder)
            parser.close()
        except ElementTree.ParseError as error:
            reason = _("This is not well-formed XML: {reason}.")
            raise FileError(
                reason.format(reason=expat.ErrorString(error.code)), line=error.position[0]
            ) from None
        return holder[0]

    def _check_depth(self, holder: Element) -> None:
        """Between chunks, so that runaway nesting is stopped before it takes memory."""
        element = holder
        for _level in range(MAX_DEPTH + 1):
            if not len(element):
                return
            element = element[-1]
        self.root = holder[0]
        raise too_deep(self, id(element))

    def _offset(self, place: int) -> int:
        tags = (match.start() for match in _TAG.finditer(self.text) if match[1])
        pairs = zip(self.root.iter(), tags, strict=False)
        return next((at for element, at in pairs if id(element) == place), 0)

    def line(self, at: int) -> int:
        return super().line(self._offset(at))

    def bad_word(self, word: str, wanted: str, after: int) -> FileError:
        return Scanner(self.text).bad_word(word, wanted, self._offset(after))

    def misplaced(self, wanted: str, element: Element) -> FileError:
        reason = _("Expected {wanted}, but found “{found}”.")
        return self.error(reason.format(wanted=wanted, found=element.tag), id(element))


def content(parent: Element, tag: str) -> str:
    return parent.findtext(tag, "").strip()


def contents(parent: Element, tag: str) -> list[str]:
    return [(element.text or "").strip() for element in parent.findall(tag)]


def child(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = ElementTree.SubElement(parent, tag, attributes)
    element.text = text
    return element


def serialised(root: Element) -> bytes:
    ElementTree.indent(root, "\t")
    declaration = '<?xml version="1.0" encoding="UTF-8"?>\n'
    return encoded([declaration, *ElementTree.tostringlist(root, "unicode"), "\n"], end="")
