"""Note that the faster twins agree with the plain library as it now is.

    python benchmarks/agree.py && pytest tests/nn/test_fast.py tests/training/test_step.py

Those tests are what shows it. If they fail, change the twin to match.
"""

import importlib
import inspect
import json

from sumbook.experiments.fast.agreement import AGREED, AGREED_FILE, fingerprint

if __name__ == "__main__":
    now = {name: fingerprint(inspect.getsource(importlib.import_module(name))) for name in AGREED}
    AGREED_FILE.write_text(json.dumps(now, indent=2) + "\n", encoding="utf-8")
