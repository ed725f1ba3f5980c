"""`rocmenv doctor`: what is wrong with this machine, or what a log tells of, and the repairs."""

import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, cast, get_args

import msgspec
import typer

from rocmenv.catalog.diagnosis import Knowledge, load_knowledge
from rocmenv.catalog.load import load_catalog
from rocmenv.cli.options import DryRun, IfUnused, Json, Root, Yes
from rocmenv.cli.render.findings import print_findings
from rocmenv.cli.render.output import print_json, say
from rocmenv.doctor.diagnose import diagnose, looked_at
from rocmenv.doctor.findings import Diagnosis, Finding
from rocmenv.doctor.log import LogMatch, python_prefixes, scan_log
from rocmenv.doctor.log_text import require_within_limit
from rocmenv.doctor.repair import Removal, plan_repairs
from rocmenv.errors import InputError
from rocmenv.machine.inspection.read import read_inspected
from rocmenv.machine.locate import open_root

Log = Annotated[
    list[str] | None, typer.Option("--log", metavar="FILE", help="Explain this output too. - is standard input.")
]
Fix = Annotated[bool, typer.Option("--fix", help="Plan the safe repairs, and apply them after asking.")]
Only = Annotated[list[str] | None, typer.Option("--only", metavar="ID", help="Repair only the finding with this id.")]
Remove = Annotated[
    list[str] | None,
    typer.Option("--remove", metavar="PART", help="With --fix, also remove AMD's rocm, graphics or driver."),
]


def command(
    log: Log = None,
    fix: Fix = False,
    only: Only = None,
    remove: Remove = None,
    root: Root = None,
    if_unused: IfUnused = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Find what keeps ROCm from working, with the evidence and a remedy. Exits with 1 if there is an error.

    To explain a program's output: `PROGRAM 2>&1 | rocmenv doctor --log -`
    """
    catalog, knowledge = load_catalog(), load_knowledge()
    causes = _chosen(only, "--only", list(knowledge.causes))
    removals = cast(list[Removal], _chosen(remove, "--remove", get_args(Removal)))
    if (causes or removals) and not fix:
        raise InputError("usage", "--only and --remove say what --fix is to do", "add --fix")
    if fix and root is not None and not dry_run:
        raise InputError("usage", "a machine given with --root cannot be repaired from here", "add --dry-run")
    log_matches = None if log is None else [log_match for path in log for log_match in _scan(path, knowledge)]
    machine = read_inspected(catalog, open_root(root), python_prefixes(log_matches or ()))
    fields: dict[str, object] = {}
    if fix:
        # Imported here because applying a plan needs much that a diagnosis does not.
        from rocmenv.cli.changes import carry_out, conclude, read_context
        from rocmenv.cli.render.plans import plan_fields

        plan = plan_repairs(Diagnosis(machine, catalog, knowledge, read_context(root).request), causes, removals)
        plan, applied = carry_out(
            plan, dry_run=dry_run, yes=yes, as_json=as_json, if_unused=if_unused, local=root is None
        )
        conclude(plan, applied=applied, as_json=False)
        fields = plan_fields(plan, applied=applied)
        machine = read_inspected(catalog, open_root(root)) if applied else machine
    findings = diagnose(machine, catalog, knowledge, log_matches)
    origins = [_origin(path) for path in log or ()]
    seen = [*looked_at(machine), *(f"the lines of {origin}" for origin in origins)]
    if as_json:
        print_json({**fields, "findings": [finding_fields(finding) for finding in findings], "looked_at": seen})
    elif not fields.get("changed") or fields["applied"]:
        print_findings(findings, seen)
    # After a repair, what is left may only wait for the reboot or the login that it asked for.
    is_done = fix and plan.steps and (dry_run or plan.host.reboot or plan.host.relogin)
    if not is_done and any(finding.severity == "error" for finding in findings):
        raise typer.Exit(1)


def finding_fields(finding: Finding) -> dict[str, object]:
    """The finding as JSON fields. Its evidence is given as lines to read, and again as `places` to follow."""
    places = [{"file": each.file, "line": each.line} for each in finding.evidence if each.file]
    return {**msgspec.structs.asdict(finding), "evidence": list(map(str, finding.evidence)), "places": places}


def _chosen(given: list[str] | None, option: str, choices: Sequence[str]) -> list[str]:
    words = [word.strip().lower() for each in given or () for word in each.split(",")]
    for word in words:
        if word not in choices:
            likely = get_close_matches(word[:80], choices, n=1) or choices
            raise InputError("usage", f"{option} does not take {word!r}", f"give {' or '.join(likely)}")
    return words


def _scan(path: str, knowledge: Knowledge) -> tuple[LogMatch, ...]:
    if path == "-":
        if sys.stdin.isatty():
            say("Paste the output, then press Ctrl+D on an empty line.")
        return scan_log(sys.stdin.buffer, _origin(path), knowledge)
    try:
        with open(path, "rb") as file:
            require_within_limit(os.fstat(file.fileno()).st_size, path)
            return scan_log(file, path, knowledge)
    except OSError as error:
        hint = "give a file that you may read, or pipe the text in: sudo dmesg | rocmenv doctor --log -"
        raise InputError("bad-log", f"cannot read {path[:200]!r}: {error.strerror}", hint) from None


def _origin(path: str) -> str:
    return "stdin" if path == "-" else path
