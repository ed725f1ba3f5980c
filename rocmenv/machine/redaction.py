"""Takes out of a capture what identifies a person or a computer, and keeps it readable as the same machine.

Addresses, sources and kernel parameters keep only what allowed.py lists. Then user and host names are replaced wherever
else they stand, unless a name is also a word that the machine's description needs, as a user called "ubuntu" is.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from rocmenv.catalog.model import Catalog
from rocmenv.errors import RocmenvError
from rocmenv.machine.allowed import Addresses, kept_command_line, kept_module_options, sources_text
from rocmenv.machine.inspection.model import InspectedMachine
from rocmenv.machine.inspection.read import INSPECTION, read_inspected
from rocmenv.machine.model import Machine
from rocmenv.machine.root import MemoryRoot, Node, Root
from rocmenv.machine.sources import LISTS_DIRECTORY, PARTS_DIRECTORY, list_stem
from rocmenv.machine.stores import JOURNAL_COPY, MANIFEST, MAX_JOURNAL_MB
from rocmenv.passwords import PRIVATE

Nodes = dict[str, Node]

PERSONAL_IDS = range(1000, 65534)
KEPT_RUNS = 100
# File system, machine and boot ids, GPU UUIDs, and volume serial numbers in GRUB's entries for Windows.
_SERIAL_NUMBER = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|(?<=GPU-)[0-9a-f]{16}"
    r"|(?<=efi-)[0-9A-F]{4}-[0-9A-F]{4}|(?<=chain-)[0-9A-F]{8,16})(?![0-9A-Za-z])"
)
# In JSON a line ends with a backslash and a letter.
_URL = re.compile(r"""(?<![\w+.-])[a-z][\w+.-]{0,20}://[^\s"\\]*|(?<=URIs: )[^\s"\\]+""")


class Redacted(NamedTuple):
    nodes: Nodes
    machine: InspectedMachine


def redact(catalog: Catalog, nodes: Nodes, source: Root) -> Redacted:
    """Returns the redacted capture, and the machine that it reads as.

    `source` is the machine itself, which knows the names to look for.
    """
    machine = _read(catalog, nodes)
    names = _names(source, machine)
    nodes = nodes | _without_accounts(machine, nodes, names) | _without_parameters(nodes)
    nodes = _without_addresses(
        machine, nodes | _without_unread(machine, nodes), Addresses(catalog, machine.system.suite)
    )
    nodes = {path: node for path, node in nodes.items() if not re.match(r"/opt/(?!rocm|amdgpu)", path) or node.content}
    serial_numbers: dict[str, str] = {}
    nodes = _rewrite(nodes, lambda text: _without_identities(text, serial_numbers))
    machine = _read(catalog, nodes)
    common = set(_words(msgspec.json.encode((catalog, machine.system)).decode().lower()))
    for name in sorted(names, key=len, reverse=True):
        if name.lower() not in common:
            nodes, machine = _rename(catalog, Redacted(nodes, machine), name, names[name])
    return Redacted(nodes, machine)


def _names(source: Root, machine: InspectedMachine) -> dict[str, str]:
    """What to put in place of each user name and host name."""
    accounts = re.findall(r"(?m)^([^:\n]+):[^:\n]*:(\d{1,10}):", source.text("/etc/passwd"))
    users = [machine.probed.account.name] if machine.probed.account else []
    users += [name for name, uid in accounts if int(uid) in PERSONAL_IDS]
    runs = [run for journal in machine.journals.values() for run in journal.runs]
    users += [user for run in runs for user in (*run.memberships, *run.left_groups)]
    users += [service.user for service in machine.inspection.services if service.user not in service.unit]
    own = [source.text(path).strip() for path in ("/proc/sys/kernel/hostname", "/etc/hostname")]
    own += " ".join(re.findall(r"(?m)^127\.0\.1\.1\s+([^#\n]*)", source.text("/etc/hosts"))).split()
    # LVM doubles the hyphens in a volume group's name, which Debian's installer takes from the host's.
    hosts = [form for name in own for form in (name, *name.split(".", 1), name.split(".")[0].replace("-", "--"))]
    names: dict[str, str] = {}
    for stand_in, found in (("host", hosts), ("user", users)):
        unique = dict.fromkeys(filter(None, found))
        names |= {name: f"{stand_in}{index + 1 if index else ''}" for index, name in enumerate(unique)}
    return names


