"""The thread "collector" stops in the middle of a collection.

By default it is in a finaliser and has released the GIL. With "traverse" it crashes while the
collector counts references.
"""

import gc
import sys
import weakref

import stage


class Node(object):
    pass


def collect():
    if sys.argv[1:] == ["traverse"]:
        import embedding

        holder = embedding.list_of_wild_pointer()  # noqa: F841
    else:
        node = Node()
        node.cycle = node
        watcher = weakref.ref(node, lambda _: stage.park())  # noqa: F841
        del node
    gc.collect()


gc.disable()
stage.spawn("bystander", stage.park)
stage.spawn("collector", collect)
stage.report()
