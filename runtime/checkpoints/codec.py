"""Values to tagged JSON and back. Tags resolve only among classes that the program has named."""

import operator
from collections import abc
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import chain
from math import isfinite
from pathlib import Path
from types import NoneType
from typing import Any, ForwardRef, Literal, Self, TypeVar, get_args, get_origin
from weakref import WeakSet

from typing_extensions import is_typeddict

from runtime.annotations import field_types
from runtime.checkpoints.forms import STANDARD_FORMS, Form, class_form, class_tag
from runtime.errors import WorkflowCheckpointException
from runtime.events import WorkflowEvent
from runtime.typecheck import contains_itself, is_union, parts, type_name, unwrapped

Json = Any
ClassT = TypeVar("ClassT", bound=type)

_TAG, _VALUE = "$", "v"
_REQUEST = "request_info"
_VERBATIM = frozenset({str, int, bool, NoneType})
_all_verbatim = _VERBATIM.issuperset
_all_text = frozenset({str}).issuperset
_all_dicts = frozenset({dict}).issuperset
_STANDARD_BY_TAG = {form.tag: form for form in STANDARD_FORMS.values()}
_ABSTRACT_CONTAINERS = (
    abc.Iterable,
    abc.Collection,
    abc.Sequence,
    abc.MutableSequence,
    abc.Mapping,
    abc.MutableMapping,
    abc.Set,
    abc.MutableSet,
)
_BARE_TYPES: dict[str, Any] = {
    **{form.tag: cls for cls, form in STANDARD_FORMS.items()},
    **{type_name(cls): cls for cls in (*_VERBATIM, list, object, Path, *_ABSTRACT_CONTAINERS)},
    "Any": Any,
    "...": Ellipsis,
}
_BARE_TYPE_NAMES = {cls: name for name, cls in _BARE_TYPES.items()}


