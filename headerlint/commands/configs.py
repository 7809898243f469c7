"""The configs that a run could name, and what each stands for."""

from dataclasses import dataclass
from pathlib import Path

from headerlint.catalog.configs import compose, load_configs
from headerlint.context.choices import user_configs
from headerlint.model.target import Target
from headerlint.settings import Settings
from headerlint.toolchain.platforms import choose_platform

NO_TARGET = Target(name="", folder=Path(), roots=(), files={}, headers=())


@dataclass(frozen=True, kw_only=True)
class ConfigSummary:
    name: str
    description: str
    target: str | None
    """None if it takes the platform of the wheel, or of the config beside it."""
    arguments: tuple[str, ...]
    built_in: bool


def list_configs(settings: Settings) -> list[ConfigSummary]:
    """The built-in configs, those that name a platform first, and then the user's."""
    built_in, configs = load_configs(), load_configs(user_configs(settings))
    summaries = []
    for name, own in configs.items():
        config = compose(name, configs)
        has_platform = config.target or config.arch or config.system or config.default_system
        summaries.append(
            ConfigSummary(
                name=name,
                description=own.description or " + ".join(config.parts[:-1]),
                target=choose_platform(config, NO_TARGET).triple if has_platform else None,
                arguments=(
                    *([f"-std={config.std}"] if config.std else ()),
                    *([f"-stdlib={config.stdlib}"] if config.stdlib else ()),
                    *config.arguments,
                    *(f"-D{definition}" for definition in config.defines),
                    *(f"-U{macro}" for macro in config.undefines),
                ),
                built_in=name in built_in,
            )
        )
    return sorted(summaries, key=lambda s: (not s.built_in, s.name != "nocuda", not s.target))
