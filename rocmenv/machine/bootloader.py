"""Which kernel the boot loader starts next."""

import re
from typing import Literal, NamedTuple

from rocmenv.machine.kernels import RELEASE
from rocmenv.machine.root import Root
from rocmenv.machine.text import assignments, only_lines

EFI_VARIABLES = "/sys/firmware/efi/efivars"
SYSTEMD_BOOT_VENDOR = "4a67b082-0a4c-41cf-b6c7-440b29bb8c4f"
SYSTEMD_BOOT_SETTINGS = ("/boot/efi/loader/loader.conf", "/efi/loader/loader.conf", "/boot/loader/loader.conf")
GRUB_MENU = "/boot/grub/grub.cfg"
GRUB_FILE = "/etc/default/grub.d/zz-rocmenv.cfg"
FLAVOUR_ORDER = "GRUB_FLAVOUR_ORDER"
# Entries that start another system, or a snapshot of this one on ZFS.
_FOREIGN_IDS = ("osprober", "gnulinux-history-")
_ENTRY = re.compile(r"""(menuentry|submenu)\s+(?:'([^']*)'|"([^"]*)"|(\S+))""")
_ENTRY_ID = re.compile(r"""(?:\$\{?menuentry_id_option\}?|--id)[ =]['"]?([^'"\s]+)""")
_menu_lines = only_lines(r"[ \t]*(?:menuentry\s|submenu\s|function\s|linux(?:efi|16)?\s|set default=|\}[ \t]*$)")
_grub_settings = only_lines(
    r"[ \t]*(?:export +)?GRUB_(?:DEFAULT|TOP_LEVEL|FLAVOUR_ORDER|DISABLE_RECOVERY|DISABLE_SUBMENU)="
)


class BootChoice(NamedTuple):
    loader: Literal["grub", "systemd-boot"] | None
    release: str | None
    fixed: bool = False
    grub_entries: dict[str, str] | None = None
    flavour_order: tuple[str, ...] = ()


class _Entry(NamedTuple):
    title: str
    id: str
    # Holds at most the one kernel that the entry starts.
    releases: list[str]
    children: list["_Entry"]


def read_choice(root: Root, releases: list[str], distribution: str | None) -> BootChoice:
    """Finds the boot loader and the kernel that it starts next. `releases` are the installed kernels, newest first."""
    newest = releases[0] if releases else None
    started_by_systemd = root.exists(f"{EFI_VARIABLES}/LoaderInfo-{SYSTEMD_BOOT_VENDOR}")
    # Recent versions of GRUB set that variable too.
    started_by_systemd = started_by_systemd and "GRUB" not in _efi_text(root, "LoaderInfo")
    if not started_by_systemd and (root.exists(GRUB_MENU) or root.exists("/etc/default/grub")):
        return _grub_choice(root, releases, distribution)
    settings = next(filter(root.exists, SYSTEMD_BOOT_SETTINGS), None)
    if not started_by_systemd and not settings:
        return BootChoice(None, newest)
    default = _efi_text(root, "LoaderEntryDefault") or (root.text(settings, only_lines("default")) if settings else "")
    chosen = _release_in(default, releases)
    once = _release_in(_efi_text(root, "LoaderEntryOneShot"), releases)
    return BootChoice("systemd-boot", once or chosen or newest, fixed=chosen is not None)


def flavour_rank(release: str, order: tuple[str, ...]) -> int:
    """The place of a kernel's flavour in GRUB_FLAVOUR_ORDER.

    Of two kernels, GRUB starts the one of the lower rank, however old it is.
    """
    # All of the flavour must match: Debian's cloud-amd64 is not a kind of amd64.
    flavour = re.sub(r"^.*?-(?=[a-z])(?!rc\d)", "", release)
    return order.index(flavour) if flavour in order else len(order)


def _efi_text(root: Root, name: str) -> str:
    """The text of one of systemd-boot's EFI variables, after its four bytes of attributes.

    An entry's name may hold the machine id, which is taken out so that no report has it.
    """
    path = f"{EFI_VARIABLES}/{name}-{SYSTEMD_BOOT_VENDOR}"
    value = root.data(path, lambda data: re.sub(rb"(?:[0-9a-f]\0){32}", b"", data)) or b""
    return value[4:].decode("utf-16-le", "replace")


def _grub_choice(root: Root, releases: list[str], distribution: str | None) -> BootChoice:
    extras = [f"/etc/default/grub.d/{name}" for name in root.names("/etc/default/grub.d") if name.endswith(".cfg")]
    texts = {path: root.text(path, _grub_settings) for path in ["/etc/default/grub", *extras]}
    settings = assignments("".join(texts.values()))
    # Only Ubuntu's GRUB knows the setting. Elsewhere our own file gives it its effect.
    order = _flavour_order("".join(texts.values()) if distribution == "ubuntu" else texts.get(GRUB_FILE, ""))
    state = root.text("/boot/grub/grubenv", only_lines("saved_entry=|next_entry="))
    saved = {name: value for name, _, value in (line.partition("=") for line in state.splitlines())}
    script = root.text(GRUB_MENU, _without_arguments)
    real_menu = _parse_menu(script, releases)
    menu = real_menu or _expected_menu(sorted(releases, key=lambda each: flavour_rank(each, order)), settings)

    def selected(default: str) -> str:
        return saved.get("saved_entry", "") if default in ("saved", "${saved_entry}") else default

    # The menu decides the next boot. The settings decide once a new kernel has had the menu written again.
    written = [value for value in re.findall(r'set default="?([^"\n]*)', script) if value != "${next_entry}"]
    configured = selected(settings.get("GRUB_DEFAULT", "0"))
    default = selected(written[-1]) if written else configured
    wanted = saved.get("next_entry") or default
    release = _follow(menu, wanted) or (None if real_menu else _release_in(wanted, releases)) or _first_kernel(menu)
    fixed = bool(settings.get("GRUB_TOP_LEVEL")) or _is_fixed(menu, configured if settings else default, releases)
    return BootChoice("grub", release, fixed, _entry_paths(real_menu), order)


