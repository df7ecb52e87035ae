"""call.py MODULE FUNCTION [thread]: calls one function of an extension."""

import sys
import threading


def invoke(function):
    return function()


wanted = getattr(__import__(sys.argv[1]), sys.argv[2])
if sys.argv[3:] == ["thread"]:
    worker = threading.Thread(target=invoke, args=(wanted,))
    worker.start()
    worker.join()
else:
    invoke(wanted)
