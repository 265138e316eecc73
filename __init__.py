"""anyply: any game, any evaluator, any GUI. `__init__.pyi` lists the public names."""

__version__ = "0.3.0"


def __getattr__(name):
    """Each is imported on first use, since the engine's handshake must not wait for numpy."""
    import lazy_loader

    find, _, names = lazy_loader.attach_stub(__name__, __file__)
    return names if name == "__all__" else find(name)


def __dir__():
    return [*__getattr__("__all__"), "__version__"]
