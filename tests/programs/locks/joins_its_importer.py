"""While it is being imported, it waits for a thread that imports it too."""

import importlib

from stage import start

started = start(importlib.import_module, __name__, name="second")
started.join()
