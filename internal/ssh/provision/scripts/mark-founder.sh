# Marks this machine as the founder, as `joinery-runner found` does. Without the first control plane's plan it has no effect.
set -e
umask 022
mkdir -p "${may_found%/*}"
printf '%s\n' "$cluster" >"$may_found"
sync "$may_found" "${may_found%/*}"
