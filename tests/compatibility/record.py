"""Stores what a release writes and offers, so that later releases can be tested against it.

Copy the newest folder of `releases/` to one named after the new release. Add the new keys to its
`every-key.toml` and the new functions to its `program.py`. Then run, with that release installed:

    python tests/compatibility/record.py tests/compatibility/releases/VERSION

Never record into the folder of an earlier release, and never edit one.
"""

import dataclasses
import inspect
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

import headerlint
from headerlint.catalog.rules import load_rules
from headerlint.cli import headerlint as main_command
from headerlint.output import FORMATS

# The bundled C++ library gives the same verdicts on every machine.
COMMON = ("--stdlib", "libc++", "-j", "1")
CHECK = ("check", "tree/new", "--config", "nocuda,aarch64", "--select", "all", *COMMON)
JSON_COMMANDS = {
    "check": CHECK,
    "diff": ("diff", "tree/old", "tree/new", *COMMON),
    "vendor": ("vendor", "tree/plugin", "--against", "tree/old", "--against", "tree/new", *COMMON),
    "why": ("why", "acme::Pool::clear", "tree/new", *COMMON),
    "configs": ("configs",),
}


def prepare(release, folder):
    """Copies a release's folder, and builds its tree's library, which lacks the class `Pool`."""
    shutil.copytree(release, folder, dirs_exist_ok=True)
    (folder / "tree/new/lib").mkdir()
    flags = ("-shared", "-fPIC", "-fvisibility=hidden", "-Inew/include")
    command = ("g++", *flags, "acme.cpp", "-o", "new/lib/libacme.so")
    subprocess.run(command, cwd=folder / "tree", check=True)


def interface():
    """The installed release's commands, options, rules, formats and API, each as a line."""
    lines = [f"rule {name}" for name in load_rules()] + [f"format {name}" for name in FORMATS]
    context = click.Context(main_command)
    names = main_command.list_commands(context)
    commands = {name: main_command.get_command(context, name) for name in names}
    for name, command in {"headerlint": main_command, **commands}.items():
        lines.append(f"command {name}")
        lines += (f"command {name} {line}" for line in _parameters(command))
    for name in headerlint.__all__:
        lines.append(f"api {name}")
        lines += (f"api {name} {line}" for line in _members(getattr(headerlint, name)))
    return sorted(lines)


def _parameters(command):
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
            facts = ["exists"] if parameter.required else ["exists", "is optional"]
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            facts = ["is a flag" if parameter.is_flag else "takes a value"]
        facts += ["repeats"] if parameter.multiple else []
        facts += (f"accepts {choice}" for choice in getattr(parameter.type, "choices", ()))
        yield from (f"{name} {fact}" for name in names for fact in facts)


def _members(value):
    if dataclasses.is_dataclass(value):
        yield from (f"has {field.name}" for field in dataclasses.fields(value))
        yield from (f"has {n}" for n, v in inspect.getmembers(value) if isinstance(v, property))
    elif inspect.isfunction(value):
        for position, parameter in enumerate(inspect.signature(value).parameters.values(), 1):
            yield f"takes {parameter.name}"
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"takes {parameter.name} at position {position}"
            if parameter.default is not parameter.empty:
                yield f"can omit {parameter.name}"
    else:
        yield from (f"has {m.name} = {m.value}" for m in getattr(value, "__members__", {}).values())


def settings_as_json(file):
    """What the installed release reads from a settings file, with paths relative to that file."""
    settings = dataclasses.asdict(headerlint.load_settings(file))
    return json.loads(json.dumps(settings, default=lambda p: p.relative_to(file.parent).as_posix()))


def record(release, work):
    def run(*arguments):
        program = Path(sysconfig.get_path("scripts"), "headerlint")
        done = subprocess.run([program, *arguments], cwd=work, stdout=subprocess.PIPE, check=False)
        assert done.returncode in (0, 1), arguments
        return done.stdout

    prepare(release, work)
    for name, arguments in JSON_COMMANDS.items():
        (release / f"{name}.json").write_bytes(run(*arguments, "--format", "json"))
    run(*CHECK, "--write-baseline", release / "baseline.json")
    (release / "init.toml").write_bytes(run("init", "tree/new", "--device", "toy", "-o", "-"))
    settings = {name: settings_as_json(release / name) for name in ("every-key.toml", "init.toml")}
    (release / "settings.json").write_text(json.dumps(settings, indent=1) + "\n")
    (release / "interface.txt").write_text("".join(f"{line}\n" for line in interface()))
    subprocess.run([sys.executable, "program.py"], cwd=work, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        record(Path(sys.argv[1]).absolute(), Path(work))
