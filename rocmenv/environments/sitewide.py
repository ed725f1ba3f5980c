"""Modulefiles and the login script, which activate an environment for users who may have no rocmenv to run.

So they stand alone, and each looks the cards up by itself in the way of gpus.py.
"""

from __future__ import annotations

from rocmenv.environments import toolchain
from rocmenv.environments.activate import ALLOCATIONS, OVERRIDE
from rocmenv.environments.gpus import NO_CARDS, TOPOLOGY, VISIBLE
from rocmenv.environments.kernel_folder import KernelFolder, kernel_folders, read_entries
from rocmenv.environments.quoting import quote_sh, quote_tcl
from rocmenv.environments.select import VARIABLE
from rocmenv.environments.store import Record
from rocmenv.environments.undo import AFTER, BEFORE
from rocmenv.environments.user_venv import PIP_GUARD, UV_GUARD
from rocmenv.environments.variables import ACTIVE, SEARCH_PATHS, SYSTEM_PREFIX, portable_variables, variables_of

MODULE_FAMILY = "rocmenv"
MODULE_DIRECTORY = "/etc/rocmenv/modulefiles"
LOGIN_SCRIPT = "/etc/profile.d/rocmenv.sh"
# Without it, `module load rocmenv` takes whichever name sorts last.
MODULE_DEFAULT = f"{MODULE_DIRECTORY}/{MODULE_FAMILY}/.version"

# Its name sorts after those of the scripts that set Lmod and Environment Modules up.
MODULE_PATH_SCRIPT = f"""\
if command -v module >/dev/null 2>&1; then
    module use --append {MODULE_DIRECTORY}
fi
"""

_TCL_CARDS = f"""
# A list of cards from the scheduler or the user wins. Otherwise the cards that this is not made for are hidden.
set ours [expr {{![info exists env({VISIBLE})]}}]
if {{!$ours && [info exists env({AFTER}{VISIBLE})]}} {{
    set ours [string equal $env({VISIBLE}) $env({AFTER}{VISIBLE})]
    foreach allocation {{{" ".join(ALLOCATIONS)}}} {{
        if {{[info exists env($allocation)]}} {{set ours 0}}
    }}
}}
set count 0
set visible {{}}
foreach node [lsort -dictionary [glob -nocomplain {TOPOLOGY}/*]] {{
    if {{[catch {{set file [open $node/properties]; set facts [read $file]; close $file}}]}} continue
    set facts [dict merge {{simd_count 0 gfx_target_version 0 drm_render_minor 0}} $facts]
    if {{![dict get $facts simd_count] || ![file exists /dev/dri/renderD[dict get $facts drm_render_minor]]}} continue
    if {{[dict get $facts gfx_target_version] in $versions}} {{lappend visible $count}}
    incr count
}}
if {{$ours && ([llength $visible] < $count || [info exists env({VISIBLE})])}} {{
    if {{![llength $visible]}} {{set visible {NO_CARDS}}}
    setenv {VISIBLE} [join $visible ,]
    setenv {AFTER}{VISIBLE} [join $visible ,]
}}
"""

_TCL_OVERRIDES = f"""
foreach name [array names env {OVERRIDE}*] {{
    if {{[module-info mode load] && $name ni $overrides}} {{
        puts stderr "warning: ignoring $name, which does not belong to [module-info name]"
        unsetenv $name
    }}
}}
"""

