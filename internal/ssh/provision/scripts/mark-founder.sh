# Marks this machine as a founder, as `joinery-runner found` does. With a plan that only joins it has no effect.
set -e
umask 022
mkdir -p "${may_found%/*}"
printf '%s\n' "$cluster" >"$may_found"
sync "$may_found" "${may_found%/*}"
