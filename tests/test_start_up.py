"""A command on a small input is mostly start-up, so it loads only what it uses."""

import pkgutil
from importlib import import_module

import passlens
from passlens.patterns import _LazyPattern


def test_every_lazy_pattern_compiles():
    names = [module.name for module in pkgutil.walk_packages(passlens.__path__, "passlens.")]
    modules = [import_module(name) for name in names if not name.endswith(("preload", "sitecustomize", "jaxlib"))]
    patterns = [value for module in modules for value in vars(module).values() if isinstance(value, _LazyPattern)]
    assert len([pattern.groups for pattern in patterns]) > 100
