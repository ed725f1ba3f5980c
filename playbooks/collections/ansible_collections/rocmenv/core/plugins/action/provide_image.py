"""Has a host build its image, or sends it another host's. modules/provide_image.py has the documentation."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterator
from typing import Any

from ..plugin_utils.controller import ControllerAction, Message
from ..plugin_utils.image_cache import ImageCache


class ActionModule(ControllerAction):
    def run(self, tmp: None = None, task_vars: Any = None) -> Message:
        super().run(tmp, task_vars)
        self._variables = task_vars
        step = self._task.args["step"]
        if not step.get("shared") or self._task.check_mode:
            return self._apply("build_image", step)
        cache = self.ask_rocmenv("image_cache", task_vars)
        if cache.get("failed"):
            return cache
        with self._exchange() as remote:
            return self._share(step, remote, ImageCache(cache["directory"], step["image"]))

    def _share(self, step: Message, remote: str, cache: ImageCache) -> Message:
        with cache.locked():
            if not cache.holds_image():
                return self._build_and_fetch(step, remote, cache)
        self._connection.put_file(str(cache.file), remote)
        result = self._apply("load_image", {**step, "bundle": {"path": remote, "sha256": cache.sha256()}})
        if result.get("code") == "bad-bundle":
            cache.discard()
            result["msg"] = "the controller's copy of the image was damaged, and has been deleted"
        return result

    def _build_and_fetch(self, step: Message, remote: str, cache: ImageCache) -> Message:
        built = self._apply("build_image", step)
        if built.get("failed"):
            return built
        saved = self._apply("save_image", {"engine": step["engine"], "image": step["image"], "path": remote})
        if saved.get("failed"):
            return saved
        self._connection.fetch_file(remote, str(cache.draft))
        cache.keep_draft(saved["sha256"])
        return built

    def _apply(self, module: str, step: Message) -> Message:
        arguments = {"step": step, "run": self._task.args["run"]}
        result: Message = self._execute_module(f"rocmenv.core.{module}", arguments, task_vars=self._variables)
        return result

    @contextlib.contextmanager
    def _exchange(self) -> Iterator[str]:
        """Gives a path that both the login and root can use. Ansible's own is in a home, perhaps small or on NFS."""
        made = self._low_level_execute_command("mktemp -d /var/tmp/rocmenv-image-XXXXXX", sudoable=False)
        if made["rc"]:
            raise OSError(f"cannot make a directory in /var/tmp: {made['stderr'].strip()}")
        directory = made["stdout"].split()[-1]
        try:
            yield f"{directory}/image.zip"
        finally:
            self._low_level_execute_command(f"rm -rf -- {shlex.quote(directory)}", sudoable=False)
