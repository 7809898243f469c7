"""Lists a command's options under headings, and completes their values in a shell."""

from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

_SECTIONS = {
    "What is checked": "package against compile compile_commands skip only exclude since "
    "configure configure_args roots profile",
    "How it is compiled": "configs include_dirs with_targets defines undefines std stdlib "
    "compilers confirm_with",
    "What counts": "select ignore fail_on allow baseline write_baseline prune_baseline",
    "Libraries and package files": "libs link max_symbol_versions consumer",
    "Reports and fixes": "formats files verbose with_api suggest_patch fix",
    "Speed and limits": "jobs quick exact cache cache_dir timeout scheduler",
}
"""The names of the parameters under each heading."""

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {p.name: r for p in self.get_params(ctx) if (r := p.get_help_record(ctx))}
        for heading, names in (*_SECTIONS.items(), ("Other options", None)):
            own = [name for name in (names.split() if names else [*records]) if name in records]
            if own:
                with formatter.section(heading):
                    formatter.write_dl([records.pop(name) for name in own])


def any_file(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


def one_of(names: Callable[[], Iterable[str]]) -> Completer:
    """Completes from `names`, which is called only then."""
    return lambda _ctx, _param, typed: [CompletionItem(n) for n in names() if n.startswith(typed)]


def rule_names() -> Iterable[str]:
    from headerlint.catalog.rules import load_rules

    return load_rules()


def config_names() -> Iterable[str]:
    from headerlint.catalog.configs import load_configs

    return ["auto", *load_configs({})]
