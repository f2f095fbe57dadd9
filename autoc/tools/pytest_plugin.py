"""`pytest --autoc`. Every pytest run imports this, so it only adds the option; `pytest_hooks` does the rest."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("autoc").addoption(
        "--autoc", action="store_true",
        help="install autoc's import hook, build first, and collect tests and doctests from .pyx files")
    parser.addini("autoc_paths", "what --autoc builds first (default: the root folder)", type="paths")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.autoc:  # now, since a conftest.py may import compiled modules
        early_config.pluginmanager.import_plugin("autoc.tools.pytest_hooks")
        import autoc

        autoc.install(wait=True)
