"""Makes what a replay gives now its expected results."""

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from loaders.common.files import read_bytes
from machines import Error, Failure
from retrorun.replay.compare.attempt import alone
from retrorun.replay.compare.judging import judge
from retrorun.replay.compare.reference import Reference
from retrorun.replay.outcome import Outcome, Update
from retrorun.replay.play.case import Case
from retrorun.replay.play.run import Run
from retrorun.replay.results.expected import FRAMES_FILE, VERSION, Expected, encode_expected, read_expected, screen_hash
from retrorun.replay.results.folder import (
    BUILD_FILE,
    CHANCE_FILE,
    replace_results,
    results_folder,
    stored_chance,
    stored_variants,
)
from retrorun.session.chance import NO_CHANCE, decode_chance, encode_chance
from retrorun.session.container import MOST_BYTES


def stored_reference(expected: Expected, case: Case) -> Reference:
    def open_build(stack: ExitStack) -> Case:
        from retrorun.replay.approved import approved_case

        return stack.enter_context(approved_case(expected, stored_chance(case.script.path, case.variant)))

    return Reference(expected.trace, expected, open_build if expected.build else None)


def update_results(chosen: Sequence[Case], *, shown: str | None = None) -> list[Outcome]:
    """Updates all the runs of one replay, and removes the results of any others.

    With `shown`, it updates only the given run, and only if that still has this digest.
    """
    replay, outcomes, changes = chosen[0].script.path, [], {}
    for case in chosen:
        folder, old = results_folder(replay, case.variant), None
        with suppress(Error):
            old = read_expected(folder)
        with closing(_approvable_run(case, old)) as run:
            outcome = Outcome(case.name, "failed", alone(case, run), was_updating=True)
            if outcome.judgement and outcome.judgement.changes:
                return [outcome]
            if shown not in (None, run.trace.digest):
                raise Error(f"{case.name}: it no longer plays as it was shown. Run the test again.")
            files = _files(run, old)
        outcomes.append(outcome)
        outcome.status = (
            "unchanged" if all(_has_contents(folder / name, data) for name, data in files.items()) else "updated"
        )
        if outcome.status == "updated":
            outcome.update, changes[case.variant] = _update(run, old, BUILD_FILE in files), files
    if shown is None:
        outcomes[-1].removed_variants = sorted(stored_variants(replay) - {case.variant for case in chosen})
    if changes := dict.fromkeys(outcomes[-1].removed_variants, {}) | changes:
        replace_results(replay, changes)
    return outcomes


def _approvable_run(case: Case, old: Expected | None) -> Run:
    """The recording keeps the chance that it was made with, so that it goes on playing the same game."""
    run = Run(case.start(), in_full=True).finish()
    if better := run.better_chance(case.chance):
        run.close()
        return _approvable_run(replace(case, chance=better), old)
    if run.game.chance and run.was_given_chance:
        chance = run.game.chance.taken()
        if old:
            with suppress(Failure), stored_reference(old, case) as reference:
                if (
                    case.chance == stored_chance(case.script.path, case.variant)
                    and not judge(case, reference, with_cause=False).case.chance.values
                ):
                    chance = NO_CHANCE
        # A new loop that waits on a timer may have used up some values, so play what a test will.
        run.close()
        stored = decode_chance(encode_chance(chance, run.trace.frames))
        run = Run(replace(case, chance=stored).start(), in_full=True).finish()
    return run


def _files(run: Run, old: Expected | None) -> dict[str, bytes]:
    from loaders.common.png import encode_png
    from retrorun.replay.approved import keep_build

    def png(name: str) -> bytes:
        """A file that shows the right picture stays, however it has been encoded."""
        with suppress(Error):
            if old and screen_hash(old.screen(name)) == screen_hash(run.screens[name]):
                return read_bytes(old.folder / f"{name}.png", MOST_BYTES)
        return encode_png(run.screens[name])

    assert run.writes
    pngs, build = {name: png(name) for name in run.screens}, keep_build(run)
    files = {f"{name}.png": data for name, data in pngs.items()} | ({BUILD_FILE: build} if build else {})
    if run.game.chance and (chance := run.game.chance.taken()).values:
        files[CHANCE_FILE] = encode_chance(chance, run.trace.frames)
    screens = {name: screen_hash(screen) for name, screen in run.screens.items()}
    hashes = {
        name: old.pngs[name] if old and old.screens.get(name) == screens[name] else xxh3_64_hexdigest(data)
        for name, data in pngs.items()
    }
    return files | {FRAMES_FILE: encode_expected(run.trace, screens, hashes, build, run.writes)}


def _has_contents(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _update(run: Run, old: Expected | None, keeps_build: bool) -> Update:
    from retrorun.replay.compare.alignment import Alignment

    update, ours = Update(None, [], [], [], {}, None, keeps_build), run.trace
    if old is None:
        return update
    theirs = old.trace
    update.drifts.extend(Alignment(ours, theirs, ours.frames).drifts)
    if ours.frames == theirs.frames and not update.drifts:
        for frames, new, was in (
            (update.pictures, ours.pictures, theirs.pictures),
            (update.sounds, ours.sounds, theirs.sounds),
        ):
            frames += [frame for frame, (a, b) in enumerate(zip(new, was, strict=True)) if a != b]
    for name, screen in run.screens.items():
        with suppress(Error):
            if screen_hash(old.screen(name)) == screen_hash(screen):
                continue
        update.checks[name] = "changed" if name in theirs.checks else "added"
    update.checks.update({name: "removed" for name in theirs.checks if name not in ours.checks})
    return update._replace(old_frames=theirs.frames, old_version=old.version if old.version < VERSION else None)