_TCL_TOOLCHAIN = f"""
# Other toolchains step aside. Neither module command can bring a variable back that a modulefile has unset.
proc value {{name}} {{
    # After Lmod's unsetenv, `info exists` still finds the variable.
    if {{![catch {{set ::env($name)}} text]}} {{return $text}}
}}
proc holds {{text part}} {{expr {{[string first $part $text] >= 0}}}}
proc warn {{text}} {{puts stderr "warning: $text"}}
if {{[module-info mode load]}} {{
    foreach {{name wanted}} {{{" ".join(map(" ".join, toolchain.BACK_END.items()))}}} {{
        if {{[value $name] ni [list {{}} $wanted]}} {{
            warn "ignoring $name, since [module-info name] builds for AMD cards"
            unsetenv $name
        }}
    }}
    set conda [value {toolchain.CONDA}]
    set chosen 0
    foreach name {{{" ".join(toolchain.COMPILERS)}}} {{
        set compiler [value $name]
        if {{[regexp {{(^|[/ ])nvcc( |$)}} $compiler]}} {{
            warn "keeping your $name, but it builds for NVIDIA cards only"
        }} elseif {{$conda ne {{}} && [holds $compiler $conda/] && ![holds $compiler {toolchain.CONDA_TRIPLET}]}} {{
            warn "keeping your $name, but Conda's compilers do not see the system's headers and libraries"
            set chosen 1
        }}
    }}
    if {{$conda ne {{}} && !$chosen}} {{
        set compilers {{{" ".join(map(" ".join, toolchain.COMPILERS.items()))}}}
        foreach name {{{" ".join(toolchain.CONDA_VARIABLES)}}} {{
            set text [value $name]
            set condas [expr {{[holds $text {toolchain.CONDA_TRIPLET}] || [holds $text $conda/]}}]
            if {{[dict exists $compilers $name]}} {{
                set program bin/[dict get $compilers $name]
                if {{$condas || ($text eq {{}} && [file exists $conda/$program])}} {{
                    setenv $name {SYSTEM_PREFIX}/$program
                }}
            }} elseif {{$condas}} {{
                unsetenv $name
            }}
        }}
        foreach entry [split [value CMAKE_PREFIX_PATH] :] {{
            if {{[holds $entry {toolchain.CONDA_TRIPLET}]}} {{remove-path CMAKE_PREFIX_PATH $entry}}
        }}
    }}
    foreach name {{{" ".join(toolchain.POINTERS)}}} {{
        set path [value $name]
        if {{$conda ne {{}} && [string first $conda/ $path/] == 0}} {{unsetenv $name}}
        for {{}} {{[string match /?* $path]}} {{set path [file dirname $path]}} {{
            if {{[file exists $path/.info/version] && $path ne $prefix}} {{unsetenv $name}}
        }}
    }}
    if {{[value HIP_CLANG_PATH] ne {{}} && ![file exists [value HIP_CLANG_PATH]/$clang]}} {{
        warn "keeping your HIP_CLANG_PATH, but hipcc finds no $clang there"
    }}
    dict for {{name landmarks}} $shadowing {{
        foreach entry [split [value $name] :] {{
            foreach landmark $landmarks {{
                if {{[string match /* $entry] && [file exists $entry/$landmark] && $entry ni $own}} {{
                    remove-path $name $entry
                }}
            }}
        }}
    }}
}}
"""

_TCL_OTHER_KERNEL_FOLDER = """
# The machine's default may have set this for its own ROCm.
if {{[module-info mode load] && [regexp {{/kernels/[0-9]+$}} [value {name}]]}} {{unsetenv {name}}}"""

# A login within a login resets PATH but inherits the rest, so the script must bear being run twice.
_SH_FUNCTIONS = f"""\
_rocmenv_set() {{
    eval "[ -n \\"\\${{{AFTER}$1+set}}\\" ] || [ -z \\"\\${{$1+set}}\\" ] || export {BEFORE}$1=\\"\\${{$1}}\\""
    export "$1=$2" "{AFTER}$1=$2"
}}
_rocmenv_put_first() {{
    eval "set -- \\"\\$1\\" \\"\\$2\\" \\"\\${{$1-}}\\""
    case ":$3:" in *":$2:"*) return ;; esac
    unset "{AFTER}$1" "{BEFORE}$1"
    _rocmenv_set "$1" "$2${{3:+:$3}}"
}}
_rocmenv_hide_other_cards() {{
    [ -z "${{{VISIBLE}+set}}" ] || return 0
    local node=0 count=0 visible= hidden= key value simds version minor
    while [ -d {TOPOLOGY}/$node ]; do
        simds=0 version=0 minor=0
        while read -r key value; do
            case $key in
                simd_count) simds=$value ;;
                gfx_target_version) version=$value ;;
                drm_render_minor) minor=$value ;;
            esac
        done 2>/dev/null <{TOPOLOGY}/$node/properties
        node=$((node + 1))
        [ "$simds" != 0 ] && [ -e "/dev/dri/renderD$minor" ] || continue
        case " $1 " in *" $version "*) visible=${{visible:+$visible,}}$count ;; *) hidden=yes ;; esac
        count=$((count + 1))
    done
    [ -z "$hidden" ] || _rocmenv_set {VISIBLE} "${{visible:-{NO_CARDS}}}"
}}
"""

# fish does not read /etc/profile.d, so it takes over what the script would have set.
FISH_LOGIN_SCRIPT = f"""\
if status is-login
    for entry in (/bin/sh -c '. {LOGIN_SCRIPT}; exec env -0' | string split0)
        set -l pair (string split -m1 = -- $entry)
        if string match -q '_ROCMENV_*' -- $pair[1]
            set -gx $pair[1] "$pair[2]"
            string match -q '{AFTER}*' -- $pair[1]; and set -gx (string replace {AFTER} '' -- $pair[1]) "$pair[2]"
        end
    end
    set -e entry
end
"""