def _flavour_order(settings: str) -> tuple[str, ...]:
    """The final value of GRUB_FLAVOUR_ORDER.

    Each file may put a flavour before or after those of the files before it.
    """
    order = ""
    for line in settings.splitlines():
        if (value := assignments(line).get(FLAVOUR_ORDER)) is not None:
            order = order.join(re.split(rf"\${FLAVOUR_ORDER}\b|\$\{{{FLAVOUR_ORDER}(?::?-)?\}}", value))
            order = " ".join(dict.fromkeys(order.split()))
    return tuple(order.split())


def _without_arguments(script: str) -> str:
    """The menu's lines of grub.cfg, without the kernels' arguments, which name disks and hosts."""
    return re.sub(r"(?m)^[ \t]*(linux\w*)[ \t]+(?:\S*/)?(\S+).*", r"\1 \2", _menu_lines(script))


def _parse_menu(script: str, releases: list[str]) -> list[_Entry]:
    top = _Entry("", "", [], [])
    open_blocks = [top]
    for line in map(str.strip, script.splitlines()):
        if heading := _ENTRY.match(line):
            identifier = _ENTRY_ID.search(line)
            entry = _Entry(heading[2] or heading[3] or heading[4] or "", identifier[1] if identifier else "", [], [])
            # GRUB's scripts nest two deep. The cap keeps a made-up file from exhausting the stack.
            open_blocks[min(len(open_blocks) - 1, 8)].children.append(entry)
            open_blocks += [] if line.endswith("}") else [entry]
        elif line.startswith("function") and not line.endswith("}"):
            open_blocks.append(_Entry("", "", [], []))
        elif line == "}" and len(open_blocks) > 1:
            open_blocks.pop()
        elif image := re.fullmatch(rf"""linux\w* ["']?vmlinuz-({RELEASE})["']?""", line):
            ours = image[1] in releases and not any(block.id.startswith(_FOREIGN_IDS) for block in open_blocks)
            open_blocks[-1].releases[:] = [image[1]] if ours else []
    return top.children if _first_kernel(top.children) else []


def _expected_menu(releases: list[str], settings: dict[str, str]) -> list[_Entry]:
    """The menu that update-grub writes, for where only root may read the real one."""
    first = _release_in(settings.get("GRUB_TOP_LEVEL", ""), releases)
    ordered = sorted(releases, key=lambda release: release != first)
    copies = 1 if settings.get("GRUB_DISABLE_RECOVERY") == "true" else 2
    entries = [_Entry("", "", [release], []) for release in ordered for _ in range(copies)]
    if settings.get("GRUB_DISABLE_SUBMENU") in ("y", "true"):
        return entries
    return [_Entry("", "", ordered[:1], []), _Entry("", "", [], entries)]


def _follow(menu: list[_Entry], default: str) -> str | None:
    """The kernel that `default` starts, which is a path of positions, ids or titles, such as "1>2"."""
    entry = _Entry("", "", [], menu)
    for step in filter(None, default.split(">")):
        found = [child for index, child in enumerate(entry.children) if step in (str(index), child.id, child.title)]
        if not found:
            return None
        entry = found[0]
    return _first_kernel([entry])


def _first_kernel(menu: list[_Entry]) -> str | None:
    return next(filter(None, ("".join(entry.releases) or _first_kernel(entry.children) for entry in menu)), None)


def _is_fixed(menu: list[_Entry], default: str, releases: list[str]) -> bool:
    """Whether the default entry would stay with its kernel when a newer one is installed.

    Only the first entry, chosen by position or by a name without a version, follows the newest kernel.
    """
    return _release_in(default, releases) is not None or _follow(menu, default) not in (None, _first_kernel(menu))


def _entry_paths(menu: list[_Entry], prefix: str = "") -> dict[str, str]:
    """The value of GRUB_DEFAULT for each kernel: the path of the first entry that names it.

    The top entry moves on to the next new kernel, and does not count. On ZFS its id names a kernel all the same, so an
    entry in a submenu comes first.
    """
    own: dict[str, str] = {}
    nested: dict[str, str] = {}
    for entry in menu:
        path = prefix + (entry.id or entry.title)
        own = {release: path for release in entry.releases if release in entry.id + entry.title} | own
        nested = _entry_paths(entry.children, f"{path}>") | nested
    return own | nested


def _release_in(text: str, releases: list[str]) -> str | None:
    return max((release for release in releases if release in text), key=len, default=None)
