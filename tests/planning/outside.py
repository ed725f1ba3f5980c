"""A made-up Debian 12 whose owner edits, holds, marks and upgrades between rocmenv's commands.

Its package manager does whatever a step says, so planning alone must spare what is the owner's. Its files are real ones
in a temporary directory, which the playbooks' own code writes and removes.
"""

import functools
import tempfile
from pathlib import Path

from debian.debian_support import version_compare
from msgspec.structs import replace

from rocmenv.machine.bootloader import GRUB_FILE
from rocmenv.machine.model import Kernel, Package
from rocmenv.planning.host.access import GROUPS
from rocmenv.planning.host.kernel import kernel_order
from rocmenv.planning.steps import DeviceGroups
from rocmenv.versions import parse_version
from tests.machines import MachineFiles
from tests.planning.stores import Stores

META, FIRMWARE = "linux-image-amd64", "firmware-amd-graphics"


@functools.cache
def _system(suite, firmware):
    with tempfile.TemporaryDirectory() as directory:
        return MachineFiles(directory, suite, firmware=firmware).firmware_for("gfx1100").read()


class LivedIn(Stores):
    def __init__(self, directory, finish, module_util):
        super().__init__(MachineFiles(directory / "bare", "bookworm").firmware_for("gfx1100"), finish)
        self.root, self._util = directory / "root", module_util
        self.suite, self.running = "bookworm", self.bare.boot.running.release
        self.installed = dict(self.bare.apt.packages)
        self.installed[f"linux-image-{self.running}"] = replace(
            self.installed[f"linux-image-{self.running}"], automatic=True
        )
        self.groups = {"video"}
        # The owner's packages with the version that each must not fall below, and those that they marked.
        self.theirs = {name: package.version for name, package in self.installed.items()}
        self.marked = {name for name, package in self.installed.items() if not package.automatic}
        self.held, self.oldest_to_boot = {}, None
        # The owner's texts, and the modes that they chose, by path.
        self.edits, self.modes = {}, {}
        self._file_data = {"packages": {}, "files": {}, "runs": []}

    def put(self, name, version, **marks):
        self.installed[name] = replace(
            self.installed.get(name, Package(version="", status="installed")), version=version, **marks
        )

    def bring_kernel(self, release, version):
        self.put(META, version)
        self.put(f"linux-image-{release}", version, automatic=True)

    def kernels(self):
        images = {
            name: package for name, package in self.installed.items() if name[12:13].isdigit() and "-image-" in name
        }
        kernels = (
            Kernel(
                release=name.removeprefix("linux-image-"),
                version=parse_version(package.version.partition("-")[0]),
                flavour="amd64",
                package=name,
                origin="distribution",
            )
            for name, package in images.items()
        )
        return tuple(sorted(kernels, key=kernel_order))

    def default_kernel(self):
        chosen = (kernel for kernel in self.kernels() if f"'{kernel.release}'" in self.texts().get(GRUB_FILE, ""))
        return next(chosen, self.kernels()[-1])

    def reboot(self, _dice=None):
        self.running = self.default_kernel().release

    def texts(self):
        return {
            f"/{path.relative_to(self.root)}": path.read_text() for path in self.root.glob("etc/**/*") if path.is_file()
        }

    def context(self, privilege, **request):
        is_new = self.suite == "bookworm" and "~bpo" in self.installed[FIRMWARE].version
        self.bare = _system(self.suite, "backports" if is_new else "stock")
        claimed = self.journals["machine"]["files"]
        self.files = {path: text for path, text in self.texts().items() if path in claimed}
        context = super().context(privilege, **request)
        machine, kernels = context.machine, self.kernels()
        boot = replace(
            machine.boot,
            installed=kernels,
            running=next(kernel for kernel in kernels if kernel.release == self.running),
            next=self.default_kernel(),
            grub_entries={kernel.release: kernel.release for kernel in kernels},
        )
        account = replace(machine.probed.account, groups=tuple(self.groups), session_groups=GROUPS)
        machine = replace(
            machine,
            boot=boot,
            apt=replace(machine.apt, packages=dict(self.installed)),
            probed=replace(machine.probed, account=account),
        )
        return replace(context, machine=machine)

    def harm(self):
        """What the owner has lost."""
        installed, texts = self.installed, self.texts()
        lost = [f"{name} is gone" for name in (*self.theirs, f"linux-image-{self.running}") if name not in installed]
        lost += [
            f"{name} fell to {installed[name].version}"
            for name, floor in self.theirs.items()
            if name in installed and version_compare(installed[name].version, floor) < 0
        ]
        lost += [f"{name} may be autoremoved" for name in self.marked & installed.keys() if installed[name].automatic]
        lost += [f"{name} was on hold" for name, package in self.held.items() if installed.get(name) != package]
        if self.oldest_to_boot and kernel_order(self.default_kernel()) < kernel_order(self.oldest_to_boot):
            lost.append(f"{self.default_kernel().release} boots")
        copies = [path.read_text() for path in self.root.glob("store/edited/*")]
        lost += [f"the edit of {path}" for path, text in self.edits.items() if text not in (texts.get(path), *copies)]
        self.modes = {path: mode for path, mode in self.modes.items() if path in texts}
        lost += [
            f"the mode of {path}" for path, mode in self.modes.items() if self.real(path).stat().st_mode & 0o777 & ~mode
        ]
        return lost if "video" in self.groups else [*lost, "the group video"]

    def leftovers(self):
        """What is still there of rocmenv's. An edited source keeps its key and its pin."""
        sources = [Path(path) for path in self.edits if path.endswith(".sources")]
        left = [name for name in self.installed if name not in self.theirs and not name.startswith("linux-image-")]
        if not self.installed[META].held:
            left += [kernel.package for kernel in self.kernels() if kernel.package not in self.theirs]
        left += [path for path in self.texts() if path not in self.edits and not (sources and "/apt/" in path)]
        journal = self.journals["machine"]
        return [*left, *self.records, *self.things, *journal["packages"], *journal["files"], *self.groups - {"video"}]

    def real(self, path):
        return self.root / path.lstrip("/")

    def _take(self, step, run):
        if not isinstance(step, DeviceGroups):
            super()._take(step, run)
            return
        for change, groups in (
            ("memberships", set(step.join) - self.groups),
            ("left_groups", self.groups & set(step.leave)),
        ):
            if groups:
                run[change][step.user] = sorted(groups)
        self.groups = self.groups.union(step.join).difference(step.leave)

    def _install(self, step, run):
        self._introduce(step.owner, run)
        self._write(step.owner, step.package_set.files | dict.fromkeys(step.package_set.keys, "key"), run)
        before, held, needed = dict(self.installed), self.journals["machine"]["packages"], []
        for name in step.package_set.names:
            if name == META:
                self.bring_kernel("6.12.95+deb12-amd64", "6.12.95-1~bpo12+1")
            elif name == FIRMWARE:
                self.put(name, _system("bookworm", "backports").apt.packages[name].version)
            else:
                needed += [name, f"lib-{name}"]
                for each in set(needed) - self.installed.keys():
                    self.put(each, "1", automatic=each != name)
        for name, package in self.installed.items():
            if before.get(name) != package:
                old = before[name].version if name in before else None
                change = {"before": old, "after": package.version, "owner": step.owner}
                run["packages"].setdefault(name, change | {"kept": old and f"/kept/{name}_{old}"})
                if old is None:
                    held[name] = {"added": True, "automatic": package.automatic, "owners": []}
        for name in (*step.package_set.names, *step.protect):
            if self.installed[name].automatic:
                held.setdefault(name, {"added": False, "owners": []})["automatic"] = False
                self._mark(name, automatic=False)
        for name in {*needed, *step.protect, *(self.installed.keys() - before.keys())} & held.keys():
            held[name]["owners"] = sorted({*held[name]["owners"], step.owner})

    def _remove(self, step, run):
        held, files = self.journals["machine"]["packages"], self.journals["machine"]["files"]
        owners = {step.owner, *step.other_owners}
        listed = [name for name in step.remove if set(held.get(name, {}).get("owners", ())) <= owners]
        for name in self.installed.keys() & listed:
            change = {"before": self.installed.pop(name).version, "after": None, "owner": step.owner}
            run["packages"].setdefault(name, change)
        for source in step.restore:
            name, _, version = source.removeprefix("/kept/").partition("_")
            self.put(name, version or "1")
        for name in [name for name in held if step.release or name in (*listed, *step.keep)]:
            held[name]["owners"] = [owner for owner in held[name]["owners"] if owner not in owners]
            if not held[name]["owners"] and not held.pop(name)["automatic"] and name not in step.keep:
                self._mark(name, automatic=True)
        for owner in sorted(owners) if step.release else ():
            self._write(owner, {path: None for path in files if owner in files[path]}, run)

    def _mark(self, name, *, automatic):
        if name in self.installed and not self.installed[name].held:
            self.installed[name] = replace(self.installed[name], automatic=automatic)

    def _write(self, owner, files, run):
        identity = {"id": run["id"], "action": "", "title": run["id"], "store": str(self.root / "store")}
        journal = self._util("journal").JournalFile(identity, read_only=True)
        journal.data.update(self._file_data)
        self._util("config_files").put_files(
            journal, owner, {str(self.real(path)): text for path, text in files.items()}
        )
        self._file_data = journal.data

        def outside(entries):
            return {path.removeprefix(str(self.root)): entry for path, entry in entries.items()}

        run["files"] = outside(journal.run["files"]) | run["files"]
        self.journals["machine"]["files"].clear()
        self.journals["machine"]["files"].update(outside(journal.data["files"]))
        self.journals["machine"]["digests"] = outside(journal.data.get("digests", {}))


