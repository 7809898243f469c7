"""The options that commands share. Each is named after the field of `Settings` that it sets."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from headerlint.cli.help import config_names, one_of, rule_names
from headerlint.model.report import Severity
from headerlint.settings import Settings, load_settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
Options = Sequence[Decorator]

PATH = click.Path(path_type=Path, readable=False)


def _split(ctx: click.Context, param: click.Parameter, values: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for value in values for name in value.split(",") if name.strip())
    if values and not names:
        raise click.BadParameter("it is empty")
    return names


def _many(*names: str, metavar: str, help: str, **details: Any) -> Decorator:
    return click.option(*names, metavar=metavar, multiple=True, help=help, **details)


def _file(*names: str, help: str, metavar: str = "FILE") -> Decorator:
    return click.option(*names, metavar=metavar, type=PATH, help=help)


def _flag(*names: str, help: str) -> Decorator:
    return click.option(*names, is_flag=True, default=None, help=help)


PACKAGE: Options = (
    click.option("--package", metavar="NAME", help="An installed Python distribution as TARGET."),
)
LAYOUT: Options = (
    _flag("--configure/--no-configure", help="Configure a checkout. This runs its build files."),
    _many("--configure-arg", "configure_args", metavar="ARG", help="An option for CMake or Meson."),
    _many("--root", "roots", metavar="DIR", help="An include root, relative to the target."),
    click.option("--profile", metavar="NAME", help="The library's profile, or 'none'."),
)
SELECTION: Options = (
    _many("--only", metavar="GLOB", help="Check only these headers; ** crosses folders."),
    _many("--exclude", metavar="GLOB", help="Do not check these headers."),
)
COMPILER: Options = (
    _many(
        "--config",
        "configs",
        metavar="NAME",
        callback=_split,
        shell_complete=one_of(config_names),
        help="Repeatable, or comma-separated; a+b composes two. [default: nocuda]",
    ),
    _many("-I", "include_dirs", metavar="DIR", type=PATH, help="Add an include folder."),
    _many(
        "--with",
        "with_targets",
        metavar="TARGET",
        type=PATH,
        help="A prefix, package or wheel that supplies dependencies. It is not checked.",
    ),
    _many("-D", "defines", metavar="NAME[=VALUE]", help="Define a macro."),
    _many("-U", "undefines", metavar="NAME", help="Undefine a macro."),
    click.option("--std", "-std", metavar="STD", help="The language standard, such as c++20."),
    click.option(
        "--stdlib", type=click.Choice(["libstdc++", "libc++"]), help="Pin the C++ library."
    ),
)
RULES: Options = (
    _many(
        "--select",
        metavar="RULE",
        callback=_split,
        shell_complete=one_of(rule_names),
        help="Add a rule, or 'all'.",
    ),
    _many(
        "--ignore",
        metavar="RULE",
        callback=_split,
        shell_complete=one_of(rule_names),
        help="Switch a rule off.",
    ),
    click.option(
        "--fail-on",
        type=click.Choice([severity.value for severity in Severity]),
        help="The lowest severity that fails the run. [default: error]",
    ),
    _many(
        "--compiler",
        "compilers",
        metavar="COMMAND",
        help="Every header must compile with this compiler too, such as g++.",
    ),
    click.option(
        "--confirm-with", metavar="COMPILER", help="Run each failure through this compiler too."
    ),
)
BASELINE: Options = (
    _file("--baseline", help="Known findings, which do not fail the run."),
    _file("--write-baseline", help="Record today's findings as known."),
    _flag("--prune-baseline", help="Take what was fixed out of the baseline."),
)
LINK: Options = (
    _many("--lib", "libs", metavar="PATH", type=PATH, help="A library, or a folder of them."),
    _flag("--link/--no-link", help="Run the link rules if there are libraries. [default: link]"),
    _many(
        "--max-symbol-version",
        "max_symbol_versions",
        metavar="NAME_X.Y",
        help="Such as GLIBCXX_3.4.19. [default: from the wheel's tag]",
    ),
)
QUICK: Options = (
    _flag("--quick/--no-quick", help="Compile alone only what one pass over all headers suspects."),
)
CONSUMER: Options = (
    _flag(
        "--consumer/--no-consumer",
        help="Build a program against the package with CMake and pkg-config. This runs its files.",
    ),
)
API: Options = (
    _flag(
        "--with-api/--no-with-api",
        help="Put the API in the JSON report, for a later diff or vendor.",
    ),
)
CACHE_DIR: Options = (
    _file("--cache-dir", metavar="DIR", help="[default: the user's cache folder]"),
)
ENGINE: Options = (
    click.option("-j", "--jobs", metavar="N", type=int, help="[default: as CPUs and memory allow]"),
    _flag("--exact/--no-exact", help="Compile every header from scratch, sharing nothing."),
    *CACHE_DIR,
    _flag("--cache/--no-cache", help="Keep and reuse results. [default: cache]"),
    click.option("--timeout", metavar="SECONDS", type=float, help="Per header. [default: 300]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
RUN: Options = (*SELECTION, *COMPILER, *LAYOUT, *RULES, *LINK, *ENGINE)
"""The options of every command that compiles a target."""

_SETTINGS = _file(
    "--settings",
    "settings_file",
    help="[default: the nearest headerlint.toml, or pyproject.toml with [tool.headerlint]]",
)


def with_settings(*groups: Options) -> Decorator:
    """Gives a command these options and `--settings`, and passes it `settings` in their place.

    A further option of the command's own is taken too if it is named after a field of `Settings`.
    """
    names = {field.name for field in fields(Settings)} - {"file", "target"}

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def invoke(settings_file: Path | None, **arguments: Any) -> Any:
            options = {name: arguments.pop(name) for name in names & arguments.keys()}
            if options.get("package") and arguments.get("target"):
                raise click.UsageError("Give TARGET or --package, not both.")
            return command(settings=load_settings(settings_file, **options), **arguments)

        decorated: Callable[..., Any] = invoke
        for option in reversed([*(option for group in groups for option in group), _SETTINGS]):
            decorated = option(decorated)
        return decorated

    return decorate
