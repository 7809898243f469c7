"""`--config auto`: the configs for which the library's own text has a branch."""

from collections.abc import Collection, Iterator, Mapping

from headerlint.catalog.configs import Config
from headerlint.context.target_context import TargetContext
from headerlint.cxx.questions import answers_in
from headerlint.model.globs import matches
from headerlint.model.setup import Setup, is_older, macro_name


def signs_of(
    library: TargetContext, configs: Mapping[str, Config], base: Setup
) -> dict[str, tuple[str, ...]]:
    """By config that the package allows: globs for the answers to an `#if` that are about it."""
    target, profile = library.target, library.profile
    # A package that declares its standard has said which of the older ones it is for.
    declares = target.std or profile.std or any(each.std for each in target.entrances)
    signs = {
        name: config.shown_by
        for name, config in configs.items()
        if config.shown_by and not (declares and config.std and is_older(config.std, base.std))
    }
    for name in signs.keys() & profile.configs.keys():
        flags = (each for each in profile.configs[name].defines if "=" not in each)
        signs[name] += tuple(map(macro_name, flags))
    return signs


def shows(answers: Collection[str], signs: tuple[str, ...]) -> bool:
    return any(matches(answer, signs) for answer in answers)


def configs_shown(
    library: TargetContext, configs: Mapping[str, Config], base: Setup
) -> Iterator[str]:
    """Yields each config that the library has a branch for, and that no `#error` refuses."""
    accepted: set[str] = set()
    refused: set[str] = set()
    target = library.target
    for path in target.files:
        if not path.endswith((".c", ".cc", ".cpp")) and not library.is_vendored(path):
            for answer, is_accepted in answers_in(library.names.text(path)):
                (accepted if is_accepted else refused).add(answer)
    needed = max((answer[1:] for answer in refused if answer.startswith("!C++")), default="")
    for name, signs in signs_of(library, configs, base).items():
        std = configs[name].std
        if std and needed and is_older(std, needed):
            continue
        if shows(accepted - refused, signs):
            yield name