def _some(names, dice):
    names = sorted(names)
    return dice.sample(names, min(1, len(names)))


def _hold(machine, dice):
    for name in _some(
        (name for name in machine.installed if name.startswith(("firmware", META, "lib-", "rocm"))), dice
    ):
        machine.held[name] = machine.installed[name] = replace(machine.installed[name], held=True)
        machine.theirs[name] = machine.installed[name].version


def _mark_as_manual(machine, dice):
    for name in _some(
        (name for name in machine.installed if name.startswith("lib-") and name not in machine.held), dice
    ):
        machine.put(name, machine.installed[name].version, automatic=False)
        machine.theirs[name] = machine.installed[name].version
        machine.marked.add(name)


def _install_by_hand(machine, dice):
    """Something that rocmenv once installed, and has removed."""
    known = {name for run in machine.journals["machine"]["runs"] for name in run["packages"]}
    for name in _some((name for name in known - machine.installed.keys() if not name.startswith("linux-")), dice):
        machine.put(name, "1")
        machine.theirs[name] = "1"
        machine.marked.add(name)


def _update(machine, dice):
    """A security update, which leaves a program ours."""
    for name in (
        _some((name for name in machine.installed if not name.startswith("linux-")), dice)
        + [FIRMWARE][: dice.randrange(2)]
    ):
        if name not in machine.held:
            machine.put(name, machine.installed[name].version + "+u1")
            if name in machine.theirs:
                machine.theirs[name] = machine.installed[name].version


