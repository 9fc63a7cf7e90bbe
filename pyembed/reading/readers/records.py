"""Records in XML and HTML: the elements that are documents, their texts and their variables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from pyembed._errors import InputError, quoted
from pyembed.reading.columns import same_name
from pyembed.reading.readers.markup import first_value, text_of
from pyembed.reading.readers.source import SourceFile

_LONGEST_VALUE = 1000  # characters


class Layout(NamedTuple):
    """A kind of file, in XPath. The user's `document` and `text` take the place of its own."""

    sign: str  # is true of the root
    documents: str = "."
    text: str = "."  # from a document
    variables: Mapping[str, str] = {}  # likewise
    asides: tuple[str, ...] = ()  # elements that are no text
    has_attributes: bool = True  # whether a document's are variables


def records_in(
    root: Any,
    layout: Layout | None,
    file: SourceFile,
    read: Callable[[list[Any]], Any],
    describe: Callable[[Any], dict[str, Any]] = lambda document: {},
) -> Iterator[Any]:
    """Yield what `read` makes of each document's texts. With no layout, the rest are variables."""
    name, text = file.options.document, file.options.text
    if name is not None:
        if not (documents := _named(root, name)):
            raise _unknown(root, f"has no element {name!r}", file)
    elif layout is not None:
        documents = root.xpath(layout.documents)
    else:
        parents = (x.getparent() for x in _named(root, text) if x is not root)
        if not (documents := list(dict.fromkeys(parents))):
            raise _unknown(root, f"is of no kind that pyembed knows, and has no {text!r}", file)
    holders = {x for document in documents for x in (document, *document.iterancestors())}
    shared = cache(lambda ancestor: _fields(ancestor, holders, are_shared=True))
    file.unit, has_text = "document" if documents != [root] else "file", not documents
    for document in documents:
        if layout is not None and text == "text":
            parts = _outermost(document.xpath(layout.text if name is None else "."))
        else:
            parts = _texts(document, text, holders)
        has_text |= bool(parts) or (layout is not None and text == "text")
        if layout is None:
            about = {
                k: x for each in [*document.iterancestors()][::-1] for k, x in shared(each).items()
            }
            about |= _fields(document, set(document if parts == [document] else parts))
        else:
            about = _attributes(document) if layout.has_attributes and document is not root else {}
            about |= {k: first_value(document, path) for k, path in layout.variables.items()}
        file.records.append(
            {k: x for k, x in about.items() if not same_name(k, text)} | describe(document)
        )
        yield read(parts)
    if not has_text:
        raise _unknown(root, f"has no {text!r} in its documents", file)


def _named(root: Any, name: str) -> list[Any]:
    """A name is that of an element, as in speech; or has its class or type too, as in div.story."""
    tag, _, kind = str(name).rpartition(":")[2].partition(".")

    def is_it(x: Any) -> bool:
        kinds = f"{x.get('class', '')} {x.get('type', '')}".split()
        return (not tag or same_name(x.tag, tag)) and (not kind or kind in kinds)

    return _outermost([x for x in root.iter("*") if is_it(x) or x.tag == name])


def _outermost(elements: list[Any]) -> list[Any]:
    among = set(elements)
    return [x for x in elements if isinstance(x, str) or among.isdisjoint(x.iterancestors())]


def _texts(document: Any, name: str, holders: set[Any]) -> list[Any]:
    parts = [x for child in document if child not in holders for x in _named(child, name)]
    parts = parts or [value for key, value in document.items() if same_name(key, name)]
    if parts or not (name == "text" or same_name(document.tag, name)):
        return parts
    return [document] if document.xpath("text()[normalize-space()]") else _named(document, "p")


def _attributes(element: Any) -> dict[str, Any]:
    return {
        key.rpartition("}")[2]: x for key, x in element.items() if key not in ("class", "style")
    }


def _fields(element: Any, apart: set[Any], are_shared: bool = False) -> dict[str, Any]:
    """An element's attributes and short leaves. Documents share only those that occur once."""
    found: dict[str, list[str]] = defaultdict(list)
    waiting = list(element)
    for each in (x for x in waiting if x not in apart and x.tag not in ("script", "style")):
        if len(each) and not each.xpath("text()[normalize-space()]"):
            waiting.extend(each)
            continue
        name, own = (each.get("class", "").split() or [each.tag])[0], _attributes(each)
        value = own.pop("datetime", None) or own.pop("when", None) or text_of(each)
        own = (
            {name: own.popitem()[1]}
            if len(own) == 1 and not value
            else {name: value} | {f"{name}_{key}": x for key, x in own.items()}
        )
        for key, value in own.items():
            found[key] += [value] * (0 < len(value) <= _LONGEST_VALUE)
    fields = {k: "; ".join(x) for k, x in found.items() if len(x) == 1 or (x and not are_shared)}
    return fields | _attributes(element)


def _unknown(root: Any, fault: str, file: SourceFile) -> InputError:
    names = Counter(".".join([x.tag, *x.get("class", "").split()[:1]]) for x in root.iter("*"))
    names.update({key for x in root.iter("*") for key in _attributes(x)})
    return InputError(
        f"{file.path} {fault}. Set `text` to the element or attribute that holds the texts, and "
        f"`document` to the element that is one document. It has {quoted(names, 40)}."
    )
