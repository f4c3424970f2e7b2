# Keeps the machine's name past its cleaning, until its Node has been deleted.
set -e
mkdir -p "${node_pending%/*}"
printf '%s\n' "$identity" >"$node_pending.new"
sync "$node_pending.new"
mv -f "$node_pending.new" "$node_pending"
sync "${node_pending%/*}"
