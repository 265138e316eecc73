"""Loads users' Python files, each with the modules of its own folder.

Two folders may each have a `params.py`, so a folder's modules are in `sys.modules` only while one
of its files is loaded or imports something. When a file changes, its whole folder is loaded anew.
"""

import ast
import builtins
import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from importlib import machinery
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from ..base.files import atomic_write, open_binary
from .cache import cache_folder
from .struct import is_installed

_PREFIX = "anyply_plugin_"
# What is read from these is no data of a plug-in's.
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", sys.base_prefix + os.sep, sys.prefix + os.sep)

_folders: dict[Path, "Folder"] = {}
_importing = threading.RLock()


class Folder:
    """One version of a folder of plug-ins. It is also the finder of its modules."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.plug_ins: dict[Path, ModuleType] = {}
        self.imported_on_load: set[Path] = set()
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._roots = [str(path)]  # and the folders within it that its code puts on `sys.path`
        self._modules: dict[str, ModuleType] = {}
        self._packages: set[str] = set()  # the first parts of their names
        self._elsewhere: set[str] = set()  # the packages that it is known to lack
        self._sources: dict[Path, bytes] = {}
        self._data: dict[Path, dict[Path, object]] = {}  # by the code that read it, with a stamp
        self._given: set[Path] = set()  # as plug-ins, whether or not they have loaded
        self._outer_path: list[str] = []
        self._is_active = self._is_loading = False

    def load(self, file: Path) -> ModuleType:
        """Run the file, unless that has been done."""
        self._given.add(file)
        with self.loading():
            if file not in self.plug_ins:
                name = _PREFIX + hashlib.sha256(bytes(file)).hexdigest()[:12]
                spec = importlib.util.spec_from_file_location(
                    name, file, loader=_Loader(self, name, str(file))
                )
                assert spec and spec.loader
                self._packages.add(name)
                module = sys.modules[name] = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(module)
                self.plug_ins[file] = module
            return self.plug_ins[file]

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """In this block the folder's modules are found by any means, such as by unpickling."""
        with self._active():
            was_loading, self._is_loading = self._is_loading, True
            try:
                yield
            finally:
                self._is_loading = was_loading

    def run(self, file: Path, module: ModuleType) -> None:
        """With no bytecode cache, which would miss an edit made within the same second."""
        self._sources[file] = source = file.read_bytes()
        if self._is_loading and not module.__name__.startswith(_PREFIX):
            self.imported_on_load.add(file)
        vars(module)["__builtins__"] = self.builtins
        exec(compile(source, str(file), "exec", dont_inherit=True), vars(module))

    def is_current(self) -> bool:
        stamps = [item for read in list(self._data.values()) for item in list(read.items())]
        return all(_stamp(file) == stamp for file, stamp in stamps) and all(
            _has_content(file, source) for file, source in list(self._sources.items())
        )

    def note_data(self, reader: Path, file: Path) -> None:
        self._data.setdefault(reader, {}).setdefault(file, _stamp(file))

    def code_of(self, file: Path) -> list[Path]:
        """The file, and those of this folder that it may import, inside a function too."""
        found = [file]
        for reached in found:  # which grows
            for root, parts in self._imports_of(reached):
                for end in range(1, len(parts) + 1):
                    stem = root.joinpath(*parts[:end])
                    candidates = stem.with_name(f"{stem.name}.py"), stem / "__init__.py"
                    found += [it for it in candidates if it not in found and it.is_file()]
        return [it for it in found if it.is_relative_to(self.path)]

    def data_of(self, file: Path) -> list[Path]:
        """The other files that this code has read so far."""
        read = {it for code in self.code_of(file) for it in list(self._data.get(code, ()))}
        return sorted(filter(Path.is_file, read))

    def contents(self, file: Path) -> dict[str, bytes]:
        """What another machine needs to run the file, by relative path. The file comes first."""
        found = {}
        for path in *self.code_of(file), *sorted(self.imported_on_load), *self.data_of(file):
            if path.is_relative_to(self.path):
                with open_binary(path) as stream:
                    found[path.relative_to(self.path).as_posix()] = stream.read()
        return found

    def _imports_of(self, file: Path) -> Iterator[tuple[Path, list[str]]]:
        """Each dotted name that it may import, with each folder in which that may start."""
        try:
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
        except (OSError, SyntaxError, ValueError):  # loading it says so
            return
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                level, package = getattr(node, "level", 0), getattr(node, "module", None)
                roots = file.parents[level - 1 : level] if level else list(map(Path, self._roots))
                for alias in node.names:
                    parts = (f"{package}.{alias.name}" if package else alias.name).split(".")
                    if level or not _is_reserved(parts[0]):
                        yield from ((root, parts) for root in roots)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Stands in for `__import__`. A function may import at each call, so repeats are quick."""
        package = name.partition(".")[0]
        is_own = package in self._packages
        if not level and not self._is_active:
            if is_own and (module := self._modules.get(name)):
                if all(hasattr(module, it) for it in fromlist or ()):
                    return module if fromlist else self._modules[package]
            elif package in self._elsewhere or not (is_own or self.find_spec(package)):
                self._elsewhere.add(package)
                return __import__(name, globals, locals, fromlist, level)
        with self._active():
            return __import__(name, globals, locals, fromlist, level)

    @contextlib.contextmanager
    def _active(self) -> Iterator[None]:
        with _importing:
            if self._is_active:
                yield
                return
            for name in {name.partition(".")[0] for name in list(sys.modules)} & self._entries():
                self.find_spec(name)  # so that a module of that name from elsewhere is hidden
            hidden, self._outer_path = self._take_modules(), list(sys.path)
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            self._is_active = True
            try:
                yield
            finally:
                self._is_active = False
                sys.meta_path.remove(self)
                self._modules = self._take_modules()
                sys.modules.update(hidden)
                sys.path[:] = [entry for entry in sys.path if not self._adopts(entry)]

    def _entries(self) -> set[str]:
        names = set()
        for root in self._roots:
            with contextlib.suppress(OSError):
                names |= {entry.partition(".")[0] for entry in os.listdir(root)}
        return names

    def _take_modules(self) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._packages]
        return {name: sys.modules.pop(name) for name in names}

    def _adopts(self, entry: str) -> bool:
        """Whether a new entry of `sys.path` lies within the folder. It then becomes a root."""
        if entry in self._outer_path:
            return False
        root = Path(entry).resolve()
        is_within = root.is_relative_to(self.path) and not is_installed(str(root))
        if is_within and str(root) not in self._roots:
            self._roots.insert(0, str(root))
        return is_within

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, _: object = None
    ) -> machinery.ModuleSpec | None:
        package = name.partition(".")[0]
        if _is_reserved(package) or (path is not None and package not in self._packages):
            return None
        if self._is_active and path is None:
            for entry in sys.path:
                self._adopts(entry)
        loaders: Any = [
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (functools.partial(_Loader, self), machinery.SOURCE_SUFFIXES),
        ]
        for root in self._roots if path is None else path:
            if spec := machinery.FileFinder(root, *loaders).find_spec(name):
                # A plug-in called chess.py, or a mere folder of that name, hides no library.
                is_weak = not spec.loader or Path(spec.origin or "") in self._given
                if path is None and is_weak and _is_library(name):
                    return None
                self._packages.add(package)
                return spec
        return None


class _Loader(machinery.SourceFileLoader):
    def __init__(self, folder: Folder, name: str, path: str) -> None:
        super().__init__(name, path)
        self._folder = folder

    def exec_module(self, module: ModuleType) -> None:
        self._folder.run(Path(self.path), module)


def _is_reserved(package: str) -> bool:
    return package in sys.stdlib_module_names or package in ("anyply", "__main__")


def _is_library(name: str) -> bool:
    spec = machinery.PathFinder.find_spec(name)
    return bool(spec and spec.origin and is_installed(spec.origin))


def folder_at(path: Path, reloads: bool = True) -> Folder:
    """Unless it `reloads`, it is the version that was loaded last."""
    with _importing:
        if not _folders:
            sys.addaudithook(_note_reading)
        if path not in _folders or (reloads and not _folders[path].is_current()):
            _folders[path] = Folder(path)
        return _folders[path]


def folder_of(names: Mapping[str, Any]) -> Folder | None:
    """The folder of the module that has these globals, if it is a plug-in or one's helper."""
    scope = names.get("__builtins__")
    owner = getattr(scope.get("__import__"), "__self__", None) if isinstance(scope, dict) else None
    return owner if isinstance(owner, Folder) else None


