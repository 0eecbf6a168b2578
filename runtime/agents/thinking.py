"""Some servers leave a reasoning model's thinking at the start of its reply, in a <think> block."""

from dataclasses import dataclass

_OPEN, _CLOSE = "<think>", "</think>"


@dataclass
class ThinkingFilter:
    """Takes a reply in pieces, which may split a tag, and drops that block and the white space around it."""

    _held: str = ""
    _is_closed: bool = False
    _is_answering: bool = False

    def add(self, text: str, is_last: bool) -> str:
        """The new text of the answer. A block that is never closed is no block, and comes with the last piece."""
        if self._is_answering:
            return text
        if not self._is_closed:
            self._held += text
            start = self._held.lstrip()
            if start.startswith(_OPEN) and _CLOSE in start[-len(text) - len(_CLOSE) :]:
                self._is_closed, text = True, start.partition(_CLOSE)[2]
            elif _OPEN.startswith(start[: len(_OPEN)]) and not is_last:
                return ""
            else:
                self._is_answering = True
                return self._held
        text = text.lstrip()
        self._is_answering = bool(text)
        return text
