package dev.pydx.python;

import dev.pydx.target.NativeThread;
import org.jspecify.annotations.Nullable;

/** What a {@code PyThreadState} says of itself; {@code owner} is its OS thread, if that exists. */
record ThreadState(
    long address,
    long ident,
    @Nullable NativeThread owner,
    PythonThread.Gil gil,
    FrameChain frames) {}
