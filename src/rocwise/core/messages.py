"""Texts of errors and notes, with the arguments that they name kept as data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Setting:
    """An argument that a message names, with the value that it advises, if it advises one."""

    name: str
    value: Any = ...

    def __str__(self) -> str:
        return f"{self.name}=" if self.value is ... else f"{self.name}={self.value!r}"


class Given(Setting):
    """A setting that the caller gave, which a message quotes and does not advise."""


Part = str | Setting


class Message(str):
    """Text made of prose and settings. As a string, it spells the settings as Python does."""

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        nested = (part.parts if isinstance(part, Message) else (part,) for part in parts)
        message.parts = tuple(part for inner in nested for part in inner)
        return message

    @property
    def settings(self) -> tuple[Setting, ...]:
        """The settings that it names."""
        return tuple(part for part in self.parts if isinstance(part, Setting))

    def worded(self, spell: Callable[[Setting], str]) -> str:
        """The text with its settings as `spell` writes them, such as a command's options."""
        return "".join(spell(part) if isinstance(part, Setting) else part for part in self.parts)


class Note(Message):
    """Something that a reader must know. It is a string.

    Attributes:
        code: Which kind of note it is, for programs.
        shared: What a document may say in its place. None where that is nothing.
    """

    code: str
    shared: str | None

    def __new__(cls, code: str, *parts: Part, shared: str | bool = True) -> Self:
        """`shared` is False or a safe wording where the text quotes cells, ids or paths."""
        note = super().__new__(cls, *parts)
        note.code, note.shared = code, str(note) if shared is True else shared or None
        return note

    def about(self, subject: str) -> "Note":
        """This note, with the name of what it is about before it."""
        shared = bool(self.shared) and f"{subject}: {self.shared}"
        return Note(self.code, f"{subject}: ", self, shared=shared)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, *self.parts


def shareable(notes: Iterable[str]) -> list[str]:
    """What a document may say of these notes. Any other text might be private, and is withheld."""
    return list(dict.fromkeys(x.shared for x in notes if isinstance(x, Note) and x.shared))


def either(settings: Iterable[Setting], word: str = "or") -> Message:
    """Settings joined as a sentence joins them."""
    *first, last = settings
    parts = [part for setting in first for part in (setting, ", ")][:-1]
    return Message(*parts, f" {word} " if first else "", last)
