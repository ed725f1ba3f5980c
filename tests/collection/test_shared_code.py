"""The module_utils that the rocmenv command imports too."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checkouts import CHECKOUT
from tests.environments import world

DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
# gpg puts these into a keyring of its own.
TRUST_PACKET = b"\xb0\x02\x00\x03"
IMPORT = """
import sys
sys.path[:0] = sys.argv[1:]
from rocmenv.openpgp import split_keys
from rocmenv.passwords import without_passwords
print(split_keys.__code__.co_filename, without_passwords.__code__.co_filename, sep="\\n")
"""


@pytest.mark.parametrize("playbooks", ["playbooks", "rocmenv/data/playbooks"], ids=["checkout", "wheel"])
def test_the_command_takes_its_own_copy_and_needs_no_ansible(tmp_path, playbooks):
    own, other = tmp_path / "own", tmp_path / "other"
    for name in ("__init__", "openpgp", "passwords", "resources"):
        world.write(own / f"rocmenv/{name}.py", (CHECKOUT / f"rocmenv/{name}.py").read_text())
    utilities = "ansible_collections/rocmenv/core/plugins/module_utils"
    for place in (own / playbooks / "collections", other):
        shutil.copytree(CHECKOUT / "playbooks/collections" / utilities, place / utilities)

    # Without site-packages, and so without Ansible.
    found = subprocess.check_output([sys.executable, "-I", "-S", "-c", IMPORT, other, own], text=True)

    assert found.splitlines() == [
        f"{own}/{playbooks}/collections/{utilities}/{name}.py" for name in ("openpgp", "secrets")
    ]


@pytest.mark.skipif(not DEBIAN_KEYRING.exists(), reason="needs debian-archive-keyring")
def test_a_base_image_trusts_only_the_named_keys_of_a_keyring(module_util, tmp_path):
    keys = module_util("openpgp").split_keys(DEBIAN_KEYRING.read_bytes())
    named, path = list(keys)[1:3], tmp_path / "keyring.gpg"
    path.write_bytes(TRUST_PACKET.join(keys.values()))

    keyring = module_util("keyring").archive_keyring({"keys": named, "keyring": path}, tmp_path, None)

    assert keyring == b"".join(keys[fingerprint] for fingerprint in named)
