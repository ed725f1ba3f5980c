"""What the probe makes of the answers of programs."""

import pytest

from rocmenv.machine import probe

OVERLAY = "[[Backing Filesystem extfs] [Supports d_type true]]"
SNAPSHOTTER = "[[driver-type io.containerd.snapshotter.v1]]"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"/srv/my docker\n{OVERLAY} [name=apparmor]", "/srv/my docker"),
        (f"/srv/docker\n{SNAPSHOTTER} [name=apparmor]", "containerd"),
        (f"/home/a/.local/share/docker\n{SNAPSHOTTER} [name=rootless]", "/home/a/.local/share/docker"),
        ("\n[] []", "/var/lib/docker"),
    ],
    ids=["data-root", "containerd", "rootless", "daemon-down"],
)
def test_space_for_images_is_measured_where_docker_keeps_them(tmp_path, monkeypatch, answer, expected):
    docker = tmp_path / "docker"
    docker.write_text(f"#!/bin/sh\necho '{answer}'\n")
    docker.chmod(0o755)
    (tmp_path / "containerd").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{docker}")
    monkeypatch.setattr(probe, "CONTAINERD_ROOT", "containerd")
    monkeypatch.setattr(probe, "_space", lambda path: path)

    assert probe.probe_fields()["space"]["images"] == expected
