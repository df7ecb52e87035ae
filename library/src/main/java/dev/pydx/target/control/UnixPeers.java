package dev.pydx.target.control;

import dev.pydx.binary.Bytes;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;

/** Asks the kernel for the other end of a Unix socket, which /proc omits: see sock_diag(7). */
public final class UnixPeers {
  private static final int AF_UNIX = 1;
  private static final int AF_NETLINK = 16;
  private static final int SOCK_RAW = 3;
  private static final int SOCK_NONBLOCK = 0x800;
  private static final int SOCK_CLOEXEC = 0x80000;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final short NLM_F_REQUEST = 1;
  private static final int UDIAG_SHOW_PEER = 4;
  private static final int UNIX_DIAG_PEER = 2;
  private static final int ALL_STATES = -1;
  private static final long NO_COOKIE = -1;
  private static final int REQUEST_SIZE = 40;
  private static final int REPLY_SIZE = 256;
  private static final int MESSAGE_TYPE = 4;

  /** After the {@code nlmsghdr} and the {@code unix_diag_msg}. */
  private static final int FIRST_ATTRIBUTE = 32;

  private static final int ATTRIBUTE_TYPE = 2;
  private static final int ATTRIBUTE_VALUE = 4;

  private UnixPeers() {}

  /** The peer's inode; empty for any other socket, and for one of another network namespace. */
  public static OptionalLong of(long inode) {
    try (Kernel kernel = new Kernel()) {
      long type = SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC;
      long socket = kernel.call(Syscall.SOCKET, AF_NETLINK, type, NETLINK_SOCK_DIAG);
      if (socket < 0) {
        return OptionalLong.empty();
      }
      MemorySegment reply = kernel.allocate(REPLY_SIZE);
      kernel.call(Syscall.WRITE, socket, kernel.string(request(inode)), REQUEST_SIZE);
      long size = kernel.call(Syscall.READ, socket, reply.address(), REPLY_SIZE);
      kernel.call(Syscall.CLOSE, socket);
      Bytes bytes = Kernel.read(reply);
      boolean found =
          size >= FIRST_ATTRIBUTE + ATTRIBUTE_VALUE + Integer.BYTES
              && bytes.u16(MESSAGE_TYPE) == SOCK_DIAG_BY_FAMILY
              && bytes.u16(FIRST_ATTRIBUTE + ATTRIBUTE_TYPE) == UNIX_DIAG_PEER;
      long peer = found ? bytes.u32(FIRST_ATTRIBUTE + ATTRIBUTE_VALUE) : 0;
      return peer == 0 ? OptionalLong.empty() : OptionalLong.of(peer);
    }
  }

  /** An {@code nlmsghdr} and a {@code unix_diag_req}. */
  private static byte[] request(long inode) {
    return ByteBuffer.allocate(REQUEST_SIZE)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(REQUEST_SIZE)
        .putShort(SOCK_DIAG_BY_FAMILY)
        .putShort(NLM_F_REQUEST)
        .putLong(0)
        .putInt(AF_UNIX)
        .putInt(ALL_STATES)
        .putInt((int) inode)
        .putInt(UDIAG_SHOW_PEER)
        .putLong(NO_COOKIE)
        .array();
  }
}
