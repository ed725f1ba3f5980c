"""What ansible-doc makes of the collection's modules."""

import json
import os
import subprocess
import sys

import pytest

from rocmenv.provision.ansible import ansible_playbook
from rocmenv.resources import collection_directory


@pytest.mark.slow
def test_ansible_doc_documents_every_module_without_a_warning():
    collection = collection_directory()
    names = sorted(f"rocmenv.core.{path.stem}" for path in collection.glob("plugins/modules/*.py"))

    done = subprocess.run(
        # Python's warnings are about Ansible's own libraries. Ansible prints its warnings itself.
        [sys.executable, "-Wignore", ansible_playbook().with_name("ansible-doc"), "--json", *names],
        env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(collection.parents[2]), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

    assert (done.returncode, done.stderr) == (0, "")
    documents = {name: found["doc"] for name, found in json.loads(done.stdout).items()}
    assert sorted(documents) == names
    for name, document in documents.items():
        assert name == f"rocmenv.core.{document['module']}"
        assert document["short_description"], name
        assert {type(paragraph) for paragraph in document["description"]} == {str}, name
        if "run_step(" in (collection / f"plugins/modules/{document['module']}.py").read_text():
            assert set(document["options"]) == {"step", "run"}, name
            assert "check mode" in " ".join(document["description"]), name
