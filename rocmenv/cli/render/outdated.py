"""Prints `rocmenv outdated`."""

from collections.abc import Sequence
from typing import NamedTuple

from rocmenv.catalog.age import shipped_edition
from rocmenv.catalog.model import FOR_NEWER_RELEASE, Catalog
from rocmenv.cli.render.output import print_json, print_table, release_label, say
from rocmenv.cli.render.plans import LABELS
from rocmenv.formats.record import Environment
from rocmenv.planning.commands.outdated import Review
from rocmenv.planning.plan import Note
from rocmenv.textfile import printable

UNSEEN = "no server was asked, and Python packages were not looked at for security updates"


class Reviewed(NamedTuple):
    environment: Environment
    review: Review
    # The day of the security list that it was compared with.
    security_as_of: str | None


def print_reviews(reviews: Sequence[Reviewed], notes: Sequence[Note], catalog: Catalog, *, as_json: bool) -> None:
    notes = [*notes, *_limits(reviews)]
    if as_json:
        fields = {"environments": list(map(_fields, reviews)), "profiles_date": shipped_edition().date, "notes": notes}
        print_json(fields)
        return
    if reviews:
        print_table(
            ("ENVIRONMENT", "HAS", "UPDATE", "WHAT", "COMMAND"), [row for each in reviews for row in _rows(each)]
        )
    else:
        say("no environment is installed")
    names: dict[Note, list[str]] = {}
    for each in reviews:
        for note in each.review.notes:
            names.setdefault(note, []).append(each.environment.name)
    for note, subjects in (*names.items(), *((note, []) for note in notes)):
        parts = (", ".join(subjects), note.message, note.command)
        say(printable(": ".join(filter(None, parts))), LABELS[note.severity][0])
    say(f"{catalog.age}; {FOR_NEWER_RELEASE}" if reviews else "rocmenv install", "hint")


def _limits(reviews: Sequence[Reviewed]) -> list[Note]:
    """How far the answer can be trusted."""
    notes = [Note("scope", "info", UNSEEN)] if reviews else []
    if days := [each.security_as_of for each in reviews if each.security_as_of]:
        message = f"security updates are those in apt's lists of {min(days)}; for later ones, first run"
        notes.append(Note("security-as-of", "info", message, "sudo apt update"))
    return notes


def _rows(reviewed: Reviewed) -> list[tuple[str, ...]]:
    environment, review, _ = reviewed
    start = (environment.name, release_label(environment.release, environment.rocm))
    rows: list[tuple[str, ...]] = [(*start, each.topic, each.summary, each.command) for each in review.updates]
    quiet = "see the notes below" if review.notes else "nothing newer is known"
    return [tuple(map(printable, row)) for row in rows or [(*start, "-", quiet, "-")]]


def _fields(reviewed: Reviewed) -> dict[str, object]:
    environment, review, security_as_of = reviewed
    return {
        **{name: getattr(environment, name) for name in ("name", "scope", "kind", "release", "rocm", "project")},
        "updates": review.updates,
        "security_as_of": security_as_of,
        "notes": review.notes,
    }
