"""`python3 -m installer PLAN`. The last line that it prints is a JSON object: `notes`, or a failure."""

import json
import os
import sys

from .converge import converge, create_venv
from .running import InstallError
from .wheels import trust_system


def main(path: str) -> int:
    with open(path, encoding="utf-8") as file:
        plan = json.load(file)
    trust_system(os.environ)
    if "SSL_CERT_FILE" in os.environ:
        for name in ("GIT_SSL_CAINFO", "PIP_CERT"):
            os.environ.setdefault(name, os.environ["SSL_CERT_FILE"])
    try:
        print(json.dumps({"notes": converge(plan) if "workloads" in plan else create_venv(plan)}))
        return 0
    except InstallError as error:
        failure = {"code": error.code, "message": str(error), "hint": error.hint, "unavailable": error.unavailable}
    except OSError as error:
        failure = {"code": "failed", "message": f"the workloads could not be installed: {error}"}
    print(json.dumps({"hint": "", "unavailable": "", **failure, "code": f"workload-{failure['code']}"}))
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