class Codec:
    """Encodes and decodes the values of one workflow."""

    def __init__(self, annotations: Iterable[Any] = ()) -> None:
        self._unread = [annotations]  # read on first need: most runs hold only plain data
        self._learnt_from: set[str] = set()
        self._forms: dict[type, Form] = {}
        self._classes: dict[str, type] = {}

    @classmethod
    def for_workflow(cls, annotations: Iterable[Any]) -> Self:
        codec = cls(annotations)
        _of_workflows.add(codec)
        return codec

    def learn(self, annotations: Iterable[Any]) -> None:
        """Allow the classes that these annotations mention, with their fields' and their subclasses."""
        self._unread.append(annotations)

    def learn_once(self, source: str, annotations: Iterable[Any]) -> None:
        if source not in self._learnt_from:
            self._learnt_from.add(source)
            self.learn(annotations)

    def add(self, cls: type, form: Form) -> None:
        self._forms[cls] = form
        self._classes[form.tag] = cls

    def encode(self, value: Any, encodings: dict[int, Json] | None = None) -> Json:
        """JSON that shares nothing mutable with `value`.

        `encodings` has the ids of parts that never change, each with its JSON or None. Those are encoded once.
        """
        if type(value) in _VERBATIM:
            return value
        try:
            return self._encode(value, encodings)
        except RecursionError:
            raise _unsavable(type(value), "it contains itself or is nested too deeply") from None

    def _encode(self, value: Any, encodings: dict[int, Json] | None = None) -> Json:
        if encodings and id(value) in encodings:
            if encodings[id(value)] is None:
                encodings[id(value)] = self._encode(value)
            return encodings[id(value)]
        kind = type(value)
        if kind is dict and _TAG not in value and _all_text(map(type, value)):
            encoded = value.copy()
            for key, item in value.items():
                if type(item) not in _VERBATIM:
                    encoded[key] = self._encode(item, encodings)
            return encoded
        if kind is list:
            if _all_verbatim(map(type, value)):
                return value.copy()
            if _is_flat_table(value):
                return list(map(dict.copy, value))
            return [item if type(item) in _VERBATIM else self._encode(item, encodings) for item in value]
        if kind in _VERBATIM or (kind is float and isfinite(value)):
            return value
        if kind is WorkflowEvent and value.type == "request_info":
            asked = [value.request_id, value.source_executor_id, self._encode(value.data)]
            return {_TAG: _REQUEST, _VALUE: [*asked, self.encode_type(value.response_type)]}
        form = self._form_of(kind)
        try:
            pieces = form.split(value)
        except TypeError as error:
            raise _unsavable(kind, str(error)) from error
        return {_TAG: form.tag, _VALUE: pieces if form.is_json else self._encode(pieces, encodings)}

    def decode(self, data: Json) -> Any:
        """A new value from `encode`'s JSON."""
        kind = type(data)
        if kind is list:
            return [self.decode(item) for item in data]
        if kind is not dict:
            return data
        if _TAG not in data:
            return {key: self.decode(item) for key, item in data.items()}
        tag = data[_TAG]
        if tag == _REQUEST:
            request_id, source, asked, response_type = data[_VALUE]
            return WorkflowEvent.request_info(request_id, source, self.decode(asked), self.decode_type(response_type))
        form = _STANDARD_BY_TAG.get(tag) or self._form_of(self._class_of(tag))
        try:
            return form.join(data[_VALUE] if form.is_json else self.decode(data[_VALUE]))
        except (TypeError, ValueError, KeyError, AttributeError) as error:
            raise WorkflowCheckpointException(f"Cannot restore a stored {tag}: {error}.") from error

    def encode_type(self, annotation: Any) -> Json:
        """An annotation as JSON, for the type that an unanswered request expects."""
        if contains_itself(annotation):  # it has no end, so it is stored by name, as a class is
            self._class_of(tag := _alias_tag(annotation))
            return tag
        if not contains_itself(get_origin(annotation)):
            annotation = unwrapped(annotation)
        origin, args = get_origin(annotation), get_args(annotation)
        if isinstance(annotation, TypeVar | ForwardRef | str):  # no value is checked against these
            return _BARE_TYPE_NAMES[Any]
        if is_union(annotation):
            return ["Union", *map(self.encode_type, args)]
        if origin is Literal:
            return ["Literal", *map(self.encode, args)]
        if args:
            return [self.encode_type(origin), *map(self.encode_type, args)]
        cls = origin or annotation
        try:
            return _BARE_TYPE_NAMES.get(cls) or self._form_of(cls).tag
        except WorkflowCheckpointException:
            if is_typeddict(cls):  # its values need no form, so the run can go on
                return _BARE_TYPE_NAMES[dict]
            raise

    def decode_type(self, data: Json) -> Any:
        if isinstance(data, str):
            return _BARE_TYPES.get(data) or self._class_of(data)
        head, *args = data
        if head == "Union":
            return reduce(operator.or_, map(self.decode_type, args))
        if head == "Literal":
            return Literal[tuple(map(self.decode, args))]
        return self.decode_type(head)[tuple(map(self.decode_type, args))]

    def _form_of(self, cls: type) -> Form:
        form = _registered._forms.get(cls) or self._forms.get(cls) or STANDARD_FORMS.get(cls)
        if form is None:
            self._read_annotations()
            form = _registered._forms.get(cls) or self._forms.get(cls)
        if form is None:
            raise _unsavable(cls, "no annotation in the workflow names it")
        return form

    def _class_of(self, tag: str) -> type:
        cls = self._classes.get(tag) or (None if self._unread else _registered._classes.get(tag))
        if cls is not None:
            return cls
        self._read_annotations()
        known = _registered._classes | self._classes
        if tag in known:
            return known[tag]
        # A class keeps its name when its file moves, or runs as __main__ one day and is imported the next.
        name = tag.partition(":")[2]
        namesakes = [cls for other, cls in known.items() if name and other.partition(":")[2] == name]
        if len(namesakes) == 1:
            return namesakes[0]
        raise WorkflowCheckpointException(
            f"The checkpoint holds a {tag}, which this workflow does not know. "
            "Name it in an annotation, or call register_checkpoint_type() with it."
        )

    def _read_annotations(self) -> None:
        if self is not _registered:
            _registered._read_annotations()
        # Reversed, so that what was named first is read first.
        unread, self._unread = [each for named in self._unread for each in named][::-1], []
        for cls in list(self._forms):
            unread.extend(_subclasses(cls))  # they may have been defined since the last look
        while unread:
            for part in parts(unread.pop()):
                if contains_itself(part):
                    self._classes.setdefault(_alias_tag(part), part)
                elif _is_users_class(part) and part not in self._forms:
                    form = class_form(part, class_tag(part))
                    self._forms[part] = form
                    # A stale namesake found among subclasses must not displace an annotated class.
                    self._classes.setdefault(form.tag, part)
                    unread.extend(field_types(part).values())
                    unread[:0] = _subclasses(part)