def _without_accounts(machine: Machine, nodes: Nodes, names: dict[str, str]) -> Nodes:
    """The files that change when users get stand-ins, and personal groups and old runs are dropped.

    Groups outside the system's range are named after people or their organisation.
    """
    probed = machine.probed
    needed = {device.group for device in probed.devices.values()}
    groups = {name: gid for name, gid in machine.groups.items() if gid not in PERSONAL_IDS or name in needed}
    if account := probed.account:
        account = replace(
            account,
            name=names[account.name],
            groups=tuple(name for name in account.groups if name in groups or name in needed),
            session_groups=tuple(name for name in account.session_groups if name in groups or name in needed),
        )
    root = MemoryRoot("", nodes)
    # Without links on the way, a store's path is rewritten alike in the probe's results and among the files.
    stores = {scope: root.resolve(path) or path for scope, path in probed.stores.items()}
    changed = {MANIFEST: _json_file(replace(probed, account=account, stores=stores))}
    if path := root.resolve("/etc/group"):
        changed[path] = Node("file", "".join(f"{name}:x:{gid}:\n" for name, gid in groups.items()).encode())
    for scope, journal in machine.journals.items():
        runs = tuple(
            replace(
                run,
                memberships={names[user]: groups for user, groups in run.memberships.items()},
                left_groups={names[user]: groups for user, groups in run.left_groups.items()},
            )
            for run in journal.runs[-KEPT_RUNS:]
        )
        if path := root.resolve(f"{probed.stores[scope]}/journal.json"):
            changed[path] = _json_file(replace(journal, runs=runs))
    return changed


def _without_parameters(nodes: Nodes) -> Nodes:
    """The kernel's command line and others' modprobe.d files, cut down to what bears on GPUs."""
    texts = {path: _as_text(node) for path, node in nodes.items() if path == "/proc/cmdline" or "/modprobe.d/" in path}
    return {
        path: Node("file", (kept_command_line if path == "/proc/cmdline" else kept_module_options)(text).encode())
        for path, text in texts.items()
        if text and nodes[path].kind == "file" and "rocmenv" not in path
    }


def _without_unread(machine: Machine, nodes: Nodes) -> Nodes:
    """Replacements for the files whose content a report must not hold.

    Of a private file of ours it keeps at most the address, and of a damaged file only that it is damaged.
    """
    root = MemoryRoot("", nodes)
    texts = {
        path: PRIVATE for path, text in machine.own_files.items() if text.startswith(PRIVATE) and "URIs" not in text
    }
    for each in machine.damage:
        if root.data(each.path, limit_mb=MAX_JOURNAL_MB):
            texts[each.path] = "?\n"
        copy = f"{each.path.rpartition('/')[0]}/{JOURNAL_COPY}"
        if each.part == "journal" and root.exists(copy):
            texts[copy] = '{"runs": []}\n' if each.has_copy else "?\n"
    return {real: Node("file", text.encode()) for path, text in texts.items() if (real := root.resolve(path))}


