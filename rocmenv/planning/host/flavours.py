"""Which flavour of kernel GRUB starts, where several are installed."""

from rocmenv.machine.bootloader import FLAVOUR_ORDER, GRUB_FILE, flavour_rank
from rocmenv.machine.model import Kernel
from rocmenv.planning.apt.packages import HEADER
from rocmenv.planning.request import Context

# grub-mkconfig runs this each time that it writes the menu, so the flavour's updates boot too.
_WITHOUT_FLAVOUR_ORDER = """\
# Only Ubuntu's GRUB knows that setting, and only GRUB 2.12 or later knows GRUB_TOP_LEVEL.
rocmenv_image=$(ls -v /boot/vmlinuz-*-{flavour} 2>/dev/null | sed -E '/-[a-z]+-{flavour}$/d' | tail -n 1)
if [ -n "$rocmenv_image" ] && [ -z "${{GRUB_TOP_LEVEL:-}}" ]; then
    : "${{GRUB_TOP_LEVEL:=$rocmenv_image}}"
    rocmenv_entry=gnulinux-${{rocmenv_image#/boot/vmlinuz-}}-advanced-${{GRUB_DEVICE_UUID:-}}
    case ${{GRUB_DISABLE_SUBMENU:-}} in
    y | true) ;;
    *) rocmenv_entry="gnulinux-advanced-${{GRUB_DEVICE_UUID:-}}>$rocmenv_entry" ;;
    esac
    [ "${{GRUB_DEFAULT:-0}}" != 0 ] || GRUB_DEFAULT=$rocmenv_entry
fi
"""


def flavour_first(flavour: str, context: Context) -> dict[str, str | None]:
    """The file that has GRUB start the newest kernel of this flavour."""
    text = f'{HEADER}{FLAVOUR_ORDER}="{flavour} ${{{FLAVOUR_ORDER}:-}}"\n'
    if context.system.distribution != "ubuntu":
        text += _WITHOUT_FLAVOUR_ORDER.format(flavour=flavour)
    return {GRUB_FILE: text}


def why_outranked(kernel: Kernel, context: Context) -> str | None:
    """Why GRUB would pass this kernel over however new it is, and how to change that."""
    boot = context.machine.boot
    rank = flavour_rank(kernel.release, boot.flavour_order)
    ahead = [each for each in boot.installed if flavour_rank(each.release, boot.flavour_order) < rank]
    if not ahead:
        return None
    cause = f"{FLAVOUR_ORDER} has GRUB start the {ahead[-1].flavour} kernel before any {kernel.flavour} one"
    setting = f"echo {FLAVOUR_ORDER}={kernel.flavour} | sudo tee /etc/default/grub.d/zzz-flavour.cfg"
    return f"{cause}. To change that, run `{setting} && sudo update-grub`"
