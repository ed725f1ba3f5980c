"""An interactive shell that reads the user's own start-up files, and then shows the environment's name."""

from __future__ import annotations

import os
from collections.abc import Mapping

from rocmenv.environments.container.view import HOST_ONLY, HOST_ONLY_PREFIXES, HOST_ONLY_SUFFIXES
from rocmenv.environments.gpus import VISIBLE
from rocmenv.environments.hook import SHELL_FILES, hook_code
from rocmenv.environments.store import Record
from rocmenv.environments.toolchain import BACK_END, CONDA_VARIABLES

# Themes set the prompt afresh each time it is drawn, so the name is put back each time.
_PROMPT = '_rocmenv_prompt() {{ local last=$?; [[ $PS1 == *"{label}"* ]] || PS1="{label}$PS1"; return $last; }}\n'
_BASHRC = "if [ -r ~/.bashrc ]; then . ~/.bashrc; fi\n"
_BASH_PROMPT = "PROMPT_COMMAND+=$'\\n_rocmenv_prompt'\n"
# The home is shared, and its .bashrc is the host's: its aliases are welcome, but not its search paths or its hook.
_BASHRC_IN_CONTAINER = """\
_rocmenv_exports=$(export -n PWD OLDPWD; export -p)
rocmenv() {{ :; }}
{bashrc}unset -f rocmenv
for _rocmenv_name in $(compgen -e); do
    case $_rocmenv_name in PWD | OLDPWD) ;; {host_only}) unset "$_rocmenv_name" ;; esac
done
eval "$_rocmenv_exports"
unset _rocmenv_exports _rocmenv_name
"""
_ZSH = "{hook}{prompt}add-zsh-hook precmd _rocmenv_prompt\n_rocmenv_register\n_rocmenv_prompt\n"
_FISH = """{hook}
functions --copy fish_prompt _rocmenv_own_prompt
function fish_prompt
    set -l own (_rocmenv_own_prompt | string collect)
    printf '%s%s' '{label}' "$own"
end
"""


def subshell(record: Record, environ: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """Returns the command that starts the shell, and the variables to add.

    The hook runs after the user's start-up files, to activate the environment again over what they set.
    """
    label = f"({record['name']}) "
    prompt = _PROMPT.format(label=label)
    if record["kind"] == "container":
        # Only bash is sure to be in an image, and rocmenv is not.
        host_only = [
            *sorted({*HOST_ONLY, *CONDA_VARIABLES, *BACK_END}),
            *(f"{each}*" for each in HOST_ONLY_PREFIXES),
            VISIBLE,
        ]
        host_only += [f"*{each}" for each in HOST_ONLY_SUFFIXES]
        bashrc = _BASHRC_IN_CONTAINER.format(bashrc=_BASHRC, host_only="|".join(host_only))
        return _bash("/bin/bash", bashrc + prompt + _BASH_PROMPT), {}
    program = environ.get("SHELL") or "bash"
    shell = os.path.basename(program)
    if shell == "bash":
        return _bash(program, _BASHRC + hook_code(shell) + prompt + _BASH_PROMPT), {}
    if shell == "zsh":
        variables = {"_ROCMENV_ZDOTDIR": environ["ZDOTDIR"]} if "ZDOTDIR" in environ else {}
        variables["_ROCMENV_STARTUP"] = _ZSH.format(hook=hook_code(shell), prompt=prompt)
        return [program], variables | {"ZDOTDIR": os.path.join(SHELL_FILES, "zsh")}
    if shell == "fish":
        return [program, "--init-command", _FISH.format(hook=hook_code(shell), label=label)], {}
    return [program], {"PS1": label + environ.get("PS1", "$ ")}


def _bash(program: str, startup: str) -> list[str]:
    """The command that starts bash with `startup` as its rc file.

    That is a pipe, so there is nothing to clear away and nothing to mount.
    """
    return [program, "-c", 'exec "$0" --rcfile <(printf %s "$1")', program, startup]
