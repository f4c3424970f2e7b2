# Marks this machine as the founder, as `joinery-runner found` does. Without the first control plane's plan it has no effect.
set -e
umask 022
mkdir -p "${grant%/*}"
printf '%s\n' "$cluster" >"$grant"
sync "$grant" "${grant%/*}"