def _update_kernel(machine, _dice):
    if "~bpo" in machine.installed[META].version and META not in machine.held:
        machine.bring_kernel("6.12.99+deb12-amd64", "6.12.99-1~bpo12+1")


def _upgrade_distribution(machine, _dice):
    if machine.suite == "trixie" or META in machine.held:
        return
    machine.suite = "trixie"
    machine.bring_kernel("6.12.107+deb13-amd64", "6.12.107-1")
    machine.oldest_to_boot = machine.default_kernel()
    if FIRMWARE not in machine.held:
        machine.put(FIRMWARE, "20250410-2+deb13u1")
    for name in (META, "linux-image-6.12.107+deb13-amd64", FIRMWARE):
        machine.theirs[name] = machine.installed[name].version


def _edit(machine, dice):
    for path in _some(machine.texts().keys() - {GRUB_FILE}, dice):
        machine.edits[path] = f"{machine.texts()[path]}# {dice.random()}\n"
        machine.real(path).write_text(machine.edits[path])


def _make_private(machine, dice):
    for path in _some(machine.texts(), dice):
        machine.modes[path] = 0o640
        machine.real(path).chmod(0o640)


EVENTS = [
    _hold,
    _mark_as_manual,
    _install_by_hand,
    _update,
    _update_kernel,
    _upgrade_distribution,
    _edit,
    _make_private,
    LivedIn.reboot,
]
