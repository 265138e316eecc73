"""Users' games, evaluators and agents: from a Python file, or an installed entry point."""

import contextlib
import dataclasses
import inspect
import re
from types import ModuleType
from typing import Any

from ..base.errors import InputError, brief
from ..base.files import user_path
from ..jit.callbacks import UsersFunction
from ..jit.faults import describe_exception, users_faults
from ..jit.struct import is_users

_RANDOMNESS = re.compile(rb"random|secrets|uuid|\btime\b")


def load_class(file: str, base: type, trusted: bool) -> Any:
    """The last subclass of `base` that the Python file defines."""
    if found := subclasses_in(file, base, trusted):
        return with_defaults(found[-1])
    method = "evaluate" if hasattr(base, "evaluate") else "moves"
    for kind in subclasses_in(file, object, trusted):
        if hasattr(kind, method):
            wanted = "anyply.CellGame" if hasattr(kind, "shape") else _public_name(base)
            instead = " in place of NamedTuple" if issubclass(kind, tuple) else ""
            raise InputError(
                f"{file}: write `class {kind.__name__}({wanted})`{instead}, after `import anyply`;"
                " its fields and methods can stay"
            )
    or_function = ", and no function evaluate(state)" if method == "evaluate" else ""
    raise InputError(f"{file} defines no subclass of {_public_name(base)}{or_function}")


def _public_name(base: type) -> str:
    return "anyply.Evaluator" if hasattr(base, "evaluate") else "anyply.Game"


def _module_of(file: str, trusted: bool) -> ModuleType:
    from ..jit.plugins import folder_at

    path = user_path(file).resolve()
    folder = folder_at(path.parent, reloads=trusted)
    if not trusted and path not in folder.plug_ins:
        raise InputError(f"{brief(file)} is Python code, which loads only from the command line")
    if not path.is_file():
        raise InputError(f"cannot load {brief(file, 200)}: there is no such file")
    try:
        return folder.load(path)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {file}: {describe_exception(error)}") from None


def subclasses_in(file: str, base: type, trusted: bool = True) -> list[type]:
    module = _module_of(file, trusted)
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
    ]


def function_in(file: str, name: str, trusted: bool = True) -> UsersFunction | None:
    """The Python file's function of a `State`, if it has one of that name."""
    found = vars(_module_of(file, trusted)).get(name)
    return None if found is None else function_of_state(found, f"{name} in {file}")


def function_of_state(function: Any, role: str) -> UsersFunction:
    """`role` names it in an error."""
    if isinstance(function, UsersFunction):
        return function
    if isinstance(function, type):
        raise InputError(
            f"{role} must be a function or an object, not the class {function.__name__}"
        )
    if not callable(function):
        raise InputError(f"{role} must be a function of a State, not {brief(repr(function))}")
    found = UsersFunction(function)
    try:
        inspect.signature(function).bind("state")
    except TypeError:
        raise InputError(f"{role} must take one argument, the State ({found.place})") from None
    except ValueError:  # a function in C may have no signature
        pass
    return found


def instance_of(kind: Any, **values: Any) -> Any:
    """A user's `__post_init__` may fail, or unpickle a class from a module beside their file."""
    if not is_users(kind):
        return kind(**values)
    from ..jit.plugins import plug_in_of

    source = plug_in_of(kind)
    with users_faults(), source[0].loading() if source else contextlib.nullcontext():
        return kind(**values)


def as_in_a_new_process(kind: Any) -> Any:
    """The class from a second run of its file, if that may draw random numbers as it loads."""
    from ..jit.plugins import Folder, plug_in_of

    if not (source := plug_in_of(kind)):
        return kind
    folder, file = source
    if not any(_RANDOMNESS.search(path.read_bytes()) for path in folder.code_of(file)):
        return kind
    with users_faults():
        return getattr(Folder(folder.path).load(file), kind.__name__, kind)


def with_defaults(kind: Any) -> Any:
    for field in dataclasses.fields(kind):
        if field.init and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"the field `{field.name}` of {kind.__name__} needs a default value")
    return kind


def installed_names(group: str) -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=group).names)


def installed_class(group: str, name: str, base: type) -> Any:
    """None if no package offers that name."""
    from importlib.metadata import entry_points

    for entry in entry_points(group=group, name=name):
        try:
            found = entry.load()
        except Exception as error:
            raise InputError(f"cannot load the installed {entry.value}: {error}") from None
        if not (isinstance(found, type) and issubclass(found, base)):
            raise InputError(f"the installed {entry.value} is no {_public_name(base)}")
        return with_defaults(found)
    return None
