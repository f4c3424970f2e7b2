# Clears the way for the launcher, which follows.
set -e
# The launcher of a run that lost its connection may still be at work.
if command -v flock >/dev/null; then
	exec 9>"$mutex"
	flock 9
fi
[ "$founds" = true ] || rm -f "$may_found"
rm -f "$left"
# A stopped runner's last word must not be taken for the next one's.
! grep -qs '"state":"stopped"' "$status" || systemctl stop joinery.service
systemctl is-active --quiet joinery.service || rm -f "$status"
