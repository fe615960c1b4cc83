# Installs Debian packages, on a system that has apt and lacks any of them.
install_packages() {
    command -v npm >/dev/null || set -- "$@" nodejs npm
    if command -v apt-get >/dev/null && ! dpkg -s "$@" >/dev/null 2>&1; then
        local as_root=()
        [ "$(id -u)" = 0 ] || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
    fi
}