def plug_in_of(kind: object) -> tuple[Folder, Path] | None:
    """The folder and the file of a class or a function that a plug-in defines."""
    for folder in list(_folders.values()):
        for file, module in list(folder.plug_ins.items()):
            if module.__name__ == getattr(kind, "__module__", None):
                return folder, file
    return None


def _note_reading(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook: it tells a folder of each file that its code opens for reading."""
    if event != "open" or isinstance(arguments[0], int) or arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    frame: FrameType | None = sys._getframe().f_back
    reader = None
    while frame:
        if folder := folder_of(frame.f_globals):
            reader = folder, Path(frame.f_code.co_filename)
        if frame.f_code.co_name == "<module>":  # what a library reads as it loads is its own
            break
        frame = frame.f_back
    if reader:
        file = Path(os.fsdecode(arguments[0])).absolute()
        is_code = file.suffix in (".py", ".pyc") or file.parent == cache_folder()
        is_system = str(file).startswith(_SYSTEM) and not file.is_relative_to(reader[0].path)
        if not (is_code or is_system or is_installed(str(file))):
            reader[0].note_data(reader[1], file)


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def _has_content(file: Path, content: bytes) -> bool:
    try:
        return file.read_bytes() == content
    except OSError:
        return False


def folder_with(folder: Path, files: Mapping[str, bytes]) -> Path:
    """The folder itself if it has these files on this machine, or else a copy in the cache."""
    if all(_has_content(folder / name, content) for name, content in files.items()):
        return folder
    names = [(name, hashlib.sha256(content).digest()) for name, content in files.items()]
    copy = cache_folder() / f"received-{hashlib.sha256(repr(names).encode()).hexdigest()[:24]}"
    for name, content in files.items():
        with _importing:
            if not _has_content(copy / name, content):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(copy / name) as stream:
                    stream.write(content)
    os.utime(copy)  # it is in use, so it is not evicted
    return copy
