# shellcheck shell=bash
# Finds the JDK that builds and runs pydx.

# Sets jdk to the home of a JDK 25.
find_jdk() {
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/*; do
    grep -qs '^JAVA_VERSION="25' "$jdk/release" && return 0
  done
  echo "pydx: no JDK 25 found; install one and set JAVA_HOME" >&2
  exit 4
}
