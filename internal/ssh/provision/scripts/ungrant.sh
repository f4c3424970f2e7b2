# Undoes grant.sh on a machine that never got a plan.
rm -f "$grant"