def _without_addresses(machine: InspectedMachine, nodes: Nodes, addresses: Addresses) -> Nodes:
    """The capture with every address redacted.

    Sources that are not ours are written anew, and apt's lists take the names that go with the new addresses.
    """
    root = MemoryRoot("", nodes)
    sources = {each: addresses.kept_source(each) for each in machine.apt.sources}
    files = ["/etc/apt/sources.list", *(f"{PARTS_DIRECTORY}/{name}" for name in root.names(PARTS_DIRECTORY))]
    anew: Nodes = {}
    for path in (path for path in files if path not in machine.own_files and root.data(path)):
        entries = [sources[each] for each in machine.apt.sources if each.path == path]
        anew[root.resolve(path) or path] = Node("file", sources_text(path, entries).encode())
    vendors = tuple(
        replace(
            each, suite=addresses.kept_name(each.suite), components=tuple(map(addresses.kept_name, each.components))
        )
        for each in machine.inspection.sources
    )
    nodes = nodes | {INSPECTION: _json_file(replace(machine.inspection, sources=vendors))}
    lists = root.resolve(LISTS_DIRECTORY)
    for source, kept_source in sources.items():
        for name in ("InRelease", "Release"):
            if data := root.data(f"{lists}/{list_stem(source)}{name}"):
                origin, codename = (
                    re.search(rf"^{field}: *(.*)", data.decode(), re.M) for field in ("Origin", "Codename")
                )
                text = f"Origin: {addresses.kept_name(origin[1].lower())}\n" if origin else ""
                text += f"Codename: {addresses.kept_name(codename[1])}\n" if codename else ""
                anew[f"{lists}/{list_stem(kept_source)}{name}"] = Node("file", text.encode())

    def kept(url: re.Match[str]) -> str:
        # Records and their copies in the journal hold the addresses of the profiles' recipes.
        is_recipes = re.search(
            r'"(url|checksums|(extra_)?index|find_links)": ?"$', url.string[url.start() - 20 : url.start()]
        )
        return url[0] if is_recipes and url[0].split("/")[2] in addresses.vendors else addresses.kept(url[0])

    def rewritten(path: str, node: Node) -> Node:
        text = _as_text(node) if node.kind == "file" and not path.startswith("/sys/") else None
        return node if text is None else Node("file", _URL.sub(kept, text).encode())

    others = (path for path in nodes if path not in anew and not path.startswith(f"{lists}/"))
    return {path: rewritten(path, nodes[path]) for path in others} | anew


def _without_identities(text: str, serial_numbers: dict[str, str]) -> str:
    """The text with serial numbers, and the user names in home and media paths, replaced.

    Equal numbers get equal stand-ins, so that a journal's boot id still tells whether a reboot is due.
    """
    text = _SERIAL_NUMBER.sub(lambda match: serial_numbers.setdefault(match[0], f"id{len(serial_numbers) + 1}"), text)
    return re.sub(r"""(?<![\w.-])(/home|/media|/run/media)/(?!cdrom)[^/\s"':]+""", r"\1/user", text)


def _rename(catalog: Catalog, before: Redacted, name: str, stand_in: str) -> Redacted:
    """Replaces a user or host name everywhere in the capture.

    It is left where that would change more than the name, as with a user called "deb".
    """
    pattern = re.compile(rf"(?<![0-9A-Za-z]){re.escape(name)}(?![0-9A-Za-z])", re.IGNORECASE)
    nodes = _rewrite(before.nodes, lambda text: pattern.sub(stand_in, text))
    if nodes == before.nodes:
        return before
    try:
        machine = _read(catalog, nodes)
    except RocmenvError:
        return before
    expected = pattern.sub(stand_in, msgspec.json.encode(before.machine).decode())
    same = sorted(_words(expected)) == sorted(_words(msgspec.json.encode(machine).decode()))
    return Redacted(nodes, machine) if same else before


def _rewrite(nodes: Nodes, change: Callable[[str], str]) -> Nodes:
    """Changes paths, links and text. Under /sys no name is personal, and the ids of EFI variables are fixed."""
    rewritten: Nodes = {}
    for path, node in nodes.items():
        if path.startswith("/sys/"):
            rewritten[path] = node
        else:
            text = _as_text(node)
            rewritten[change(path)] = node if text is None else Node(node.kind, change(text).encode())
    return rewritten


def _as_text(node: Node) -> str | None:
    try:
        return None if node.content is None or b"\0" in node.content else node.content.decode()
    except UnicodeDecodeError:
        return None


def _json_file(value: msgspec.Struct) -> Node:
    return Node("file", msgspec.json.format(msgspec.json.encode(value)) + b"\n")


def _read(catalog: Catalog, nodes: Nodes) -> InspectedMachine:
    return read_inspected(catalog, MemoryRoot("the report", nodes))


def _words(text: str) -> list[str]:
    return re.findall(r"[0-9A-Za-z]+", text)
