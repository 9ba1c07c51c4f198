"""Reads the rules in languages/*.rules. Their notation is explained in languages/README.md."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from mcu_gen.text.spoken import charset, expressions
from mcu_gen.text.spoken.expressions import (
    NEVER,
    UNBOUNDED,
    Expression,
    Form,
    WordList,
    character,
    make,
    repeat,
    said,
)
from mcu_gen.text.spoken.vocabulary import FOLDER, cue_list, named_lists

_SHARED = ("text", "numbers", "quantities", "dates", "codes")
_RULE = re.compile(r"^(\w+)(?:\(([\w, ]+)\))? =(.*(?:\n+[ #].*)*)", re.MULTILINE)
_TOKEN = re.compile(
    r"""#.*|('[^']+'|~?"(?:\\"|[^"])*"|\[(?:\\.|[^\]])+\]|<[^>]+>|\{[\d,]+\}|\$?\w+\(?|\S)"""
)
_REPEATS = {"?": (0, 1), "*": (0, UNBOUNDED), "+": (1, UNBOUNDED)}
_FLAG_TESTS = {"set": Form.SET, "clear": Form.CLEAR, "if": Form.IF}
_WRAPPERS = {"peek": Form.PEEK, "mute": Form.MUTE, "copy": Form.COPY, "swap": Form.SWAP}


@dataclass(frozen=True)
class _Rule:
    parameters: list[str]
    tokens: list[str]


@cache
def _rules(file: str) -> dict[str, _Rule]:
    return {
        name: _Rule(re.findall(r"\w+", parameters), [each for each in _TOKEN.findall(body) if each])
        for name, parameters, body in _RULE.findall((FOLDER / f"{file}.rules").read_text("utf-8"))
    }


class Grammar:
    """A language's rules: the shared ones, and its own in their place or beside them."""

    def __init__(self, language: str, rare: bool) -> None:
        self._rules = {
            name: rule for file in (*_SHARED, language) for name, rule in _rules(file).items()
        }
        self._rare = rare
        letters = charset.own_letters(language)
        self._named = named_lists(language, rare) | {
            "own_lower": character(filter(str.islower, letters)),
            "own_upper": character(filter(str.isupper, letters)),
            "end": character(expressions.END),
            "hidden": character(expressions.HIDDEN),
            "unknown": character(expressions.UNKNOWN),
            "compare": make(Form.COMPARE),
            "never": NEVER,
        }
        self.missing: set[str] = set()  # names that this language lacks, and that never match

    def __getitem__(self, name: str) -> Expression:
        if name not in self._named:
            if name not in self._rules:
                self.missing.add(name)
                return NEVER
            self._named[name] = self.call(name, [])
        return self._named[name]

    def call(self, name: str, arguments: list[Expression]) -> Expression:
        """Return a rule or a built-in function, applied to `arguments`."""
        if name in _WRAPPERS:
            return make(_WRAPPERS[name], *arguments)
        if name == "after":
            return expressions.behind(*arguments)
        if name == "rare":
            return arguments[0] if self._rare else NEVER
        if name in ("any_case", "partial"):
            return _list_with(arguments[0], name)
        rule = self._rules[name]
        parser = _Parser(self, rule.tokens, dict(zip(rule.parameters, arguments, strict=True)))
        expression = parser.choice()
        parser.expect("")
        return expression


def _list_with(expression: Expression, option: str) -> Expression:
    if expression is NEVER:
        return NEVER
    words: WordList = expression.value
    if option == "partial":
        return make(Form.LIST, value=replace(words, is_partial=True))
    entries = tuple({key.lower(): said for key, said in words.entries}.items())
    return make(Form.LIST, value=replace(words, entries=entries, is_any_case=True))


class _Parser:
    def __init__(
        self, grammar: Grammar, tokens: list[str], arguments: Mapping[str, Expression]
    ) -> None:
        self._grammar, self._arguments = grammar, arguments
        self._tokens = ["", *reversed(tokens)]

    def expect(self, token: str) -> None:
        if (found := self._tokens.pop()) != token:
            raise SyntaxError(f"A rule has {found!r} for {token!r}, before {self._tokens[:-6:-1]}.")

    def _separated(self, item: Callable[[], Expression], separator: str) -> list[Expression]:
        items = [item()]
        while self._tokens[-1] == separator:
            self._tokens.pop()
            items.append(item())
        return items

    def choice(self) -> Expression:
        return make(Form.CHOICE, *self._separated(self._sequence, "/"))

    def _sequence(self) -> Expression:
        parts = []
        while self._tokens[-1] not in ("", "/", ")", ","):
            parts.append(self._term())
        return make(Form.SEQUENCE, *parts)

    def _term(self) -> Expression:
        token = self._tokens.pop()
        if token in ("&", "!"):
            return make(Form.AHEAD if token == "&" else Form.NOT, self._term())
        atom = self._atom(token)
        if self._tokens[-1] in _REPEATS:
            return repeat(atom, *_REPEATS[self._tokens.pop()])
        if self._tokens[-1].startswith("{"):
            bounds = self._tokens.pop()[1:-1].split(",")
            return repeat(atom, int(bounds[0]), int(bounds[-1] or UNBOUNDED))
        return atom

    def _atom(self, token: str) -> Expression:
        if token[-1] != "(":
            if token in self._arguments:
                return self._arguments[token]
            return self._grammar[token] if token[-1] not in "'\"]>" else _literal(token)
        name = token[:-1]
        if name in _FLAG_TESTS:
            expression = make(_FLAG_TESTS[name], value=self._tokens.pop())
        elif name:
            expression = self._grammar.call(name, self._separated(self.choice, ","))
        else:
            expression = self.choice()
        self.expect(")")
        return expression


@cache
def _literal(token: str) -> Expression:
    inner = token.removeprefix("~")[1:-1]
    if token[0] == "'":
        return make(Form.SEQUENCE, *map(character, inner))
    if token[0] == "<":
        return cue_list(inner)
    if token[0] == "[":
        ranges = re.findall(r"\\?(.)(?:-(.))?", inner.removeprefix("^"))
        listed = (chr(code) for a, z in ranges for code in range(ord(a), ord(z or a) + 1))
        return character(listed, is_inverted=inner[0] == "^")
    return said(inner.replace('\\"', '"'), is_joined=token[0] == "~")
