"""Users' games and evaluators: from a file on the command line, or an installed entry point."""

from pathlib import Path
from typing import Any

from ..base.errors import InputError, brief
from ..base.files import user_path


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
    raise InputError(f"{file} defines no subclass of {_public_name(base)}")


def _public_name(base: type) -> str:
    return "anyply.Evaluator" if hasattr(base, "evaluate") else "anyply.Game"


def subclasses_in(file: str, base: type, trusted: bool = True) -> list[type]:
    from ..jit.plugins import is_loaded, load_module

    path = user_path(file)
    if not trusted and not is_loaded(path):
        raise InputError(f"{brief(file)} is Python code, which loads only from the command line")
    if not path.is_file():
        raise InputError(f"cannot load {brief(file, 200)}: there is no such file")
    try:
        module = load_module(path)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {file}: {describe_exception(error)}") from None
    return [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
    ]


def describe_exception(error: BaseException) -> str:
    """An exception, with the last line of a plug-in file that led to it."""
    import traceback

    from ..jit.plugins import is_plugin_module

    where = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_plugin_module(frame.f_globals.get("__name__", "")):
            code = frame.f_code
            inside = "" if code.co_name == "<module>" else f", in {code.co_name}"
            where = f" ({Path(code.co_filename).name}, line {line}{inside})"
    return f"{type(error).__name__}: {error}{where}"


def describe_fault(error: BaseException, method: Any) -> str:
    """An exception from a user's method, with its line; or the method's, if its result is wrong."""
    import traceback

    code = getattr(method, "__code__", None)
    frames = [
        it
        for it in traceback.extract_tb(error.__traceback__)
        if code and it.filename == code.co_filename
    ]
    is_ours = isinstance(error, InputError | NotImplementedError | OverflowError)
    text = str(error) if is_ours else f"{type(error).__name__}: {error}"
    if not code or isinstance(error, NotImplementedError):
        return text
    line, name = (
        (frames[-1].lineno, frames[-1].name) if frames else (code.co_firstlineno, code.co_name)
    )
    return f"{text} ({Path(code.co_filename).name}, line {line}, in {name})"


def with_defaults(kind: Any) -> Any:
    import dataclasses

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
