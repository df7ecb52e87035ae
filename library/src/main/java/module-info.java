import org.jspecify.annotations.NullMarked;

/** The pydx library. Whatever is exported must keep working for ever, so only the CLI sees it. */
@NullMarked
module dev.pydx {
  requires static org.jspecify;
  requires com.github.icedland.iced.x86;
  requires com.github.luben.zstd_jni;
  requires org.tukaani.xz;
  requires tools.jackson.core;
}
