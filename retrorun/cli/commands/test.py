import re
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from retrorun.cli import options


def _shard(context: click.Context, parameter: click.Parameter, value: str) -> slice:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N, such as 2/3.")
    return slice(int(found[1]) - 1, None, int(found[2]))


@click.command("test")
@click.argument("paths", nargs=-1, type=options.PATH)
@click.option("--update", is_flag=True, help="Accept whatever the game does now as the expected results.")
@options.strict
@options.other_game
@options.report
@options.junit
@click.option(
    "--coverage",
    type=options.PATH,
    metavar="FILE",
    help="Write the code's coverage as an lcov file.",
)
@click.option("-j", "--jobs", "processes", type=click.IntRange(1, 256), default=1, metavar="N", help="Use N processes.")
@click.option("--shard", default="1/1", metavar="I/N", callback=_shard, help="Run only part I of N, for CI.")
def command(
    paths: tuple[Path, ...],
    update: bool,
    strict: bool,
    game: str | None,
    report: Path | None,
    junit: Path | None,
    coverage: Path | None,
    processes: int,
    shard: slice,
) -> None:
    """Replay recorded input and compare every frame.

    PATHS are replays, folders of them or samples' names; the default is the current project or folder.
    """
    from machines import Failure
    from retrorun.cli.outcomes import conclude, run_and_print
    from retrorun.replay import suite

    if coverage and update:
        raise click.UsageError("--coverage compares with the approved build, so run it before --update.")
    covered = None
    if coverage:
        from retrorun.cli.coverage import conclude_coverage
        from retrorun.profiling.coverage import Coverage
        from retrorun.profiling.lcov import check_destination

        check_destination(coverage)
        covered = Coverage()
    if report:
        from retrorun.reports.replays import begin_report

        begin_report(report)
    replays = suite.find_replays(paths)
    plan = partial(suite.plan, update=update, game=game, strict=strict, is_alone=len(replays) == 1)
    jobs = [job for replay in replays for job in plan(replay)]
    if not jobs[shard]:
        raise Failure(f"this shard has no replay, as there are only {len(jobs)} runs. Use fewer shards.")
    outcomes = run_and_print([replace(job, covers=bool(coverage)) for job in jobs[shard]], processes, covered)
    status = conclude(outcomes, report, junit)
    if coverage and covered:
        conclude_coverage(covered, coverage, is_shard=len(outcomes) < len(jobs))
    sys.exit(status)
