"""What annotations mean: does a value match one, and does one type fit another."""

import types
from collections.abc import Callable, Collection, Mapping
from dataclasses import InitVar
from functools import cache
from typing import Annotated, Any, Final, Literal, Never, NoReturn, TypeVar, Union, get_args, get_origin

from typing_extensions import is_protocol, is_typeddict

Matcher = Callable[[Any], bool]


def type_name(annotation: Any) -> str:
    if isinstance(annotation, type):
        return annotation.__qualname__
    return str(annotation).replace("typing.", "")


def plain_name(annotation: Any) -> str:
    """The same however the type is spelled, wherever its classes live, and on any release of Python."""
    if contains_itself(alias := get_origin(annotation) or annotation):
        return str(alias.__name__)
    annotation = unwrapped(annotation)
    origin, args = get_origin(annotation), get_args(annotation)
    if is_union(annotation):
        return " | ".join(sorted(set(map(plain_name, members(annotation)))))
    if args and origin is not Literal:
        return f"{plain_name(origin)}[{', '.join(map(plain_name, args))}]"
    return type_name(annotation) if origin is Literal else type_name(origin or annotation).rpartition(".")[2]


def value_type_name(value: Any) -> str:
    """With the types of a container's items, which may be why it was not accepted."""
    name = type(value).__name__
    if type(value) not in (list, set, tuple, dict) or not value:
        return name
    sides = (value, value.values()) if type(value) is dict else (value,)
    items = (" | ".join(sorted({type(item).__name__ for item in side})) for side in sides)
    return f"{name}[{', '.join(items)}{', ...' if type(value) is tuple else ''}]"


def unwrapped(annotation: Any) -> Any:
    """The type behind `Annotated`, `Final`, `InitVar`, a `NewType`, a `type` alias or `None`."""
    if annotation is None:
        return types.NoneType
    origin = get_origin(annotation)
    if origin is Annotated or origin is Final:
        return unwrapped(get_args(annotation)[0])
    if hasattr(annotation, "__supertype__"):
        return unwrapped(annotation.__supertype__)
    if isinstance(annotation, InitVar):
        return unwrapped(annotation.type)
    if is_alias(alias := origin or annotation):
        given = dict(zip(alias.__type_params__, get_args(annotation), strict=False))
        return unwrapped(substituted(alias.__value__, given))
    return annotation


def is_alias(annotation: Any) -> bool:
    return type(annotation).__name__ == "TypeAliasType"  # of typing, or of typing_extensions


def contains_itself(annotation: Any) -> bool:
    return is_alias(annotation) and annotation in parts(annotation.__value__)


def substituted(annotation: Any, given: Mapping[Any, Any]) -> Any:
    """The annotation with these types in place of its type variables."""
    if isinstance(annotation, TypeVar):
        return given.get(annotation, annotation)
    variables = getattr(annotation, "__parameters__", ()) if given and get_origin(annotation) else ()
    return annotation[tuple(given.get(each, each) for each in variables)] if variables else annotation


def parts(annotation: Any) -> list[Any]:
    """The classes, aliases and other names that an annotation is made of, through any aliases."""
    found: list[Any] = []
    unread = [annotation]
    while unread:
        part = unread.pop()
        origin, args = get_origin(part), get_args(part)
        if origin is not None:
            unread += [*(map(type, args) if origin is Literal else args[:1] if origin is Annotated else args), origin]
        elif hasattr(part, "__supertype__"):
            unread.append(part.__supertype__)
        elif part not in found:
            found.append(part)
            if is_alias(part):
                unread.append(part.__value__)
    return found


def is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (Union, types.UnionType)


def members(annotation: Any) -> list[Any]:
    """The alternatives that an annotation allows; `Never` has none."""
    annotation = unwrapped(annotation)
    if annotation is Never or annotation is NoReturn:
        return []
    return [each for arg in get_args(annotation) for each in members(arg)] if is_union(annotation) else [annotation]


def has_type_variable(annotation: Any) -> bool:
    return isinstance(annotation, TypeVar) or any(map(has_type_variable, get_args(annotation)))


def _anything(value: Any) -> bool:
    return True


def matcher(annotation: Any) -> Matcher:
    """Compile an annotation to a test of values, so that no message pays for reading it."""
    written, annotation = annotation, unwrapped(annotation)
    origin, args = get_origin(annotation), get_args(annotation)
    if args and annotation is not written:
        compiled = cache(lambda: matcher(annotation))  # on first use, since an alias may contain itself
        return lambda value: compiled()(value)
    if annotation is Any or annotation is object or isinstance(annotation, TypeVar):
        return _anything
    if is_union(annotation):
        options = [matcher(member) for member in args]
        return lambda value: any(option(value) for option in options)
    if origin is Literal:
        return lambda value: any(type(value) is type(arg) and value == arg for arg in args)
    cls = _runtime_class(origin or annotation)
    if not args:
        return lambda value: isinstance(value, cls)
    if cls is tuple and args[-1] is not Ellipsis:
        slots = [matcher(arg) for arg in args]
        return lambda value: (
            isinstance(value, tuple)
            and len(value) == len(slots)
            and all(fits_slot(item) for fits_slot, item in zip(slots, value, strict=True))
        )
    if issubclass(cls, Mapping) and len(args) == 2:
        keys, values = _all_match(args[0]), _all_match(args[1])
        return lambda value: isinstance(value, cls) and keys(value) and values(value.values())
    if issubclass(cls, Collection):
        items = _all_match(args[0])
        return lambda value: isinstance(value, cls) and items(value)
    return lambda value: isinstance(value, cls)


def _all_match(annotation: Any) -> Matcher:
    item = matcher(annotation)
    return _anything if item is _anything else lambda values: all(map(item, values))


def _runtime_class(annotation: Any) -> type:
    """The class that `isinstance` can test; `object` where Python offers no test."""
    if is_typeddict(annotation):
        return dict
    if not isinstance(annotation, type):
        return object
    if is_protocol(annotation) and not getattr(annotation, "_is_runtime_protocol", False):
        return object
    return annotation


def fits(source: Any, target: Any, assumed: tuple[tuple[Any, Any], ...] = ()) -> bool:
    """Whether values declared as `source` are accepted where `target` is declared.

    `assumed` has the pairs that are being compared, to which an alias that contains itself comes back.
    """
    source, target = unwrapped(source), unwrapped(target)
    if source is Any or target is Any or source == target or (source, target) in assumed:
        return True
    assumed = (*assumed, (source, target))
    if is_union(source):
        return all(fits(member, target, assumed) for member in get_args(source))
    if get_origin(source) is Literal:
        return all(map(matcher(target), get_args(source)))
    if is_union(target):
        return any(fits(source, member, assumed) for member in get_args(target))
    if get_origin(target) is Literal:
        return False
    source_class, target_class = (_runtime_class(get_origin(side) or side) for side in (source, target))
    source_args, target_args = get_args(source), get_args(target)
    if not source_args or not target_args:
        return issubclass(source_class, target_class)
    if source_class is not target_class:
        return False
    if source_class is tuple and target_args[-1] is Ellipsis:
        return all(fits(arg, target_args[0], assumed) for arg in source_args if arg is not Ellipsis)
    if source_args[-1] is Ellipsis or len(source_args) != len(target_args):
        return False
    return all(fits(sent, taken, assumed) for sent, taken in zip(source_args, target_args, strict=True))
