"""YAML as values that remember where they were written.

Scalars follow YAML 1.2, not PyYAML's 1.1: `1e-3` is a number, `010` is ten and `no` is text.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import yaml

from qbench.errors import UserError, unknown

MOST_VALUES = 200_000
DEEPEST = 30
_MOST_LETTERS = 10_000_000
_LONGEST_MESSAGE = 1000
_NO_LETTER = re.compile("[\0\ud800-\udfff]")
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}(_[0-9]{3})*")
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "escape": "Write a path with /, or in single quotes.",
    "expected ':'": "A colon needs a space after it.",
    "alias": "A value that begins with * needs quotes.",
    "mapping values": "Check the indentation, and quote a value that holds a colon.",
}


class LocatedError(UserError):
    """A mistake whose message already says where it is."""


@dataclass(frozen=True)
class Node:
    value: Any  # a scalar, a list of nodes, or a dict of them
    where: str
    text: str = ""  # a scalar as it was typed

    @staticmethod
    def of(value: Any, where: str) -> "Node":
        if isinstance(value, dict):
            return Node({str(key): Node.of(item, where) for key, item in value.items()}, where)
        if isinstance(value, list | tuple):
            return Node([Node.of(item, where) for item in value], where)
        return Node(value, where, "" if value is None else str(value))

    def plain(self, *, as_text: bool = False) -> Any:
        """Python values. `as_text` keeps scalars as typed, for labels and column names."""
        if isinstance(self.value, dict):
            return {key: item.plain(as_text=as_text) for key, item in self.value.items()}
        if isinstance(self.value, list):
            return [item.plain(as_text=as_text) for item in self.value]
        return self.text if as_text and self.value is not None else self.value

    @property
    def is_none(self) -> bool:
        return self.value is None or self.text.lower() == "none"

    @property
    def is_blank(self) -> bool:
        return self.value is None and not self.text

    def walk(self) -> Iterator["Node"]:
        """Itself, and every node within it."""
        yield self
        if isinstance(self.value, dict | list):
            for part in self.value.values() if isinstance(self.value, dict) else self.value:
                yield from part.walk()

    @cached_property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    def word(self, what: str) -> str:
        """A scalar as it was typed."""
        if isinstance(self.value, dict | list):
            raise self.error(f"{what} should be text. Put it in quotes.")
        return self.text

    def error(self, message: str) -> LocatedError:
        if len(message) > _LONGEST_MESSAGE:  # it quotes a huge value
            message = f"{message[: _LONGEST_MESSAGE // 2]} … {message[-100:]}"
        return LocatedError(f"{self.where}: {message}")

    def mapping(self, what: str, valid: Iterable[str] | None = None) -> dict[str, "Node"]:
        """The keys and their nodes. An empty value is an empty mapping."""
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.error(f"{what} should be `key: value` pairs, not {self.plain()!r}.")
        for key, item in self.value.items():
            if valid is not None and key not in valid:
                raise item.error(unknown("key", key, valid))
        return self.value

    def child(self, key: str) -> "Node":
        """A mapping's value, or a blank one."""
        return self.value.get(key, Node(None, self.where))

    def items(self) -> list["Node"]:
        """A list's nodes. Anything else is a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def named(self) -> "Node":
        """`pca` as `{name: pca}`."""
        scalar = self.value is not None and not isinstance(self.value, dict | list)
        return Node({"name": self}, self.where) if scalar else self

    def find(self, path: Iterable[str | int]) -> "Node":
        """The node at `path`, or the nearest one above it that exists."""
        node = self
        for key in path:
            if isinstance(node.value, dict) and key in node.value:
                node = node.value[key]
            elif isinstance(node.value, list) and key in range(len(node.value)):
                node = node.value[int(key)]
        return node

    def with_value(self, path: list[str], new: "Node | None") -> "Node":
        """A copy with `new` at `path`, or with nothing there if it is None."""
        key, *rest = path
        children = dict(self.named().mapping(f"the value above {key!r}"))
        if rest and (new or key in children):
            where = new.where if new else self.where
            children[key] = children.get(key, Node(None, where)).with_value(rest, new)
        elif new:
            children[key] = new
        else:
            children.pop(key, None)
        return Node(children, self.where)

    @contextmanager
    def blamed(self, prefix: str = "") -> Iterator[None]:
        """Give a mistake that is found inside the block this node's line, or that of its key."""
        try:
            yield
        except LocatedError:
            raise
        except UserError as error:
            raise self.find(error.key).error(f"{prefix}{error}") from None


def _scalar(node: yaml.ScalarNode) -> Any:
    text = node.value
    if node.style:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else _WORDS.get(text.lower(), text)


class _Converter:
    def __init__(self, source: str, *, numbered: bool) -> None:
        self._source, self._numbered, self._seen, self._letters = source, numbered, 0, 0

    def where(self, mark: Any) -> str:
        return f"{self._source}, line {mark.line + 1}" if self._numbered and mark else self._source

    def convert(self, node: yaml.Node, depth: int = 0) -> Node:
        where = self.where(node.start_mark)
        self._seen += 1
        self._letters += len(node.value)
        if self._seen > MOST_VALUES or self._letters > _MOST_LETTERS or depth > DEEPEST:
            raise LocatedError(
                f"{where}: with its aliases expanded, a config may hold {MOST_VALUES:,} values"
                f" and {_MOST_LETTERS:,} characters, nested {DEEPEST} deep."
            )
        if not re.fullmatch(r"tag:yaml\.org,2002:(str|seq|map)", node.tag):
            raise LocatedError(
                f"{where}: a config is plain data, and takes no tag like {node.tag}."
            )
        if isinstance(node, yaml.ScalarNode):
            if found := _NO_LETTER.search(node.value):
                raise LocatedError(f"{where}: {found[0]!a} is not a letter.")
            return Node(_scalar(node), where, node.value)
        if isinstance(node, yaml.SequenceNode):
            return Node([self.convert(item, depth + 1) for item in node.value], where)
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key_node, value_node in node.value:
            key, value = self.convert(key_node, depth + 1), self.convert(value_node, depth + 1)
            if not key.text:
                raise key.error("a key should be a word.")
            if key.text in own:
                raise key.error(
                    f"{key.text!r} is given twice; the first is at {own[key.text].where}."
                )
            if key.text == "<<":
                for base in value.items():
                    merged = base.mapping("what `<<` merges") | merged
            else:
                own[key.text] = replace(value, where=key.where)
        return Node(merged | own, where)


def parse(text: str, source: str, *, numbered: bool = True) -> Node:
    converter = _Converter(source, numbered=numbered)
    try:
        # Text that was copied from a web page has no-break spaces.
        root = yaml.compose(text.replace("\xa0", " "), Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        problem = ", ".join(filter(None, [error.context, error.problem]))
        hint = next((f" {hint}" for sign, hint in _HINTS.items() if sign in problem), "")
        where = converter.where(error.problem_mark or error.context_mark)
        raise LocatedError(f"{where}: this is not valid YAML: {problem}.{hint}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise LocatedError(
            f"{source}: this is not valid YAML: {str(error).splitlines()[0]}"
        ) from None
    except RecursionError:
        raise LocatedError(f"{source}: a config may be nested {DEEPEST} deep.") from None
    return converter.convert(root) if root else Node(None, source)
