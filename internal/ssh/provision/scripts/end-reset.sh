# Undoes begin-reset.sh.
rm -f "$node_pending"