class InspectingCodec(Codec):
    """For a checkpoint that is in no workflow's hands: it knows what any workflow in this process knows."""

    def _read_annotations(self) -> None:
        super()._read_annotations()
        for codec in list(_of_workflows):
            codec._read_annotations()
            self._forms = codec._forms | self._forms
            self._classes = codec._classes | self._classes


def _is_flat_table(rows: list[Any]) -> bool:
    """Whether these are dicts that are JSON already, tested without a Python call per row."""
    if len(rows) < 8 or not _all_dicts(map(type, rows)):
        return False
    cells = list(chain.from_iterable(map(dict.values, rows)))
    kinds, keys = set(map(type, cells)), set(chain.from_iterable(rows))
    if not _all_verbatim(kinds - {float}) or _TAG in keys or not _all_text(map(type, keys)):
        return False
    return float not in kinds or all(map(isfinite, filter(float.__instancecheck__, cells)))


def _alias_tag(alias: Any) -> str:
    return f"{alias.__module__}:{alias.__name__}"


def _subclasses(cls: type) -> list[type]:
    return type.__subclasses__(cls)[::-1]


def _is_users_class(cls: Any) -> bool:
    standard = ("builtins", "typing", "types", "collections", "collections.abc")
    return isinstance(cls, type) and cls not in STANDARD_FORMS and cls.__module__ not in standard


def _unsavable(cls: type, reason: str) -> WorkflowCheckpointException:
    return WorkflowCheckpointException(
        f"A value of type {type_name(cls)} cannot be saved in a checkpoint: {reason}. "
        "Use plain data, annotate its class, or describe it with register_checkpoint_type()."
    )


_registered = Codec()
_of_workflows: WeakSet[Codec] = WeakSet()


def allow_checkpoint_types(classes: Iterable[type]) -> None:
    """As `register_checkpoint_type`, but a class that is registered already keeps its name and form."""
    _registered.learn(classes)


def register_checkpoint_type(
    cls: ClassT,
    *,
    name: str | None = None,
    encode: Callable[[Any], Json] | None = None,
    decode: Callable[[Json], Any] | None = None,
) -> ClassT:
    """Let every workflow's checkpoints hold `cls`. Also works as a class decorator.

    `name` is the stored tag, for a class that may be renamed. `encode` and `decode` replace the
    field-by-field form; `encode` must give JSON that nothing changes afterwards.
    """
    tag = name or class_tag(cls)
    if tag in _BARE_TYPES or tag == _REQUEST:
        raise ValueError(f"The name '{tag}' is taken by a built-in type.")
    if (encode is None) != (decode is None):
        raise ValueError("Give both encode and decode, or neither.")
    if encode is not None and decode is not None:
        _registered.add(cls, Form(tag, encode, decode, is_json=True))
    else:
        _registered.add(cls, class_form(cls, tag))
        # A generator, so that the fields are read once the class's module is whole.
        _registered.learn(hint for each in [cls] for hint in field_types(each).values())
    return cls
