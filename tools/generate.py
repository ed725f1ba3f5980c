"""Writes every generated file of the checkout: python -m tools.generate"""

from pathlib import Path

from rocmenv.resources import collection_directory
from tools import commands, roles, troubleshooting

DOCS = Path(__file__).resolve().parents[1] / "docs"


def generated_files() -> dict[Path, str]:
    """The text that each file should have."""
    specs = roles.argument_specs()
    collection = collection_directory()
    return {
        DOCS / "commands.md": commands.manual(),
        DOCS / "matrix.md": commands.printed("profiles", "--markdown"),
        DOCS / "roles.md": roles.manual(),
        DOCS / "troubleshooting.md": troubleshooting.manual(),
        collection / "plugins/module_utils/defaults.py": roles.defaults_module(),
        **{collection / f"roles/{role}/meta/argument_specs.yml": text for role, text in specs.items()},
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
