# Undoes mark-founder.sh on a machine that never got a plan.
rm -f "$may_found"