def modulefile(record: Record) -> str:
    """The environment's modulefile, in Tcl, which Lmod and Environment Modules both read."""
    name, targets = record["name"], ", ".join(record["targets"]) or "any card"
    what = f"ROCm {record['rocm']} for {targets}" if record["rocm"] else f"Programs for {targets}"
    lines = ["#%Module1.0", f"module-whatis {quote_tcl(what)}", f"conflict {MODULE_FAMILY}", ""]
    variables = {VARIABLE: name} | _host_variables(record)
    if "HIP_PATH" in variables:
        lines.append(_tcl_toolchain(record["prefix"], variables.get("HIPCXX", "")))
    for variable, value in variables.items():
        listed = variable in SEARCH_PATHS
        lines.append(
            f"prepend-path {variable} {_tcl_path(value)}" if listed else f"setenv {variable} {quote_tcl(value)}"
        )
    if record["kind"] == "container":
        lines.append(f"prepend-path PATH [exec rocmenv env {name} --format bin]")
        return "\n".join(lines) + "\n"
    if "HIP_PATH" in variables:
        lines += (_TCL_OTHER_KERNEL_FOLDER.format(name=entry["variable"]) for entry in read_entries().values())
    lines += map(_tcl_kernel_folder, kernel_folders(record))
    if not record["external"]:
        own = " ".join(variable for variable in variables if variable.startswith(OVERRIDE))
        lines.append(f"\nset overrides {{{own}}}{_TCL_OVERRIDES}")
    if record["targets"]:
        lines.append(f"set versions {{{_kfd_versions(record)}}}{_TCL_CARDS}")
    return "\n".join(lines).rstrip("\n") + "\n"


def module_default(name: str) -> str:
    """The file that names the default modulefile, to Lmod and to Environment Modules."""
    return f'#%Module1.0\nset ModulesVersion "{name}"\n'


def login_script(record: Record) -> str:
    """The script for /etc/profile.d that activates the environment.

    It notes what it changes as undo.py does, so that the hook and `run` can switch away from it.
    """
    name = record["name"]
    actions = [
        f"{'_rocmenv_put_first' if variable in SEARCH_PATHS else '_rocmenv_set'} {variable} {quote_sh(value)}"
        for variable, value in _host_variables(record).items()
    ]
    if record["kind"] == "container":
        launchers = f'_rocmenv_put_first PATH "$(rocmenv env {name} --format bin)"'
        actions.append(f"if rocmenv env {name} --format bin >/dev/null 2>&1; then {launchers}; fi")
    elif record["targets"]:
        actions.append(f"_rocmenv_hide_other_cards '{_kfd_versions(record)}'")
        for folder in kernel_folders(record):
            making = folder.shell_code("", f'_rocmenv_set {folder.variable} "$rocmenv_folder"')
            actions.append(f'if [ -z "${{{folder.variable}-}}" ]; then\n{making}    fi')
    return (
        f"{login_title(name)}\n{_SH_FUNCTIONS}"
        f'if [ "${{{ACTIVE}:-{name}}}" = {name} ]; then\n' + "".join(f"    {action}\n" for action in actions) + "fi\n"
        "unset -f _rocmenv_set _rocmenv_put_first _rocmenv_hide_other_cards\n"
    )


def login_title(name: str) -> str:
    return f"# Activates {name}, the machine's default. `rocmenv use ENV --system` changes that."


def _host_variables(record: Record) -> dict[str, str]:
    """The variables to set. The guard's are left out: only root may install there, and they would hold every venv."""
    variables = portable_variables(record) if record["kind"] == "container" else variables_of(record)
    return {name: value for name, value in variables.items() if name not in (PIP_GUARD, UV_GUARD)}


def _tcl_toolchain(prefix: str, clang: str) -> str:
    """The part of a modulefile that keeps other toolchains out, as toolchain.py does."""
    lists = toolchain.shadowing_lists(prefix)
    shadowing = " ".join(f"{name} {{{' '.join(landmarks)}}}" for name, landmarks in lists.items())
    return (
        f"set prefix {quote_tcl(prefix)}\n"
        "set own [list $prefix $prefix/include $prefix/lib $prefix/lib/x86_64-linux-gnu]\n"
        f"set clang {quote_tcl(clang.rpartition('/')[2])}\n"
        f"set shadowing {{{shadowing}}}{_TCL_TOOLCHAIN}"
    )


def _tcl_kernel_folder(folder: KernelFolder) -> str:
    """The part of a modulefile that hides faulty kernels, unless the user has named a folder of their own."""
    name = folder.variable
    return (
        f"\nif {{[catch {{exec {' '.join(map(quote_tcl, folder.command()))}}} folder]}} {{\n"
        f"    warn {quote_tcl(folder.warning)}\n"
        f"}} elseif {{$folder ne {{}} && [value {name}] in [list {{}} $folder]}} {{\n"
        f"    setenv {name} $folder\n}}"
    )


def _tcl_path(value: str) -> str:
    """A search path as one Tcl word, escaped once more under Lmod.

    Lmod turns a modulefile into Lua, and pastes a path, unlike any other value, between quotes as it is.
    """
    for_lua = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    if for_lua == value:
        return quote_tcl(value)
    return f"[lindex [list {quote_tcl(value)} {quote_tcl(for_lua)}] [info exists env(LMOD_VERSION)]]"


def _kfd_versions(record: Record) -> str:
    """The targets as KFD numbers them, and 0 for a card whose kernel does not tell."""
    numbers = [0]
    for digits in (target.removeprefix("gfx") for target in record["targets"]):
        try:
            numbers.append(int(digits[:-2]) * 10000 + int(digits[-2], 16) * 100 + int(digits[-1], 16))
        except ValueError:
            continue
    return " ".join(map(str, numbers))
