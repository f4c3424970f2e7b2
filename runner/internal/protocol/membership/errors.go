package membership

import "github.com/joinery/joinery/runner/internal/engine"

var (
	// ErrForeignData is etcd data on this disk that no join of this runner's made.
	ErrForeignData = engine.Stop("etcd's data folder holds somebody else's data",
		"nothing was touched; if it is not needed, move it out of /var/lib/etcd (or etcd.local.dataDir), then `systemctl restart joinery`")

	// ErrNoQuorum is the wait for a cluster that cannot be changed at all.
	ErrNoQuorum = engine.Alert("etcd, which has lost quorum",
		"boot the control planes that are down; if they are gone for good, follow \"Lost quorum\" in Joinery's troubleshooting page")

	errUnreachable = engine.Wait("an etcd voter to answer", "open TCP ports 2379 and 2380 between all control planes")
	errLockLost    = engine.Wait("the lock, which another machine took", "")
	errLookAgain   = engine.Wait("etcd's members to settle", "")

	errOwnUnhealthy = engine.Wait("this machine's etcd to become healthy", "see its log under /var/log/pods/kube-system_etcd-*")
)
