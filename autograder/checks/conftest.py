"""Lets plain `pytest` run these checks. Grading does not read this file."""

from pathlib import Path

import pytest

from marginkit.student.pytest_plugin import Plugin


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, help="for staff: check this, not the solutions")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Plugin(Path(__file__).resolve().parent))
